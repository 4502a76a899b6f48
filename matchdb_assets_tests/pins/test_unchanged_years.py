"""A year that a later version left unchanged belongs to that version too."""

import shutil

import pytest

from matchdb_assets import api
from matchdb_assets.pins.index import applied_pins
from matchdb_assets.sources import source_named
from matchdb_assets.tables.rollups import NAME
from matchdb_assets_tests.builders import matchdb, rows_of
from matchdb_assets_tests.sources.files import GRANTEE, filed, pin_rows


def pin(workspace, version, year, name):
    rows = [filed(GRANTEE, year=year, EIN=f"10000{year}", NAME_L1=name)]
    return pin_rows(workspace, "schedi", rows, version, year, name=f"{version}.csv")[0]


def applied(workspace):
    return [(p.version, p.part) for p in applied_pins(workspace, source_named("schedi"))]


@pytest.fixture
def versions(workspace):
    pin(workspace, "v1", 2020, "OLD")
    pin(workspace, "v1", 2021, "SAME")
    pin(workspace, "v2", 2020, "NEW")
    repeat = pin(workspace, "v2", 2021, "SAME")
    assert (repeat.status, repeat.version) == ("unchanged", "v1")
    assert applied(workspace) == [("v1", "2020"), ("v1", "2021"), ("v2", "2020")]
    return workspace


def test_it_outlives_the_earlier_version_and_its_files(versions):
    said = matchdb("unpin", "schedi", "v1", "--data", versions.root).stdout
    assert "still pinned as schedi v2 2021" in said
    shutil.rmtree(versions.pins / "schedi" / "v1")
    assert applied(versions) == [("v2", "2020"), ("v2", "2021")]
    assert [row["name_raw"] for row in rows_of(versions, NAME)] == ["NEW", "SAME"]


def test_it_goes_with_the_later_version(versions):
    api.unpin("schedi", "v2", data=versions.root)
    assert applied(versions) == [("v1", "2020"), ("v1", "2021")]
    api.unpin("schedi", "v1", data=versions.root)
    assert versions.config.sources == {}


def test_a_version_that_changed_nothing_takes_over(versions):
    pin(versions, "v3", 2020, "NEW")
    assert versions.config.sources["schedi"] == "v2"
    api.unpin("schedi", "v2", data=versions.root)
    assert applied(versions) == [("v1", "2020"), ("v1", "2021"), ("v3", "2020")]


def test_it_stays_held_back_with_its_version(versions):
    versions.record_version("schedi", "v1")
    api.unpin("schedi", "v1", part=2021, data=versions.root)
    assert applied(versions) == [("v1", "2020")]


def test_a_later_change_to_it_needs_no_revision(versions):
    assert pin(versions, "v2", 2021, "CHANGED").version == "v2"


def test_it_takes_no_room(versions):
    pin(versions, "v3", 2021, "SAME")
    files = list(versions.pins.glob("schedi/*/2021/*"))
    assert (len(files), len({path.stat().st_ino for path in files})) == (3, 1)
