import json
import shutil
from dataclasses import replace

import pyarrow as pa
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from matchdb_assets import api
from matchdb_assets.release.manifest import Entry
from matchdb_assets.release.reading import Release
from matchdb_assets.remote import patches
from matchdb_assets.store.objects import Objects
from matchdb_assets.workspace import Workspace

ROWS = st.dictionaries(
    st.integers(0, 30), st.none() | st.lists(st.sampled_from(["a", None]), max_size=2)
)


@pytest.fixture(scope="module")
def patched_remote(months, tmp_path_factory):
    folder = tmp_path_factory.mktemp("patched")
    maintainer = shutil.copytree(months.workspace.root, folder / "maintainer")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(patches, "MIN_FILE_BYTES", 20_000)
        for build in (months.old, months.new):
            api.upload(folder / "remote", build=build, check=False, data=maintainer)
    return folder / "remote"


def has_every_tranche(months, user):
    release = Release(Workspace(user))
    tranches = [entry for entry in release.manifest.files if entry.partition not in api.EDITIONS]
    return release.build == months.new and all(map(release.is_here, tranches))


def test_patches_give_the_published_files_in_fewer_bytes(months, patched_remote, user):
    api.fetch(patched_remote, build=months.old, data=user)
    whole, planned = (api.fetch(patch=on, dry_run=True, data=user) for on in (False, True))
    fetched = api.fetch(data=user)

    assert fetched == planned
    assert whole.patched == 0 < fetched.patched
    assert fetched.bytes_downloaded < whole.bytes_downloaded * 0.8
    assert has_every_tranche(months, user)


def _swap(listed, remote):
    first, *others = listed.values()
    for other in others:
        other["file"] = first["file"]


def _lose(listed, remote):
    for patch in listed.values():
        (remote / "objects" / patch["file"]["name"]).unlink(missing_ok=True)


def _lead_outside(listed, remote):
    for patch in listed.values():
        patch["base"]["name"] = f"../objects/{patch['base']['name']}"


@pytest.mark.parametrize("spoil", [_swap, _lose, _lead_outside])
def test_a_bad_patch_gives_way_to_the_whole_file(months, patched_remote, user, tmp_path, spoil):
    remote = shutil.copytree(patched_remote, tmp_path / "remote")
    path = remote / "releases" / months.new / patches.DOCUMENT
    spoil((document := json.loads(path.read_text()))["patches"], remote)
    path.write_text(json.dumps(document))

    api.fetch(remote, build=months.old, tranches=True, data=user)
    assert api.fetch(tranches=True, data=user).patched <= 1
    assert has_every_tranche(months, user)


@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(old=ROWS, edits=ROWS, dropped=st.sets(st.integers(0, 30)))
def test_any_change_of_sorted_rows_has_a_patch(months, workspace, monkeypatch, old, edits, dropped):
    monkeypatch.setattr(patches, "MIN_FILE_BYTES", 0)
    monkeypatch.setattr(patches, "MAX_SHARE", 100)
    new = {key: value for key, value in (old | edits).items() if key not in dropped}

    def release_of(rows):
        types = pa.schema({"key": pa.int64(), "value": pa.list_(pa.string())})
        with workspace.connect() as con:
            con.register("given", pa.table([list(rows), list(rows.values())], schema=types))
            blob = Objects(workspace).write(con, "FROM given ORDER BY key")
        entry = Entry("name_freq", "all", "rows", **vars(blob))
        return replace(Release(months.workspace).manifest, files=[entry])

    assert len(patches.make_patches(workspace, release_of(old), release_of(new)).patches) == (
        old != new
    )
