"""An empty database for each step. Starting DuckDB costs more than a small step does, so a
process starts it once, with the text macros, and its steps share only that and its memory limit."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

from matchdb_assets.core import engine, text


@lru_cache(maxsize=1)
def _started(
    process: int, threads: int | None, memory_limit: str, spill: Path
) -> engine.Connection:
    """Keyed by process, because a forked worker cannot use its parent's threads."""
    con = engine.start(threads, memory_limit, spill)
    con.execute(text.macros())
    return con


@contextmanager
def fresh_database(
    threads: int | None, memory_limit: str, spill: Path
) -> Iterator[engine.Connection]:
    shared, name = _started(os.getpid(), threads, memory_limit, spill), f"step_{uuid.uuid4().hex}"
    try:
        with shared.cursor() as con, engine.explained():
            con.execute(f"ATTACH ':memory:' AS {name}; SET search_path = '{name}.main,memory.main'")
            engine.begin_session(con)
            yield con
    finally:
        with shared.cursor() as con:
            con.execute(f"DETACH DATABASE IF EXISTS {name}")
