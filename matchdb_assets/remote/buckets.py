"""The HTTP address of a public S3 object. boto3 works it out, so `AWS_ENDPOINT_URL` is honoured."""

from collections.abc import Callable
from typing import Any

import boto3
from botocore import UNSIGNED
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from matchdb_assets.core.errors import MatchdbError


def s3_client(config: Config) -> Any:
    try:
        return boto3.Session().client("s3", config=config)
    except (BotoCoreError, ValueError) as error:
        raise MatchdbError(f"{error}. Check AWS_PROFILE and AWS_ENDPOINT_URL.") from error


def region_of(bucket: str) -> str | None:
    """S3 names a bucket's region even when it refuses the question."""
    once = Config(retries={"total_max_attempts": 2}, connect_timeout=10, read_timeout=10)
    try:
        reply = _anonymous(once).head_bucket(Bucket=bucket)
    except ClientError as error:
        reply = error.response
    except BotoCoreError:
        return None  # The read that follows tries again, and reports the fault.
    region: str | None = reply["ResponseMetadata"]["HTTPHeaders"].get("x-amz-bucket-region")
    return region


def addresses_in(bucket: str, region: str | None) -> Callable[[str], str]:
    """A function from a key to its address."""
    client = _anonymous(Config(region_name=region))
    if region and client.meta.endpoint_url.endswith(".amazonaws.com"):
        # boto3 would name the global host, which does not serve the regions opened since 2019.
        client = _anonymous(Config(region_name=region, s3={"addressing_style": "virtual"}))
    return lambda key: client.generate_presigned_url("get_object", {"Bucket": bucket, "Key": key})


def _anonymous(config: Config) -> Any:
    return s3_client(config.merge(Config(signature_version=UNSIGNED)))
