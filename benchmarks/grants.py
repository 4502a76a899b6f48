"""How right and how complete `recipient_ein` is: `python -m benchmarks.grants WORKSPACE`.

The workspace has zips of `irs_xml` and months of the BMF pinned. A copy of it gets the same zips
without Schedule I's EINs, which are then the answers. The lines that share an EIN or a name with
a query on which the matcher was fitted are counted apart.

Given a number in place of a workspace, it generates a sample of that scale, and measures the speed.
"""

import re
import shutil
import sys
import tempfile
import zipfile
from collections import Counter
from pathlib import Path

import pyarrow as pa

from benchmarks.matching_labels import BENCHMARKS, DATA, labelled
from matchdb_assets import api
from matchdb_assets.core.engine import read_parquet, records
from matchdb_assets.grants.reference import GRANT_INDEX
from matchdb_assets.grants.tables import GRANT_PAID
from matchdb_assets.matching.places import STATES, ZIP_BITS
from matchdb_assets.pins.index import read_index
from matchdb_assets.sample.returns import TRUE_GRANTS
from matchdb_assets.store.objects import Objects
from matchdb_assets.workspace import Workspace
from matchdb_assets_tests.builders import build_tables, stored_views

HELD = f"""
    CREATE TEMP TABLE held AS
    SELECT {list(STATES[1:])}[place >> {ZIP_BITS}] AS recipient_state FROM index_addresses
    WHERE class_rank = 1 GROUP BY ALL HAVING count(DISTINCT ein) > 1000
"""
PRECISION = """
    SELECT
        stated.stated_ein IN (SELECT true_ein FROM fitted WHERE true_ein <> '')
            OR upper(stated.recipient_name) IN (SELECT upper(name) FROM fitted) AS was_fitted,
        count(*) AS lines,
        count(hidden.recipient_ein) AS given_an_ein,
        count_if(hidden.recipient_ein = stated.stated_ein) AS same_as_stated,
        round(same_as_stated / given_an_ein, 4) AS precision,
        count_if(ein_number(stated.stated_ein) IN (SELECT ein FROM index_names))
            AS in_the_reference,
        round(same_as_stated / in_the_reference, 4) AS recall
    FROM grant_paid AS stated JOIN hidden USING (funder_ein, tax_year, line)
    WHERE stated.stated_ein IS NOT NULL GROUP BY ROLLUP (was_fitted) ORDER BY was_fitted
"""
DIFFERING = """
    SELECT stated.recipient_name, stated.recipient_city, stated.stated_ein, hidden.recipient_ein,
        min(a.name_raw) AS stated_is, min(b.name_raw) AS ours_is
    FROM grant_paid AS stated JOIN hidden USING (funder_ein, tax_year, line)
    LEFT JOIN index_names AS a ON a.ein = ein_number(stated.stated_ein) AND a.position = 1
    JOIN index_names AS b ON b.ein = ein_number(hidden.recipient_ein) AND b.position = 1
    WHERE hidden.recipient_ein <> stated.stated_ein GROUP BY ALL
"""
SHARES = """
    SELECT
        coalesce(recipient_kind, 'all') AS kind, count(*) AS lines, sum(amount) AS dollars,
        round(count(recipient_ein) / lines, 3) AS lines_matched,
        round(sum(amount) FILTER (recipient_ein IS NOT NULL) / dollars, 3) AS dollars_matched,
        round(count_if(tier = 'MAYBE') / lines, 3) AS lines_maybe
    FROM grant_paid SEMI JOIN held USING (recipient_state)
    WHERE form = '990PF' GROUP BY ROLLUP (recipient_kind) ORDER BY lines DESC
"""
AGAINST_TRUTH = """
    SELECT
        count_if(true_kind = 'organization') AS organizations,
        count(recipient_ein) AS given_an_ein,
        count_if(recipient_ein = to_ein(true_ein)) AS rightly,
        count_if(true_kind = 'person') AS persons,
        count_if(true_kind = 'person' AND recipient_kind <> 'person') AS persons_named
    FROM grant_paid JOIN truth USING (object_id, line) WHERE form = '990PF'
"""


def without_eins(original: Workspace, folder: Path) -> Workspace:
    copy = Workspace(shutil.copytree(original.root, folder / "copy"))
    for pin in read_index(original, "irs_xml").pins:
        [(name, path)] = pin.paths(original).items()
        with zipfile.ZipFile(path) as given, zipfile.ZipFile(folder / name, "w") as hidden:
            for member in given.namelist():
                content = given.read(member)
                content = re.sub(rb"<(RecipientEIN|EINOfRecipient)>\d+</\1>", b"", content)
                hidden.writestr(member, content)
        api.pin("irs_xml", pin.version, [folder / name], data=copy.root)
    return copy


def speed(scale: float, folder: str) -> None:
    workspace = api.init(folder, sample=True, scale=scale, sources=["irs_bmf", "irs_xml"])
    seconds, n_rows = Counter(), Counter()
    for (table, _), outcome in build_tables(workspace, GRANT_PAID).items():
        seconds[table] += outcome.record.cost["cpu_seconds"]
        n_rows[table] += sum(blob.rows for blob in outcome.record.files.values())
    for table in (table for table in seconds if table.startswith("grant_")):
        print(f"{table}: {n_rows[table]:,} rows, {seconds[table]:.1f} CPU s")
    spent = sum(seconds[f"grant_{step}"] for step in ("line", "query", "match", "paid"))
    rate = n_rows["grant_paid"] / spent
    print(
        f"{rate:,.0f} lines per CPU s: 17.6 million in {17.6e6 / rate / 120:.0f} min on two cores"
    )
    truth = read_parquet([workspace.root / "upstream" / TRUE_GRANTS])
    with stored_views(workspace, GRANT_PAID) as con:
        con.execute(f"CREATE VIEW truth AS FROM {truth}")
        print(*records(con, AGAINST_TRUTH))


def accuracy(workspace: Workspace, fitted: pa.Table) -> None:
    built = build_tables(workspace, GRANT_PAID)
    indexes = [built[GRANT_INDEX.name, year].record for year in GRANT_INDEX.partitions(workspace)]
    with tempfile.TemporaryDirectory() as folder:
        build_tables(copy := without_eins(workspace, Path(folder)), GRANT_PAID)
        with stored_views(copy, GRANT_PAID) as con:
            hidden = con.sql("FROM grant_paid WHERE form = '990'").to_arrow_table()
    with stored_views(workspace, GRANT_PAID) as con:
        for name in ("names", "addresses"):
            files = read_parquet(Objects(workspace).path(each.files[name]) for each in indexes)
            con.execute(f"CREATE TEMP VIEW index_{name} AS FROM {files}")
        con.register("hidden", hidden)
        con.register("fitted", fitted)
        con.execute(HELD)
        for query in (PRECISION, DIFFERING, SHARES):
            print(*records(con, query), sep="\n")


if __name__ == "__main__":
    if re.fullmatch(r"[\d.]+", sys.argv[1]):
        with tempfile.TemporaryDirectory() as scratch:
            speed(float(sys.argv[1]), scratch)
    else:
        fitted = labelled([DATA / name for name in BENCHMARKS], set_aside=False)
        accuracy(Workspace.existing(sys.argv[1]), fitted)
