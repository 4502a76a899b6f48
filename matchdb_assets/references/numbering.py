"""Writing a reference as the one file that other tools read, with its rows numbered."""

from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from matchdb_assets.core.engine import GROUP_ROWS, Connection
from matchdb_assets.core.files import written_aside
from matchdb_assets.references.tables import REFERENCE_FIELDS
from matchdb_assets.store.task import column_list

DICTIONARY_BYTES = 32_768


def in_order(con: Connection, rows: str) -> pa.Table:
    fields = column_list([column.name for column in REFERENCE_FIELDS])
    query = f'SELECT ein AS ".ein", {fields} FROM ({rows}) ORDER BY ein, position'
    return con.sql(query).to_arrow_table()


def write_numbered(path: Path, slices: Iterable[pa.Table]) -> None:
    """Write one or more slices, each while the next is made. Equal rows give equal bytes."""
    slices = _in_whole_groups(slices)
    first = next(slices)
    options = {"compression": "zstd", "dictionary_pagesize_limit": DICTIONARY_BYTES}
    with (
        written_aside(path) as aside,
        pq.ParquetWriter(aside, first.schema, **options) as writer,
        ThreadPoolExecutor(1) as thread,
    ):

        def write(rows: pa.Table) -> None:
            for start in range(0, len(rows), GROUP_ROWS):
                writer.write_table(rows.slice(start, GROUP_ROWS).combine_chunks())

        writing: Future[None] = thread.submit(write, first)
        for rows in slices:
            writing.result()
            writing = thread.submit(write, rows)
        writing.result()


def _in_whole_groups(slices: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """The rows with their `.id`, so divided that the row groups do not depend on the slices."""
    left: list[pa.Table] = []
    next_id = 1
    for rows in slices:
        ids = pa.arange(next_id, next_id + len(rows)).cast(pa.int32())
        next_id += len(rows)
        rows = pa.concat_tables([*left, rows.add_column(0, ".id", ids)])
        whole = len(rows) - len(rows) % GROUP_ROWS
        left = [rows.slice(whole)]
        yield rows.slice(0, whole)
    yield from left
