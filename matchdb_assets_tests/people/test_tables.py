import shutil

import pytest

from matchdb_assets import api
from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.people.tables import OFFICER, OFFICER_RETURN, PERSON_KEY
from matchdb_assets.store.checks import offending_rows
from matchdb_assets.workspace import Workspace
from matchdb_assets_tests.builders import (
    build_tables,
    computed,
    matchdb,
    pin_bmf,
    release_directly,
    rows_of,
)

HEADER = (
    "ORG_EIN,TAX_YEAR,OBJECTID,TABLE_ID,RETURN_TIME_STAMP,F9_07_COMP_DTK_NAME_PERS,"
    "F9_07_COMP_DTK_TITLE"
)
Y2019 = [
    "510000001,2019,OID-A,TID-00001,2020-05-01T10:00:00-05:00,Dr Ann B Roe,Chair",
    "510000001,2019,OID-A,TID-00002,2020-05-01T10:00:00-05:00,Robert Ek,Treasurer",
    "510000001,2019,OID-A,TID-00003,2020-05-01T10:00:00-05:00,Harbor Trust Co,Trustee",
    "510000002,2019,OID-B,TID-00001,2020-06-01T10:00:00-05:00,Ann Roe,Chair",
]
Y2020 = [
    '510000001,2020,OID-C,TID-00001,2021-05-01T10:00:00-05:00,"ROE, ANN",Past Chair',
    "510000001,2020,OID-C,TID-00002,2021-05-01T10:00:00-05:00,Ida Wu,Treasurer",
]


def pin(workspace, version, year, lines):
    path = workspace.scratch / f"F9-P07-T01-COMPENSATION-{year}.CSV"
    path.write_text("\n".join([HEADER, *lines]) + "\n")
    api.pin("efile_officers", version, [path], part=year, allow_shrink=True, data=workspace.root)
    return path


def ids(workspace):
    rows = rows_of(workspace, OFFICER)
    return {(row["ein"][-1], row["last_name"]): row["emp_id"] for row in rows if row["emp_id"]}


def files(outcomes):
    return {key: outcome.record.files for key, outcome in outcomes.items()}


def test_the_tables_give_the_ids_of_the_command(workspace):
    paths = [pin(workspace, "v3_1", 2019, Y2019), pin(workspace, "v3_1", 2020, Y2020)]
    own = api.link_people(*paths).rows.select(["PERSON_YEAR_ID", "EMP_ID", "EMP_STATUS"])
    stored = rows_of(workspace, OFFICER, "SELECT person_year_id, emp_id, emp_status FROM officer")
    assert {tuple(row.values()) for row in stored} == {tuple(r.values()) for r in own.to_pylist()}
    assert [tuple(row.values()) for row in rows_of(workspace, PERSON_KEY)] == [
        ("EIN-51-0000001", "ANN ROE", 2019, 2020),
        ("EIN-51-0000001", "EK ROBERT", 2019, 2019),
        ("EIN-51-0000001", "IDA WU", 2020, 2020),
        ("EIN-51-0000002", "ANN ROE", 2019, 2019),
    ]


def test_an_update_keeps_ids_and_equals_a_clean_build(workspace, tmp_path):
    pin(workspace, "v3_9", 2019, Y2019)
    before = ids(workspace)
    pin(workspace, "v3_9", 2020, Y2020)
    assert ("officer_return", "2019") not in computed(build_tables(workspace, PERSON_KEY))

    # The next version renumbers lines, replaces a return by its amendment, and adds an older one.
    amended = [
        "510000001,2019,OID-D,TID-000-000-001,2022-01-01T10:00:00-05:00,Bob Ek,Treasurer",
        "510000001,2019,OID-D,TID-000-000-002,2022-01-01T10:00:00-05:00,Ann Roe,Chair",
        Y2019[3].replace("TID-00001", "TID-000-000-001"),
    ]
    pin(workspace, "v3_10", 2019, amended)
    pin(workspace, "v3_10", 2018, ["510000002,2018,OID-E,TID-1,2019-05-01T10:00:00Z,Ann Roe,Chair"])
    updated = build_tables(workspace, PERSON_KEY)
    assert not any(outcome.blockers for outcome in updated.values())
    assert ids(workspace).items() > before.items()
    assert "OID-A" not in {row["object_id"] for row in rows_of(workspace, OFFICER)}

    clean = Workspace(shutil.copytree(workspace.root, tmp_path / "clean"))
    shutil.rmtree(clean.records)
    assert files(build_tables(clean, PERSON_KEY)) == files(updated)


def test_a_return_in_another_years_file_breaks_no_invariant(workspace):
    pin(workspace, "v3_1", 2019, Y2019)
    pin(workspace, "v3_1", 2020, [*Y2020, "510000002,2019,OID-F,TID-00001,,Ann Roe,Chair"])
    assert not any(outcome.blockers for outcome in build_tables(workspace, OFFICER).values())


def test_a_return_under_two_eins_fails_its_check(workspace):
    pin(workspace, "v3_1", 2019, [*Y2019, Y2019[0].replace("510000001", "510000003")])
    outcome = build_tables(workspace, OFFICER_RETURN)["officer_return", "2019"]
    assert [check.name for check in outcome.blockers] == ["one_filer_per_return"]


@pytest.mark.parametrize(
    ("second_line", "failing"),
    [("'1', 2020", "one_line_per_return"), ("'2', 2021", "one_organization")],
)
def test_each_invariant_fails_on_a_broken_table(workspace, second_line, failing):
    with workspace.connect() as con:
        rows = f"VALUES ('a', 'A', '1', 2020), ('a', 'A', {second_line})"
        con.execute(f"CREATE VIEW officer (emp_id, object_id, ein, tax_year) AS {rows}")
        failed = [c.name for c in OFFICER.checks if not offending_rows(con, c.test).passed]
    assert failed == [failing]


def test_a_release_shows_people_on_request(bmf_sample, workspace):
    with pytest.raises(MatchdbError, match="without the source efile_officers"):
        api.lookup("510000001", people=True, data=bmf_sample.root)
    pin_bmf(workspace, "2026-01", [{"EIN": "510000001", "NAME": "DOVER FOOD BANK"}])
    pin(workspace, "v3_1", 2019, Y2019)
    pin(workspace, "v3_1", 2020, Y2020)
    published = {entry.table for entry in release_directly(workspace).files}
    assert published & {"officer", "person_key", "officer_return"} == {"officer", "person_key"}

    def shown(**options):
        people = api.lookup("510000001", people=True, data=workspace.root, **options)["people"]
        return [(row["name"], row["first_year"], row["last_year"]) for row in people.to_pylist()]

    assert shown() == [("ROE, ANN", 2019, 2020), ("Ida Wu", 2020, 2020), ("Robert Ek", 2019, 2019)]
    assert shown(as_of="2019") == [("Dr Ann B Roe", 2019, 2019), ("Robert Ek", 2019, 2019)]
    command = ("lookup", "510000001", "--data", workspace.root)
    assert "Ida Wu" in matchdb(*command, "--people").stdout
    assert "Ida Wu" not in matchdb(*command).stdout
