"""What each released version stored must open, whole, in this one."""

import tarfile
from pathlib import Path

import pytest

from matchdb_assets import api, plans
from matchdb_assets.tables.rollups import NAME
from matchdb_assets.workspace import Workspace
from matchdb_assets_tests.builders import pin_bmf, rows_of

ARCHIVES = sorted(Path(__file__).parent.glob("*.tar.xz"))
NAMES = "SELECT name_raw FROM name WHERE variant_class = 'former' ORDER BY ALL"


@pytest.fixture(params=ARCHIVES, ids=lambda path: path.name)
def stored(request, tmp_path):
    with tarfile.open(request.param) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


def test_there_is_an_archive():
    assert ARCHIVES


def test_a_workspace_is_read_and_built_on(stored):
    workspace = Workspace(stored / "workspace")
    assert api.sql(NAMES, data=workspace.root)["name_raw"].to_pylist() == ["OLD MILL FUND"]
    assert api.sql("FROM obs", data=workspace.root).num_rows == 5
    assert api.lookup("100000001", data=workspace.root)["addresses"].num_rows == 1
    pin_bmf(workspace, "2026-03", [{"EIN": "100000001", "NAME": "THIRD MILL FUND"}])
    assert [row["name_raw"] for row in rows_of(workspace, NAME, NAMES)] == [
        "NEW MILL FUND",
        "OLD MILL FUND",
    ]


def test_a_published_release_is_fetched(stored):
    api.fetch(str(stored / "remote"), data=stored / "reader")
    assert api.sql(NAMES, data=stored / "reader")["name_raw"].to_pylist() == ["OLD MILL FUND"]


def test_a_plan_store_gives_its_published_output(stored):
    published = plans.DuckDBStore(stored / "plans.duckdb").published("grantees")
    assert sorted(map(len, published.leaf_sets())) == [1, 2]


@pytest.mark.parametrize(
    "path",
    [
        "matchdb.toml",
        "pins/irs_bmf/index.json",
        "records/tables/name/0.json",
        "releases/current.json",
        "releases/*/manifest.json",
        "releases/*/local.json",
    ],
)
def test_a_newer_format_is_refused_by_name(stored, path):
    [file] = (stored / "workspace").glob(path)
    file.write_text(file.read_text().replace('/1"', '/99"', 1))
    with pytest.raises(api.MatchdbError, match=r"matchdb-[a-z-]+/99"):
        api.status(stored / "workspace")
