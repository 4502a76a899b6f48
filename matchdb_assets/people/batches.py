"""Working through lines in batches of whole organizations: in parallel, costliest first."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from queue import SimpleQueue
from typing import TypeVar

import numpy as np
import pyarrow as pa
from pyarrow import feather

from matchdb_assets.core import text
from matchdb_assets.core.arrays import Ints, run_starts
from matchdb_assets.core.eins import ein_numbers
from matchdb_assets.core.engine import Connection, connect
from matchdb_assets.people import prepare

T = TypeVar("T")

N_FILES = 64


def default_workers(cores: int | None = None) -> int:
    """Each holds a batch in memory, and past four they wait for Python's lock."""
    return min(cores or os.cpu_count() or 1, 4)


@contextmanager
def engine(threads: int, scratch: Path) -> Iterator[Connection]:
    with connect(threads, "1GB", scratch) as con:
        con.execute(text.macros())
        prepare.install(con)
        yield con


class Batches:
    """Rows set aside in files by their `ein`, so that no batch can split an organization."""

    def __init__(self, tables: Iterable[pa.Table], scratch: Path) -> None:
        self._scratch = scratch
        self._n_rows = 0
        writers: dict[int, pa.ipc.RecordBatchFileWriter] = {}
        with ExitStack() as files:
            for table in tables:
                key = _keys(table["ein"])
                order = np.argsort((key % N_FILES).astype(np.uint8), kind="stable")
                file = key[order] % N_FILES
                table = table.append_column("key", pa.array(key)).take(order)
                starts = run_starts(file)
                for start, size in zip(starts, np.diff(starts, append=len(file)), strict=True):
                    if (number := int(file[start])) not in writers:
                        # A writer that was given a path would leave its file open.
                        sink = files.enter_context(pa.OSFile(str(self._path(number)), "wb"))
                        writer = pa.ipc.new_file(sink, table.schema)
                        writers[number] = files.enter_context(writer)
                    writers[number].write(table.slice(start, size))
                self._n_rows += len(table)
        self._files = sorted(writers)

    def each(
        self, work: Callable[[Connection, pa.Table, int], T], batch_rows: int, workers: int
    ) -> list[T]:
        """Call `work` with a one-thread engine, a batch's rows and the batch's number."""
        # A power of two, so that a slightly longer input keeps its batches.
        n_batches = 1 << max(-(-self._n_rows // batch_rows) - 1, 0).bit_length()
        cost = np.zeros(n_batches)
        for number in self._files:
            key, n_lines = np.unique(self._read(number, ["key"])[0].to_numpy(), return_counts=True)
            cost += np.bincount(key % n_batches, n_lines**2, n_batches)
        costliest_first = np.argsort(-cost, kind="stable")[: np.count_nonzero(cost)].tolist()
        engines = SimpleQueue[Connection]()

        def run(number: int) -> T:
            con = engines.get()
            try:
                return work(con, self._batch(number, n_batches), number)
            finally:
                engines.put(con)

        with ExitStack() as stack:
            for _ in costliest_first[:workers]:
                engines.put(stack.enter_context(engine(1, self._scratch)))
            return list(stack.enter_context(ThreadPoolExecutor(workers)).map(run, costliest_first))

    def _batch(self, number: int, n_batches: int) -> pa.Table:
        step = min(n_batches, N_FILES)
        files = (self._read(file) for file in self._files if file % step == number % step)
        rows = pa.concat_tables(files)
        if n_batches > N_FILES:
            rows = rows.filter(rows["key"].to_numpy() % n_batches == number)
        return rows.drop_columns("key").combine_chunks()

    def _read(self, number: int, columns: list[str] | None = None) -> pa.Table:
        # Windows could not delete a file that is still mapped.
        return feather.read_table(self._path(number), columns, memory_map=False)

    def _path(self, number: int) -> Path:
        return self._scratch / f"lines-{number}.arrow"


def _keys(eins: pa.ChunkedArray) -> Ints:
    """A number for each EIN whose low bits are evenly spread, unlike those of one EIN bucket."""
    coded = eins.fill_null("EIN-00-0000000").combine_chunks().dictionary_encode()
    numbers = ein_numbers(coded.dictionary).astype(np.int64)
    keys: Ints = (numbers * 2654435761 >> 20)[coded.indices.to_numpy()]
    return keys
