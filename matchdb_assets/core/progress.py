"""Sizes as text, and how far some work has come: for a terminal's bar, or for a watcher."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace

from rich import filesize

from matchdb_assets.core.prose import counted

# Moves a progress bar on by some bytes.
Advance = Callable[[int], None]
# Is told what is being done, a detail of that, and the share of all the work that is behind.
Watcher = Callable[[str, str, float], None]


@dataclass(frozen=True)
class _Part:
    watcher: Watcher
    words: str = ""
    start: float = 0
    width: float = 1


_part: ContextVar[_Part | None] = ContextVar("part", default=None)


def watch(watcher: Watcher) -> None:
    """From now on, this thread's progress goes to `watcher`, and not to a terminal."""
    _part.set(_Part(watcher))


@contextmanager
def part(start: float, end: float, words: str = "") -> Iterator[None]:
    """The block is the work between two shares of the part that it lies in."""
    if outer := _part.get():
        first, width = outer.start + start * outer.width, (end - start) * outer.width
        _part.set(replace(outer, words=words or outer.words, start=first, width=width))
    try:
        reached(0)
        yield
    finally:
        _part.set(outer)


def reached(share: float, detail: str = "") -> None:
    """So much of the present part is done."""
    if now := _part.get():
        now.watcher(now.words, detail, now.start + share * now.width)


def size_text(n_bytes: int) -> str:
    return "-" * (n_bytes < 0) + filesize.decimal(abs(n_bytes))


def files_text(n_files: int, n_bytes: int) -> str:
    return f"{counted(n_files, 'file')} ({size_text(n_bytes)})"


@contextmanager
def byte_progress(label: str, total: int | None) -> Iterator[Callable[[int, int | None], None]]:
    """Yield a function that advances a bar by some bytes, and may say how many are due in all."""
    if _part.get() or not sys.stderr.isatty():
        done = 0

        def advance(size: int, whole: int | None) -> None:
            nonlocal done
            done += size
            due = f" of {size_text(whole)}" if whole else ""
            reached(min(done / whole, 1) if whole else 0, f"{label}: {size_text(done)}{due}")

        yield advance
        return
    from rich import console, progress

    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.DownloadColumn(),
        progress.TransferSpeedColumn(),
        console=console.Console(stderr=True),
        transient=True,
    ) as bar:
        task = bar.add_task(label, total=total)
        yield lambda size, whole: bar.update(task, advance=size, total=whole)
