"""Lists that are no file or frame: names, EINs and dicts. And columns that hold only EINs."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import pyarrow as pa

from matchdb_assets.core.eins import is_ein
from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.core.files import typed_path

_FILE = re.compile(
    r"(?i)\.(csv|tsv|tab|txt|xls[xmb]?|ods|numbers|parquet|pq|json|gz|zip)$|^([.~]*[/\\]|\w:)|^$"
)


def holds_eins(column: pa.ChunkedArray) -> bool:
    values = column.drop_null()[:1000].to_pylist()
    return 2 * sum(map(is_ein, values)) > len(values)


def as_frame(source: object) -> object:
    """A table of the records in `source`. A file's name or a frame comes back as it is."""
    if isinstance(source, str) and (_FILE.search(source) or _exists(source)):
        return source
    if isinstance(source, Mapping) and source and all(map(_is_column, source.values())):
        return source
    records = [source] if isinstance(source, str | int | Mapping) else source
    if not isinstance(records, list | tuple):
        return source
    rows = [as_record(each) for each in records]
    headers = dict.fromkeys(header for row in rows for header in row) or {"name": None}
    return pa.table({str(header): _column([row.get(header) for row in rows]) for header in headers})


def _exists(text: str) -> bool:
    try:
        return typed_path(text).exists()
    except (OSError, ValueError, RuntimeError):
        return False


def _is_column(value: object) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, str | bytes)


def as_record(value: object) -> Mapping[Any, Any]:
    if isinstance(value, Mapping):
        return value
    if value is None or isinstance(value, str | int):
        return {} if value is None else {"ein" if is_ein(value) else "name": value}
    raise MatchdbError(
        f"A list may hold names, EINs and dicts, and this one holds a {type(value).__name__}."
    )


def _column(values: Sequence[object]) -> pa.Array:
    """Values of several types, such as ZIP codes as numbers and as text, become text."""
    try:
        return pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError):
        return pa.array([None if value is None else str(value) for value in values])
