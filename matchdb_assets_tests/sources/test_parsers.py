"""What each source makes of its rows."""

import gzip
from dataclasses import replace
from datetime import date, datetime

import pytest

from matchdb_assets import api
from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.sources import all_sources, reading, source_named
from matchdb_assets.tables.relations import FILED_RELATION
from matchdb_assets.tables.rollups import NAME, SUPERSEDED_RETURN
from matchdb_assets.tables.websites import WEBSITE
from matchdb_assets_tests.builders import rows_of
from matchdb_assets_tests.sources.files import (
    GRANTEE,
    filed,
    irs_zip,
    parsed,
    pin_rows,
    postcard,
    revocation,
    values,
    write_table,
)


def test_no_personal_column_is_loaded():
    personal = ("officer_", "f9_00_prin_off", "primarycontact", "ofcrdirtrust", "orgemail")
    for source in all_sources().values():
        headers = [each.lower() for names in source.layout.columns.values() for each in names]
        assert not [header for header in headers if header.startswith(personal)]


def test_a_misspelled_column_of_a_parser_is_refused(workspace, tmp_path):
    (parser := tmp_path / "slip.sql").write_text(
        "CREATE VIEW obs AS SELECT ein, 'legal' AS role, name_1 AS name_rwa FROM kept"
    )
    source = replace(source_named("schedi"), parser=parser)
    with workspace.connect() as con, pytest.raises(MatchdbError, match=r"name_rwa.*name_raw"):
        reading.parse(con, source, {}, workspace.scratch, "2021")


@pytest.mark.parametrize("name", ["grants.CSV", "grants.parquet"])
def test_grants_keep_their_own_year_and_get_their_zeros_back(workspace, tmp_path, name):
    rows = [
        filed(GRANTEE, EIN="10000001.0", NAME_L1="A", NAME_L2="FUND", ADDR_ZIP="2138"),
        filed(GRANTEE, EIN="10-0000002", NAME_L1="B", ADDR_ZIP="2000", ADDR_CNTR="AS", year=2020),
        filed(GRANTEE, EIN="100000003", NAME_L1="C", ADDR_ZIP="021381234", ADDR_L2="STE 2"),
        filed(GRANTEE, EIN="APPLIED FOR", NAME_L1="D"),
        filed(GRANTEE, EIN="100000005"),
    ]
    path = write_table(tmp_path / name, rows)
    query = "SELECT ein, name_raw, unit_raw, zip_raw, zip_plus4_raw, period FROM obs ORDER BY ein"
    assert values(parsed(workspace, "schedi", path, query, "2021")) == [
        ("EIN-01-0000001", "A FUND", "", "02138", "", 2021),
        ("EIN-10-0000002", "B", "", "2000", "", 2020),
        ("EIN-10-0000003", "C", "STE 2", "02138", "1234", 2021),
    ]
    query = "SELECT name_1 FROM grant_filed WHERE stated_ein IS NULL OR name_1 = '' ORDER BY 1"
    assert values(parsed(workspace, "schedi", path, query, "2021")) == [("",), ("D",)]


def test_a_highly_paid_employee_has_the_pay_of_the_990_ez_table(workspace, tmp_path):
    row = filed("F9_07_COMP_DTK_", NAME_PERS_HCE="A B", TITLE_HCE="COACH", COMP_ORG_HCE="120000")
    path, query = write_table(tmp_path / "ez.CSV", [row]), "SELECT title, pay FROM officer_filed"
    assert values(parsed(workspace, "efile_officers", path, query, "2021")) == [("COACH", "120000")]


def test_the_latest_return_is_the_latest_instant_whatever_its_offset(workspace):
    later = filed(GRANTEE, EIN="100000001", NAME_L1="A", number=1, at="2022-05-01T09:00:00-08:00")
    earlier = filed(GRANTEE, EIN="100000002", NAME_L1="B", number=2, at="2022-05-01T11:00:00-05:00")
    pin_rows(workspace, "schedi", [later, earlier], part=2021)
    assert [row["record_key"] for row in rows_of(workspace, SUPERSEDED_RETURN)] == [
        earlier["OBJECTID"]
    ]


def test_a_header_gives_each_name_with_the_address(workspace, tmp_path):
    row = filed("F9_00_ORG_", NAME_DBA_L1="THE HALL", ADDR_L1="1 MAIN ST", ADDR_L2="STE 2")
    path = write_table(tmp_path / "h.csv", [row | {"ORG_NAME_L1": "HALL", "ORG_NAME_L2": "INC"}])
    query = "SELECT role, name_raw, street_raw, unit_raw, filed_at FROM obs ORDER BY role"
    assert values(parsed(workspace, "efile_header", path, query, "2021")) == [
        ("dba", "THE HALL", "1 MAIN ST", "STE 2", datetime(2022, 5, 1, 15)),
        ("legal", "HALL INC", "1 MAIN ST", "STE 2", datetime(2022, 5, 1, 15)),
    ]


