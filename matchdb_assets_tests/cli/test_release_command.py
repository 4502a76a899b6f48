"""The real command, with a real Dagster instance and without one."""

import json
import re
import signal
import subprocess
import sys
from pathlib import Path

import dagster as dg
import pytest

from matchdb_assets import api
from matchdb_assets.catalog import all_tables
from matchdb_assets.orchestration import instance as instances
from matchdb_assets.workspace import Workspace
from matchdb_assets_tests.builders import matchdb, matchdb_json, pin_bmf, write_bmf

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """A workspace, and what its first release printed."""
    workspace = Workspace(tmp_path_factory.mktemp("command") / "it's [here]")
    matchdb("init", "--sample", "--source", "irs_bmf", "--data", workspace.root)
    instances.dagster_home(workspace)
    return workspace, matchdb_json("--data", workspace.root, "release")


def test_a_release_computes_and_checks_every_enabled_table(released):
    workspace, first = released
    assert re.fullmatch(r"\d{4}-\d\d-\d\d-[0-9a-f]{8}", first["build"])
    assert {(each["asset"], each["partition"]) for each in first["materialized"]} == {
        (table.name, key) for table in all_tables().values() for key in table.partitions(workspace)
    }
    assert all(check["passed"] for check in first["checks"])
    assert matchdb_json("status", "--data", workspace.root)["build"] == first["build"]


def test_dagster_has_the_partitions_and_their_checks(released):
    with dg.DagsterInstance.from_config(str(released[0].dagster_home)) as instance:
        assert instance.get_materialized_partitions(dg.AssetKey("name")) == set("0123")
        assert instance.get_dynamic_partitions("irs_bmf") == ["2026-10"]
        check = instance.get_latest_asset_check_evaluation_record(
            dg.AssetCheckKey(dg.AssetKey("name_derived"), "no_gap")
        )
        assert check.evaluation.passed


def test_a_second_release_computes_nothing(released):
    workspace, first = released
    assert matchdb_json("release", "--dry-run", "--data", workspace.root) == {"stale": []}
    second = matchdb_json("release", "--data", workspace.root)
    assert (second["build"], second["materialized"]) == (first["build"], [])


def test_a_release_leaves_dagster_out_until_the_ui_has_been_opened(bmf_sample, copy_of):
    workspace = copy_of(bmf_sample)
    [record] = (workspace.records / "tables" / "report").glob("active-legal*")
    record.unlink()
    environment = {"PYTHONPROFILEIMPORTTIME": "1", "MATCHDB_DATA": str(workspace.root)}
    result = matchdb("release", env=environment)
    assert "1 partitions computed" in result.stdout
    assert "dagster" not in result.stderr


def test_a_failed_check_stops_this_release_and_the_next(workspace, tmp_path):
    rows = [
        {"EIN": f"1000000{n:02}", "NAME": "A" if 0 < n < 5 else "B", "SORT_NAME": "X"}
        for n in range(20)
    ]
    path = write_bmf(tmp_path / "eo1.csv", rows)
    path.write_bytes(path.read_bytes().replace(b",A,", b",A,A,"))
    matchdb("pin", "irs_bmf", "2026-01", path, "--data", workspace.root)
    for _ in range(2):
        result = matchdb("release", "--json", "--data", workspace.root, check=False)
        printed = json.loads(result.stdout)
        assert (result.returncode, printed["build"]) == (1, None)
        assert [check["name"] for check in printed["checks"] if not check["passed"]] == [
            "irs_bmf_ledger.malformed_rows"
        ]
        assert "file=eo1.csv, line=3" in result.stderr
        assert "Traceback" not in result.stderr
    assert not list(workspace.releases.rglob("*.json"))
    accepted = matchdb("accept", "malformed_rows", "--reason", "Known.", "--data", workspace.root)
    assert "irs_bmf_ledger.malformed_rows [2026-01]" in accepted.stdout


