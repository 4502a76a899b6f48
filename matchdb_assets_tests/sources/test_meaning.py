"""Fields that do not mean what they seem to."""

import pytest

from matchdb_assets import api
from matchdb_assets.sources import source_named
from matchdb_assets.tables.geocodes import GEOCODE
from matchdb_assets.tables.rollups import ADDRESS, NAME
from matchdb_assets_tests.builders import rows_of
from matchdb_assets_tests.sources.files import (
    irs_zip,
    parsed,
    pin_lines,
    pin_rows,
    postcard,
    revocation,
    values,
    write_table,
)
from matchdb_assets_tests.sources.test_tables import unified
from matchdb_assets_tests.tables.irs import CHARITY, ein, pin_month, release_of, sql


def test_a_postcard_is_dated_by_its_tax_year(workspace):
    old = postcard(ein=ein(1), tax_year="2008")
    for month, year, street in [
        ("2016-04", "2014", "1 Main St"),
        ("2017-04", "2015", "1 Main St"),
        ("2026-07", "2020", "2 Oak St"),
        ("2026-08", "2020", "3 Elm St"),
    ]:
        new = postcard(ein=ein(2), tax_year=year, organization_address_line_1=street)
        pin_lines(workspace, "e_postcard", month, [old, new])
    release_of(workspace, NAME, ADDRESS)
    columns = "street_raw, variant_class, first_vintage, last_vintage, last_year"
    assert sql(workspace, f"SELECT {columns} FROM address ORDER BY ein, street_raw") == [
        ("1 Main St", "mailing", "2008", "2008", 2008),
        ("1 Main St", "historical", "2014", "2015", 2015),
        ("2 Oak St", "historical", "2020", "2020", 2020),
        ("3 Elm St", "mailing", "2020", "2020", 2020),
    ]
    query = f"SELECT DISTINCT first_seen, last_seen FROM obs WHERE ein = '{ein(1)}'"
    assert sql(workspace, query) == [("2008", "2008")]

    def streets(n, as_of):
        found = api.lookup(ein(n), as_of=as_of, data=workspace.root)["addresses"]
        return sorted(found["street"].to_pylist())

    assert (streets(1, "2012"), streets(1, "2007")) == (["1 Main St"], [])
    assert streets(2, "2021") == ["2 Oak St", "3 Elm St"]


@pytest.mark.parametrize(
    ("one", "two", "runs_on"),
    [
        ("ELMFORD COUNTY ASSOCIATION FOR", "THE BLIND INC", True),
        ("AMERICAN FEDERATION OF GOVERNMENT", "EMPLOYEES", True),
        ("ELMFORD COUNTY HISTORICAL", "AND GENEALOGICAL SOCIETY", True),
        ("ELMFORD VOLUNTEER FIRE COMPANY INC", "STATION ONE", False),
        ("AMERICAN FEDERATION OF TEACHERS", "3271327", False),
        ("PTA FLORIDA CONGRESS", "REDDICK ELEM PTA", False),
        ("JEWISH WAR VETERANS OF THE UNITED STATES OF AMERICA", "HEMPSTEAD POST", False),
    ],
)
def test_a_revoked_name_that_runs_into_the_next_field_is_also_whole(workspace, one, two, runs_on):
    path = irs_zip(
        workspace.scratch, "revocations", [revocation(ein(1), "15-MAY-2010", "", one, two)]
    )
    found = values(parsed(workspace, "revocations", path, "SELECT role, name_raw FROM obs"))
    assert set(found) == {("legal", one), ("dba", two), *[("legal", f"{one} {two}")] * runs_on}


def test_a_zip_of_zeros_is_none(workspace, tmp_path):
    abroad = {"EIN": ein(1), "NAME": "A", **CHARITY, "CITY": "CANADA", "ZIP": "00000-0000"}
    query = "SELECT city_raw, zip_raw, zip_plus4_raw FROM obs WHERE role = 'mailing'"
    path = write_table(tmp_path / "eo4.csv", [abroad])
    assert values(parsed(workspace, "irs_bmf", path, query)) == [("CANADA", "", "")]


def test_a_chapters_old_number_is_no_former_name(workspace):
    pin_month(workspace, "2026-01", {1: {"SORT_NAME": "3104"}, 2: {"SORT_NAME": "12 ELM POST"}})
    pin_month(workspace, "2026-02", {1: {"SORT_NAME": "3105"}, 2: {}})
    query = "SELECT variant_class, name_raw FROM name WHERE role = 'dba' ORDER BY ALL"
    assert values(rows_of(workspace, NAME, query)) == [("dba", "3105"), ("former", "12 ELM POST")]


def test_nccs_names_a_bmf_for_the_month_after_its_posting():
    def kept(url):
        return "nccs" in url or None

    [offer] = source_named("irs_bmf").upstream.offers(kept, "2023-12")
    assert offer.version == "2023-12" and offer.urls[0].endswith("/2024-01-BMF.csv")
    assert source_named("bmf_active").vintage("2024_01") == "2023-12"
    for source, version in [("irs_bmf", "2023-07"), ("bmf_active", "2023_08")]:
        with pytest.raises(api.MatchdbError, match=r"2023.08.* is cut short"):
            source_named(source).upstream.offers(kept, version)


def test_a_geocode_keeps_its_precision_and_the_most_exact_wins(workspace):
    place = {"org_addr_street_raw": "1 MAIN ST", "org_addr_zip5": "19901", "geo_lon": "-75"}
    cells = place | {"geo_lat": "39.1", "geo_addr_type": "Postal", "geo_county": "Kent"}
    pin_rows(workspace, "bmf_unified", [unified(n, "2026-01", **cells) for n in (1, 2)])
    rooftop = {
        "EIN2": ein(2),
        "ORG_ADDR_FULL": "1 Main St,Dover,DE,19901",
        "LATITUDE": "39.2",
        "LONGITDUE": "-75",
        "ADDR_TYPE": "PointAddress",
        "CENSUS_COUNTY_NAME": "Former",
    }
    pin_rows(workspace, "address_geocoded", [rooftop])
    query = "SELECT lat, geo_addr_type, county FROM geocode ORDER BY ein"
    assert values(rows_of(workspace, GEOCODE, query)) == [
        (39.1, "Postal", "Kent"),
        (39.2, "PointAddress", "Kent"),
    ]
