"""What a piece of work cost. Pieces that overlap share the time, so that costs add up."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

SAMPLE_SECONDS = 0.05


class _Clocks:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.running: dict[int, dict[str, float]] = {}
        self._last: dict[str, float] = {}

    def charge(self) -> None:
        """Divide the time since the last call among the pieces that ran in it."""
        now = {"seconds": time.perf_counter(), "cpu_seconds": time.process_time()}
        for cost in self.running.values():
            for clock, reading in now.items():
                cost[clock] += (reading - self._last[clock]) / len(self.running)
        self._last = now


_CLOCKS = _Clocks()


@contextmanager
def measured() -> Iterator[dict[str, float]]:
    """Yield a dict that gets the block's `seconds`, `cpu_seconds` and `peak_mb` when it ends."""
    import psutil

    process, done = psutil.Process(), threading.Event()
    peak = process.memory_info().rss

    def watch() -> None:
        nonlocal peak
        while not done.wait(SAMPLE_SECONDS):
            peak = max(peak, process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    cost = {"seconds": 0.0, "cpu_seconds": 0.0}
    with _CLOCKS.lock:
        _CLOCKS.charge()
        _CLOCKS.running[id(cost)] = cost
    try:
        yield cost
    finally:
        done.set()
        with _CLOCKS.lock:
            _CLOCKS.charge()
            del _CLOCKS.running[id(cost)]
        cost.update({clock: round(spent, 3) for clock, spent in cost.items()})
        cost["peak_mb"] = round(peak / 2**20)
