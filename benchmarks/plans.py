"""Plans, side by side with matchlab: time, memory, and whether the entities are the same.

python -m benchmarks.plans --peer /path/to/its/venv/bin/python --rows 100000
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import pyarrow as pa

from benchmarks.plans_worker import PLANS
from matchdb_assets.core.engine import connect, read_parquet, scalar

OURS, PEER = "matchdb_assets.plans", "matchlab"

# Synthetic. Each row is one of 1.5 x rows organizations, drawn with replacement, so a source has
# repeats and the two overlap. Case, punctuation and, now and then, the street differ among them.
SOURCE = """
WITH drawn AS (
    SELECT i, hash(i * 8 + {side}) % ({rows} * 3 // 2) AS org, hash(i * 8 + {side} + 2) AS dice
    FROM range({rows}) t(i)
),
named AS (
    SELECT *, ['Friends of ', 'Greater ', '', 'St. '][(org % 4 + 1)::INT] || md5(org::VARCHAR)[:9]
        || [' Foundation', ' Youth League', ' Arts Council'][(org % 3 + 1)::INT] AS name
    FROM drawn
)
SELECT
    '{side}-' || i AS id,
    [name, upper(name), name || '.', lower(name)][(dice % 4 + 1)::INT] AS name,
    hash(org + (dice % 10 = 0)::INT) % 9999 || ' ' || md5(org || 's')[:5] || ' Street' AS street,
    lpad((hash(org + 7) % 40000)::VARCHAR, 5, '0') AS zip,
    'US' AS country,
    (dice >> 8) % 100000 AS amount
FROM named
"""


def write_sources(folder, rows):
    with connect() as con:
        for side, name in enumerate("ab"):
            table = con.sql(SOURCE.format(side=side, rows=rows)).to_arrow_table()
            with pa.ipc.new_file(folder / f"{name}.arrow", table.schema) as file:
                file.write_table(table)


def timed(python, library, plan, folder):
    worker = Path(__file__).with_name("plans_worker.py")
    command = [python, "-P", worker, library, plan, folder]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def partition(folder, library):
    """Each record with the first record of its entity, since the two name entities differently."""
    return (
        "SELECT source, key, min(source || key) OVER (PARTITION BY root) AS first "
        f"FROM {read_parquet([folder / f'{library}.parquet'])}"
    )


def compare(plan, pythons, folder, repeats):
    runs = {}
    for _ in range(repeats):
        for library, python in pythons.items():
            for run in ("cold", "cached"):
                runs.setdefault((run, library), []).append(timed(python, library, plan, folder))
            (folder / f"{library}.{plan}.duckdb").unlink()
    medians = {
        key: {name: statistics.median(each[name] for each in results) for name in results[0]}
        for key, results in runs.items()
    }
    print("| run | library | wall s | CPU s | peak MB | store MB |\n|---|---|--:|--:|--:|--:|")
    for run in ("cold", "cached"):
        for library in pythons:
            row = "| {} | {} | {wall:.2f} | {cpu:.2f} | {peak:,.0f} | {store:,.0f} |"
            print(row.format(run, library, **medians[run, library]))
        if PEER in pythons:
            ratios = (medians[run, PEER][name] / ours for name, ours in medians[run, OURS].items())
            print(f"| {run} | ratio | {' | '.join(f'{ratio:.1f}x' for ratio in ratios)} |")
    with connect() as con:
        ours = partition(folder, OURS)
        print(f"\n{scalar(con, f'SELECT count(DISTINCT first) FROM ({ours})'):,} entities")
        if PEER in pythons:
            peer = partition(folder, PEER)
            odd = f"({ours} EXCEPT ALL {peer}) UNION ALL ({peer} EXCEPT ALL {ours})"
            if differing := scalar(con, f"SELECT count(*) FROM ({odd})"):
                sys.exit(f"{differing:,} rows differ from the peer's")
            print("The same as the peer's, record for record.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", help="a Python that has matchlab 0.1.3 and DuckDB 1.5")
    parser.add_argument("--rows", type=int, default=100_000, help="in each of the two sources")
    parser.add_argument("--plan", choices=PLANS, default="nine_steps")
    parser.add_argument("--repeats", type=int, default=1, help="report the median of this many")
    args = parser.parse_args()
    if args.peer and args.plan == "one_value" and args.rows > 2000:
        parser.error("the peer lists every pair of one_value: give it at most 2000 rows")
    pythons = ({PEER: args.peer} if args.peer else {}) | {OURS: sys.executable}
    with tempfile.TemporaryDirectory() as folder:
        write_sources(Path(folder), args.rows)
        print(f"{args.plan}, {args.rows:,} rows a source\n")
        compare(args.plan, pythons, Path(folder), args.repeats)


if __name__ == "__main__":
    main()
