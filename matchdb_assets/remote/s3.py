"""An S3 prefix as a destination. Every write is conditional."""

import hashlib
import time
from base64 import b64encode
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from matchdb_assets.core import transfer
from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.core.transfer import N_PARALLEL, Advance
from matchdb_assets.remote.buckets import s3_client
from matchdb_assets.remote.reading import bucket_and_prefix

# A larger file goes in parts of this size, and an interrupted upload keeps its parts.
PART_BYTES = 32 << 20
ABSENT = ("404", "NoSuchKey")
# The condition is false: somebody wrote first, or our own write went through and was sent again.
BEATEN = "PreconditionFailed"
# Undecided: the write met another one, or its parts were finished or aborted by somebody else.
CROSSED = ("ConditionalRequestConflict", "NoSuchUpload")
CONTENT_TYPES = {".json": "application/json", ".md": "text/markdown; charset=utf-8"}


class Bucket:
    def __init__(self, address: str) -> None:
        if not address.startswith("s3://"):
            raise MatchdbError(
                f"{address} can only be read. Write to s3://BUCKET/PREFIX or a folder."
            )
        self._address = address
        self._bucket, self._prefix = bucket_and_prefix(address)
        config = Config(
            retries={"mode": "standard", "max_attempts": 5},
            max_pool_connections=N_PARALLEL,
            # Many S3-compatible servers refuse the newer checksums. All of them know MD5.
            request_checksum_calculation="when_required",
        )
        self._s3 = s3_client(config)

    def size(self, key: str) -> int | None:
        with self._explained(*ABSENT):
            return int(self._s3.head_object(**self._place(key))["ContentLength"])
        return None

    def read(self, key: str) -> tuple[bytes, str] | None:
        with self._explained(*ABSENT):
            reply = self._s3.get_object(**self._place(key))
            return reply["Body"].read(), reply["ETag"]
        return None

    def create(self, key: str, path: Path, advance: Advance) -> None:
        headers = {
            "CacheControl": "public, max-age=31536000, immutable",
            "ContentType": CONTENT_TYPES.get(Path(key).suffix, "application/octet-stream"),
        }
        place = self._place(key)

        def write(is_retry: bool) -> None:
            if is_retry and self.size(key) is not None:
                return
            if path.stat().st_size > PART_BYTES:
                self._create_in_parts(place, path, headers, advance, may_resume=not is_retry)
            else:
                body = path.read_bytes()
                self._s3.put_object(**place, **headers, **_with_md5(body), IfNoneMatch="*")
                advance(len(body))

        self._written(key, write, BEATEN)

    def swap(self, key: str, content: str, token: str | None) -> bool:
        condition = {"IfMatch": token} if token else {"IfNoneMatch": "*"}
        headers = {"CacheControl": "no-cache", "ContentType": CONTENT_TYPES[".json"]}
        request = self._place(key) | headers | condition | _with_md5(content.encode())
        return self._written(key, lambda _: self._s3.put_object(**request), BEATEN, *ABSENT)

    def _written(self, key: str, write: Callable[[bool], None], *refusals: str) -> bool:
        """Repeat a conditional write until it is decided, which boto3 does not do."""
        with self._explained(*refusals):
            for n_tries, pause in enumerate((0, *transfer.PAUSES_SECONDS)):
                time.sleep(pause)
                try:
                    write(n_tries > 0)
                except ClientError as error:
                    if _code(error) not in CROSSED:
                        raise
                else:
                    return True
            raise MatchdbError(f"Another upload is writing {self._address}/{key}. Try again.")
        return False

    def _create_in_parts(
        self,
        place: dict[str, str],
        path: Path,
        headers: dict[str, str],
        advance: Advance,
        *,
        may_resume: bool,
    ) -> None:
        begun = self._begun(place) if may_resume else None
        upload = begun or self._s3.create_multipart_upload(**place, **headers)
        place = place | {"UploadId": upload["UploadId"]}
        pages = self._s3.get_paginator("list_parts").paginate(**place)
        sent = {part["PartNumber"]: part["ETag"] for p in pages for part in p.get("Parts", [])}
        parts: list[dict[str, Any]] = []
        with path.open("rb") as file:
            for number, body in enumerate(iter(partial(file.read, PART_BYTES), b""), 1):
                etag = f'"{hashlib.md5(body, usedforsecurity=False).hexdigest()}"'
                if sent.get(number) != etag:
                    reply = self._s3.upload_part(**place, PartNumber=number, **_with_md5(body))
                    etag = reply["ETag"]
                parts.append({"PartNumber": number, "ETag": etag})
                advance(len(body))
        try:
            whole = {"Parts": parts}
            self._s3.complete_multipart_upload(**place, MultipartUpload=whole, IfNoneMatch="*")
        except ClientError as error:
            if _code(error) in (BEATEN, *CROSSED):
                # These parts can never be completed, and are billed until they are aborted.
                with suppress(ClientError):
                    self._s3.abort_multipart_upload(**place)
            raise

    def _begun(self, place: dict[str, str]) -> dict[str, Any] | None:
        """A key sorts before the others that it is a prefix of, so the first page is enough."""
        listed = self._s3.list_multipart_uploads(Bucket=place["Bucket"], Prefix=place["Key"])
        return next(
            (each for each in listed.get("Uploads", []) if each["Key"] == place["Key"]), None
        )

    def _place(self, key: str) -> dict[str, str]:
        return {"Bucket": self._bucket, "Key": self._prefix + key}

    @contextmanager
    def _explained(self, *expected: str) -> Iterator[None]:
        """Swallow the errors with these codes, and make any other a message."""
        try:
            yield
        except (BotoCoreError, ClientError) as error:
            if isinstance(error, ClientError) and _code(error) in expected:
                return
            raise MatchdbError(
                f"{self._address}: {error}. Check the bucket, the credentials and "
                "AWS_ENDPOINT_URL, then run this again: nothing is sent twice."
            ) from error


def _code(error: ClientError) -> str:
    return str(error.response.get("Error", {}).get("Code"))


def _with_md5(body: bytes) -> dict[str, Any]:
    """The server checks the sum, and a bucket with Object Lock takes no write without one."""
    digest = hashlib.md5(body, usedforsecurity=False).digest()
    return {"Body": body, "ContentMD5": b64encode(digest).decode()}
