"""An empty database for each step. Starting DuckDB costs more than a small step does, so a
process starts it once, with the text macros, and its steps share only that and its memory limit."""

import os
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

from matchdb_assets.core import engine, text

# Held while the shared database, or the set of open connections, changes.
SHARED = threading.RLock()
_open: dict[engine.Connection, threading.Thread] = {}


@lru_cache(maxsize=1)
def _started(
    process: int, threads: int | None, memory_limit: str | None, spill: Path
) -> engine.Connection:
    """Keyed by process, because a forked worker cannot use its parent's threads."""
    con = engine.start(threads, memory_limit, spill)
    engine.keep_join_sides(con)
    con.execute(text.macros())
    # Each range of keys opens the same files, and reading a large one's footer is slow.
    con.execute("SET GLOBAL parquet_metadata_cache = true")
    n_threads = engine.scalar(con, "SELECT current_setting('threads')")
    con.execute(f"CREATE MACRO n_cores() AS {n_threads}")
    return con


def n_cores(con: engine.Connection) -> int:
    """The threads that all steps together may use."""
    return int(engine.scalar(con, "SELECT n_cores()"))


def share_cores(con: engine.Connection, n_steps: int) -> None:
    """Each step's own thread works on its queries, so DuckDB needs threads only for the cores that
    are left. A query that has one thread also does less work, since it merges no partial results.
    """
    con.execute(f"SET threads = {n_cores(con) - max(n_steps, 1) + 1}")


@contextmanager
def fresh_database(
    threads: int | None, memory_limit: str | None, spill: Path
) -> Iterator[engine.Connection]:
    with SHARED:
        shared = _started(os.getpid(), threads, memory_limit, spill)
    name = f"step_{uuid.uuid4().hex}"
    try:
        with _session(shared) as con:
            con.execute(f"ATTACH ':memory:' AS {name}; SET search_path = '{name}.main,memory.main'")
            yield con
    finally:
        with _session(shared) as con:
            con.execute(f"DETACH DATABASE IF EXISTS {name}")


@contextmanager
def beside(con: engine.Connection) -> Iterator[engine.Connection]:
    """Another connection to a step's database, with temporary tables and macros of its own."""
    path = engine.scalar(con, "SELECT current_setting('search_path')")
    with _session(con) as other:
        other.execute(f"SET search_path = {engine.literal(path)}")
        yield other


@contextmanager
def _session(database: engine.Connection) -> Iterator[engine.Connection]:
    with SHARED:
        con = database.cursor()
        _open[con] = threading.current_thread()
    try:
        engine.begin_session(con)
        yield con
    finally:
        with SHARED:
            del _open[con]
        con.close()


def interrupt(thread: threading.Thread) -> None:
    """Stop the queries that `thread` is running."""
    with SHARED:
        for con in (con for con, owner in _open.items() if owner is thread):
            con.interrupt()
