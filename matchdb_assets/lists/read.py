"""Reading a list from a file or a frame. A file's first bytes tell its format, not its name."""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from python_calamine import CalamineError

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.core.files import typed_path
from matchdb_assets.core.unpacking import GZIP, ZIP_DAMAGE
from matchdb_assets.lists import limits
from matchdb_assets.lists.headers import distinct_names
from matchdb_assets.lists.text import read_text
from matchdb_assets.lists.workbook import read_workbook

PARQUET = b"PAR1"
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
DAMAGE = (pa.ArrowException, CalamineError, OSError, *ZIP_DAMAGE)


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
    chunks, rows, size = [], 0, 0
    for chunk in read_chunks(source, sheet=sheet, encoding=encoding, expect=expect):
        chunks.append(chunk)
        rows, size = rows + len(chunk), size + chunk.nbytes
        if isinstance(source, str | os.PathLike):
            with _naming(Path(source)):
                limits.refuse_above(limits.ROWS, rows, "rows")
                limits.refuse_above(limits.LIST_BYTES, size, "bytes once unpacked")
    return pa.concat_tables(chunks, promote_options="default")


def read_chunks(
    source: object,
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    expect: Collection[str] = (),
) -> Iterator[pa.Table]:
    """`read_list` in one or more pieces, for text and Parquet files of any length.

    A column without a header is only in the pieces in which it has a value.
    """
    if not isinstance(source, str | os.PathLike):
        yield _from_frame(source)
        return
    path = typed_path(source)
    if path.is_dir():
        raise MatchdbError(f"{path} is a folder. Name a file in it.")
    if not path.is_file():
        raise MatchdbError(f"{path}: there is no such file.")
    with _naming(path):
        with path.open("rb") as file:
            start = file.read(4)
        if start in WORKBOOKS:
            yield read_workbook(path, sheet, expect)
        elif sheet is not None:
            raise MatchdbError(f"it is not a workbook, so it has no sheet {sheet!r}.")
        elif start == PARQUET:
            yield from _from_parquet(path)
        else:
            yield from read_text(path, "gzip" if start.startswith(GZIP) else None, encoding, expect)


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except MatchdbError as error:
        raise MatchdbError(f"{path}: {error}") from error
    except UnicodeError as error:
        raise MatchdbError(
            f"{path}: its text cannot be decoded ({error}). Name its encoding, or save it as UTF-8."
        ) from error
    except DAMAGE as error:
        raise MatchdbError(
            f"{path}: it cannot be read ({error}). Save it again as CSV, .xlsx or Parquet."
        ) from error


def _from_parquet(path: Path) -> Iterator[pa.Table]:
    with pq.ParquetFile(path) as file:
        if not file.metadata.num_rows:
            yield _plain(file.read())
        n_rows = 0
        for batch in file.iter_batches():
            batch.validate(full=True)  # The reader takes any bytes for text.
            n_rows += len(batch)
            yield _plain(pa.table(batch))
        if n_rows != file.metadata.num_rows:
            raise MatchdbError("it is damaged: some of its rows cannot be read. Save it again.")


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
