"""Writing a list so that a spreadsheet shows it rightly and runs none of it."""

import codecs
import os
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.core.files import typed_path, written_aside
from matchdb_assets.lists import limits

SHEET_ROWS = 1_048_575
BATCH_ROWS = 65_536
FORMULA = r"^\s*[=+\-@]"
HARMLESS = r"^\s*([+\-]?\$?[\d,.]+([eE][+\-]?\d+)?%?|-+)\s*$"

AnyPath = str | os.PathLike[str]


def check_output(
    path: AnyPath,
    inputs: Sequence[AnyPath] = (),
    *,
    endings: Collection[str] = (),
    n_rows: int = 0,
) -> None:
    """Refuse, before any long work, a path that `write_list` would refuse.

    `endings` are those of an output that is not a list.
    """
    endings = endings or WRITERS
    path = typed_path(path)
    if path.is_dir():
        raise MatchdbError(f"{path} is a folder. Name a file to write.")
    if path.suffix.lower() not in endings:
        raise MatchdbError(f"{path}: end the name with one of {', '.join(endings)}.")
    if path.suffix.lower() == ".xlsx":
        _refuse_long_sheet(n_rows)
    for source in map(typed_path, inputs):
        if path.exists() and source.exists() and path.samefile(source):
            raise MatchdbError(f"{path} is also an input. Write to another file.")
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise MatchdbError(f"{path}: cannot write in {folder}. Choose another folder.")


def write_list(
    table: pa.Table | pa.RecordBatchReader, path: AnyPath, *, inputs: Sequence[AnyPath] = ()
) -> None:
    """Write all of `table` or nothing, in the format that the ending of `path` names."""
    check_output(path, inputs)
    path = typed_path(path)
    batches = table.to_reader(BATCH_ROWS) if isinstance(table, pa.Table) else table
    with written_aside(path) as aside:
        WRITERS[path.suffix.lower()](batches, aside)


def _write_parquet(batches: pa.RecordBatchReader, path: Path) -> None:
    with pq.ParquetWriter(path, batches.schema, compression="zstd") as writer:
        for batch in batches:
            writer.write_batch(batch)


def _write_csv(batches: pa.RecordBatchReader, path: Path) -> None:
    names = _inert(pa.array(batches.schema.names, pa.string())).to_pylist()
    schema = pa.schema([(name, pa.string()) for name in names])
    with path.open("wb") as file:
        file.write(codecs.BOM_UTF8)  # Without it, Excel reads the accents as another encoding.
        with pyarrow.csv.CSVWriter(file, schema) as writer:
            for batch in batches:
                cells = [_inert(_as_text(column)) for column in batch.columns]
                writer.write_batch(pa.record_batch(cells, schema=schema))


def _inert(cells: pa.Array) -> pa.Array:
    """Put an apostrophe before text that a spreadsheet would run."""
    runs = pc.match_substring_regex(cells, FORMULA)
    if not pc.any(runs).as_py():
        return cells
    runs = pc.and_not(runs, pc.match_substring_regex(cells, HARMLESS))
    return pc.if_else(runs, pc.binary_join_element_wise("'", cells, ""), cells)


def _as_text(column: pa.Array) -> pa.Array:
    if pa.types.is_nested(column.type) or column.type in (pa.binary(), pa.large_binary()):
        return pa.array([_joined(value) for value in column.to_pylist()], pa.string())
    return column.cast(pa.string())


def _joined(value: object) -> str | None:
    if isinstance(value, list):
        return "; ".join(map(str, value))
    return None if value is None else str(value)


def _write_workbook(batches: pa.RecordBatchReader, path: Path) -> None:
    import xlsxwriter

    table = _one_sheet(batches)
    options = {
        "constant_memory": True,
        "strings_to_formulas": False,
        "strings_to_urls": False,
        "nan_inf_to_errors": True,
    }
    with xlsxwriter.Workbook(path, options) as book:
        sheet = book.add_worksheet()
        # The general writer takes "{=...}" for a formula whatever the options say.
        sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(table), table.num_columns - 1)
        for index, (name, column) in enumerate(zip(table.column_names, table.columns, strict=True)):
            longest = max(len(str(value)) for value in [name, *column[:1000].to_pylist()])
            sheet.set_column(index, index, min(longest + 3, 50))
        sheet.write_row(0, 0, table.column_names, book.add_format({"bold": True}))
        row = 0
        for batch in table.to_batches(BATCH_ROWS):
            for cells in zip(*(column.to_pylist() for column in batch.columns), strict=True):
                row += 1
                if sheet.write_row(row, 0, cells):
                    raise MatchdbError(
                        f"Row {row + 1} has a cell of more than {limits.CELL_CHARACTERS:,} "
                        "characters, which a workbook cannot hold. Write .csv or .parquet."
                    )


def _one_sheet(batches: pa.RecordBatchReader) -> pa.Table:
    kept, rows = [], 0
    for batch in batches:
        kept.append(batch)
        rows += len(batch)
        _refuse_long_sheet(rows)
    table = pa.Table.from_batches(kept, batches.schema)
    return pa.table([_as_cells(column) for column in table.columns], names=table.column_names)


def _refuse_long_sheet(n_rows: int) -> None:
    if n_rows > SHEET_ROWS:
        raise MatchdbError(f"A sheet holds {SHEET_ROWS:,} rows. Write .csv or .parquet.")


def _as_cells(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Numbers stay numbers, unless they are longer than the 15 digits that a spreadsheet keeps."""
    if pa.types.is_integer(column.type):
        largest = pc.max(pc.abs(column.cast(pa.float64(), safe=False))).as_py()
        return column if (largest or 0) < 1e15 else _as_text(column)
    if pa.types.is_floating(column.type) or pa.types.is_boolean(column.type):
        return column
    return _as_text(column)


WRITERS: dict[str, Callable[[pa.RecordBatchReader, Path], None]] = {
    ".csv": _write_csv,
    ".xlsx": _write_workbook,
    ".parquet": _write_parquet,
}
