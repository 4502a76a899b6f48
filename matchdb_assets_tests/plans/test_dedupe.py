"""`matchdb dedupe`, from files to files."""

import json

import pyarrow as pa
import pytest
from click.testing import CliRunner

import matchdb_assets.cli.dedupe  # noqa: F401
from matchdb_assets import api
from matchdb_assets.cli import matchdb
from matchdb_assets.lists import read_list, write_list

ACCOUNTS = """Account Name,Billing City,Billing State,Tax ID,Phone
Hanover Food Pantry,Hanover,NH,,555-0100
Winooski School District,Winooski,VT,,
Winooski School District PTO,Winooski,VT,03-0312345,
Marlow Grange,Marlow,NH,02-0111222,
,Barre,VT,,
,Barre,VT,,
"""
DONORS = {
    "Organization": ["Marlow Grange Inc", "HANOVER FOOD PANTRY, INC.", "Winooski School Dist PTO"],
    "Address": [None, "4 Elm St", None],
    "City": ["Marlow", "Hanover", "Winooski"],
    "EIN": ["02-0333444", None, None],
    "Phone": [None, "555-0199", None],
}


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("MATCHDB_DATA", str(tmp_path / "data"))
    (tmp_path / "accounts.csv").write_text(ACCOUNTS)
    write_list(pa.table(DONORS), tmp_path / "donors.xlsx")
    return lambda *more: CliRunner().invoke(
        matchdb, ["dedupe", "accounts.csv", "donors.xlsx", *more]
    )


def test_two_exports_get_entity_ids_and_a_rerun_is_cached(run):
    first = run("-o", "out.csv", "--merged", "merged.xlsx")
    assert "9 rows are 7 organizations" in first.stdout
    rows = read_list("out.csv").to_pydict()
    assert rows["entity_id"] == list("123456713")
    assert rows["entity_ein"][1:4] == [None, "03-0312345", "02-0111222"]
    assert rows["entity_ein"][6:] == ["02-0333444", None, "03-0312345"]
    assert rows["source_file"] == ["accounts.csv"] * 6 + ["donors.xlsx"] * 3
    assert rows["Organization"][6:] == DONORS["Organization"]

    pantry, *others = read_list("merged.xlsx").to_pylist()
    assert len(others) == 6
    assert (pantry["entity_size"], pantry["Phone"]) == ("2", "555-0100; 555-0199")
    assert pantry["all_names"] == "HANOVER FOOD PANTRY, INC.; Hanover Food Pantry"

    again = run("-o", "out.parquet", "--json")
    assert "(0 ran, 4 cached)" in again.stderr
    assert json.loads(again.stdout)["entities_in_several_files"] == 2


def test_the_users_own_columns_are_kept_whatever_their_names(run, tmp_path):
    (tmp_path / "crm.csv").write_text(
        "name,zip,entity_id,phone,Fax,fax\nRoe Fund,3456,E-17,555-0111,1,2\n"
    )
    found = api.dedupe("crm.csv", "accounts.csv", output="out.csv")
    assert found.rows["other_entity_id"].to_pylist()[:2] == ["E-17", None]
    assert found.rows["phone"].to_pylist()[:2] == ["555-0111", "555-0100"]
    first = found.merged.to_pylist()[0]
    assert (first["entity_id"], first["other_entity_id"], first["zip"]) == (1, "E-17", "03456")
    again = api.dedupe("out.csv", columns={"name": "name"})
    assert again.rows.column_names == found.rows.column_names


def test_the_plan_that_is_shown_runs_and_is_the_one_used(run, capsys):
    exec(run("--show-plan", "--column", "city=City").stdout, names := {})
    ours = api.dedupe("accounts.csv", "donors.xlsx", columns={"city": "City"})
    assert names["organizations"].eins().equals(ours.resolved)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "-o or --merged"),
        (["-o", "accounts.csv"], "also an input"),
        (["accounts.csv", "-o", "out.csv"], "given twice"),
        (["-o", "out.csv", "--merged", "out.csv"], "both outputs"),
        (["-o", "out.csv", "--column", "name=Donor"], "No file has a column 'Donor'"),
    ],
)
def test_mistakes_are_named(run, arguments, message):
    result = run(*arguments)
    assert result.exit_code and message in result.stderr


def test_a_release_gives_eins_and_joins_the_rows_that_have_one(run, bmf_sample):
    query = """SELECT ein, name, street, city, state FROM profile WHERE street IS NOT NULL
        QUALIFY count(*) OVER (PARTITION BY name) = 1 ORDER BY length(name) DESC, ein LIMIT 3"""
    known = api.sql(query, data=bmf_sample.root)
    write_list(known.drop_columns("ein"), "known.csv")
    write_list(known.select(["ein"]), "eins.csv")
    found = api.dedupe("known.csv", "eins.csv", data=bmf_sample.root)
    assert found.rows["entity_id"].to_pylist() == [1, 2, 3] * 2
    assert found.merged["entity_ein"].to_pylist() == [ein[4:] for ein in known["ein"].to_pylist()]
    alone = api.dedupe("known.csv", "eins.csv", use_release=False, data=bmf_sample.root)
    assert (alone.summary.entities, alone.summary.build) == (6, None)
