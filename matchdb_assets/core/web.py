"""One HTTP request, and what its reply really says. Importing this module loads `requests`."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import chain

import requests
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from matchdb_assets.core.errors import MatchdbError, MissingFileError

TIMEOUT_SECONDS = (10, 60)  # to connect; between two reads


def ask(method: str, address: str, headers: Mapping[str, str], start: int = 0) -> requests.Response:
    """The file from `start` on (206) where the server can give that, and else all of it (200)."""
    if start:
        reply = _send(method, address, {**headers, "Range": f"bytes={start}-"})
        if not _is_misranged(reply, start, headers.get("If-Range")):
            return _checked(address, reply)
        reply.close()
    reply = _send(method, address, headers)
    # Some servers know no HEAD, and only its body tells a web page from a mislabelled file.
    is_unsure = reply.status_code in (405, 501) or (reply.status_code == 200 and _is_html(reply))
    if method == "HEAD" and is_unsure:
        reply.close()
        reply = _send("GET", address, headers)
    return _checked(address, reply)


def content(address: str, reply: requests.Response, chunk_bytes: int) -> Iterator[bytes]:
    chunks = _chunks(reply, chunk_bytes)
    if not _is_html(reply):
        return chunks
    # The IRS, like many hosts, sends one who asks for a missing file on to a page that says so.
    if (first := next(chunks, b"")).lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
        raise MissingFileError(f"{address} answered with a web page. Check the address.")
    return chain([first], chunks)


def size(reply: requests.Response) -> int | None:
    """The length of a packed reply is not the file's, and some servers give every HEAD a 0."""
    length = reply.headers.get("Content-Length", "")
    return int(length) or None if length.isdecimal() and not _is_packed(reply) else None


def may_pass(error: requests.RequestException) -> bool:
    if error.response is None:
        return not isinstance(error, ValueError)
    return error.response.status_code >= 500 or error.response.status_code in (408, 429)


def pause_asked(error: requests.RequestException) -> float:
    """`Retry-After` gives seconds or a date."""
    with suppress(InvalidHeader):
        if error.response is not None:
            return Retry().parse_retry_after(error.response.headers.get("Retry-After", "0"))
    return 0


def _send(method: str, address: str, headers: Mapping[str, str]) -> requests.Response:
    with requests.Session() as session:
        # Proxies and certificates come from the environment; passwords in ~/.netrc must not.
        settings = session.merge_environment_settings(address, {}, True, None, None)
        session.trust_env = False
        # Asking for the bytes as they are keeps the size and ETag of HEAD and GET comparable.
        headers = {"Accept-Encoding": "identity", **headers}
        return session.request(
            method, address, headers=headers, timeout=TIMEOUT_SECONDS, **settings
        )


def _checked(address: str, reply: requests.Response) -> requests.Response:
    status = reply.status_code
    if status in (200, 203, 206):
        return reply
    reply.close()
    is_s3 = any(name.lower().startswith("x-amz") for name in reply.headers)
    if status == 403 and reply.request.method == "HEAD" and _is_html(reply) and not is_s3:
        raise MatchdbError(
            f"{address} refuses this machine (403). Try again later, or download the file in a "
            "browser and pin that."
        )
    # S3 answers 403 for a missing key when listing is not public.
    if status in (403, 404, 410):
        raise MissingFileError(f"{address} answered {status}. Check the address.")
    # Also a redirect that names no address, which `raise_for_status` lets through.
    raise requests.HTTPError(f"it answered {status} {reply.reason}", response=reply)


def _chunks(reply: requests.Response, chunk_bytes: int) -> Iterator[bytes]:
    yield from reply.iter_content(chunk_bytes)
    if reply.status_code == 206 and (span := _span(reply)) and span[1] + 1 < span[2]:
        raise requests.ConnectionError("it sent only a part of what was asked for")


def _is_misranged(reply: requests.Response, start: int, etag: str | None) -> bool:
    """Whether the reply is to a range, but cannot be joined to the bytes before `start`."""
    if reply.status_code != 206:
        return reply.status_code == 416
    span = _span(reply)
    is_other_file = etag is not None and reply.headers.get("ETag", etag) != etag
    return not span or span[0] != start or is_other_file or _is_packed(reply)


def _span(reply: requests.Response) -> tuple[int, ...]:
    """A part's first and last byte, and the size of the whole."""
    found = re.fullmatch(r"bytes (\d+)-(\d+)/(\d+)", reply.headers.get("Content-Range", ""))
    return tuple(map(int, found.groups())) if found else ()


def _is_packed(reply: requests.Response) -> bool:
    return reply.headers.get("Content-Encoding", "identity").lower() != "identity"


def _is_html(reply: requests.Response) -> bool:
    return reply.headers.get("Content-Type", "").lower().startswith("text/html")
