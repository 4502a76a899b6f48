"""The files that the IRS publishes itself, and NCCS's dated copies of two of them."""

from datetime import UTC, datetime
from zipfile import ZIP_DEFLATED, ZipFile

from matchdb_assets.core.engine import literal
from matchdb_assets.sample import nccs
from matchdb_assets.sample.nation import CRLF_CSV, Nation, script
from matchdb_assets.sample.workbook import write_workbook

ZIP_DATE = datetime(2026, 10, 12, 12, tzinfo=UTC)
COPY_DATE = datetime(2026, 7, 1, 12, tzinfo=UTC)
APPROVAL_YEARS = range(2014, 2024)

APPLICANT_COLUMNS = """
    Formrevision Eligibilityworksheet Orgname1 Orgname2 Address City State Zip Zippl4
    Accountingperiodend Primarycontactname Primarycontactphone Primarycontactphoneext
    Primarycontactfax Userfeesubmitted
"""
OFFICER_COLUMNS = "firstname lastname title streetaddr city state zip zippl4"
ORGANIZATION_COLUMNS = """
    Orgurl Orgemail Orgtypecorp Orgtypeunincorp Orgtypetrust Necessaryorgdocs Incorporateddate
    Incorporatedstate Containslimitation Doesnotexpresslyempower Containsdissolution Nteecode
"""
# Added in 2018. The real header repeats these names, too.
LATER_COLUMNS = "Mission Gamingactyno Gamingactyyes Gamingactyno Gamingactyyes Onethirdsupport"


def write_bmf(nation: Nation) -> str:
    nation.run("irs_bmf")
    date = nation.state.bmf_date
    for region in range(1, 5):
        nation.publish(
            f'SELECT * EXCLUDE (region) FROM irs_bmf WHERE region = {region} ORDER BY "EIN"',
            f"www.irs.gov/pub/irs-soi/eo{region}.csv",
            date,
            CRLF_CSV,
        )
    nation.con.execute("DROP TABLE irs_bmf")
    return f"{date:%Y-%m}"


def write_pub78(nation: Nation) -> str:
    return _write_zip(nation, "pub78", script("pub78"))


def write_postcards(nation: Nation) -> str:
    copy = f"raw/e-postcard/{COPY_DATE:%Y-%m}-E-POSTCARD.csv"
    return _write_zip_and_copy(nation, "e_postcard", "epostcard", copy, "'ID-' || ein AS \"ID\"")


def write_revocations(nation: Nation) -> str:
    copy = f"raw/revocations/{COPY_DATE:%Y-%m}-REVOCATIONS-ORGS.csv"
    added = """
        revocation_date[-4:] AS "RYEAR",
        strptime(revocation_date, '%d-%b-%Y')::DATE AS "RDATE",
        'ID-' || ein AS "ID"
    """
    return _write_zip_and_copy(nation, "revocations", "revocation", copy, added)


def write_approvals(nation: Nation) -> str:
    nation.run("f1023ez")
    for year in APPROVAL_YEARS:
        header = ", ".join(map(literal, _approval_header(year)))
        nation.con.execute(f"""
            CREATE OR REPLACE VIEW sheet AS
            SELECT 1 AS row_no, [{header}] AS cells
            UNION ALL
            SELECT row_no, cells FROM approval WHERE year = {year}
        """)
        stem = {2017: "f1023EZ_approvals_"}.get(year, "f1023ez_approvals_")
        name = f"{stem if year < 2020 else 'f1023ez-approvals-'}{year}.xlsx"
        date = datetime(year + 1, 2, 1, 12, tzinfo=UTC)
        with nation.publishing(f"www.irs.gov/pub/irs-tege/{name}", date) as path:
            write_workbook(nation, path)
    nation.con.execute("DROP TABLE approval; DROP TABLE cell")
    return f"v{APPROVAL_YEARS[0]}-{APPROVAL_YEARS[-1]}"


def _approval_header(year: int) -> list[str]:
    return [
        "EIN" if year < 2019 else "Ein",
        "Case Number",
        *APPLICANT_COLUMNS.split(),
        *(f"Ofcrdirtrust{seat}{part}" for seat in range(1, 6) for part in OFFICER_COLUMNS.split()),
        *ORGANIZATION_COLUMNS.split(),
        *(f"Attestation{number}" for number in range(1, 36)),
        *(LATER_COLUMNS.split() if year >= 2018 else []),
    ]


def _write_zip(nation: Nation, stem: str, query: str) -> str:
    name = f"data-download-{stem}"
    with (
        nation.publishing(f"apps.irs.gov/pub/epostcard/{name}.zip", ZIP_DATE) as path,
        ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        nation.add_member(archive, f"{name}.txt", query, before="\r\n\r\n", after="\r\n")
    return f"{ZIP_DATE:%Y-%m}"


def _write_zip_and_copy(nation: Nation, source: str, stem: str, copy: str, added: str) -> str:
    """The IRS's zip, and NCCS's CSV of three months before, which has `added` columns."""
    nation.con.execute(f"CREATE TABLE listing AS {script(source)}")
    fields = "* EXCLUDE (is_in_copy, is_in_original)"
    nation.publish(
        f"SELECT {fields}, {added} FROM listing WHERE is_in_copy",
        f"{nccs.HOST}/{copy}",
        COPY_DATE,
        "FORMAT csv",
    )
    version = _write_zip(nation, stem, f"SELECT {fields} FROM listing WHERE is_in_original")
    nation.con.execute("DROP TABLE listing")
    return version