@pytest.mark.parametrize(
    ("first", "second", "whole"),
    [
        ("EAST HARTWELL AREA HISTORICAL SOCIE", "TY", "EAST HARTWELL AREA HISTORICAL SOCIETY"),
        ("HARTWELL MILLS FIREFIGHTERS RELIEF", "CORPS", "HARTWELL MILLS FIREFIGHTERS RELIEF CORPS"),
        ("HARTWELL YOUTH FOOTBALL  CHEERLEADI", "NG", "HARTWELL YOUTH FOOTBALL CHEERLEADING"),
        ("EAST HARTWELL AREA ORCHESTRA GUILDS", "INC", "EAST HARTWELL AREA ORCHESTRA GUILDS INC"),
        ("EAST HARTWELL MOUNTAIN SCHOOL TRACK", "AND", "EAST HARTWELL MOUNTAIN SCHOOL TRACK AND"),
        ("HARTWELL JAZZ SOCIETY         REV P", "ROC 2014 11 REINSTATE", "HARTWELL JAZZ SOCIETY"),
    ],
)  # fmt: skip
def test_a_cut_name_is_made_whole(workspace, tmp_path, first, second, whole):
    address = {"Address": "1 MAIN ST", "City": "X", "State": "MA", "Zip": "2138", "Zippl4": "12"}
    rows = [
        {"Ein": "10000001", "Orgname1": first, "Orgname2": second, **address},
        {"Ein": "10000002", "Orgname1": "TRACK AND FIELD CLUB", **address},
    ]
    query = "SELECT name_raw, zip_raw, zip_plus4_raw, period FROM obs ORDER BY ein LIMIT 1"
    found = parsed(workspace, "f1023ez", write_table(tmp_path / "a.csv", rows), query, "2019")
    assert values(found) == [(whole, "02138", "0012", 2019)]


def test_a_postcard_from_abroad_keeps_its_postcode_and_no_mailbox(workspace, tmp_path):
    line = postcard(
        organization_state="",
        organization_province="NSW",
        organization_zip="2000",
        organization_country="AS",
        website="pat.private@club.org",
    )
    query = "SELECT state_raw, zip_raw, url_raw FROM obs, web_address WHERE role = 'mailing'"
    found = parsed(workspace, "e_postcard", irs_zip(tmp_path, "e_postcard", [line]), query)
    assert values(found) == [("NSW", "2000", "@club.org")]


@pytest.mark.parametrize("written", ["15-MAY-2020", "15-May-20", "5/15/2020", "2020-05-15"])
def test_a_revocation_of_spring_2020_moves_to_july(workspace, tmp_path, written):
    path = irs_zip(tmp_path, "revocations", [revocation("100000001", written, written)])
    found = parsed(workspace, "revocations", path, "SELECT event, event_date FROM notice")
    assert dict(values(found)) == dict.fromkeys(["revoked", "reinstated"], date(2020, 7, 15))


def test_the_real_efile_tables_load_in_both_older_layouts(workspace, shared_data):
    sources = {"F9": "efile_header", "SI": "schedi", "SR": "efile_related"}
    for path in sorted((shared_data / "efile").iterdir()):
        if path.stem[-4:] in ("2009", "2018", "2020"):
            api.pin(sources[path.name[:2]], "old", [path], part=path.stem[-4:], data=workspace.root)

    def names(query):
        return values(rows_of(workspace, NAME, query))

    assert names("""SELECT name_raw, filer_eins FROM name
        WHERE ein = 'EIN-14-1340095' AND list_contains(filer_eins, 'EIN-68-0110971')""")[0][0] == (
        "RENSSELAER POLYTECHNIC INSTITUTE"
    )
    assert names("SELECT min(first_year) FROM name WHERE ein = 'EIN-04-2104310'") == [(2009,)]
    assert names("SELECT max(last_year) FROM name WHERE source = 'schedr'") == [(2019,)]
    assert names("FROM name WHERE name_raw LIKE '% NA'") == []
    [edge] = rows_of(
        workspace,
        FILED_RELATION,
        "FROM filed_relation WHERE ein_a = 'EIN-58-1790149' AND ein_b = 'EIN-47-5348597'",
    )
    assert (edge["is_controlled"], edge["controlling_name"]) == (True, "TMC")
    sites = rows_of(workspace, WEBSITE, "SELECT ein, site_key FROM website")
    assert ("EIN-04-2104310", "holyokevna.org") in values(sites)


def test_the_real_approvals_come_out_whole(workspace, shared_data, tmp_path):
    packed = shared_data / "f1023ez" / "approvals-2014.csv.gz"
    (path := tmp_path / "approvals.csv").write_bytes(gzip.decompress(packed.read_bytes()))
    names = [row["name_raw"] for row in parsed(workspace, "f1023ez", path, part="2014")]
    assert len(names) == 15_160
    assert {
        "NEW RICHLAND AREA HISTORICAL SOCIETY",
        "GOODWINS MILLS FIREFIGHTERS RELIEF ASSOCIATION",
        "KENNESAW MOUNTAIN HIGH SCHOOL TRACK FIELD BOOSTER CLUB INC",
    } < set(names)
    with pytest.raises(api.MatchdbError, match="--part 2014"):
        api.pin("f1023ez", "v1", [packed], part=2016, data=workspace.root)
