"""An S3 prefix as a destination. Every write is conditional."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.core.transfer import N_PARALLEL, Advance
from matchdb_assets.release.remote import bucket_and_prefix

# A larger file goes in parts of this size, and an interrupted upload keeps its parts.
PART_BYTES = 32 << 20
ABSENT = ("404", "NoSuchKey")
# Somebody else wrote first; NoSuchUpload means that they finished the same parts.
BEATEN = ("PreconditionFailed", "ConditionalRequestConflict", "NoSuchUpload")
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
            # Many S3-compatible servers refuse the newer checksums. The fetch-back checks instead.
            request_checksum_calculation="when_required",
        )
        with self._explained():
            self._s3 = boto3.Session().client("s3", config=config)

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
        with self._explained(*BEATEN):
            if path.stat().st_size > PART_BYTES:
                self._create_in_parts(self._place(key), path, headers, advance)
            else:
                body = path.read_bytes()
                self._s3.put_object(**self._place(key), **headers, Body=body, IfNoneMatch="*")
                advance(len(body))
            return
        if self.size(key) is None:
            raise MatchdbError(f"Another upload is writing {self._address}/{key}. Try again.")

    def swap(self, key: str, content: str, token: str | None) -> bool:
        condition = {"IfMatch": token} if token else {"IfNoneMatch": "*"}
        headers = {"CacheControl": "no-cache", "ContentType": CONTENT_TYPES[".json"]}
        with self._explained(*BEATEN, *ABSENT):
            self._s3.put_object(**self._place(key), **headers, **condition, Body=content.encode())
            return True
        return False

    def _create_in_parts(
        self, place: dict[str, str], path: Path, headers: dict[str, str], advance: Advance
    ) -> None:
        listed = self._s3.list_multipart_uploads(Bucket=place["Bucket"], Prefix=place["Key"])
        begun = [upload for upload in listed.get("Uploads", []) if upload["Key"] == place["Key"]]
        upload = begun[0] if begun else self._s3.create_multipart_upload(**place, **headers)
        place = place | {"UploadId": upload["UploadId"]}
        pages = self._s3.get_paginator("list_parts").paginate(**place)
        sent = {part["PartNumber"]: part["ETag"] for p in pages for part in p.get("Parts", [])}
        parts: list[dict[str, Any]] = []
        with path.open("rb") as file:
            for number, body in enumerate(iter(partial(file.read, PART_BYTES), b""), 1):
                etag = f'"{hashlib.md5(body, usedforsecurity=False).hexdigest()}"'
                if sent.get(number) != etag:
                    etag = self._s3.upload_part(**place, PartNumber=number, Body=body)["ETag"]
                parts.append({"PartNumber": number, "ETag": etag})
                advance(len(body))
        whole = {"Parts": parts}
        self._s3.complete_multipart_upload(**place, MultipartUpload=whole, IfNoneMatch="*")

    def _place(self, key: str) -> dict[str, str]:
        return {"Bucket": self._bucket, "Key": self._prefix + key}

    @contextmanager
    def _explained(self, *expected: str) -> Iterator[None]:
        """Swallow the errors with these codes, and make any other a message."""
        try:
            yield
        except (BotoCoreError, ClientError) as error:
            if isinstance(error, ClientError) and error.response["Error"].get("Code") in expected:
                return
            raise MatchdbError(
                f"{self._address}: {error}. Check the bucket, the credentials and "
                "AWS_ENDPOINT_URL, then run this again: nothing is sent twice."
            ) from error
