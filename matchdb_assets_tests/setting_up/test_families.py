"""A large `setup` leaves the families until they are first needed."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from matchdb_assets import api
from matchdb_assets.manifests import FAMILY_TABLES
from matchdb_assets.normalizer.rulebook import RULES, RULES_VARIABLE
from matchdb_assets.release.reading import Release
from matchdb_assets.setting_up import building
from matchdb_assets.workspace import Workspace
from matchdb_assets_tests.builders import matchdb
from matchdb_assets_tests.serve.running import serving
from matchdb_assets_tests.setting_up import irs

PANTRY = "03-0000101"


@pytest.fixture(scope="module", autouse=True)
def all_is_large():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(building, "SMALL_BMF_BYTES", 0)
        yield


@pytest.fixture(scope="module")
def two_months(tmp_path_factory, all_is_large):
    folder = tmp_path_factory.mktemp("later")
    irs.publish(folder / "mirror", "2026-01", irs.FIRST_MONTH)
    first = api.setup(mirror=folder / "mirror", data=folder / "data")
    irs.publish(folder / "mirror", "2026-02", irs.SECOND_MONTH)
    api.setup(data=folder / "data")
    return Workspace(folder / "data"), first.build


@pytest.fixture
def data(two_months, copy_of):
    return copy_of(two_months[0]).root


def manifest_of(data):
    return Release(Workspace(data)).manifest


def run(data, *arguments):
    return matchdb(*arguments, "--data", data).stdout


def test_everyday_commands_answer_without_them(data):
    before = manifest_of(data)
    assert set(before.left_for_later) >= FAMILY_TABLES
    assert not FAMILY_TABLES & {entry.table for entry in before.files}
    assert api.match("Granite City Pantry", data=data)["ein"].to_pylist() == [f"EIN-{PANTRY}"]
    assert "GRANITE" in run(data, "search", "pantry")
    assert "Families are not built yet" in run(data, "lookup", PANTRY)
    changed = api.diff(data=data)
    assert (changed.organizations["gone"], changed.notes) == (1, [])
    assert api.sql("SELECT city AS place, 1 AS family FROM profile", data=data).num_rows
    assert manifest_of(data) == before


@pytest.mark.parametrize(
    "ask",
    [
        lambda data: api.lookup(PANTRY, data=data)["keys"].num_rows,
        lambda data: "clusters" in run(data, "cluster", PANTRY, "--json"),
        lambda data: "GRANITE" in run(data, "sql", "FROM name_derived"),
        lambda data: api.compile_reference("active-legal", data / "out", data=data),
    ],
)
def test_what_needs_them_builds_them(data, two_months, ask):
    assert ask(data)
    assert manifest_of(data).has_families
    assert manifest_of(data).previous == two_months[1]


def test_built_late_they_are_those_built_at_once_and_are_kept_up(data, two_months, tmp_path):
    api.open_release(data, families=True)
    eager = Workspace(tmp_path / "eager")
    shutil.copytree(two_months[0].pins, eager.pins)
    shutil.copy(two_months[0].config_path, eager.config_path)
    assert api.setup(families=True, data=eager.root).build == manifest_of(data).build
    assert not api.setup(data=data).is_new


def test_a_named_build_and_new_pins_are_not_built_unasked(data, two_months):
    with pytest.raises(api.MatchdbError, match="setup --families"):
        api.sql("FROM family", data=data, build=two_months[1])
    api.unpin("irs_bmf", "2026-02", data=data)
    with pytest.raises(api.MatchdbError, match=r"pins have changed.*setup --families"):
        api.cluster(PANTRY, data=data)


def test_what_cannot_build_them_says_so(data, monkeypatch):
    with pytest.raises(api.MatchdbError, match="setup --families"):
        api.open_release(data).lookup([PANTRY], sections=["clusters"])
    # Root may write anywhere, whatever the modes say.
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)
    with pytest.raises(api.MatchdbError, match=r"setup --families.*ask its owner"):
        api.lookup(PANTRY, data=data)


def test_a_new_normalizer_is_not_compared_with_keys_that_were_never_made(data, tmp_path):
    rules = shutil.copytree(RULES, tmp_path / "rules") / "addresses.toml"
    heading = "[tables.street_words]\n"
    rules.write_text(rules.read_text("utf-8").replace(heading, f'{heading}MINE = "MN"\n'), "utf-8")
    command = [Path(sys.executable).with_name("matchdb"), "normalizer", "diff", "--data", data]
    environment = os.environ | {RULES_VARIABLE: str(rules.parent)}
    ran = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert "is not here to compare with" in ran.stderr


def test_pruning_keeps_last_month_before_this_month_without_them(data, two_months):
    api.open_release(data, families=True)
    assert api.prune(2, data=data).kept == [manifest_of(data).build, two_months[1]]
    assert api.diff(data=data).organizations["gone"] == 1


def test_a_server_that_builds_them_locks_no_reader_out(data):
    pointer = data / "releases" / "current.json"
    mode = pointer.stat().st_mode
    with serving(data):
        assert manifest_of(data).has_families
    assert pointer.stat().st_mode == mode
