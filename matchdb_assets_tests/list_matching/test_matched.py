"""The answer in the row, for any list, on the release that `setup` made."""

import json

import openpyxl
import pytest
from click.testing import CliRunner

from matchdb_assets import api
from matchdb_assets.cli import matchdb
from matchdb_assets.cli.lookup import lookup
from matchdb_assets.cli.match import match
from matchdb_assets.lists import read_list, write_list
from matchdb_assets_tests.lists.books import saved, values

LIST = """Grantee,City,State
Granite City Pantry,Barre,VT
Winooski Rowing Club,Barre,VT
Traveling Puppet Guild,Troy,NY
Otter Creek Quilters,Barre,VT
Sugar Maple Fiddlers,Barre,VT
Zebra Rescue,Reno,Nevada
"""
PANTRY = "EIN-03-0000101"


@pytest.fixture
def run(story, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MATCHDB_DATA", str(story.data))
    (tmp_path / "gifts.csv").write_text(LIST)
    return lambda *arguments, command=match: CliRunner().invoke(matchdb, [command.name, *arguments])


def test_each_row_has_its_standing_and_what_is_unknown_is_blank(run):
    table = api.match("gifts.csv")
    assert table.column_names[3:9] == [
        "ein",
        "tier",
        "score",
        "matched_name",
        "reason",
        "exempt_status",
    ]
    pantry, club, mover, closed, revoked, unknown = table.to_pylist()
    assert pantry == pantry | {
        "exempt_status": "exempt",
        "org_type": "public charity",
        "is_deductible": True,
        "as_of": "2026-02",
        "revenue": 81_500,
        "assets": None,
        "tax_period": "2024-12",
        "current_address": "101 ELM ST, BARRE, VT 05641",
    }
    assert "food" in pantry["ntee_label"].lower()
    assert table["is_deductible"].to_pylist() == [True, False, None, None, False, None]
    assert club["reason"].endswith("Gifts to it are not deductible.")
    assert closed["reason"].endswith("no longer listed by the IRS, which last had it in 2026-01.")
    assert revoked["reason"].endswith("town. Its exemption was revoked on 2019-05-15.")
    assert "deductible" not in mover["reason"] + pantry["reason"]
    assert (unknown["tier"], unknown["exempt_status"]) == ("NO", None)


def test_the_summary_counts_the_warnings_whatever_is_added(run):
    assert (
        "Of the YES rows: 1 revoked, 1 no longer listed, 1 not deductible"
        in run("gifts.csv").stdout
    )
    summary = json.loads(run("gifts.csv", "--add", "none", "--json").stdout)
    assert summary["warnings"] == {"revoked": 1, "no longer listed": 1, "not deductible": 1}
    assert "exempt_status" not in read_list(summary["output"]).column_names


def test_the_summary_names_the_states_that_the_release_lacks(run):
    assert json.loads(run("gifts.csv", "--json").stdout)["states_lacking"] == {"NV": 1}
    assert "lacks NV" in run("gifts.csv").stdout


def test_further_columns(run):
    table = api.match("gifts.csv", add=["none", "ntee_code,State"])
    assert table.column_names[8:10] == ["ntee_code", "match_state"]
    assert table["ntee_code"][0].as_py() == "K31"
    assert "ruling_date" in api.match("gifts.csv", add="all").column_names
    assert (
        "no column 'size' to add. Choose from: none, all,"
        in run("gifts.csv", "--add", "size").stderr
    )


def test_an_output_that_is_matched_again_does_not_take_the_added_address_for_its_own(run):
    write_list(api.match(["Granite City Pantry"], add="street,city,state,zip5"), "again.csv")
    assert json.loads(run("again.csv", "--json").stdout)["columns"] == {"name": "name"}


def test_a_workbook_gets_one_beside_it_and_no_earlier_result_is_overwritten(run):
    write_list(read_list("gifts.csv"), "gifts.xlsx")
    assert run("gifts.xlsx").stdout.endswith("Wrote gifts-matched.xlsx\n")
    assert run("gifts.xlsx").stdout.endswith("Wrote gifts-matched-2.xlsx\n")
    sheet = openpyxl.load_workbook("gifts-matched.xlsx").active
    header, *rows = sheet.iter_rows()
    assert [bool(row[3].fill.fill_type) for row in rows] == [False, True, True, True, True, True]
    assert not any(cell.fill.fill_type for row in rows for cell in row[:3])
    revenue = rows[0][[cell.value for cell in header].index("revenue")]
    assert (revenue.value, revenue.number_format) == (81_500, "#,##0")


def test_a_workbook_comes_back_whole_from_the_header_that_is_chosen(run, tmp_path):
    rows = [["By", "Ann"], ["Who", "Sum"], ["Granite City Pantry", "=1+1"]]
    saved(tmp_path / "a.xlsx", rows, lambda book, _: book.add_worksheet("Budget"))
    assert "If row 1 is not the header, give --header-row N" in run("a.xlsx").stderr
    assert (
        "'Sum' (from cell B3) have no saved"
        in run("a.xlsx", "--header-row=2", "--column=name=Sum").stderr
    )
    summary = json.loads(run("a.xlsx", "--header-row=2", "--column=name=Who", "--json").stdout)
    assert (summary["header_row"], len(summary["notes"])) == (2, 3)
    assert [row[:3] for row in values(summary["output"])] == [
        [*rows[0], None],
        [*rows[1], "ein"],
        [*rows[2], PANTRY],
    ]
    assert openpyxl.load_workbook(summary["output"]).sheetnames == ["Gifts", "Budget"]


@pytest.mark.parametrize("above", [[], [[]]])
def test_a_sheet_of_eins_with_no_header_gets_one(run, tmp_path, above):
    saved(tmp_path / "a.xlsx", [*above, [(30000101, "00-0000000")], ["03-0000107"]])
    header, first, _ = values(api.match_list("a.xlsx", output=True).output)
    assert (header[2], first[1:3]) == ("tier", [PANTRY, "YES"])


@pytest.mark.parametrize("header", ["", "EIN\n", "Grantee\n", "Number\n"])
def test_eins_alone_are_checked_and_filled_in(run, tmp_path, header):
    (tmp_path / "eins.txt").write_text(f"{header}03-0000101\n30000107\n99-9999998\nsoon\n")
    rows = api.match("eins.txt").to_pylist()
    assert [(row["tier"], row["ein_check"], row["exempt_status"]) for row in rows] == [
        ("YES", "no name to check", "exempt"),
        ("YES", "no name to check", "revoked"),
        ("NO", "not in the reference", None),
        ("NO", "not an EIN", None),
    ]
    assert (rows[0]["legal_name"], rows[0]["runner_up_ein"]) == ("GRANITE CITY PANTRY", None)


def test_a_filler_that_only_other_filers_wrote_is_no_ein(full_sample):
    eins = ["99-9999999", "12-3456789", "00-0542610"]
    on_record = api.sql("FROM entity WHERE ein[5:] IN ?", [eins], data=full_sample.root)
    assert len(on_record) == 3
    found = api.match([{"ein": ein} for ein in eins], data=full_sample.root)
    assert found["tier"].to_pylist() == ["NO", "NO", "YES"]


def test_eins_beside_names_that_were_not_found_are_not_taken_on_trust(run):
    rows = [{"Tax ID": "03-0000101", "Who": "Zebra Rescue", "Amount": 5}]
    with pytest.raises(api.MatchdbError, match=r"no column for name.*EINs alone"):
        api.match(rows)
    assert api.match(rows, columns={"name": ""})["ein"].to_pylist() == [PANTRY]
    assert api.match({"Tax ID": 30000101, "Amount": 5})["ein"].to_pylist() == [PANTRY]


@pytest.mark.parametrize(
    ("source", "n_rows"),
    [
        ("Granite City Pantry, Inc.", 1),
        ({"Organization": "Granite City Pantry", "ZIP": 5641}, 1),
        ([{"name": "Granite City Pantry"}, {"name": "Granite City Pantry", "zip": "05641"}], 2),
        ([{"name": "Granite City Pantry", "zip": zip5} for zip5 in (5641, "05641", None)], 3),
        (["Granite City Pantry", "03-0000101", 30000101], 3),
        ({"name": ["Granite City Pantry"] * 2}, 2),
        ([], 0),
    ],
)
def test_records(run, source, n_rows):
    table = api.match(source)
    assert table["tier"].to_pylist() == ["YES"] * n_rows
    assert table["legal_name"].to_pylist() == ["GRANITE CITY PANTRY"] * n_rows


def test_the_commands_take_a_name(run):
    assert json.loads(run("Granite City Pantry", "--json").stdout)["ein"] == PANTRY
    assert "no such file" in run("gfits.csv").stderr
    assert "no such file" in run("gifts", "-o", "out.csv").stderr
    assert PANTRY[4:] in run("granite", "city", "pantry", command=lookup).stdout
    unclear = run("granite pantry foundation", command=lookup)
    assert (unclear.exit_code, unclear.stdout) == (1, "")
    assert f"{PANTRY[4:]}  GRANITE CITY PANTRY" in unclear.stderr
