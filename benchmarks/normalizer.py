"""Normalizer speed on real text: `python -m benchmarks.normalizer [DATA_FOLDER]`."""

import sys
import time
from collections.abc import Callable
from pathlib import Path

from matchdb_assets import normalizer
from matchdb_assets.core.engine import Connection, connect, literal, scalar

SHARED = Path(__file__).parents[2] / "shared" / "data"
COLUMNS = "name_raw, street_raw, unit_raw, state_raw, zip_raw, zip_plus4_raw"
SMALLEST_RUN = 100_000


def cpu_seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def normalize(con: Connection, table: str) -> None:
    normalizer.install(con)
    for query in normalizer.names_sql(table), normalizer.addresses_sql(table):
        con.execute(f"CREATE OR REPLACE TEMP TABLE normalized AS {query}")


def corpora(data: Path) -> dict[str, str]:
    def read(pattern: str, options: str = "") -> str:
        files = literal(data / pattern)
        return f"read_csv({files}, all_varchar = true{options})"

    def filed(prefix: str, pattern: str) -> str:
        fields = ["NAME_L1", "ADDR_L1", "ADDR_L2", "ADDR_STATE", "ADDR_ZIP"]
        tables = read(pattern, ", union_by_name = true, nullstr = ['', 'NA']")
        return f"SELECT {', '.join(prefix + field for field in fields)}, NULL FROM {tables}"

    bmf = "SELECT NAME, STREET, NULL::TEXT, STATE, ZIP, NULL::TEXT FROM " + read("bmf/*/*.csv.gz")
    written = [
        filed("SI_02_GRANT_US_ORG_", "efile/SI-*"),
        filed("SR_02_RLTD_ORG_", "efile/SR-*"),
        f"SELECT name, street, NULL, state, zip, NULL::TEXT FROM {read('match/queries.csv')}",
    ]
    return {"BMF months": bmf, "e-file and queries": " UNION ALL ".join(written)}


def main(data: Path) -> None:
    print(f"signatures, first call: {cpu_seconds(normalizer.signatures) * 1000:.0f} ms")
    for label, query in corpora(data).items():
        with connect(threads=1) as con:
            con.execute(f"CREATE TABLE raw AS SELECT DISTINCT * FROM ({query}) AS _ ({COLUMNS})")
            distinct = scalar(con, "SELECT count(*) FROM raw")
            # Nothing is cached between rows, so repeats only keep planning out of the rate.
            copies = -(-SMALLEST_RUN // distinct)
            con.execute(f"CREATE TABLE many AS SELECT raw.* FROM raw, range({copies})")
            con.execute("CREATE TABLE ten AS FROM raw LIMIT 10")
            ten = cpu_seconds(normalize, con, "ten")
            rate = distinct * copies / cpu_seconds(normalize, con, "many")
        print(
            f"{label}: {distinct:,} distinct rows x {copies}, {rate:,.0f} rows per CPU second; "
            f"ten rows with set-up, {ten * 1000:.0f} ms"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else SHARED)
