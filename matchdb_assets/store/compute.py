"""Run a table's query and store its rows: for every key, or only for those that were touched.

Both ways run the same SQL and write the same sorted files, so an update equals a clean build.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path

from matchdb_assets.core.engine import (
    final_select,
    identifier,
    literal,
    read_parquet,
    scalar,
    script,
)
from matchdb_assets.store.objects import Blob, Files
from matchdb_assets.store.ranges import KeyRange
from matchdb_assets.store.records import Record
from matchdb_assets.store.step import Step, column_list
from matchdb_assets.store.table import Input, Table, no_rows

# The label of a table's only file when it has no cut.
UNCUT = "rows"
# More input rows than a touched key has on average, for dividing a large update.
ROWS_PER_KEY = 40


def compute(step: Step) -> None:
    table = step.table
    if table.write:
        table.write(step)
        return
    ranges = step.ranges(table.local[0]) if table.local else [KeyRange()]
    if len(ranges) == 1 and not table.cut:
        step.bind()
        _write_sorted(step, UNCUT, _query(step))
        return
    _create_computed(step, ranges)
    for label, condition in _cuts(step, "computed").items():
        _write_sorted(step, label, f"FROM computed WHERE {condition}")


def update(step: Step, previous: Record, changes: Mapping[Input, Sequence[str]]) -> Blob:
    """Recompute the keys that the queries in `changes` give, and merge them into `previous`.

    Returns the keys whose rows did change, which spares the tables below a comparison.
    """
    con, local = step.con, column_list(step.table.local)
    touched = " UNION ALL ".join(
        f"SELECT {local} FROM ({query}) WHERE {step.in_partition(item) or 'true'}"
        for item, queries in changes.items()
        for query in queries
    )
    n_touched = scalar(con, f"CREATE TABLE touched AS SELECT DISTINCT * FROM ({touched})")
    step.only = "touched"
    _create_computed(step, step.ranges(step.table.local[0], ROWS_PER_KEY * n_touched))
    con.execute(f"""
        CREATE TEMP TABLE recomputed AS SELECT {step.table.local_as_stored} FROM touched;
        CREATE TEMP TABLE outdated AS
        FROM ({_stored(step, previous.files)}) SEMI JOIN recomputed USING ({local});
        CREATE TEMP TABLE differing AS
        SELECT * EXCLUDE (side), sum(side) AS n_more
        FROM (SELECT *, 1 AS side FROM computed UNION ALL SELECT *, -1 FROM outdated)
        GROUP BY ALL HAVING n_more <> 0
    """)
    step.files = dict(previous.files)
    for label, condition in _cuts(step, "differing").items():
        old = _stored(step, {label: step.files[label]} if label in step.files else {})
        kept = f"FROM ({old}) ANTI JOIN recomputed USING ({local})"
        _write_sorted(step, label, f"{kept} UNION ALL FROM computed WHERE {condition}")
        if step.table.cut and not step.files[label].rows:
            del step.files[label]
    return step.objects.write(con, f"SELECT DISTINCT {local} FROM differing ORDER BY ALL")


def _create_computed(step: Step, ranges: Sequence[KeyRange]) -> None:
    step.con.execute(f"CREATE TABLE computed AS {no_rows(step.table.stored_columns)}")
    for part in step.slices(ranges):
        part.con.execute(f"INSERT INTO computed {_query(part)}")


def keys_in(path: Path) -> str:
    return f"FROM {read_parquet([path])}"


def _stored(step: Step, files: Files) -> str:
    return step.table.input().select(list(step.objects.paths(files).values()))


def _query(step: Step) -> str:
    query = step.table.query
    assert query, f"{step.table.name} declares neither a query nor a writer"
    sql = query(step) if callable(query) else script(query)
    return typed(step.table, final_select(step.con, sql))


def typed(table: Table, query: str) -> str:
    """A query held to the table's stored columns and types."""
    columns = ", ".join(
        f"{identifier(c.name)}::{c.type} AS {identifier(c.name)}" for c in table.stored_columns
    )
    return f"SELECT {columns} FROM ({query})"


def ordered(table: Table, query: str) -> str:
    """Sorted by the key, which a check holds unique; without one, by every column."""
    return f"FROM ({query}) ORDER BY {column_list(table.key) or 'ALL'}"


def _cuts(step: Step, rows: str) -> dict[str, str]:
    """The label and the SQL condition of each file that `rows` has rows for."""
    cut = step.table.cut
    if not cut:
        is_needed = UNCUT not in step.files or scalar(step.con, f"SELECT count(*) FROM {rows}")
        return {UNCUT: "true"} if is_needed else {}
    found = step.con.execute(f"SELECT DISTINCT {column_list(cut)} FROM {rows}").fetchall()
    return {
        ".".join(values): " AND ".join(
            f"{identifier(name)} = {literal(value)}"
            for name, value in zip(cut, values, strict=True)
        )
        for values in found
    }


def _write_sorted(step: Step, label: str, query: str) -> None:
    step.write(label, ordered(step.table, query))
