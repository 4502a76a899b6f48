"""Running the real command, and taking its cost from the operating system."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import psutil

SAMPLE_SECONDS = 0.05


@dataclass(frozen=True)
class Run:
    seconds: float
    cpu_seconds: float
    peak_mb: float
    output: bytes

    @property
    def printed(self) -> dict:
        return json.loads(self.output)

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.cpu_seconds:.1f} CPU s, {self.peak_mb:,.0f} MB peak"


def command(data: Path, *arguments: object, prefix: Sequence[str] = ()) -> Run:
    """The peak is sampled, since the system's figure would start from this process's own."""
    program = [*prefix, Path(sys.executable).with_name("matchdb"), "--data", data, *arguments]
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as errors:
        before, start, peak = _children_cpu(), time.perf_counter(), 0
        process = psutil.Popen(list(map(str, program)), stdout=out, stderr=errors)
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(min(SAMPLE_SECONDS, (time.perf_counter() - start) / 100))
        seconds = time.perf_counter() - start
        out.seek(0), errors.seek(0)
        if process.returncode:
            message = errors.read().decode()[-2000:]
            raise SystemExit(f"{subprocess.list2cmdline(map(str, arguments))} failed: {message}")
        return Run(seconds, _children_cpu() - before, peak / 2**20, out.read())


def _children_cpu() -> float:
    times = psutil.Process().cpu_times()
    return times.children_user + times.children_system
