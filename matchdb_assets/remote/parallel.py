"""Moving files side by side."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import TypeVar

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.core.progress import Advance, byte_progress

T = TypeVar("T")
R = TypeVar("R")
N_PARALLEL = 8


def in_parallel(
    label: str, n_bytes: int, move: Callable[[T, Advance], R], items: Iterable[T]
) -> dict[T, R]:
    """Each item's result, under one progress bar. A failure or Ctrl-C stops them all."""
    stopped = threading.Event()
    with byte_progress(label, n_bytes) as advance_bar, ThreadPoolExecutor(N_PARALLEL) as pool:

        def advance(size: int) -> None:
            if stopped.is_set():
                raise MatchdbError("Stopped.")
            advance_bar(size, None)

        try:
            moves = {pool.submit(move, item, advance): item for item in items}
            return {moves[moved]: moved.result() for moved in as_completed(moves)}
        finally:
            stopped.set()
            pool.shutdown(cancel_futures=True)
