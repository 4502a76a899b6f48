"""Matching a gate's queries against a small index of its own."""

import tempfile
from collections.abc import Collection, Mapping
from pathlib import Path

from matchdb_assets.core.engine import Connection, identifier, read_parquet, scalar
from matchdb_assets.matching.index.tables import INDEX_SITES
from matchdb_assets.sources.registry.labelled_list import LABEL
from matchdb_assets.store.table import Column, no_rows
from matchdb_assets.store.task import Task
from matchdb_assets.tables.compact import USABLE_NAME_INPUTS
from matchdb_assets.tables.derived import NAME_DERIVED
from matchdb_assets.tables.entity import ENTITY
from matchdb_assets.tables.facilities import FACILITY
from matchdb_assets.tables.families.clusters import FAMILY
from matchdb_assets.tables.rollups import ADDRESS
from matchdb_assets.tables.standing import FINANCES

# A spec that names its sources merges names afresh, and leaves name_compact unread.
INDEX_INPUTS = (ENTITY, FINANCES, *USABLE_NAME_INPUTS, ADDRESS, FACILITY, INDEX_SITES)
# The index makes its own keys, and needs this one only to merge names.
_NARROWED = {NAME_DERIVED: "ein, name_id, source, variant_class, name_key"}

QUERY_COLUMNS = (
    Column("query_id", "VARCHAR", "A hash of the query and its true EIN."),
    *LABEL.value,
)
ANSWER_COLUMNS = (
    Column("ein", "VARCHAR", "The matcher's answer."),
    Column("tier", "VARCHAR", "YES, MAYBE or NO."),
    Column("score", "DOUBLE", "Its score."),
)
# Defines `labelled`, the pinned list as queries, and query_id().
LABELLED = Path(__file__).with_name("labelled.sql")


def narrow(con: Connection, eins: str) -> None:
    """Replace each of the index's input views by a table of its rows for the EINs of `eins`."""
    for table in INDEX_INPUTS:
        name, columns = identifier(table.name), _NARROWED.get(table, "*")
        con.execute(f"""
            CREATE TABLE {name} AS SELECT {columns} FROM {name} SEMI JOIN {eins} USING (ein);
            DROP VIEW temp.{name}
        """)


def try_queries(
    task: Task,
    con: Connection,
    editions: Mapping[str, str],
    given: Mapping[str, Path] | None = None,
    more: Collection[str] = (),
) -> dict[str, Path]:
    """Index the match_* views of `con`, and match the task's table `queries` against them.

    For each name and edition of `editions`, the task's table of that name then has the verdicts.
    Returns the index's shared files. `given` and `more` are as for `write_shared`.
    """
    from matchdb_assets.matching.index.building import write_own, write_shared

    # A family is named beside a verdict, and does not decide it.
    con.execute(f"CREATE TEMP VIEW match_cluster AS {no_rows(FAMILY.stored_columns)}")
    shared = write_shared(con, Path(tempfile.mkdtemp(dir=task.folder)), given, more)
    for into, edition in editions.items():
        own = write_own(con, Path(tempfile.mkdtemp(dir=task.folder)), edition)
        _match(task, shared | own, into)
    return shared


def _match(task: Task, files: Mapping[str, Path], into: str) -> None:
    import pyarrow as pa

    from matchdb_assets.matching.decider import Decider
    from matchdb_assets.matching.index.reading import MatchIndex

    if not scalar(task.con, f"SELECT count(*) FROM {read_parquet([files['words']])}"):
        unmatched = "NULL::VARCHAR AS ein, 'NO' AS tier, NULL::DOUBLE AS score"
        task.con.execute(f"CREATE TEMP TABLE {into} AS SELECT *, {unmatched} FROM queries")
        return
    threads = task.workspace.config.engine.threads
    decider = Decider(MatchIndex(files), threads=threads)
    queries = task.con.sql("FROM queries").to_arrow_table()
    results = decider.answers(queries).select([column.name for column in ANSWER_COLUMNS])
    names = [*queries.column_names, *results.column_names]
    task.con.register("tried", pa.Table.from_arrays([*queries.columns, *results.columns], names))
    task.con.execute(f"CREATE TEMP TABLE {into} AS FROM tried")
