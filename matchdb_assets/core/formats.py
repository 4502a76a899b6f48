"""Version stamps on what is stored."""

import json
from pathlib import Path
from typing import Any

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.core.files import write_text


def require_format(found: object, known: str, origin: object) -> None:
    if found is None:
        raise MatchdbError(
            f"{origin} does not start with its format, which should be {known!r}. "
            "Check that it is the right file."
        )
    if found != known:
        raise MatchdbError(
            f"{origin} has the format {found!r}, and this matchdb reads {known!r}. "
            "If a newer matchdb wrote it, upgrade."
        )


def parse_stamped(text: str | bytes, known: str, origin: object) -> dict[str, Any]:
    """The fields of a JSON document, once its `format` is known to be ours."""
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise MatchdbError(f"{origin} is damaged ({error}). Restore it from a copy.") from error
    require_format(document.pop("format", None) if type(document) is dict else None, known, origin)
    return dict(document)


def read_stamped(path: Path, known: str) -> dict[str, Any] | None:
    return parse_stamped(path.read_bytes(), known, path) if path.exists() else None


def write_stamped(path: Path, known: str, fields: dict[str, Any]) -> None:
    write_text(path, json.dumps({"format": known, **fields}, indent=1) + "\n")
