"""Made-up rows of the IRS's files, and a release of only the tables that a test reads."""

from matchdb_assets import api
from matchdb_assets_tests.builders import BMF_DEFAULTS, build_tables
from matchdb_assets_tests.gates.tools import call_it_released
from matchdb_assets_tests.sources.files import pin_lines, values, write_table

CHARITY = BMF_DEFAULTS | {
    **dict.fromkeys(["ICO", "NTEE_CD", "SORT_NAME", "TAX_PERIOD"], ""),
    **dict.fromkeys(["ASSET_AMT", "INCOME_AMT", "REVENUE_AMT"], ""),
    "GROUP": "0000",
    "SUBSECTION": "03",
    "AFFILIATION": "3",
    "RULING": "199001",
    "DEDUCTIBILITY": "1",
    "FOUNDATION": "15",
    "STATUS": "01",
    "FILING_REQ_CD": "01",
}


def ein(n):
    return f"EIN-10-{n:07}"


def pin_month(workspace, month, cells_by_number):
    """A BMF of public charities, each but for its own cells."""
    rows = [
        {"EIN": f"10{n:07}", "NAME": f"CLUB {n}", **CHARITY, **cells}
        for n, cells in cells_by_number.items()
    ]
    path = write_table(workspace.scratch / "given" / "eo1.csv", rows)
    api.pin("irs_bmf", month, [path], allow_shrink=True, data=workspace.root)


def pin_pub78(workspace, month, codes_by_number):
    lines = [f"{ein(n)}|Name|Dover|DE|United States|{c}" for n, c in codes_by_number.items()]
    pin_lines(workspace, "pub78", month, lines)


def revoked(n, on, posted="", reinstated=""):
    return f"{ein(n)}|CLUB {n}||1 MAIN ST|DOVER|DE|19901|US|03|{on}|{posted}|{reinstated}"


def release_of(workspace, *tables):
    build_tables(workspace, *tables)
    return call_it_released(workspace)


def sql(workspace, query):
    return values(api.sql(query, data=workspace.root).to_pylist())
