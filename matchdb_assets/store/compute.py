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
from matchdb_assets.store.table import Input, Table, differing_rows, no_rows
from matchdb_assets.store.task import Task, column_list

# The label of a table's only file when it is not split.
ONLY_FILE = "rows"
# More input rows than a touched key has on average, for dividing a large update.
ROWS_PER_KEY = 40


def compute(task: Task) -> None:
    table = task.table
    if table.write:
        table.write(task)
        return
    ranges = task.ranges(table.local[0]) if table.local else [KeyRange()]
    if len(ranges) == 1 and not table.split_by:
        task.bind()
        _write_sorted(task, ONLY_FILE, _query(task))
        return
    _create_computed(task, ranges)
    for label, condition in _splits(task, "computed").items():
        _write_sorted(task, label, f"FROM computed WHERE {condition}")


def update(task: Task, previous: Record, changes: Mapping[Input, Sequence[str]]) -> Blob:
    """Recompute the keys that the queries in `changes` give, and merge them into `previous`.

    Returns the keys whose rows did change, which spares the tables below a comparison.
    """
    con, local = task.con, column_list(task.table.local)
    touched = " UNION ALL ".join(
        f"SELECT {local} FROM ({query}) WHERE {task.in_partition(item) or 'true'}"
        for item, queries in changes.items()
        for query in queries
    )
    n_touched = scalar(con, f"CREATE TABLE touched AS SELECT DISTINCT * FROM ({touched})")
    task.only = "touched"
    _create_computed(task, task.ranges(task.table.local[0], ROWS_PER_KEY * n_touched))
    con.execute(f"""
        CREATE TEMP TABLE recomputed AS SELECT {task.table.local_as_stored} FROM touched;
        CREATE TEMP TABLE outdated AS
        FROM ({_stored(task, previous.files)}) SEMI JOIN recomputed USING ({local});
        CREATE TEMP TABLE differing AS {differing_rows("FROM outdated", "FROM computed")}
    """)
    task.files = dict(previous.files)
    for label, condition in _splits(task, "differing").items():
        old = _stored(task, {label: task.files[label]} if label in task.files else {})
        kept = f"FROM ({old}) ANTI JOIN recomputed USING ({local})"
        _write_sorted(task, label, f"{kept} UNION ALL FROM computed WHERE {condition}")
        if task.table.split_by and not task.files[label].rows:
            del task.files[label]
    return task.objects.write(con, f"SELECT DISTINCT {local} FROM differing ORDER BY ALL")


def _create_computed(task: Task, ranges: Sequence[KeyRange]) -> None:
    task.con.execute(f"CREATE TABLE computed AS {no_rows(task.table.stored_columns)}")
    for part in task.slices(ranges):
        part.con.execute(f"INSERT INTO computed {_query(part)}")


def keys_in(path: Path) -> str:
    return f"FROM {read_parquet([path])}"


def _stored(task: Task, files: Files) -> str:
    return task.table.input().select(list(task.objects.paths(files).values()))


def _query(task: Task) -> str:
    query = task.table.query
    assert query, f"{task.table.name} declares neither a query nor a writer"
    sql = query(task) if callable(query) else script(query)
    return typed(task.table, final_select(task.con, sql))


def typed(table: Table, query: str) -> str:
    """A query held to the table's stored columns and types."""
    columns = ", ".join(
        f"{identifier(c.name)}::{c.type} AS {identifier(c.name)}" for c in table.stored_columns
    )
    return f"SELECT {columns} FROM ({query})"


def ordered(table: Table, query: str) -> str:
    """Sorted by the key, which a check holds unique; without one, by every column."""
    return f"FROM ({query}) ORDER BY {column_list(table.key) or 'ALL'}"


def _splits(task: Task, rows: str) -> dict[str, str]:
    """The label and the SQL condition of each file that `rows` has rows for."""
    split_by = task.table.split_by
    if not split_by:
        is_needed = ONLY_FILE not in task.files or scalar(task.con, f"SELECT count(*) FROM {rows}")
        return {ONLY_FILE: "true"} if is_needed else {}
    found = task.con.execute(f"SELECT DISTINCT {column_list(split_by)} FROM {rows}").fetchall()
    return {
        ".".join(values): " AND ".join(
            f"{identifier(name)} = {literal(value)}"
            for name, value in zip(split_by, values, strict=True)
        )
        for values in found
    }


def _write_sorted(task: Task, label: str, query: str) -> None:
    task.write(label, ordered(task.table, query))
