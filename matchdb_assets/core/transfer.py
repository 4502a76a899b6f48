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
from typing import TYPE_CHECKING, TypeVar
from urllib.parse import urlsplit

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.core.progress import byte_progress
from matchdb_assets.core.unpacking import FILE_BYTES

if TYPE_CHECKING:
    import requests

T = TypeVar("T")
# Moves a progress bar on by some bytes.
Advance = Callable[[int], None]

TIMEOUT_SECONDS = (10, 60)  # to connect; between two reads
PAUSES_SECONDS = (0.5, 2.0, 8.0)
MAX_PAUSE_SECONDS = 60  # however long a server asks us to wait
CHUNK_BYTES = 1 << 16
N_PARALLEL = 8


class MissingFileError(MatchdbError):
    """The address answered, and has no such file."""


@dataclass(frozen=True)
class Validators:
    """What an address says about a file, by which a change can be seen without reading it."""

    etag: str | None
    modified: str | None
    size: int | None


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
        with _opened(address, "HEAD") as (validators, _):
            return validators

    try:
        return _retried(address, attempt)
    except MissingFileError:
        return None


def download(address: str, target: Path, label: str) -> Validators:
    def attempt() -> Validators:
        with (
            _opened(address, "GET") as (validators, chunks),
            target.open("wb") as file,
            byte_progress(label, validators.size) as advance,
        ):
            for chunk in chunks:
                advance(file.write(chunk))
                if max(file.tell(), validators.size or 0) > FILE_BYTES:
                    raise MatchdbError(
                        f"{address} is over {FILE_BYTES:,} bytes. Check that it is the right file."
                    )
            return validators

    return _retried(address, attempt)


def read(address: str, max_bytes: int) -> bytes:
    """A small file's content."""

    def attempt() -> bytes:
        content = bytearray()
        with _opened(address, "GET", {"Cache-Control": "no-cache"}) as (_, chunks):
            for chunk in chunks:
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
            with _opened(address, "GET", start=start) as (_, chunks):
                for chunk in chunks:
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
) -> Iterator[tuple[Validators, Iterator[bytes]]]:
    if path := local_path(address):
        if not path.is_file():
            raise MissingFileError(f"There is no file {path}. Check its name.")
        stat = path.stat()
        modified = datetime.fromtimestamp(stat.st_mtime, UTC).isoformat()
        with path.open("rb") as file:
            file.seek(start)
            chunks = iter(partial(file.read, CHUNK_BYTES), b"")
            yield Validators(None, modified, stat.st_size), chunks
        return
    import requests

    # Asking for the bytes as they are keeps the size and ETag of HEAD and GET comparable.
    headers = {"Accept-Encoding": "identity", **(headers or {})}
    if start:
        headers["Range"] = f"bytes={start}-"
    with requests.request(
        method, address, headers=headers, stream=True, timeout=TIMEOUT_SECONDS
    ) as reply:
        # S3 answers 403 for a missing key when listing is not public.
        if reply.status_code in (403, 404, 410):
            raise MissingFileError(f"{address} answered {reply.status_code}. Check the address.")
        reply.raise_for_status()
        # A server that knows no ranges sends the whole file.
        n_held = 0 if reply.status_code == 206 else start
        yield _validators(reply), _past(n_held, reply.iter_content(CHUNK_BYTES))


def _past(n_bytes: int, chunks: Iterator[bytes]) -> Iterator[bytes]:
    for chunk in chunks:
        yield chunk[n_bytes:]
        n_bytes = max(n_bytes - len(chunk), 0)


def _validators(reply: "requests.Response") -> Validators:
    """A header that cannot be read is as good as absent."""
    try:
        modified = parsedate_to_datetime(reply.headers.get("Last-Modified", "")).isoformat()
    except ValueError:
        modified = None
    size = reply.headers.get("Content-Length", "")
    return Validators(reply.headers.get("ETag"), modified, int(size) if size.isdecimal() else None)


def _retried(address: str, attempt: Callable[[], T], progress: Callable[[], int] = int) -> T:
    """Try again after a fault that may pass. An attempt that made `progress` is not counted."""
    if local_path(address):
        return attempt()
    import requests

    pauses = list(PAUSES_SECONDS)
    while True:
        before = progress()
        try:
            return attempt()
        except requests.RequestException as error:
            if progress() > before:
                pauses = list(PAUSES_SECONDS)
            status = 500 if error.response is None else error.response.status_code
            if not pauses or (status < 500 and status not in (408, 429)):
                raise MatchdbError(f"Could not read {address}: {error}. Try again.") from error
            asked = "" if error.response is None else error.response.headers.get("Retry-After", "")
            wait = min(int(asked), MAX_PAUSE_SECONDS) if asked.isdecimal() else 0
            time.sleep(max(pauses.pop(0), wait))
