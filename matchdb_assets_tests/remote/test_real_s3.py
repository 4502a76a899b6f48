"""Publishing against an S3 server that is no emulator."""

import os
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from matchdb_assets import api
from matchdb_assets.release.reading import Release
from matchdb_assets.remote import s3 as s3_module
from matchdb_assets.remote.reading import Remote, bucket_and_prefix
from matchdb_assets.remote.uploading import Publisher
from matchdb_assets_tests.remote.ceph import gateway
from matchdb_assets_tests.remote.servers import new_bucket
from matchdb_assets_tests.remote.test_upload import renamed

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def ceph(tmp_path_factory):
    keys = os.environ["AWS_ACCESS_KEY_ID"], os.environ["AWS_SECRET_ACCESS_KEY"]
    with gateway(tmp_path_factory.mktemp("ceph"), *keys) as url:
        yield SimpleNamespace(url=url)


@pytest.fixture
def address(ceph, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", ceph.url)
    return new_bucket(ceph)


@pytest.fixture
def publisher(bmf_sample, copy_of):
    return copy_of(bmf_sample)


def smaller(workspace, n_files):
    return renamed(workspace, files=Release(workspace).entries("report")[:n_files])


def test_upload_fetch_and_rollback(publisher, address, user):
    whole = api.upload(address, data=publisher.root)
    assert whole.fetched_back.files == whole.sent > 0
    later = smaller(publisher, 2)
    assert api.upload(address, check=False, data=publisher.root).previous == whole.build
    assert Remote(address).pointer().build == later
    api.rollback(whole.build, address, data=user)
    assert api.fetch(address, data=user).build == whole.build
    assert api.sql("FROM entity", data=user).num_rows


@pytest.mark.parametrize("is_first", [True, False])
def test_of_racing_uploads_one_wins_and_the_others_are_told(publisher, address, is_first):
    first, *builds = (smaller(publisher, n_files) for n_files in (4, 3, 2, 1))
    if not is_first:
        api.upload(address, build=first, check=False, data=publisher.root)
    racers = [(Publisher(publisher, Remote(address)), Release(publisher, b)) for b in builds]
    with ThreadPoolExecutor(len(racers)) as pool:
        ends = [pool.submit(racer.upload, release, (), None) for racer, release in racers]
    assert [end.result().build for end in ends if not end.exception()] == [
        Remote(address).pointer().build
    ]
    assert sum("Somebody else moved" in str(end.exception()) for end in ends) == 2


def test_a_large_file_goes_on_from_its_parts(address, tmp_path, monkeypatch):
    monkeypatch.setattr(s3_module, "PART_BYTES", 5 << 20)
    path, bucket = tmp_path / "large", s3_module.Bucket(*bucket_and_prefix(address))
    path.write_bytes(os.urandom(11 << 20))
    with pytest.raises(ZeroDivisionError):
        bucket.create("large", path, lambda size: size / 0)
    assert bucket.size("large") is None
    bucket.create("large", path, lambda _: None)
    assert Remote(address).read("large") == path.read_bytes()
