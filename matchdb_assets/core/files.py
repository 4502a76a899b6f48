"""Writing files so that a reader sees all of one or none of it."""

import hashlib
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def typed_path(path: str | os.PathLike[str]) -> Path:
    """A path as a person gave it. `~` is a home folder where there is one, and else a letter."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


@contextmanager
def written_aside(path: Path) -> Iterator[Path]:
    """Yield a temporary sibling of `path`, which replaces it if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    aside = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        yield aside
        aside.replace(path)
    finally:
        aside.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    """Replace `path` with `text`, durably: pointers and records must survive a power cut."""
    with written_aside(path) as aside, aside.open("w", encoding="utf-8", newline="") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())


def file_digest(path: Path, algorithm: str = "sha256") -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, algorithm).hexdigest()
