"""The steps that need Python: reading recipients' names, and matching them."""

from pathlib import Path

import pyarrow as pa

from matchdb_assets.core.engine import read_parquet, script
from matchdb_assets.matching import readings
from matchdb_assets.matching.decider import Decider
from matchdb_assets.matching.index.reading import MatchIndex
from matchdb_assets.matching.words import name_words
from matchdb_assets.persons.reading import read_recipients, register_shown
from matchdb_assets.persons.recipients import purpose_shown
from matchdb_assets.store.objects import origin_of
from matchdb_assets.store.table import no_rows
from matchdb_assets.store.task import Task

HERE = Path(__file__).parent
BATCH_ROWS = 100_000
READING = pa.schema({"written": pa.string(), "words": pa.string(), "is_whole": pa.bool_()})


def lines(task: Task) -> str:
    con = task.con
    con.execute(script(HERE / "counted_lines.sql"))
    read_recipients(con, "counted_line")
    purposes = con.sql("SELECT DISTINCT purpose FROM counted_line").fetchall()
    register_shown(con, "purpose_shown", purposes, purpose_shown)
    return script(HERE / "line.sql")


def matches(task: Task) -> str:
    con = task.con
    blobs = {origin_of(path).label: blob for path, blob in task.files_of("grant_index").items()}
    if not blobs["words"].rows:
        return no_rows(task.table.stored_columns)
    files = task.objects.paths(blobs)
    index = MatchIndex(files)
    stated = con.sql("SELECT DISTINCT upper(name) FROM grant_query WHERE ein IS NOT NULL")
    names = stated.to_arrow_table().to_batches(BATCH_ROWS)
    read = (_readings(batch.column(0).to_pylist(), index) for batch in names)
    con.register("reading", pa.Table.from_batches(read, READING))
    con.execute(script(HERE / "settled.sql").format(index_names=read_parquet([files["names"]])))
    rest = "FROM grant_query ANTI JOIN settled USING (query_id) ORDER BY state, name, query_id"
    decider = Decider(index, threads=task.workspace.config.engine.threads)
    con.register("answer", _answers(decider, con.sql(rest).to_arrow_table()))
    return script(HERE / "match.sql")


def _readings(names: list[str], index: MatchIndex) -> pa.RecordBatch:
    """The words of each name, and of whatever else the matcher would read in it but a host, whose
    unit may have an EIN of its own."""
    parts = [
        (name, text)
        for name in names
        for text, scope in readings.read(name, index.gazetteer.is_place)
        if text != name and scope != readings.Scope.HOST
    ]
    words = name_words(names + [text for _, text in parts])
    is_whole = [True] * len(names) + [False] * len(parts)
    return pa.record_batch([names + [name for name, _ in parts], words, is_whole], schema=READING)


def _answers(decider: Decider, queries: pa.Table) -> pa.Table:
    batches = [queries.slice(start, BATCH_ROWS) for start in range(0, len(queries), BATCH_ROWS)]
    return pa.concat_tables(
        decider.answers(batch).append_column("query_id", batch["query_id"])
        for batch in batches or [queries]
    )
