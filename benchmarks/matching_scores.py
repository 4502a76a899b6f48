"""Scoring a matcher's results, which have `true_ein`, `ein` and `tier`."""

import click
import pyarrow as pa

from matchdb_assets.core.engine import connect

SCORES = """
    SELECT
        {labels},
        count(*) AS queries,
        count_if(tier = 'YES' AND NOT is_right) AS wrong_yes,
        round(avg((tier = 'MAYBE')::INT), 3) AS maybe,
        round(count_if(tier = 'YES' AND is_right) / count_if(tier = 'YES'), 3) AS "precision",
        round(count_if(tier = 'YES' AND is_right) / count(true_ein), 3) AS recall,
        round(count_if(tier <> 'NO' AND is_right) / count(true_ein), 3) AS reviewed_recall
    FROM (SELECT *, coalesce(ein = true_ein, false) AS is_right FROM results)
    GROUP BY ROLLUP ({groups}) ORDER BY {groups}
"""
CALIBRATION = """
    SELECT
        list_max([edge FOR edge IN [0.25, 0.5, 0.65, 0.8, 0.9, 0.97] IF edge <= score]) AS "from",
        count(*) AS queries,
        round(avg(score), 3) AS score,
        round(avg(coalesce(ein = true_ein, false)::INT), 3) AS "right"
    FROM results WHERE tier <> 'NO' AND score >= 0.25
    GROUP BY 1 ORDER BY 1
"""


def show(title: str, results: pa.Table, *by: str) -> None:
    labels = ", ".join(f'coalesce("{name}", \'all\') AS "by_{name}"' for name in by)
    with connect() as con:
        con.register("results", results)
        scores = con.sql(SCORES.format(labels=labels, groups=", ".join(f'"{n}"' for n in by)))
        click.echo(title)
        scores.show(max_width=200, max_rows=100)


def show_calibration(results: pa.Table) -> None:
    """How often a first candidate is right, by its `score`."""
    with connect() as con:
        con.register("results", results)
        con.sql(CALIBRATION).show()
