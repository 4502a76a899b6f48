"""The IRS's zip of returns: a year of private foundations, and a few other filers."""

from datetime import UTC, datetime
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from matchdb_assets.core.engine import PARQUET
from matchdb_assets.sample.nation import Nation, script
from matchdb_assets.sample.state import TRUTH

YEAR = "2026"
ZIP = f"apps.irs.gov/pub/epostcard/990/xml/{YEAR}/{YEAR}_TEOS_XML_01A.zip"
TRUE_GRANTS = f"{TRUTH}/grants.parquet"
DATE = datetime(2026, 2, 9, 12, tzinfo=UTC)
BATCH_RETURNS = 1000


def write_zip(nation: Nation) -> str:
    nation.run_once("efile/filers")
    nation.run("xml/lines")
    truth = """
        SELECT 'OID-' || object_id AS object_id, line + 1 AS line, true_kind, true_ein, amount
        FROM xml_line WHERE NOT is_replaced ORDER BY ALL
    """
    nation.publish(truth, TRUE_GRANTS, DATE, PARQUET)
    documents = nation.con.execute(script("xml/documents"))
    with nation.publishing(ZIP, DATE) as path, ZipFile(path, "w") as archive:
        while batch := documents.fetchmany(BATCH_RETURNS):
            for object_id, text in batch:
                member = ZipInfo(f"{object_id}_public.xml", DATE.timetuple()[:6])
                archive.writestr(member, text, ZIP_DEFLATED)
    return YEAR
