"""Who took over, by Schedule N."""

import csv
import gzip

import pytest

from matchdb_assets import api
from matchdb_assets.tables.successions import SUCCESSION
from matchdb_assets_tests.builders import build_tables, rows_of
from matchdb_assets_tests.grants.returns import named, pin_zip, tag, tax_return
from matchdb_assets_tests.sources.files import FILER, filed, parsed, pin_rows, values, write_table
from matchdb_assets_tests.tables.test_checks_fail import broken

HEIR, HEIR_EIN = "DOVER FOOD PANTRY", "EIN-30-0000047"


def gave(name=HEIR, amount="100", ein="", status="", prefix="SN_01_LTD_", **keys):
    cells = {"RECIP_NAME_ORG_L1": name, "RECIP_EIN": ein, "RECIP_IRC_SECTION": status}
    return filed(prefix, ASSET_DIST_FMV=amount, **cells, **keys)


def successions(workspace, columns):
    return values(rows_of(workspace, SUCCESSION, f"SELECT {columns} FROM succession ORDER BY rank"))


def test_a_recipients_lines_are_summed_and_ranked(workspace):
    lines = [
        gave("SMYRNA ANIMAL SHELTER", "300", ein=FILER),
        gave(amount="400", ein=HEIR_EIN),
        gave(amount="200"),
        gave("ANN LEE", "100"),
    ]
    pin_rows(workspace, "efile_liquidations", lines)
    assert successions(workspace, "ein, successor_ein, successor_name, amount, share") == [
        (FILER, HEIR_EIN, HEIR, 600, 0.6),
        (FILER, None, "SMYRNA ANIMAL SHELTER", 300, 0.3),
    ]


@pytest.mark.parametrize(
    ("name", "status"),
    [
        ("Mary Sue Grise", ""),
        ("Allison Dyer", "501(c)(3)"),
        ("ITRI EREN", "INDIVIDUAL"),
        ("Adlai Carl Dixon Revocable Trust", ""),
        ("SEE ATTACHED", "501(c)(3)"),
        ("Priya Lakshmi Raghunathan", "501(c)(3)"),
        ("Xiaoming Wei Zhao", "NON-EXEMPT"),
        ("Oluwaseun Ade Adeyemi", "FOR PROFIT"),
        ("Raghunathan", "N/A 501"),
        ("Jane Smith Executive Director", "501(c)(3)"),
        ("Priya Raghunathan Program Director", "501(c)(3)"),
        ("Pastor John Smith", "church"),
        ("Jane Smith Treasurer", ""),
        ("Jane Smith CPA LLC", ""),
        ("Priya Raghunathan Trust", ""),
        ("The Priya Raghunathan Education Trust", "501(c)(3)"),
        ("Raghunathan Consulting", "SOLE PROPRIETOR"),
        ("SENIORTRUST OF FLORIDA INCCO WILLIAM C MATHENEY AS RECEIVER", "501(c)(3)"),
        ("DOVER FOOD PANTRY CO PRIYA RAGHUNATHAN", "501(c)(3)"),
    ],
)
def test_of_a_person_or_nobody_only_the_amount_is_read(workspace, tmp_path, name, status):
    line = gave("", ein="123121234", status=status, RECIP_NAME_PERS=name, RECIP_ADDR_CITY="DOVER")
    path = write_table(tmp_path / "n.csv", [line])
    query = "SELECT COLUMNS('^successor_'), amount FROM transfer"
    assert values(parsed(workspace, "efile_liquidations", path, query, "2021")) == [
        (None, None, None, None, 100)
    ]


def test_a_replaced_return_names_no_successor(workspace):
    later = gave(number=2, at="2022-09-01T10:00:00-05:00")
    pin_rows(workspace, "efile_liquidations", [gave("SMYRNA ANIMAL SHELTER"), later])
    assert successions(workspace, "successor_name") == [(HEIR,)]


def test_a_disposition_counts_only_on_a_final_return(workspace):
    pin_rows(workspace, "efile_dispositions", [gave(prefix="SN_02_DOA_")])
    assert successions(workspace, "basis") == []
    pin_rows(workspace, "efile_header", [filed("F9_00_", ORG_NAME_L1="ELM", RETURN_FINAL_X="X")])
    assert successions(workspace, "basis, is_final_return") == [("disposition", True)]


@pytest.mark.parametrize(
    "tags",
    [
        "LiquidationOfAssetsTableGrp LiquidationOfAssetsDetail BusinessName "
        "FairMarketValueOfAssetAmt FinalReturnInd",
        "LiquidationTable LiquidationDetail NameBusiness FMVOfAsset TerminatedReturn",
    ],
)
def test_a_return_in_a_zip_and_in_a_table_counts_once(workspace, tags):
    table, row, name, amount, final = tags.split()
    schedule = tag("IRS990ScheduleN", tag(table, tag(row, named(name, HEIR), tag(amount, 100))))
    text = tax_return(FILER[4:].replace("-", "")).decode()
    text = text.replace("</IRS990>", f"{tag(final, 'X')}</IRS990>{schedule}")
    pin_zip(workspace, {"202200100000000001_public.xml": text})
    columns = "successor_name, amount, is_final_return"
    assert successions(workspace, columns) == [(HEIR, 100, True)]
    pin_rows(workspace, "efile_liquidations", [gave()])
    assert successions(workspace, columns) == [(HEIR, 100, True)]


@pytest.mark.parametrize("change", ["ein AS successor_ein", "NULL AS successor_name"])
def test_a_row_that_names_no_other_fails_its_check(workspace, change):
    pin_rows(workspace, "efile_liquidations", [gave()])
    table = broken(SUCCESSION, f"SELECT * REPLACE ({change}) FROM {{}}")
    [blocker] = build_tables(workspace, table)["succession", "all"].blockers
    assert blocker.name == "names_another"


def test_the_real_sample_has_the_files_own_pairs(workspace, shared_data):
    [path] = (shared_data / "efile-more").glob("SN-*")
    api.pin("efile_liquidations", "v1", [path], data=workspace.root)
    with gzip.open(path, "rt") as file:
        written = {(row["EIN"], row["SN_01_LTD_RECIP_EIN"]) for row in csv.DictReader(file)}
    pairs = {
        (ein[4:].replace("-", ""), heir[4:].replace("-", ""))
        for ein, heir in successions(workspace, "ein, successor_ein")
        if heir
    }
    assert pairs <= written and len(pairs) > 350
