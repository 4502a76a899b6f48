"""Building units side by side. No one query keeps every core busy from its start to its end."""

import queue
import threading
from collections import deque
from collections.abc import Generator, Iterable
from contextlib import suppress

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
        threads = engine.scalar(con, "SELECT current_setting('threads')")
        return max(min(int(threads), engine.memory_limit_of(con) // BYTES_PER_UNIT), 1)


def build_units(builder: Builder, units: Iterable[Unit]) -> Generator[Built, None, None]:
    """Yield each partition once it is built. A unit ends at a partition that fails a check.

    Closing the generator stops the work, and returns when it has stopped.
    """
    waiting, is_stopped = deque(filter(None, units)), threading.Event()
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
    finally:
        is_stopped.set()
        for worker in workers:
            while worker.is_alive():
                sessions.interrupt(worker)
                worker.join(0.05)


def _next(waiting: deque[Unit]) -> Unit:
    with suppress(IndexError):
        return waiting.popleft()
    return []
