"""What a piece of work cost."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

SAMPLE_SECONDS = 0.05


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
    cost: dict[str, float] = {}
    wall, cpu = time.perf_counter(), time.process_time()
    try:
        yield cost
    finally:
        done.set()
        cost["seconds"] = round(time.perf_counter() - wall, 3)
        cost["cpu_seconds"] = round(time.process_time() - cpu, 3)
        cost["peak_mb"] = round(peak / 2**20)
