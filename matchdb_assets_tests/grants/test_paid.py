"""`grant_paid`, from a few returns to the commands that show it."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import duckdb
import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner

from matchdb_assets import api
from matchdb_assets.cli import grants as grants_command
from matchdb_assets.cli import lookup as lookup_command
from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.grants.reference import GRANT_INDEX
from matchdb_assets.grants.tables import GRANT_PAID
from matchdb_assets.lists import read_list
from matchdb_assets.matching.decider import Decider
from matchdb_assets.release.migration import schema_of
from matchdb_assets.release.reading import Release
from matchdb_assets.store.builder import Builder
from matchdb_assets.store.objects import Objects
from matchdb_assets.workspace import Workspace
from matchdb_assets_tests.builders import build_tables, computed, pin_bmf, release_directly, rows_of
from matchdb_assets_tests.grants.returns import grant, pin_zip, tax_return
from matchdb_assets_tests.sources.files import GRANTEE, filed, pin_rows

NAMES = ["KENT RIVER LIBRARY", "DOVER CHESS CLUB", "HARBOR LIGHT THEATER", "LINDA MOSS FUND"]
NAMES += ["GRACE CHURCH", "SMYRNA COLLEGE"]
BMF = [{"EIN": f"01000000{n}", "NAME": name} for n, name in enumerate(NAMES, 1)]
BMF += [{"EIN": f"0200000{n:02}", "NAME": f"GRANGE {n}", "STREET": "9 ELM ST"} for n in range(40)]
FOOD_BANK = {"EIN": "010000007", "NAME": "SMYRNA FOOD BANK"}
HOME = {"street": "77 HIDDEN LN", "city": "HOMEVILLE"}
PRIVATE = ["OKONKWO", "ZYZZYVA", "QUILLFEATHER", "HIDDEN LN", "HOMEVILLE", "HOPE CHAPEL", "77-0000"]
FOUNDATION = [
    grant("Kent River Library", 1000),
    grant(person="DOVER CHESS CLUB INC", amount=900, status="I"),
    grant("HARBOR LIGHT THEATER", 800, city="SALEM", state="OR", zip="97301", street="5 OAK ST"),
    grant("OXFAM", 700, country="UK", city="OXFORD"),
    grant("SEE ATTACHED", 600),
    grant("KENT RIVER LIBRARY", 500, name_2="FBO QX ZYZZYVA", purpose="TUITION OF NANCY OKONKWO"),
    grant("NANCY OKONKWO", 400, purpose="RENT FOR OKONKWO", **HOME),
    grant(person="QX ZYZZYVA", amount=300, status="I", **HOME),
    grant("LINDA MOSS", 200, purpose="FOR BARBARA QUILLFEATHER"),
]
SCHEDULE_I = [
    grant("KENT RIVER LIBRARY", 50, ein="010000001"),
    grant("DOVER CHESS CLUB", 40, ein="010000003"),
    grant("DOVER CHESS CLUB", 30, ein="999999999"),
    grant("CITY OF DOVER", 20, ein="510000009"),
]
STUDENT = {"purpose": "SCHOLARSHIP", **HOME}
# Each line, with the kind and the name that are published.
SCHOLARSHIP_LINES = [
    ({"person": "GRACE CHURCH", "status": "I"}, "person", None),
    ({"person": "HOPE CHAPEL", "status": "Individual"}, "person", None),
    ({"person": "ZYZZYVA ACADEMY", "status": "I"}, "person", None),
    ({"name": "NORA QUILLFEATHER EASTERN FENNICK UNIV"}, "person", None),
    ({"name": "QX ZYZZYVA UNIVERSITY OF FENNICK", "status": "PC"}, "person", None),
    ({"name": "FENNICK COLLEGE - QX ZYZZYVA"}, "person", None),
    ({"name": "Q ZYZZYVA FENNICK STATE U", "status": "I"}, "person", None),
    ({"name": "QX ZYZZYVA"}, "person", None),
    ({"name": "QX ZYZZYVA WESTERN STATE UNIV", "status": "GOV"}, "person", None),
    ({"name": "QX ZYZZYVA FENNICK HIGH SCHOOL"}, "person", None),
    ({"name": "VARIOUS - QX ZYZZYVA"}, "placeholder", "VARIOUS - [name] [name]"),
    ({"name": "FENNICK COLLEGE CO QX ZYZ", "name_2": "ZYVA"}, "organization", "FENNICK COLLEGE"),
    (
        {"name": "FENNICK COLLEGE (NANCY OKONKWO)", "status": "PC"},
        "organization",
        "FENNICK COLLEGE",
    ),
    ({"name": "SMYRNA COLLEGE", "status": "I"}, "organization", "SMYRNA COLLEGE"),
    ({"name": "SCHOLARSHIPS"}, "placeholder", "SCHOLARSHIPS"),
    ({"person": "VARIOUS ORGANIZATIONS", "country": "CI"}, "placeholder", "VARIOUS ORGANIZATIONS"),
]
SCHOLARSHIPS = [grant(amount=2000, **STUDENT, **line) for line, *_ in SCHOLARSHIP_LINES]
WITH_EINS = [
    grant("NANCY OKONKWO", 3000, ein="770000001", **HOME),
    grant("NANCY OKONKWO", 3001, ein="010000006", **HOME),
    grant("QX ZYZZYVA", 3002, ein="999999999", **STUDENT),
    grant("SMYRNA COLLEGE FBO QX ZYZZYVA", 3003, ein="010000006", purpose="FOR ZYZZYVA", **HOME),
    grant("SMYRNA COLLEGE", 3004, ein="010000006", street="C/O QX ZYZZYVA 1 MAIN ST"),
    grant("SMYRNA COLLEGE", 3005, ein="010000006", purpose="IN MEMORY OF NANCY OKONKWO"),
]

ONE_EIN = [
    grant("TOWN OF LEWES", 2500, ein="510000008"),
    grant("UNION WATER DISTRICT", 2400, ein="510000008"),
    grant("Town of Lewes", 2300, ein="510000008"),
]


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    workspace = api.init(tmp_path_factory.mktemp("grants"))
    pin_bmf(workspace, "2026-03", BMF)
    returns = [
        tax_return("900000001", "990PF", FOUNDATION, name="KENT FAMILY FOUNDATION"),
        tax_return("900000002", "990", SCHEDULE_I),
        tax_return("900000004", "990PF", SCHOLARSHIPS),
        tax_return("900000005", "990", WITH_EINS),
        tax_return("900000003", "990PF", FOUNDATION),
        tax_return("900000003", "990PF", is_amended=True, filed="2022-09-01"),
        tax_return("900000006", "990", ONE_EIN),
    ]
    pin_zip(workspace, returns)
    again = {"OBJECTID": "OID-202200000000000002", "EIN2": "EIN-90-0000002"}
    person = {"NAME_L1": "BARBARA QUILLFEATHER", "ADDR_L1": "77 HIDDEN LN", "AMT_CASH": "5"}
    rows = [
        filed(GRANTEE, EIN="010000001", NAME_L1="KENT RIVER LIBRARY", AMT_CASH="50") | again,
        filed(GRANTEE, EIN="010000001", NAME_L1="KENT RIVER LIBRARY", AMT_CASH="7", AMT_NONCSH="3"),
        filed(GRANTEE, **person),
        filed(GRANTEE, **person, filer=""),
    ]
    pin_rows(workspace, "schedi", rows, part=2021)
    release_directly(workspace)
    return workspace


@pytest.fixture
def asked(monkeypatch):
    """The names that reach the matcher."""
    asked, match = [], Decider.answers

    def counting(self, queries):
        asked.extend(queries["name"].to_pylist())
        return match(self, queries)

    monkeypatch.setattr(Decider, "answers", counting)
    return asked


def rows(workspace, query):
    return [tuple(row.values()) for row in api.sql(query, data=workspace.root).to_pylist()]


def run(command, workspace, *arguments):
    result = CliRunner().invoke(command, [*map(str, arguments), "--data", str(workspace.root)])
    assert result.exit_code == 0, result.exception
    return " ".join(result.output.split())


def test_each_line_is_classed_and_only_a_stated_ein_or_a_yes_is_kept(released):
    query = """SELECT form, amount, recipient_kind, recipient_ein[-1], basis, is_contradicted
               FROM grant_paid WHERE amount < 2000 ORDER BY amount DESC"""
    assert rows(released, query) == [
        ("990PF", 1000, "organization", "1", "matched", False),
        ("990PF", 900, "organization", "2", "matched", False),
        ("990PF", 800, "organization", None, None, False),
        ("990PF", 700, "foreign", None, None, False),
        ("990PF", 600, "placeholder", None, None, False),
        ("990PF", 500, "organization", "1", "matched", False),
        ("990PF", 400, "person", None, None, False),
        ("990PF", 300, "person", None, None, False),
        ("990PF", 200, "person", None, None, False),
        ("990", 50, "organization", "1", "stated", False),
        ("990", 40, "organization", None, "stated", True),
        ("990", 30, "organization", "2", "matched", False),
        ("990", 20, "organization", "9", "stated", False),
        ("990", 7, "organization", "1", "stated", False),
        ("990", 5, "person", None, None, False),
    ]


def test_a_student_is_hidden_whatever_the_name_looks_like(released):
    query = """SELECT recipient_kind, recipient_name, recipient_city FROM grant_paid
               WHERE amount = 2000 ORDER BY line"""
    assert rows(released, query) == [(kind, name, None) for _, kind, name in SCHOLARSHIP_LINES]


def test_an_ein_does_not_publish_a_person(released):
    query = """SELECT recipient_name, recipient_street, purpose FROM grant_paid
               WHERE amount >= 3000 ORDER BY line"""
    assert rows(released, query) == [
        (None, None, "AID"),
        (None, None, "AID"),
        (None, None, "SCHOLARSHIP"),
        ("SMYRNA COLLEGE", None, None),
        ("SMYRNA COLLEGE", "1 MAIN ST", "AID"),
        ("SMYRNA COLLEGE", "1 MAIN ST", "IN MEMORY OF [name]"),
    ]
    query = "SELECT name_raw, n_mentions FROM name WHERE ein = 'EIN-01-0000006' AND n_mentions > 0"
    assert rows(released, query) == [("SMYRNA COLLEGE", 3)]


def test_a_replaced_return_has_a_row_in_skipped(released):
    assert rows(released, "SELECT file, detail FROM skipped WHERE rule = 'replaced_return'") == [
        (
            "2022_returns",
            "EIN-90-0000003 | OID-202200000000000005 | replaced by OID-202200000000000006",
        )
    ]


def test_a_release_that_stored_a_contradicted_ein_as_the_recipients_is_read_without_it(released):
    manifest = Release(released).manifest
    tables = manifest.schema.tables
    before = tables | {"grant_paid": replace(tables["grant_paid"], view="FROM stored.grant_paid")}
    view = schema_of(replace(manifest, schema=replace(manifest.schema, tables=before))).view_of(
        "grant_paid"
    )
    stored = "(VALUES ('A', true), ('B', false)) AS stored (recipient_ein, is_contradicted)"
    assert duckdb.sql(view.replace("whole.grant_paid", stored)).fetchall() == [
        (None, True),
        ("B", False),
    ]


def test_a_contradicted_line_counts_for_nobody(released):
    found = api.lookup("010000002", "010000003", "900000002", data=released.root)
    funders = [(row["ein"][-1], row["amount"]) for row in found["funders"].to_pylist()]
    assert funders == [("2", 900), ("2", 30)]
    grantees = {row["amount"]: row["other_ein"] for row in found["grantees"].to_pylist()}
    assert (grantees[40], grantees[30]) == (None, "EIN-01-0000002")
    assert not len(api.grants("010000003", data=released.root))
    text = run(grants_command.grants, released, "900000002", "--made")
    assert (
        "$40 DOVER CHESS CLUB DOVER, DE AID (the EIN given, 01-0000003, has another name)" in text
    )


def test_two_names_beside_an_ein_that_is_not_on_record_are_not_added_up(released):
    found = api.lookup("900000006", data=released.root)["grantees"].to_pylist()
    assert [(row["name"].upper(), row["amount"]) for row in found] == [
        ("TOWN OF LEWES", 4800),
        ("UNION WATER DISTRICT", 2400),
    ]


def test_what_is_unsure_is_said_and_can_be_listed(released, tmp_path):
    said = "HARBOR LIGHT THEATER may have received, but is not credited with, 2 grants, $840"
    for options in (["--received"], [], ["-o", tmp_path / "out.csv"], ["--unsure"]):
        assert said in run(grants_command.grants, released, "010000003", *options)
    assert "may have" not in run(grants_command.grants, released, "010000003", "--made")
    listed = json.loads(run(grants_command.grants, released, "010000002", "--received", "--json"))
    assert [row["amount"] for row in listed["unsure"]] == [40]
    summed = api.lookup("010000003", "010000002", data=released.root)["unsure_funding"]
    assert [(row["n_grants"], row["amount"]) for row in summed.to_pylist()] == [(2, 840), (1, 40)]


def test_an_inferred_ein_is_no_evidence_for_a_name(released):
    query = "SELECT DISTINCT source FROM name WHERE ein = 'EIN-01-0000002'"
    assert rows(released, query) == [("bmf",)]


def test_no_table_of_the_full_database_names_a_person(released):
    with duckdb.connect(api.database("full", data=released.root), read_only=True) as con:
        tables = [name for (name,) in con.execute("SHOW TABLES").fetchall()]
        text = "".join(str(con.execute(f'FROM "{name}"').fetchall()) for name in tables).upper()
    assert {"grant_paid", "skipped", "obs"} <= set(tables)
    assert "NO_FILER" in text
    assert [word for word in PRIVATE if word in text] == []


@pytest.mark.parametrize(
    ("check", "change"),
    [
        ("every_dollar_kept", "amount + 1 AS amount"),
        ("no_person_named", "'ANN' AS recipient_name"),
        ("recipient_is_sure", "'MAYBE' AS tier"),
    ],
)
def test_each_check_fails_on_a_broken_table(released, copy_of, check, change):
    *macros, query = (path.read_text() for path in GRANT_PAID.query)
    broken = f"{''.join(macros)} SELECT * REPLACE ({change}) FROM ({query})"
    outcome = Builder(copy_of(released)).build(replace(GRANT_PAID, query=lambda _: broken), "1")
    assert [result.name for result in outcome.blockers] == [check]


def test_updates_match_only_what_is_new_and_equal_a_clean_build(released, copy_of, asked):
    workspace = copy_of(released)
    later = [{"EIN": "010000001", "NAME": "KENT BOOKS", "STREET": "2 NEW RD"}, *BMF[1:-1]]
    pin_bmf(workspace, "2026-04", [*later, FOOD_BANK])
    done = {table for table, _ in computed(build_tables(workspace, GRANT_PAID))}
    assert ({t for t in done if t.startswith("grant")}, asked) == (set(), [])

    new = [FOUNDATION[0], grant("SMYRNA FOOD BANK")]
    # Of these, only the last may be a slip in the EIN, and needs matching.
    given = {"The Dover Chess Club": "010000002", "TOWN OF KENT": "510000008"}
    given |= {"HARBOR LIGHT THEATER": "070000003"}
    stated = tax_return("900000001", "990", [grant(n, ein=e) for n, e in given.items()], year=2022)
    pin_zip(
        workspace, {8: stated, 9: tax_return("900000002", "990PF", new, year=2025)}, "later.zip"
    )
    build_tables(workspace, GRANT_PAID)
    assert asked == ["HARBOR LIGHT THEATER", "SMYRNA FOOD BANK"]
    query = "SELECT tier, suggested_ein FROM grant_paid WHERE tax_year = 2022 ORDER BY line"
    assert [tuple(row.values()) for row in rows_of(workspace, GRANT_PAID, query)] == [
        ("YES", None),
        (None, None),
        (None, "EIN-01-0000003"),
    ]
    del asked[0]

    # A new year's reference takes over the latest tax years, and no others.
    pin_bmf(workspace, "2027-01", [*later, BMF[-1], FOOD_BANK])
    updated = build_tables(workspace, GRANT_PAID)
    assert sorted(asked) == ["Kent River Library", "SMYRNA FOOD BANK", "SMYRNA FOOD BANK"]

    shutil.rmtree(workspace.records)
    clean = build_tables(workspace, GRANT_PAID)
    assert {key: each.record.files for key, each in updated.items()} == {
        key: each.record.files for key, each in clean.items()
    }
    query = "SELECT recipient_ein[-1] AS ein FROM grant_paid WHERE tax_year = 2025 ORDER BY line"
    assert rows_of(workspace, GRANT_PAID, query) == [{"ein": "1"}, {"ein": "7"}]


def test_a_stated_ein_is_searched_for_only_if_its_name_leaves_doubt(workspace, asked):
    others = ["DOVER CHEST CLUB", "DOVER CHESS CLUB BOOK SHOP", "MARLOW UNIVERSITY"]
    listed = [{"EIN": f"01000000{n}", "NAME": name} for n, name in enumerate(others, 7)]
    pin_bmf(workspace, "2026-03", [*BMF, *listed])
    agreeing = ["Dover Chess Club (DCC)", "DOVER CHESS CLUB - SUMMER PROGRAM", "DOVRE CHESS CLUB"]
    given = dict.fromkeys(
        [*agreeing, "DOVER CHESS CLUB - AUXILIARY", "DOVER CHEST CLUB"], "010000002"
    )
    given |= {"DOVER CHESS CLUB - BOOK SHOP": "010000002", "GRANGE 12": "020000013"}
    given["MARLOW UNIVERSITY - BOOSTERS"] = given["MARLOW UNIVERSITY - CLINIC"] = "010000009"
    lines = [grant(name, ein=ein) for name, ein in given.items()]
    pin_zip(workspace, [tax_return("900000002", "990", lines)])
    found = rows_of(
        workspace, GRANT_PAID, "SELECT recipient_name FROM grant_paid WHERE tier = 'YES'"
    )
    assert sorted(asked) == sorted(given.keys() - agreeing)
    assert {row["recipient_name"] for row in found} == {*agreeing, "MARLOW UNIVERSITY - CLINIC"}


def test_a_corrected_first_month_reaches_the_reference(released, copy_of):
    workspace = copy_of(released)
    pin_bmf(workspace, "2026-03", [*BMF, FOOD_BANK])
    pin_bmf(workspace, "2026-04", [*BMF, {"EIN": "010000008", "NAME": "SMYRNA BAND"}])
    files = build_tables(workspace, GRANT_INDEX)["grant_index", "2026"].record.files
    eins = pq.read_table(Objects(workspace).path(files["entities"]))["ein"].to_pylist()
    assert set(eins) & {10000007, 10000008} == {10000007}


def test_the_command_lists_grants_by_year_or_writes_a_sheet(released, tmp_path):
    text = run(grants_command.grants, released, "90-0000001", "--limit", 8)
    assert "90-0000001 KENT FAMILY FOUNDATION made 9 grants, $5,400 2021: 9 grants" in text
    assert "$1,000 01-0000001 Kent River Library DOVER, DE AID (EIN found by name)" in text
    assert "$300 a person DE AID and 1 more" in text

    listed = json.loads(run(grants_command.grants, released, "010000001", "--received", "--json"))
    assert [row["amount"] for row in listed["grants"]] == [1000, 500, 50, 7]
    assert "no such grant" in run(grants_command.grants, released, "010000001", "--year", 1999)
    said = run(grants_command.grants, released, "Kent River Library", "-o", tmp_path / "out.xlsx")
    assert said.startswith("01-0000001 KENT RIVER LIBRARY Wrote 4 grants")
    assert sum(map(int, read_list(tmp_path / "out.xlsx")["amount"].to_pylist())) == 1557
    with pytest.raises(MatchdbError, match="nothing on EIN-55-0000001"):
        api.grants("550000001", data=released.root)


def test_received_grants_are_headed_by_the_name_on_record_else_as_written(released):
    text = run(grants_command.grants, released, "010000002", "510000009")
    assert "01-0000002 DOVER CHESS CLUB received" in text
    assert "51-0000009 CITY OF DOVER received" in text


@pytest.mark.slow
def test_lookup_has_what_funders_wrote_where_only_the_zips_give_it(workspace):
    pin_bmf(workspace, "2026-03", BMF)
    pin_zip(workspace, [tax_return("900000002", "990", SCHEDULE_I)])
    release_directly(workspace)
    for as_of in (None, "2024"):
        found = api.lookup("510000009", as_of=as_of, data=workspace.root)
        assert found["names"]["name"].to_pylist() == ["CITY OF DOVER"]
        assert found["addresses"]["source"].to_pylist() == ["schedi"]


def test_lookup_shows_funders_grantees_and_returns(released):
    text = run(lookup_command.lookup, released, "010000001", "900000001")
    assert "Funders 90-0000001 KENT FAMILY FOUNDATION $1,500 2 grants 2021 90-0000002" in text
    assert "Returns 2021 990-PF revenue $500 expenses $400 assets $300" in text
    assert "Persons, who are not named here $900 3 grants" in text
    assert not len(api.lookup("010000001", as_of="2020", data=released.root)["funders"])


def test_the_manuals_network_runs(released, monkeypatch):
    page = (Path(__file__).parents[2] / "docs/explore/grants.md").read_text()
    code = page.partition("```python")[2].partition("```")[0]
    monkeypatch.setenv("MATCHDB_DATA", str(released.root))
    exec(code, results := {})
    assert results["pairs"]["shared_grantees"][0].as_py() == 2


def test_grants_are_fetched_only_on_request(released, copy_of, tmp_path):
    api.upload(tmp_path / "remote", data=copy_of(released).root)
    reader = Workspace(tmp_path / "reader")
    api.fetch(tmp_path / "remote", data=reader.root)
    assert api.lookup("900000001", data=reader.root).keys() & {"returns", "grantees"} == {"returns"}
    api.database(data=reader.root)
    with pytest.raises(MatchdbError, match=r"only on request.*--table grant_paid"):
        api.grants("900000001", data=reader.root)
    assert api.fetch(tables="grant_paid", data=reader.root).downloaded > 0
    assert len(api.grants("900000001", data=reader.root)) == 9
