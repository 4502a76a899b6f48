"""Facilities and websites, from their files to the index."""

import pytest

from matchdb_assets.matching.index.layout import Variant
from matchdb_assets.matching.index.tables import INDEX_NAMES, INDEX_POSTINGS, MATCH_INDEX
from matchdb_assets.references.spec import DEFAULT_EDITION
from matchdb_assets.store.objects import Objects
from matchdb_assets_tests.builders import build_tables, pin_bmf, rows_of
from matchdb_assets_tests.matching.reference import as_table, open_index
from matchdb_assets_tests.sources.files import FILER, filed, pin_rows, values
from matchdb_assets_tests.tables.test_facilities import clinic

HOST = "QUILLFEATHER HEALTH SYSTEM"
TOWNS = {"BANGOR": "04401", "CALAIS": "04619", "HOULTON": "04730", "PRESQUE ISLE": "04769"}


@pytest.fixture
def hosting(workspace):
    pin_bmf(workspace, "2026-01", [{"EIN": FILER[4:], "NAME": HOST}])
    return workspace


def pin_clinics(workspace, *names):
    lines = [
        clinic(name, city=city, zip=zip, state="ME")
        for name in names
        for city, zip in TOWNS.items()
    ]
    pin_rows(workspace, "efile_clinics", lines)


def best(workspace, **query):
    files = build_tables(workspace, MATCH_INDEX)["match_index", DEFAULT_EDITION].record.files
    [found] = open_index(Objects(workspace).paths(files)).match(as_table([query])).to_pylist()
    return found["ein"], found["matched_variant"]


def names(workspace, variant):
    query = f"SELECT name_raw, words FROM index_names WHERE variant = {variant} ORDER BY ALL"
    return values(rows_of(workspace, INDEX_NAMES, query))


def test_a_facility_in_another_state_gives_its_host(hosting):
    pin_clinics(hosting, "RIVERBEND SLEEP CENTER")
    asked = {"name": "Riverbend Sleep Center", "city": "Houlton", "state": "ME"}
    assert best(hosting, **asked) == (FILER, "facility")


def test_a_generic_name_is_left_out_and_a_trade_name_split_off(hosting):
    pin_clinics(hosting, "PHYSICAL THERAPY", "ELM LLC DBA OAK CLINIC")
    found = [name for name, _ in names(hosting, Variant.FACILITY)]
    assert found == ["ELM LLC", "ELM LLC DBA OAK CLINIC", "OAK CLINIC"]


def test_facilities_displace_no_posting_and_are_no_namesakes_of_their_host(hosting):
    def postings():
        query = "SELECT key >> 28, key >> 4 & 131071 FROM index_postings"
        return values(rows_of(hosting, INDEX_POSTINGS, query))

    before = postings()
    pin_clinics(hosting, HOST)
    after = postings()
    assert set(before) <= set(after) and len(set(after)) == len(after)
    # Each of three words and one door, in each town.
    assert sorted(zip_ for _, zip_ in set(after) - set(before)) == sorted(
        [*map(int, TOWNS.values())] * 4
    )


def pin_sites(workspace, *sites):
    lines = [
        filed("F9_00_", filer=f"EIN-20-000000{n}", ORG_NAME_L1=HOST, ORG_WEBSITE=site)
        for n, site in enumerate(sites, 1)
    ]
    pin_rows(workspace, "efile_header", lines)


def test_a_domain_finds_its_owner(hosting):
    pin_sites(hosting, "www.QFCares.org/about")
    assert best(hosting, name="QFCares", city="Dover", state="DE") == (FILER, "website")


@pytest.mark.parametrize(
    ("sites", "expected"),
    [
        (["elm-care.org"], [("elm-care.org", "ELM CARE")]),
        (["elmcare.weebly.com"], [("elmcare.weebly.com", "ELMCARE")]),
        (["facebook.com/elmcare", "library.elm.edu", "ann@elmcare.org"], []),
        (["rotary.org"] * 4, []),
        (["quillfeatherhealthsystem.org"], []),
    ],
)
def test_only_a_domain_of_its_own_is_a_name(hosting, sites, expected):
    pin_sites(hosting, *sites)
    assert names(hosting, Variant.WEBSITE) == expected
