"""Building units side by side. No one query keeps every core busy from its start to its end."""

import queue
import threading
from collections import deque
from collections.abc import Generator, Iterable
from contextlib import suppress
from functools import partial

from matchdb_assets.core import engine, sessions
from matchdb_assets.store.builder import Builder, Outcome
from matchdb_assets.store.fingerprints import import_code
from matchdb_assets.store.graph import Unit, why_due
from matchdb_assets.store.table import Table
from matchdb_assets.workspace import Workspace

BYTES_PER_UNIT = 1_500_000_000

Built = tuple[Table, str, Outcome]


def n_at_once(workspace: Workspace) -> int:
    with workspace.connect() as con:
        return max(min(sessions.n_cores(con), engine.memory_limit_of(con) // BYTES_PER_UNIT), 1)


def build_units(builder: Builder, units: Iterable[Unit]) -> Generator[Built, None, None]:
    """Yield each partition once it is built. A unit ends at a partition that fails a check.

    Closing the generator stops the work, and returns when it has stopped.
    """
    # A unit that is left alone at the end cannot keep every core busy, so the longest go first.
    waiting = deque(sorted(filter(None, units), key=partial(_length, builder), reverse=True))
    is_stopped = threading.Event()
    if any(why_due(builder, *pair) for unit in waiting for pair in unit):
        import_code(table for unit in waiting for table, _ in unit)
    results = queue.SimpleQueue[Built | BaseException | None]()

    def work() -> None:
        try:
            while unit := _next(waiting):
                for table, partition in unit:
                    if is_stopped.is_set():
                        return
                    results.put((table, partition, outcome := builder.build(table, partition)))
                    if outcome.blockers:
                        break
        except BaseException as error:
            results.put(error)
        finally:
            results.put(None)

    n_working = min(n_at_once(builder.workspace), len(waiting))
    workers = [threading.Thread(target=work) for _ in range(n_working)]
    try:
        _share_cores(builder, n_working)
        for worker in workers:
            worker.start()
        while n_working:
            result = results.get()
            if isinstance(result, BaseException):
                raise result
            if result:
                yield result
            else:
                n_working -= 1
                _share_cores(builder, n_working)
    finally:
        is_stopped.set()
        for worker in workers:
            while worker.is_alive():
                sessions.interrupt(worker)
                worker.join(0.05)
        if n_working:
            _share_cores(builder, 0)


def _length(builder: Builder, unit: Unit) -> tuple[float, int]:
    """The seconds that it took last time. Before that, its years or versions are the best guess."""
    records = filter(None, (builder.record(*pair) for pair in unit))
    return sum(record.cost.get("seconds", 0) for record in records), len({key for _, key in unit})


def _share_cores(builder: Builder, n_working: int) -> None:
    with builder.workspace.connect() as con:
        sessions.share_cores(con, n_working)


def _next(waiting: deque[Unit]) -> Unit:
    with suppress(IndexError):
        return waiting.popleft()
    return []
