"""Hashes of the code, kept beside its bytecode for the next command. Making them takes seconds.

Only a command uses them. A program of somebody's own may have changed a constant in memory.
"""

import json
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from importlib.util import cache_from_source
from pathlib import Path

from matchdb_assets.core.files import write_text
from matchdb_assets.core.fingerprint import fingerprint

FORMAT = "matchdb-code-hashes/1"
PACKAGE = Path(__file__).parents[2]
PATH = Path(cache_from_source(__file__)).with_suffix(".json")
# A file this new may have changed since it was imported.
SETTLING_SECONDS = 2


class _Memo:
    def __init__(self) -> None:
        self.started_at = time.time()
        self.added: dict[str, str] = {}

    @cached_property
    def installation(self) -> str | None:
        """Changes with any file of ours, and with any library that is installed or removed."""
        paths = [path for path in sys.path[1:] if Path(path).name.endswith("-packages")]
        for folder, below, files in os.walk(PACKAGE):
            below[:] = set(below) - {"__pycache__"}
            paths += [f"{folder}/{name}" for name in files]
        stats = {path: Path(path).stat() for path in paths if Path(path).exists()}
        if max(stat.st_ctime for stat in stats.values()) > self.started_at - SETTLING_SECONDS:
            return None
        states = sorted((p, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for p, s in stats.items())
        return fingerprint(FORMAT, sys.version, states)

    @cached_property
    def stored(self) -> dict[str, str]:
        with suppress(OSError, ValueError, KeyError, TypeError):
            return dict(json.loads(PATH.read_bytes())[self.installation])
        return {}

    def save(self) -> None:
        if self.added and self.installation:
            with suppress(OSError):
                write_text(PATH, json.dumps({self.installation: self.stored | self.added}))


_in_use: list[_Memo] = []


@contextmanager
def remembering() -> Iterator[None]:
    _in_use.append(memo := _Memo())
    try:
        yield
    finally:
        _in_use.remove(memo)
        memo.save()


def remembered(name: str, work_out: Callable[[], str]) -> str:
    if not _in_use:
        return work_out()
    [memo] = _in_use
    return memo.stored[name] if name in memo.stored else memo.added.setdefault(name, work_out())
