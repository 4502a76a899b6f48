"""Reading a list from a file or a frame. A file's first bytes tell its format, not its name."""

import gzip
import os
import zipfile
import zlib
from collections.abc import Collection
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from python_calamine import CalamineError

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.lists import limits
from matchdb_assets.lists.headers import distinct_names
from matchdb_assets.lists.text import as_utf8, read_text
from matchdb_assets.lists.workbook import read_workbook

PARQUET = b"PAR1"
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
GZIP = b"\x1f\x8b"
DAMAGE = (pa.ArrowException, CalamineError, zipfile.BadZipFile, zlib.error, EOFError, OSError)


def read_list(
    source: object,
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    expect: Collection[str] = (),
) -> pa.Table:
    """Read a file, or an Arrow, pandas or Polars frame.

    Cells of text files and workbooks come back as text, and empty ones as null. Parquet and frames
    keep their types. `expect` holds header spellings, which help to find the header row and sheet.
    """
    if not isinstance(source, str | os.PathLike):
        return _from_frame(source)
    path = Path(source).expanduser()
    if not path.is_file():
        raise MatchdbError(f"{path}: there is no such file.")
    try:
        table = _from_file(path, sheet, encoding, expect)
        limits.refuse_above(limits.ROWS, len(table), "rows")
    except MatchdbError as error:
        raise MatchdbError(f"{path}: {error}") from error
    except DAMAGE as error:
        raise MatchdbError(
            f"{path}: it cannot be read ({error}). Save it again as CSV, .xlsx or Parquet."
        ) from error
    return table


def _from_file(
    path: Path, sheet: str | None, encoding: str | None, expect: Collection[str]
) -> pa.Table:
    limits.refuse_above(limits.TEXT_BYTES, path.stat().st_size, "bytes")
    with path.open("rb") as file:
        start = file.read(4)
    if start in WORKBOOKS:
        return read_workbook(path, sheet, expect)
    if sheet is not None:
        raise MatchdbError(f"it is not a workbook, so it has no sheet {sheet!r}.")
    if start == PARQUET:
        return _from_parquet(path)
    read = _gunzip if start.startswith(GZIP) else Path.read_bytes
    return read_text(as_utf8(read(path), encoding), expect)


def _gunzip(path: Path) -> bytes:
    with gzip.open(path) as file:
        # Measure first: seeking unpacks without keeping anything.
        limits.refuse_above(limits.TEXT_BYTES, file.seek(limits.TEXT_BYTES + 1), "bytes unpacked")
        file.rewind()
        return file.read()


def _from_parquet(path: Path) -> pa.Table:
    with pq.ParquetFile(path) as file:
        about = file.metadata
        size = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
        limits.refuse_above(limits.ROWS, about.num_rows, "rows")
        limits.refuse_above(limits.TEXT_BYTES, size, "bytes unpacked")
        return _plain(file.read())


def _from_frame(frame: object) -> pa.Table:
    try:
        return _plain(pa.table(frame))
    except (TypeError, ValueError) as error:
        raise MatchdbError(
            f"This {type(frame).__name__} cannot be read as a list ({error}). Give a path, or an "
            "Arrow, pandas or Polars frame with one type of value in each column."
        ) from error


def _plain(table: pa.Table) -> pa.Table:
    """Without pandas' unnamed index, and with text in the one type that every kernel takes."""
    table = table.select(
        [i for i, name in enumerate(table.column_names) if not name.startswith("__index_level_")]
    )
    columns = [
        column.cast(column.type.value_type) if pa.types.is_dictionary(column.type) else column
        for column in table.columns
    ]
    text_types = (pa.string_view(), pa.large_string(), pa.null())
    columns = [col.cast(pa.string()) if col.type in text_types else col for col in columns]
    return pa.table(columns, names=distinct_names(table.column_names))
