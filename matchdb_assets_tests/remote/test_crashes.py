"""A killed command or a full disk loses nothing, and a rerun ends as if undisturbed."""

import os
import random
import resource
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from matchdb_assets import api, sample
from matchdb_assets.core.files import file_digest
from matchdb_assets.pins.index import read_index
from matchdb_assets.release.reading import Release
from matchdb_assets.remote.reading import Remote
from matchdb_assets.workspace import Workspace
from matchdb_assets_tests.builders import matchdb

SEEDS = [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 6))]


def start(*arguments):
    command = [Path(sys.executable).with_name("matchdb"), *arguments]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def listing(folder):
    return {(place, name) for place, _, names in os.walk(folder) for name in names}


def kill_midway(arguments, folder, n_files):
    """Kill the command once it has made `n_files` in `folder`, so the point suits any machine."""
    before, made = listing(folder), set()
    with start(*arguments) as process:
        while process.poll() is None and len(made) < n_files:
            made |= listing(folder) - before
            time.sleep(0.001)
        process.kill()
    assert process.returncode in (0, -9), process.stderr


def with_little_room(n_bytes, *arguments):
    """Past this size the system refuses every write, as a full disk does."""

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (n_bytes, n_bytes))

    result = matchdb(*arguments, check=False, preexec_fn=limit)
    assert result.returncode == 1
    assert "File too large" in result.stderr or "make room" in result.stderr
    assert "Traceback" not in result.stderr


def whole_build(root, entries):
    """Every file is there, with the bytes that its name stands for."""
    return all(file_digest(root / "objects" / e.name) == e.blob.sha256 for e in entries)


def served_whole(remote):
    manifest = Remote(remote).manifest()
    assert whole_build(remote, manifest.files)
    return manifest.build


def current_whole(root, is_wanted=lambda entry: True):
    release = Release(Workspace(root))
    assert whole_build(root, filter(is_wanted, release.manifest.files))
    return release.build


def is_tranche(entry):
    return entry.partition not in api.EDITIONS


@pytest.fixture
def moved(bmf_sample, copy_of):
    """The first month's release, with the next month waiting upstream."""
    workspace = copy_of(bmf_sample)
    sample.next_month(workspace.root / "upstream")
    return workspace


@pytest.mark.parametrize("seed", SEEDS)
def test_after_a_killed_pin_and_release_a_rerun_waits_its_turn_and_gives_the_same_build(
    months, moved, seed
):
    chance, data = random.Random(seed), ("--data", moved.root)
    for folder, most in ((moved.scratch, 6), (moved.pins, 5)):
        kill_midway(["update", *data], folder, chance.randint(1, most))
        for pin in read_index(moved, "irs_bmf").pins:
            assert [file_digest(p, "md5") for p in pin.paths(moved).values()] == [
                f.md5 for f in pin.files
            ]
    api.update(data=moved.root)

    points = [(moved.objects, chance.randint(1, 40))]
    points += [
        (moved.objects, chance.randint(1, 30)),
        (moved.releases, chance.randint(1, 3)),
    ] * bool(seed)
    for folder, n_files in points:
        kill_midway(["release", *data], folder, n_files)
        assert current_whole(moved.root)[-8:] in (months.old[-8:], months.new[-8:])

    with moved.locked():
        second = start("release", *data)
        assert "Waiting for another matchdb command" in second.stderr.readline()
        assert second.poll() is None
    assert months.new[-8:] in second.communicate()[0]
    assert whole_build(moved.root, Release(months.workspace).manifest.files)


def test_update_finishes_a_pin_that_died_before_its_version_was_recorded(tmp_path, monkeypatch):
    workspace = api.init(tmp_path, sample=True, sources=["irs_bmf"])
    sample.next_month(workspace.root / "upstream")
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(Workspace, "record_version", lambda *_: sys.exit())
        api.update(data=workspace.root)
    api.update(data=workspace.root)
    assert workspace.config.sources == {"irs_bmf": "2026-11"}


@pytest.mark.parametrize("seed", SEEDS)
def test_a_killed_upload_leaves_a_whole_release(months, maintainer, tmp_path, seed):
    chance, remote = random.Random(seed), tmp_path / "remote"
    api.upload(remote, build=months.old, check=False, data=maintainer.root)
    upload = ["upload", remote, "--no-fetch-back", "--data", maintainer.root]
    for folder, most in (("objects", 30), ("releases", 5)):
        kill_midway(upload, remote / folder, chance.randint(1, most))
        assert served_whole(remote) in (months.old, months.new)

    api.upload(remote, check=False, data=maintainer.root)
    assert served_whole(remote) == months.new
    assert not list(remote.glob("objects/.*"))


@pytest.mark.parametrize("seed", SEEDS)
def test_a_killed_fetch_leaves_a_whole_release(months, web, user, seed):
    chance = random.Random(seed)
    api.fetch(web.url, build=months.old, data=user)
    for folder, most in (("objects", 20), ("releases", 3)):
        kill_midway(["fetch", "--data", user], user / folder, chance.randint(1, most))
        assert current_whole(user, is_tranche) in (months.old, months.new)

    api.fetch(data=user)
    assert current_whole(user, is_tranche) == months.new


def test_a_full_disk_stops_a_pin_an_upload_and_a_fetch_with_nothing_lost(
    months, moved, user, tmp_path
):
    with_little_room(20_000, "update", "--data", moved.root)
    assert len(read_index(moved, "irs_bmf").pins) == 1
    assert [each.status for each in api.update(data=moved.root)] == ["pinned"]

    remote = tmp_path / "remote"
    api.upload(remote, check=False, data=moved.root)
    maintainer = shutil.copytree(months.workspace.root, tmp_path / "maintainer")
    with_little_room(20_000, "upload", remote, "--data", maintainer)
    assert served_whole(remote) == months.old
    api.fetch(remote, data=user)

    api.upload(remote, check=False, data=maintainer)
    with_little_room(20_000, "fetch", "--data", user)
    assert current_whole(user, is_tranche) == months.old
    api.fetch(data=user)
    assert current_whole(user, is_tranche) == months.new


@pytest.mark.slow
@pytest.mark.parametrize("n_bytes", [20_000, 400_000])
def test_a_full_disk_stops_a_release_with_nothing_lost(months, moved, n_bytes):
    api.update(data=moved.root)
    with_little_room(n_bytes, "release", "--data", moved.root)
    assert current_whole(moved.root) == months.old
    assert api.release(moved.root).build[-8:] == months.new[-8:]
