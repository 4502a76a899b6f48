"""One run of `setup`, in a process of its own: it holds up no request, and returns its memory."""

import _thread
import asyncio
import logging
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from matchdb_assets.core import progress
from matchdb_assets.core.errors import MatchdbError

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

    from matchdb_assets.setting_up.running import SetUp

# Takes the states, or None for the workspace's own. It must be one that can be pickled.
SetUpCall = Callable[[list[str] | None], "SetUp"]

SECONDS_BETWEEN_REPORTS = 0.1
# After that the process just ends, which `setup` is made to survive.
SECONDS_TO_TIDY_UP = 3
DIED = "The work ended early. The computer may have run out of memory: close other programs."


@dataclass
class Run:
    stage: Literal["running", "done", "failed", "stopped"] = "running"
    # What is being done, or why it failed.
    words: str = "Starting"
    detail: str = ""
    share: float = 0
    # All that the command would have printed.
    lines: list[str] = field(default_factory=list)
    is_new: bool = False
    skipped: list[str] = field(default_factory=list)


async def run_apart(
    set_up: SetUpCall, states: list[str] | None, run: Run, stopping: asyncio.Event
) -> bool:
    """Keep `run` up to date until the process has gone. Returns whether `setup` finished."""
    context = multiprocessing.get_context("spawn")
    (reports, reporting), (held, leash) = context.Pipe(False), context.Pipe(False)
    process = context.Process(target=_work, args=(set_up, states, reporting, held))
    ending = None
    with reports, leash:
        with reporting, held:
            process.start()
        is_alive = True
        while is_alive:
            await asyncio.sleep(SECONDS_BETWEEN_REPORTS)
            if stopping.is_set():
                leash.close()
            is_alive = process.is_alive()
            with suppress(EOFError, OSError):
                while reports.poll():
                    news = reports.recv()
                    ending = news.pop("ending", ending)
                    news["lines"] = run.lines + news.get("lines", [])
                    vars(run).update(news)
    if ending == "failed" or not (ending or stopping.is_set()):
        raise MatchdbError(run.words if ending else DIED)
    return ending == "done"


class _Reporter(logging.Handler):
    """Sends the server the fields of its `Run` that have changed."""

    def __init__(self, pipe: "Connection") -> None:
        super().__init__()
        self._pipe, self._turn = pipe, threading.Lock()
        self._words, self._due = "", 0.0

    def send(self, **news: Any) -> None:
        # The server may have gone.
        with self._turn, suppress(OSError):
            self._pipe.send(news)

    def emit(self, record: logging.LogRecord) -> None:
        self.send(lines=[line := record.getMessage()])
        # One that is not followed by more progress says why: it waits for another writer.
        if record.levelno >= logging.WARNING:
            self.send(words=line, detail="")

    def moved(self, words: str, detail: str, share: float) -> None:
        if words != self._words or time.monotonic() > self._due:
            self._words, self._due = words, time.monotonic() + SECONDS_BETWEEN_REPORTS
            self.send(words=words, detail=detail, share=share)


def _work(
    set_up: SetUpCall, states: list[str] | None, reporting: "Connection", held: "Connection"
) -> None:
    # Ctrl-C reaches the server too, which passes it on. A second one would cut the tidying short.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    reporter, ours = _Reporter(reporting), logging.getLogger("matchdb_assets")
    ours.addHandler(reporter)
    ours.setLevel(logging.INFO)
    progress.watch(reporter.moved)
    try:
        threading.Thread(target=_stop_once_let_go, args=[held], daemon=True).start()
        done = set_up(states)
        reporter.send(ending="done", is_new=done.is_new, skipped=[*done.skipped.values()])
    except KeyboardInterrupt:
        reporter.send(ending="stopped")
    except MatchdbError as error:
        reporter.send(ending="failed", words=str(error))
    except OSError as error:
        words = f"{error.filename or 'The workspace'} cannot be used: {error.strerror or error}."
        reporter.send(ending="failed", words=words)
    except Exception:
        reporter.send(ending="failed", words="matchdb failed, and the server's log says why.")
        raise
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)


def _stop_once_let_go(held: "Connection") -> None:
    """The system closes the pipe's other end even if the server is killed."""
    with suppress(EOFError, OSError):
        held.recv()
    _thread.interrupt_main(signal.SIGTERM)
    time.sleep(SECONDS_TO_TIDY_UP)
    os._exit(1)
