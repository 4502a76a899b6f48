"""Stored JSON documents, and the version stamps on all that is stored."""

import json
from pathlib import Path
from typing import Any, TypeVar, cast

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.core.files import write_text
from matchdb_assets.core.shapes import reader

T = TypeVar("T")


class DamagedError(MatchdbError):
    """A document that no matchdb wrote as it is. One of a newer format is not damaged."""


def require_format(found: object, known: str, origin: object) -> None:
    """A format is `name/version`, and whatever reads a version reads all before it."""
    name, _, newest = known.rpartition("/")
    if found is None:
        raise MatchdbError(
            f"{origin} does not start with its format, which should be {known!r}. "
            "Check that it is the right file."
        )
    if found not in [f"{name}/{version + 1}" for version in range(int(newest))]:
        raise MatchdbError(
            f"{origin} has the format {found!r}, and this matchdb reads {known!r}. "
            "If a newer matchdb wrote it, upgrade."
        )


def parse_stamped(
    text: str | bytes,
    known: str,
    origin: object,
    shape: type[T],
    advice: str,
    *,
    skips_unknown: bool = False,
) -> T:
    """A document of the format `known`, held to the fields and types of `shape`.

    `advice` is the user's next step if it is damaged.
    """
    try:
        fields = reader(dict, False)(json.loads(text))
        if not isinstance(found := fields.pop("format", None), str):
            raise ValueError(f"its format should be {known!r}")
        require_format(found, known, origin)
        document: T = reader(cast(type, shape), skips_unknown)(fields)
    except (ValueError, RecursionError) as error:
        raise DamagedError(f"{origin} is damaged ({error}). {advice}") from error
    return document


def read_stamped(path: Path, known: str, shape: type[T], advice: str) -> T | None:
    return parse_stamped(path.read_bytes(), known, path, shape, advice) if path.exists() else None


def write_stamped(path: Path, known: str, fields: dict[str, Any]) -> None:
    write_text(path, json.dumps({"format": known, **fields}, indent=1) + "\n")
