"""A year's file has a few returns of its neighbours."""

from matchdb_assets.tables.orgtext import ORGTEXT
from matchdb_assets_tests.builders import build_tables, computed, rows_of
from matchdb_assets_tests.sources.files import filed, pin_rows


def mission(text, filer, year=2020, **keys):
    return filed(year=year, filer=f"EIN-20-000000{filer}", **keys, F9_03_ORG_MISSION_PURPOSE=text)


def test_a_tax_year_in_two_files_is_told_once_by_its_latest_return(workspace):
    earlier, later = "2021-01-01T00:00:00Z", "2023-01-01T00:00:00Z"
    own = [mission("In both", 1), mission("Amended", 2), mission("Stands", 3)]
    strays = [
        mission("In both", 1),
        mission("Amendment", 2, number=2, at=later),
        mission("Superseded", 3, number=2, at=earlier),
        mission("Only here", 4),
    ]
    next_year = [mission("Next year", n, year=2021) for n in range(1, 6)]
    pin_rows(workspace, "efile_orgtext", own, part=2020)
    pin_rows(workspace, "efile_orgtext", strays + next_year, part=2021)
    rows = rows_of(
        workspace, ORGTEXT, "SELECT text FROM orgtext WHERE tax_year = 2020 ORDER BY ein"
    )
    assert [row["text"] for row in rows] == ["In both", "Amendment", "Stands", "Only here"]

    pin_rows(workspace, "efile_orgtext", [mission("Later", 1, year=2022)], part=2022)
    again = computed(build_tables(workspace, ORGTEXT))
    assert [year for table, year in again if table == "orgtext"] == ["2022"]
