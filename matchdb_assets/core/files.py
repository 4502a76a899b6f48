"""Writing files so that a reader sees all of one or none of it."""

import hashlib
import os
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from matchdb_assets.core.errors import MatchdbError

# The file by which matchdb knows a folder for its own.
OWNER_MARK = ".made-by-matchdb"
STORED_FOLDERS = ("pins", "objects", "records", "releases", "dagster")
PACKAGE = Path(__file__).parents[1]
REPLACE_PAUSES = (0.01, 0.1, 0.3, 1.0)
_read_once = cache(Path.read_bytes)


def read_code(path: Path) -> bytes:
    """A file of the package is read once, as a module is, so that what runs is what was hashed."""
    return _read_once(path) if path.is_relative_to(PACKAGE) else path.read_bytes()


def require_outside_workspace(path: Path) -> None:
    """An output there could replace a pin, or be deleted by `prune`."""
    for folder in path.resolve().parents:
        if folder.name in STORED_FOLDERS and (folder / OWNER_MARK).exists():
            raise MatchdbError(f"{folder} holds matchdb's own files. Write {path.name} elsewhere.")


def typed_path(path: str | os.PathLike[str]) -> Path:
    """A path as a person gave it. `~` is a home folder where there is one, and else a letter."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def private_folder(path: Path) -> Path:
    """Make a folder that no other user can look into, or close one that is there."""
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    if path.stat().st_mode & 0o077:
        path.chmod(0o700)
    return path


def remove(path: Path) -> None:
    """Delete a file or a folder, if it is there. Windows refuses while a file is read-only."""
    if path.is_dir() and not path.is_symlink():
        for each in path.iterdir():
            remove(each)
        path.rmdir()
        return
    try:
        path.unlink(missing_ok=True)
    except PermissionError:
        path.chmod(0o644)
        path.unlink()


def replace(new: Path, path: Path) -> None:
    """Windows refuses while a reader or a virus scanner has either open, which is seldom long."""
    for pause in REPLACE_PAUSES:
        with suppress(PermissionError):
            new.replace(path)
            return
        time.sleep(pause)
    new.replace(path)


@contextmanager
def written_aside(path: Path) -> Iterator[Path]:
    """Yield a temporary sibling of `path`, which replaces it if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    aside = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        yield aside
        replace(aside, path)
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
