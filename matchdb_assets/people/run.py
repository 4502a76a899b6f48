"""Linking a researcher's own files or frames, with no workspace."""

import tempfile
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.feather

from matchdb_assets.core.engine import Connection, read_parquet
from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.core.stacking import fitted, shared_schema
from matchdb_assets.lists import ListReader, Origin, distinct_names
from matchdb_assets.people.batches import Batches, default_workers, engine
from matchdb_assets.people.columns import read_lines, reader_of
from matchdb_assets.people.parts import ADDED, link_parts
from matchdb_assets.people.prepare import standard_lines
from matchdb_assets.people.report import Report
from matchdb_assets.people.settings import Options, Rules

FEWEST_DOUBTED = 3


@contextmanager
def linked(
    sources: Sequence[object], rules: Rules, options: Options
) -> Iterator[tuple[pa.RecordBatchReader, Report, list[Origin]]]:
    """The rows of `sources` in order, with the added columns; they are read as they are needed.

    With them come the report, and the origin of each source.
    """
    if not sources:
        raise MatchdbError("Give at least one file or frame.")
    work = Path(options.work) if options.work else None
    if work:
        work.mkdir(parents=True, exist_ok=True)
    workers = options.workers or default_workers()
    with (
        tempfile.TemporaryDirectory(prefix="people-", dir=work) as name,
        engine(workers, Path(name)) as con,
    ):
        scratch = Path(name)
        pieces: list[Path] = []
        readers = [reader_of(source, options) for source in sources]
        batches = Batches(_staged(con, readers, options, scratch, pieces), scratch)
        parts, report = link_parts(batches, work or scratch, rules, options, workers)
        _require_people(report)
        yield _joined(con, pieces, parts), report, [reader.origin for reader in readers]


def _staged(
    con: Connection, readers: list[ListReader], options: Options, scratch: Path, pieces: list[Path]
) -> Iterator[pa.Table]:
    """The input in its standard form. It is also set aside as it came, in `pieces`."""
    con.execute("CREATE TEMP TABLE filers (object_id VARCHAR, ein VARCHAR)")
    rows = 0
    for reader in readers:
        for chunk, fields in read_lines(reader, options):
            names = _own_columns(chunk.column_names, fields.values())
            chunk = chunk.select(list(names)).rename_columns(names)
            fields = {field: names[header] for field, header in fields.items()}
            pieces.append(scratch / f"{len(pieces)}.arrow")
            pyarrow.feather.write_feather(chunk, pieces[-1], compression="uncompressed")
            lines = _standard_form(con, chunk, fields, first_row=rows)
            rows += len(lines)
            con.register("keys", lines.select(["object_id", "ein", "table_id"])).execute(
                "INSERT INTO filers SELECT DISTINCT object_id, ein FROM keys "
                "WHERE object_id IS NOT NULL AND table_id IS NOT NULL"
            )
            yield lines
    _refuse_shared_returns(con)


def _own_columns(headers: list[str], used: Collection[str]) -> dict[str, str]:
    """The header that each keeps. An earlier run's are left out, but her own `EMP_ID` is not."""
    is_output = not {"PERSON_YEAR_ID", "EMP_ANCHOR"}.isdisjoint(headers)
    kept = [header for header in headers if not is_output or header not in ADDED or header in used]
    names = distinct_names([f"other_{header}" if header in ADDED else header for header in kept])
    return dict(zip(kept, names, strict=True))


def _standard_form(
    con: Connection, chunk: pa.Table, fields: Mapping[str, str], first_row: int
) -> pa.Table:
    # SQL names ignore case and a user's headers may not, so columns go by their places in order.
    names = {header: f"c{n:04}" for n, header in enumerate(sorted(chunk.column_names))}
    row = pa.array(np.arange(first_row, first_row + len(chunk)))
    con.register("chunk", chunk.rename_columns(names).append_column("row", row))
    columns = {field: names[header] for field, header in fields.items()}
    others = [name for name in names.values() if name not in columns.values()]
    history = "row, '' AS edition, false AS is_withdrawn, false AS is_superseded"
    return con.sql(standard_lines("chunk", columns, others, history)).to_arrow_table()


def _refuse_shared_returns(con: Connection) -> None:
    """A line's id comes from its return's, so a shared one would give two people one id."""
    shared = con.execute(
        """SELECT object_id, min(ein), max(ein) FROM filers
        GROUP BY object_id HAVING min(ein) <> max(ein) ORDER BY object_id LIMIT 1"""
    ).fetchone()
    if shared:
        raise MatchdbError(
            "The return {!r} appears under both {} and {}. ".format(*shared)
            + "Correct the EINs or the return ids, or remove the TABLE_ID column."
        )


def _require_people(report: Report) -> None:
    """A few lines may well all be banks, but so many come from the wrong column."""
    if not report.persons and report.lines_by_status.get("institution", 0) >= FEWEST_DOUBTED:
        raise MatchdbError(
            f"None of the {report.records:,} lines names a person, so the column that was read as "
            "the name seems to hold organizations. Give the right one with --column name=HEADER."
        )


def _joined(con: Connection, pieces: list[Path], parts: list[Path]) -> pa.RecordBatchReader:
    """The input's pieces, each beside its rows of the parts."""
    ordered = f"SELECT * EXCLUDE (row) FROM {read_parquet(parts)} ORDER BY row"
    own = shared_schema(pa.ipc.open_file(piece).schema for piece in pieces)
    added = pa.schema((name, pa.int32() if "_N_" in name else pa.string()) for name in ADDED)
    schema = pa.schema([*own, *added])

    def batches() -> Iterator[pa.RecordBatch]:
        found = con.sql(ordered).to_arrow_reader(100_000) if parts else iter(())
        ready = added.empty_table()
        for piece in map(pyarrow.feather.read_table, pieces):
            while len(ready) < len(piece):
                ready = pa.concat_tables([ready, pa.table(next(found)).cast(added)])
            table = pa.table(
                fitted(piece, own).columns + ready[: len(piece)].columns, schema=schema
            )
            ready = ready[len(piece) :]
            yield from table.combine_chunks().to_batches()

    return pa.RecordBatchReader.from_batches(schema, batches())
