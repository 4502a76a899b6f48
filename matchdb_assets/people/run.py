"""Linking a researcher's own files or frames, with no workspace."""

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq

from matchdb_assets.core import text
from matchdb_assets.core.engine import Connection, connect, read_parquet
from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.people.batches import default_workers
from matchdb_assets.people.columns import read_lines, select_fields
from matchdb_assets.people.parts import ADDED, link_parts
from matchdb_assets.people.prepare import standard_lines
from matchdb_assets.people.report import Report
from matchdb_assets.people.settings import Options, Rules


@contextmanager
def linked(
    sources: Sequence[object], rules: Rules, options: Options
) -> Iterator[tuple[pa.RecordBatchReader, Report]]:
    """The rows of `sources` in order, with the added columns; they are read as they are needed."""
    if not sources:
        raise MatchdbError("Give at least one file or frame.")
    work = Path(options.work) if options.work else None
    if work:
        work.mkdir(parents=True, exist_ok=True)
    workers = options.workers or default_workers()
    with (
        tempfile.TemporaryDirectory(prefix="people-", dir=work) as name,
        connect(threads=workers, memory_limit="1GB", spill=Path(name)) as con,
    ):
        scratch = Path(name)
        con.execute(text.macros())
        pieces = _stage(con, sources, options, scratch)
        _refuse_shared_returns(con)
        parts, report = link_parts(con, work or scratch, rules, options.batch_rows, workers)
        yield _joined(con, pieces, parts), report


def _stage(
    con: Connection, sources: Sequence[object], options: Options, scratch: Path
) -> list[Path]:
    """Set the input aside in pieces, and make the view `lines` of its standard form."""
    pieces: list[Path] = []
    rows = 0
    for source in sources:
        for chunk, fields in read_lines(source, options):
            chunk = chunk.select([name for name in chunk.column_names if name not in ADDED])
            lines = _standard_form(con, chunk, fields, first_row=rows)
            rows += len(lines)
            pieces.append(scratch / f"{len(pieces)}.arrow")
            pyarrow.feather.write_feather(chunk, pieces[-1], compression="lz4")
            pq.write_table(lines, pieces[-1].with_suffix(".parquet"), use_dictionary=False)
    files = read_parquet(piece.with_suffix(".parquet") for piece in pieces)
    con.execute(f"CREATE VIEW lines AS FROM {files}")
    return pieces


def _standard_form(
    con: Connection, chunk: pa.Table, fields: Mapping[str, str], first_row: int
) -> pa.Table:
    # SQL names ignore case and a user's headers may not, so columns go by their places in order.
    names = {header: f"c{n:04}" for n, header in enumerate(sorted(chunk.column_names))}
    row = pa.array(np.arange(first_row, first_row + len(chunk)))
    con.register("chunk", chunk.rename_columns(names).append_column("row", row))
    query = select_fields("chunk", [*names.values()], {f: names[h] for f, h in fields.items()})
    return con.sql(standard_lines(con, query)).to_arrow_table()


def _refuse_shared_returns(con: Connection) -> None:
    """A line's id comes from its return's, so a shared one would give two people one id."""
    shared = con.execute(
        """SELECT object_id, min(ein), max(ein) FROM lines
        WHERE object_id IS NOT NULL AND table_id IS NOT NULL
        GROUP BY object_id HAVING min(ein) <> max(ein) ORDER BY object_id LIMIT 1"""
    ).fetchone()
    if shared:
        raise MatchdbError(
            "The return {!r} appears under both {} and {}. ".format(*shared)
            + "Correct the EINs or the return ids, or remove the TABLE_ID column."
        )


def _joined(con: Connection, pieces: list[Path], parts: list[Path]) -> pa.RecordBatchReader:
    """The input's pieces, each beside its rows of the parts."""
    ordered = f"SELECT * EXCLUDE (row) FROM {read_parquet(parts)} ORDER BY row"
    own = _shared_schema([pa.ipc.open_file(piece).schema for piece in pieces])
    added = pa.schema((name, pa.int32() if "_N_" in name else pa.string()) for name in ADDED)
    schema = pa.schema([*own, *added])

    def batches() -> Iterator[pa.RecordBatch]:
        found = con.sql(ordered).to_arrow_reader(100_000) if parts else iter(())
        ready = added.empty_table()
        for piece in map(pyarrow.feather.read_table, pieces):
            while len(ready) < len(piece):
                ready = pa.concat_tables([ready, pa.table(next(found)).cast(added)])
            columns = [
                piece[name] if name in piece.column_names else pa.nulls(len(piece))
                for name in own.names
            ]
            table = pa.table(columns + ready[: len(piece)].columns, names=schema.names)
            ready = ready[len(piece) :]
            yield from table.cast(schema).combine_chunks().to_batches()

    return pa.RecordBatchReader.from_batches(schema, batches())


def _shared_schema(schemas: list[pa.Schema]) -> pa.Schema:
    """Every column of any input. One whose type differs between inputs becomes text."""
    fields: dict[str, pa.Field] = {}
    for field in (field for schema in schemas for field in schema):
        if fields.setdefault(field.name, field).type != field.type:
            fields[field.name] = pa.field(field.name, pa.string())
    return pa.schema(fields.values())