def test_a_release_shows_every_failure_that_accept_would_take(workspace, tmp_path):
    rows = [{"EIN": f"1000000{n:02}", "NAME": "A"} for n in range(99)]
    listed = write_bmf(tmp_path / "eo1.csv", rows)
    listed.write_text(listed.read_text() + "1,2,3\n" * 20)
    deductible = tmp_path / "data-download-pub78.txt"
    lines = [f"{row['EIN']}|A|DOVER|DE|United States|PC\n" for row in rows]
    deductible.write_text("".join(lines) + "1|2\n" * 20)
    for source, path in {"irs_bmf": listed, "pub78": deductible}.items():
        api.pin(source, "2026-01", [path], data=workspace.root)
    with pytest.raises(api.ReleaseError) as stopped:
        api.release(workspace.root)
    assert re.findall(r"The check (\S+) ", str(stopped.value)) == [
        "irs_bmf_ledger.malformed_rows",
        "pub78_ledger.malformed_rows",
    ]


@pytest.mark.parametrize("has_platform", [False, True])
def test_an_interrupted_release_says_so_in_a_line(workspace, has_platform):
    if has_platform:
        instances.dagster_home(workspace)
    pin_bmf(workspace, "2026-01", [{"EIN": "100000001", "NAME": "A"}])
    command = [Path(sys.executable).with_name("matchdb"), "release", "--data", workspace.root]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if line.startswith("Built name "))
        process.send_signal(signal.SIGINT)
        said = process.stderr.read()
    assert (process.returncode, "Stack Trace" in said) == (1, False)
    assert "run this again" in said


def test_sql_as_json_loses_no_column_to_another_of_its_name(bmf_sample):
    rows = matchdb_json("sql", "SELECT 1 AS ein, 2 AS ein", "--data", bmf_sample.root)
    assert rows == [{"ein": 1, "ein_1": 2}]


def test_sql_prints_csv_and_lookup_takes_any_spelling(released):
    data = ["--data", released[0].root]
    query = "SELECT ein, active, active FROM entity ORDER BY ein LIMIT 1"
    header, row = matchdb("sql", query, *data).stdout.splitlines()
    ein = row.split(",")[0]
    assert (header, row) == ("ein,active,active", f"{ein},true,true")
    bare = re.sub(r"\D", "", ein).lstrip("0")
    [legal, *_] = matchdb_json("lookup", bare, *data)["names"]
    assert legal["name"] in matchdb("lookup", ein, *data).stdout


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["sql", "FROM nowhere"], "The tables: "),
        (["sql", "SELEC 1"], "syntax error"),
        (["lookup", "Zzyzx Qwrk"], "is not an EIN, and no name"),
        (["lookup", "999999998"], "has nothing on EIN-99-9999998"),
        (["lookup", "53-0196605", "--as-of", "1/2/2020"], "YYYY-MM-DD"),
        (["pin", "irs", "2026-01"], "irs_bmf"),
        (["compile", "--names", "alias"], "Choose from"),
        (["init"], "a workspace already"),
    ],
)
def test_a_mistake_gets_advice_and_no_traceback(released, arguments, advice):
    result = matchdb(*arguments, "--data", released[0].root, check=False)
    assert result.returncode == 1
    assert advice in result.stderr
    assert "Traceback" not in result.stderr


def test_a_researchers_commands_never_import_dagster(released):
    environment = {"PYTHONPROFILEIMPORTTIME": "1", "MATCHDB_DATA": str(released[0].root)}
    for arguments in (["sql", "FROM entity LIMIT 1"], ["status"], ["lookup", "1"]):
        imported = matchdb(*arguments, env=environment, check=False).stderr
        assert "duckdb" in imported
        assert "dagster" not in imported


@pytest.mark.parametrize("name", ["dagster.yaml", "workspace.yaml"])
def test_the_checkout_and_the_package_configure_dagster_alike(name):
    assert (ROOT / name).read_text() == (instances.HERE / name).read_text()
