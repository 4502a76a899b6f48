"""Accuracy and speed of `matchdb dedupe` and of `FuzzyDeduper`.

python -m benchmarks.dedupe accuracy
python -m benchmarks.dedupe neighbours [--data WORKSPACE] [STATES...]
python -m benchmarks.dedupe scaling [ROWS...]
python -m benchmarks.dedupe fuzzy [NAMES...]
"""

import logging
import tempfile
import time
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import click
import duckdb
import numpy as np
import pyarrow as pa

from benchmarks.matching_labels import DATA
from benchmarks.timing import command
from matchdb_assets import api, normalizer, plans
from matchdb_assets.lists import write_list

FIELDS = ["name", "street", "city", "state", "zip"]
# Each EIN's row in the latest month that lists it.
BMF = f"""
    SELECT EIN AS true_ein, NAME AS name, STREET AS street, CITY AS city, STATE AS state, ZIP AS zip
    FROM read_csv('{DATA}/bmf/*/*.csv.gz', all_varchar = true, filename = true)
    QUALIFY row_number() OVER (PARTITION BY EIN ORDER BY filename DESC) = 1
"""
QUERIES = " UNION ALL ".join(
    f"""SELECT true_ein, {", ".join(FIELDS)}
    FROM read_csv('{DATA / name}/queries.csv', all_varchar = true)
    JOIN read_csv('{DATA / name}/answers.csv', all_varchar = true) USING (id)
    WHERE true_ein IS NOT NULL"""
    for name in ("match", "match-wide")
)
# Two and a half rows for each organization: as listed, with a slip, and with less of an address.
RESPELLED = """
    WITH chosen AS (
        SELECT *, hash(true_ein) AS dice FROM bmf ORDER BY dice LIMIT ceil({rows} / 2.5)::INT
    ),
    placed AS (SELECT *, (2 + (dice >> 8) % length(name))::INT AS place FROM chosen)
    SELECT name, street, city, state, zip FROM chosen
    UNION ALL SELECT name[:place - 1] || name[place + 1:], street, city, state, zip[:5] FROM placed
    UNION ALL SELECT 'The ' || lower(name), NULL, city, state, NULL FROM chosen WHERE dice % 2 = 0
"""
# One month's rows of some states.
STATES = """
    SELECT EIN AS true_ein, NAME AS name, {dba} AS dba, STREET AS street, CITY AS city,
        STATE AS state, ZIP AS zip, STREET AS street_raw, NULL AS unit_raw, STATE AS state_raw,
        ZIP AS zip_raw, NULL AS zip_plus4_raw
    FROM read_csv({files}, all_varchar = true)
"""
# Rows with one name, second name and address are twins: nothing in the list tells them apart.
WITH_TWINS = """
    SELECT *, min(true_ein) OVER (PARTITION BY name_key, dba, street_key, zip5) AS first_twin
    FROM ({keys})
"""


def engine() -> duckdb.DuckDBPyConnection:
    return duckdb.connect().execute(f"CREATE TABLE bmf AS {BMF}")


def scores(truth: np.ndarray, found: np.ndarray) -> tuple[float, float, float]:
    """Precision, recall and F1 over pairs of rows."""

    def pairs(groups: Iterable[object]) -> int:
        return sum(n * (n - 1) // 2 for n in Counter(groups).values())

    right, claimed, true = pairs(zip(truth, found, strict=True)), pairs(found), pairs(truth)
    return right / max(claimed, 1), right / true, 2 * right / (claimed + true)


def entities_of(*lists: pa.Table, data: str | None = None) -> np.ndarray:
    """What the command makes of these rows, with their EINs hidden."""
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"{number}.csv") for number in range(len(lists))]
        for rows, file in zip(lists, files, strict=True):
            write_list(rows.select([n for n in rows.column_names if n in [*FIELDS, "dba"]]), file)
        found = api.dedupe(*files, use_release=bool(data), data=data, store=":memory:")
        return found.rows["entity_id"].to_numpy()


@click.group()
def main() -> None:
    logging.basicConfig(level=logging.WARNING)


@main.command()
def accuracy() -> None:
    """The queries that have a true EIN are one file, and those EINs' BMF rows another."""
    from benchmarks.dedupe_splink import clusterings

    con = engine().execute(f"CREATE TABLE queries AS {QUERIES}")
    lists = [
        con.sql(f"FROM {rows} ORDER BY ALL").to_arrow_table()
        for rows in ("queries", "bmf SEMI JOIN queries USING (true_ein)")
    ]
    ours = entities_of(*lists)
    rows = pa.concat_tables(lists)
    truth = rows["true_ein"].cast(pa.int64()).to_numpy()
    found = {"matchdb": ours} | {f"Splink at {t}": each for t, each in clusterings(rows).items()}
    print(f"{len(lists[0]):,} queries, {len(lists[1]):,} BMF rows: precision, recall and F1")
    for name, entity in found.items():
        # The rules were written on the even EINs.
        both = scores(truth, entity), scores(truth[truth % 2 == 1], entity[truth % 2 == 1])
        print(
            "{:<16} all {:.3f} {:.3f} {:.3f}  odd EINs {:.3f} {:.3f} {:.3f}".format(
                name, *both[0], *both[1]
            )
        )


