"""Working through lines in batches of whole organizations: in parallel, costliest first."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

import pyarrow as pa

from matchdb_assets.core import text
from matchdb_assets.core.engine import Connection, connect, literal, read_parquet, scalar

T = TypeVar("T")


def default_workers() -> int:
    return min(os.cpu_count() or 1, 4)


def each_batch(
    con: Connection,
    relation: str,
    work: Callable[[Connection, pa.Table, int], T],
    scratch: Path,
    batch_rows: int,
    workers: int,
) -> list[T]:
    """Call `work` with a one-thread engine, a batch of the relation's rows and the batch's number.

    The batch is a function of the EIN, so no organization can be split.
    """
    needed = -(-scalar(con, f"SELECT count(*) FROM {relation}") // batch_rows)
    if not needed:
        return []
    # A power of two, so that a slightly longer input keeps its batches.
    n_batches = 1 << (needed - 1).bit_length()
    folder = scratch / "batches"
    con.execute(
        f"""COPY (SELECT *, hash(ein) % {n_batches} AS batch FROM {relation}) TO {literal(folder)}
        (FORMAT parquet, DICTIONARY_SIZE_LIMIT 0, PARTITION_BY batch, WRITE_PARTITION_COLUMNS)"""
    )
    costliest_first = con.execute(
        f"""SELECT batch FROM (
            SELECT batch, count(*) AS n FROM {read_parquet(folder.glob("*/*"))} GROUP BY batch, ein
        ) GROUP BY batch ORDER BY sum(n * n) DESC, batch"""
    ).fetchall()

    def run(number: int) -> T:
        with connect(threads=1, memory_limit="1GB", spill=scratch) as own:
            own.execute(text.macros())
            files = read_parquet(Path(folder, f"batch={number}").iterdir())
            return work(
                own, own.sql(f"SELECT * EXCLUDE (batch) FROM {files}").to_arrow_table(), number
            )

    with ThreadPoolExecutor(workers) as pool:
        return list(pool.map(run, (number for (number,) in costliest_first)))
