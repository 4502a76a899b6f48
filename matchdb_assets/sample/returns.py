"""The IRS's zips of returns: private foundations, and a few other filers."""

from datetime import UTC, datetime, timedelta
from string import ascii_uppercase
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from matchdb_assets.core.engine import PARQUET
from matchdb_assets.sample.nation import Nation, script
from matchdb_assets.sample.state import TRUTH

YEAR = "2026"
FOLDER = f"apps.irs.gov/pub/epostcard/990/xml/{YEAR}"
TRUE_GRANTS = f"{TRUTH}/grants.parquet"
FIRST_DATE = datetime(2026, 2, 9, 12, tzinfo=UTC)
BATCH_RETURNS = 1000


def write_zip(nation: Nation) -> str:
    """Write the edition's zip. All are of one year of release: `update` asks for no future year."""
    n_earlier = nation.state.efile_edition - 1
    letter, month = divmod(n_earlier, 12)
    address = f"{FOLDER}/{YEAR}_TEOS_XML_{month + 1:02}{ascii_uppercase[letter]}.zip"
    date = FIRST_DATE + timedelta(days=30 * n_earlier)
    nation.run_once("efile/filers")
    nation.run("xml/lines")
    truth = """
        SELECT 'OID-' || object_id AS object_id, line + 1 AS line, true_kind, true_ein, amount
        FROM xml_line WHERE NOT is_replaced ORDER BY ALL
    """
    nation.publish(truth, TRUE_GRANTS, date, PARQUET)
    documents = nation.con.execute(script("xml/documents"))
    with nation.publishing(address, date) as path, ZipFile(path, "w") as archive:
        while batch := documents.fetchmany(BATCH_RETURNS):
            for object_id, text in batch:
                member = ZipInfo(f"{object_id}_public.xml", date.timetuple()[:6])
                archive.writestr(member, text, ZIP_DEFLATED)
    return YEAR