@main.command()
@click.argument("states", nargs=-1)
@click.option("--data", help="A workspace whose release has these states. [default: no release]")
def neighbours(states: tuple[str, ...], data: str | None) -> None:
    """Every BMF row of some states, which should all stay apart, and the queries for those rows."""
    con = duckdb.connect().execute(f"CREATE TABLE queries AS {QUERIES}")
    normalizer.install(con)
    # The rules were written on DC, KS, LA, NH and VT.
    states = states or ("AR", "CT", "ME", "MT", "OK")
    files = [f"{DATA}/bmf/2026-04/eo_{state.lower()}.csv.gz" for state in states]
    for title, dba in (("name and address", "NULL::VARCHAR"), ("with SORT_NAME", "SORT_NAME")):
        raw = f"({STATES.format(dba=dba, files=files)})"
        keyed = normalizer.names_sql(f"({normalizer.addresses_sql(raw)})", "name")
        con.execute(f"CREATE OR REPLACE TABLE listed AS {WITH_TWINS.format(keys=keyed)}")
        listed, asked = (
            con.sql(f"{rows} ORDER BY ALL").to_arrow_table()
            for rows in (
                f"SELECT first_twin, true_ein, name_key, dba, {', '.join(FIELDS)} FROM listed",
                "SELECT first_twin, queries.* FROM queries JOIN listed USING (true_ein)",
            )
        )
        entity = entities_of(listed, asked, data=data)
        twin, ein = (
            np.concatenate([rows[name].to_numpy() for rows in (listed, asked)])
            for name in ("first_twin", "true_ein")
        )
        is_listed = np.arange(len(ein)) < len(listed)
        is_first = is_listed & (twin == ein)
        n_joined = is_first.sum() - len(set(entity[is_first]))
        keys = listed["name_key"].to_numpy()[is_first[is_listed]]
        n_unlike = len(set(zip(entity[is_first], keys, strict=True))) - len(set(entity[is_first]))
        n_twins_joined = len(listed) - len(set(entity[is_listed])) - n_joined
        is_scored = is_first | ~is_listed
        print(
            f"{title}: {len(listed):,} BMF rows, {len(asked):,} queries, "
            f"{len(listed) - is_first.sum():,} later twins, {n_twins_joined:,} of them joined, "
            f"{n_joined:,} other rows wrongly joined, {n_unlike:,} of them under another name"
        )
        for name, found in (
            ("without later twins", scores(twin[is_scored], entity[is_scored])),
            ("with them", scores(ein, entity)),
        ):
            print("  {:<20} precision {:.3f}, recall {:.3f}, F1 {:.3f}".format(name, *found))


@main.command()
@click.argument("sizes", nargs=-1, type=int)
def scaling(sizes: tuple[int, ...]) -> None:
    """The command on real organizations with synthetic duplicates, cold and again."""
    con = engine()
    for size in sizes or (100_000, 1_000_000):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            rows = con.sql(RESPELLED.format(rows=size)).to_arrow_table()
            write_list(rows, folder / "rows.csv")
            files = ("-o", folder / "out.csv", "--store", folder / "store.duckdb", "--json")
            cold, again = (command(folder, "dedupe", folder / "rows.csv", *files) for _ in range(2))
            print(
                f"{len(rows):,} rows, {cold.printed['entities']:,} entities: {cold}; again {again}"
            )


@main.command()
@click.argument("sizes", nargs=-1, type=int)
def fuzzy(sizes: tuple[int, ...]) -> None:
    """`FuzzyDeduper` without `block_on`, on real names. The first size also pays for imports."""
    con = engine()
    for size in sizes or (1_000, 10_000, 30_000, 100_000, 300_000):
        query = f"SELECT true_ein AS id, name FROM bmf ORDER BY hash(true_ein) LIMIT {size}"
        names = plans.read_dataframe("bmf", con.sql(query).to_arrow_table())
        started = time.process_time()
        names.dedupe(plans.FuzzyDeduper, {"field": "bmf_name"}).collect(plans.DuckDBStore())
        print(f"{size:>9,} names {time.process_time() - started:6.1f} CPU s")


if __name__ == "__main__":
    main()
