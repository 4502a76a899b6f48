"""Reading files from HTTP(S) or a folder, with timeouts, retries and progress."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar
from urllib.parse import urlsplit

from matchdb_assets.core.errors import MatchdbError, MissingFileError
from matchdb_assets.core.progress import byte_progress
from matchdb_assets.core.unpacking import FILE_BYTES

T = TypeVar("T")
# Moves a progress bar on by some bytes.
Advance = Callable[[int], None]

PAUSES_SECONDS = (0.5, 2.0, 8.0)
MAX_PAUSE_SECONDS = 60  # however long a server asks us to wait
CHUNK_BYTES = 1 << 16
N_PARALLEL = 8


@dataclass(frozen=True)
class Validators:
    """What an address says about a file, by which a change can be seen without reading it."""

    etag: str | None
    modified: str | None
    size: int | None


class _Opened(NamedTuple):
    validators: Validators
    # Where in the file `chunks` begin.
    start: int
    chunks: Iterator[bytes]


def local_path(address: str) -> Path | None:
    """The path that an address names, or None for an HTTP(S) one."""
    try:
        parts = urlsplit(address)
    except ValueError as error:
        raise MatchdbError(f"{address} is not an address ({error}).") from error
    if parts.scheme == "file":
        from urllib.request import url2pathname

        return Path(url2pathname(parts.path))
    return None if parts.scheme in ("http", "https") else Path(address)


def probe(address: str) -> Validators | None:
    """Ask about a file without reading it. None if there is no such file."""

    def attempt() -> Validators:
        with _opened(address, "HEAD") as opened:
            return opened.validators

    try:
        return _retried(address, attempt)
    except MissingFileError:
        return None


def download(address: str, target: Path, label: str) -> Validators:
    """A broken download goes on where it stopped, if a strong ETag shows the file is the same."""
    whole = Validators(None, None, None)

    def attempt() -> Validators:
        nonlocal whole
        etag = whole.etag if whole.etag and whole.size and whole.etag[:2] != "W/" else None
        headers, n_held = ({"If-Range": etag}, target.stat().st_size) if etag else ({}, 0)
        with _opened(address, "GET", headers, n_held) as (validators, start, chunks):
            whole = whole if start else validators
            with (
                target.open("ab" if start else "wb") as file,
                byte_progress(label, whole.size) as advance,
            ):
                advance(start)
                for chunk in chunks:
                    advance(file.write(chunk))
                    if max(file.tell(), whole.size or 0) > FILE_BYTES:
                        raise MatchdbError(
                            f"{address} is over {FILE_BYTES:,} bytes. "
                            "Check that it is the right file."
                        )
        return whole

    target.write_bytes(b"")
    return _retried(address, attempt, lambda: target.stat().st_size)


def read(address: str, max_bytes: int) -> bytes:
    """A small file's content."""

    def attempt() -> bytes:
        content = bytearray()
        with _opened(address, "GET", {"Cache-Control": "no-cache"}) as opened:
            for chunk in opened.chunks:
                content += chunk
                if len(content) > max_bytes:
                    raise MatchdbError(f"{address} is over {max_bytes:,} bytes. Check the address.")
        return bytes(content)

    return _retried(address, attempt)


def resume(address: str, target: Path, size: int, advance: Advance) -> None:
    """Go on with a download of `size` bytes from where `target` ends. The caller checks the sum."""

    def attempt() -> None:
        with target.open("ab") as file:
            if (start := file.tell()) >= size:
                return
            with _opened(address, "GET", start=start) as opened:
                for chunk in _past(start - opened.start, opened.chunks):
                    advance(file.write(chunk))
                    if file.tell() > size:
                        return

    target.touch()
    _retried(address, attempt, lambda: target.stat().st_size)


def in_parallel(
    label: str, n_bytes: int, move: Callable[[T, Advance], None], items: Iterable[T]
) -> None:
    """Move files side by side, under one progress bar. A failure or Ctrl-C stops them all."""
    from concurrent.futures import ThreadPoolExecutor, as_completed

    stopped = threading.Event()
    with byte_progress(label, n_bytes) as advance_bar, ThreadPoolExecutor(N_PARALLEL) as pool:

        def advance(size: int) -> None:
            if stopped.is_set():
                raise MatchdbError("Stopped.")
            advance_bar(size)

        try:
            for moved in as_completed([pool.submit(move, item, advance) for item in items]):
                moved.result()
        finally:
            stopped.set()
            pool.shutdown(cancel_futures=True)


@contextmanager
def _opened(
    address: str, method: str, headers: Mapping[str, str] | None = None, start: int = 0
) -> Iterator[_Opened]:
    if path := local_path(address):
        if not path.is_file():
            raise MissingFileError(f"There is no file {path}. Check its name.")
        stat = path.stat()
        modified = datetime.fromtimestamp(stat.st_mtime, UTC).isoformat()
        with path.open("rb") as file:
            file.seek(start)
            chunks = iter(partial(file.read, CHUNK_BYTES), b"")
            yield _Opened(Validators(None, modified, stat.st_size), start, chunks)
        return
    from matchdb_assets.core import web

    with web.ask(method, address, headers or {}, start) as reply:
        etag, written = reply.headers.get("ETag"), reply.headers.get("Last-Modified", "")
        yield _Opened(
            Validators(etag, _instant(written), web.size(reply)),
            start if reply.status_code == 206 else 0,
            web.content(address, reply, CHUNK_BYTES),
        )


def _past(n_bytes: int, chunks: Iterator[bytes]) -> Iterator[bytes]:
    for chunk in chunks:
        yield chunk[n_bytes:]
        n_bytes = max(n_bytes - len(chunk), 0)


def _instant(header: str) -> str | None:
    """A header that cannot be read is as good as absent."""
    try:
        return parsedate_to_datetime(header).isoformat()
    except ValueError:
        return None


def _retried(address: str, attempt: Callable[[], T], progress: Callable[[], int] = int) -> T:
    """Try again after a fault that may pass. One that gets further than before is not counted."""
    if local_path(address):
        return attempt()
    import requests

    from matchdb_assets.core import web

    pauses, furthest = list(PAUSES_SECONDS), progress()
    while True:
        try:
            return attempt()
        except requests.RequestException as error:
            if progress() > furthest:
                pauses, furthest = list(PAUSES_SECONDS), progress()
            if not pauses or not web.may_pass(error):
                raise MatchdbError(f"Could not read {address}: {error}. Try again.") from error
            time.sleep(max(pauses.pop(0), min(web.pause_asked(error), MAX_PAUSE_SECONDS)))
