"""Writing a list so that a spreadsheet shows it rightly and runs none of it."""

import codecs
import os
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.core.files import require_outside_workspace, typed_path, written_aside
from matchdb_assets.lists.cells import as_text, marked
from matchdb_assets.lists.formats import format_of
from matchdb_assets.lists.sheet import write_sheet

SHEET_ROWS = 1_048_575
BATCH_ROWS = 65_536
ENDINGS = (".csv", ".tsv", ".xlsx", ".parquet")

AnyPath = str | os.PathLike[str]


def check_output(
    path: AnyPath,
    inputs: Sequence[AnyPath] = (),
    *,
    endings: Collection[str] = ENDINGS,
    n_rows: int = 0,
) -> None:
    """Refuse, before any long work, a path that `write_list` would refuse.

    `endings` are those of an output that is not a list.
    """
    path = typed_path(path)
    if path.is_dir():
        raise MatchdbError(f"{path} is a folder. Name a file to write.")
    if path.suffix.lower() not in endings:
        raise MatchdbError(f"{path}: end the name with one of {', '.join(endings)}.")
    if path.suffix.lower() == ".xlsx":
        _refuse_long_sheet(n_rows)
    require_outside_workspace(path)
    for source in map(typed_path, inputs):
        if path.exists() and source.exists() and path.samefile(source):
            raise MatchdbError(f"{path} is also an input. Write to another file.")
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise MatchdbError(f"{path}: cannot write in {folder}. Choose another folder.")


def output_beside(source: AnyPath, label: str) -> Path:
    """A name for a result in the format that came in: `gifts.xls` gives `gifts-LABEL.xlsx`."""
    path = typed_path(source)
    name = Path(path.name.removesuffix(".gz"))
    text = ".tsv" if name.suffix.lower() in (".tsv", ".tab") else ".csv"
    ending = {"workbook": ".xlsx", "parquet": ".parquet"}.get(format_of(path), text)
    return path.with_name(f"{name.stem}-{label}{ending}")


def write_list(
    table: pa.Table | pa.RecordBatchReader,
    path: AnyPath,
    *,
    inputs: Sequence[AnyPath] = (),
    attention: pa.Array | pa.ChunkedArray | None = None,
    number_formats: Mapping[str, str] | None = None,
) -> None:
    """Write all of `table` or nothing, in the format that the ending of `path` names.

    In a workbook, the rows for which `attention` is true are shaded, and `number_formats` gives
    some columns a format of Excel's, such as `#,##0`.
    """
    check_output(path, inputs)
    path = typed_path(path)
    batches = table.to_reader(BATCH_ROWS) if isinstance(table, pa.Table) else table
    try:
        with written_aside(path) as aside:
            match path.suffix.lower():
                case ".xlsx":
                    write_sheet(_one_sheet(batches), aside, attention, number_formats or {})
                case ".parquet":
                    with pq.ParquetWriter(aside, batches.schema, compression="zstd") as writer:
                        for batch in batches:
                            writer.write_batch(batch)
                case ending:
                    _write_text(batches, aside, "\t" if ending == ".tsv" else ",")
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise MatchdbError(
            f"{path} could not be written: {cause}. Make room, close the file if it is open in "
            "another program, or write elsewhere."
        ) from error


def _write_text(batches: pa.RecordBatchReader, path: Path, delimiter: str) -> None:
    names = marked(pa.array(batches.schema.names, pa.string())).to_pylist()
    schema = pa.schema([(name, pa.string()) for name in names])
    options = pyarrow.csv.WriteOptions(delimiter=delimiter)
    with path.open("wb") as file:
        file.write(codecs.BOM_UTF8)  # Without it, Excel reads the accents as another encoding.
        with pyarrow.csv.CSVWriter(file, schema, write_options=options) as writer:
            for batch in batches:
                cells = [marked(as_text(column)) for column in batch.columns]
                writer.write_batch(pa.record_batch(cells, schema=schema))


def _one_sheet(batches: pa.RecordBatchReader) -> pa.Table:
    kept, rows = [], 0
    for batch in batches:
        kept.append(batch)
        rows += len(batch)
        _refuse_long_sheet(rows)
    return pa.Table.from_batches(kept, batches.schema)


def _refuse_long_sheet(n_rows: int) -> None:
    if n_rows > SHEET_ROWS:
        raise MatchdbError(f"A sheet holds {SHEET_ROWS:,} rows. Write .csv or .parquet.")
