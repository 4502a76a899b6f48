"""The one way to build. Each partition starts as soon as those that it reads have passed."""

import threading
from collections.abc import Collection, Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from graphlib import TopologicalSorter

from matchdb_assets.core import engine, sessions
from matchdb_assets.store import graph
from matchdb_assets.store.builder import Builder, Outcome
from matchdb_assets.store.fingerprints import import_code
from matchdb_assets.store.table import Partition, Table

BYTES_PER_TASK = 1_100_000_000


class Crew:
    """Who does the work: threads of this process, as many as its cores and its memory allow."""

    def __init__(self, builder: Builder) -> None:
        self.builder, self._n_busy = builder, 1

    def size(self) -> int:
        with self.builder.workspace.connect() as con:
            by_memory = engine.memory_limit_of(con) // BYTES_PER_TASK
            return max(min(sessions.n_cores(con), by_memory), 1)

    def build(self, partition: Partition) -> Outcome:
        return self.builder.build(*partition)

    def share_cores(self, n_busy: int) -> None:
        if n_busy != self._n_busy:
            with self.builder.workspace.connect() as con:
                sessions.share_cores(con, n_busy)
            self._n_busy = n_busy

    def interrupt(self, thread: threading.Thread) -> None:
        sessions.interrupt(thread)


def run(
    builder: Builder, targets: Iterable[Partition], crew: Crew | None = None
) -> Generator[tuple[Partition, Outcome], None, None]:
    """Bring the targets, and all that they read, up to date. Yield each partition when it is.

    After a failed check only what was already waiting is built, which shows its like too.
    Closing the generator stops the work, and returns when it has stopped.
    """
    crew, parents = crew or Crew(builder), graph.ancestry(builder, targets)
    if any(graph.why_due(builder, *each) for each in TopologicalSorter(parents).static_order()):
        import_code({each.table for each in parents})
    order, size, has_failed = TopologicalSorter(parents), crew.size(), False
    order.prepare()
    leading = frozenset().union(*(graph.lineage(p.table) for p in parents if p.table.is_slow))
    ready: list[Partition] = []
    running: dict[Future[Outcome], Partition] = {}
    threads: list[threading.Thread] = []
    pool = ThreadPoolExecutor(size, initializer=lambda: threads.append(threading.current_thread()))
    try:
        while (ready := [*ready, *order.get_ready()]) or running:
            ready.sort(key=lambda each: _urgency(builder, each, leading), reverse=True)
            crew.share_cores(min(len(ready) + len(running), size))
            while ready and len(running) < size:
                # Two steps of one table may both spend their time in Python, and take turns.
                busy = {each.table for each in running.values()}
                ready.remove(chosen := min(ready, key=lambda each: each.table in busy))
                running[pool.submit(crew.build, chosen)] = chosen
            for task in wait(running, return_when=FIRST_COMPLETED).done:
                partition, outcome = running.pop(task), task.result()
                if not (has_failed := has_failed or bool(outcome.blockers)):
                    order.done(partition)
                yield partition, outcome
    finally:
        while not all(task.done() for task in running):
            # A second Ctrl-C must not free the lock while a thread still writes.
            with suppress(BaseException):
                for thread in threads:
                    crew.interrupt(thread)
                wait(running, 0.05)
        pool.shutdown()
        crew.share_cores(1)


def _urgency(
    builder: Builder, partition: Partition, leading: Collection[Table]
) -> tuple[bool, bool, float]:
    """A check that a bad file can fail goes first, to spare the wait. Then what leads to a slow
    table, or took longest last time: a task that is left alone at the end leaves cores idle."""
    is_judging = any(check.can_be_accepted for check in partition.table.checks)
    record = builder.record(*partition)
    return is_judging, partition.table in leading, record.cost.get("seconds", 0) if record else 0
