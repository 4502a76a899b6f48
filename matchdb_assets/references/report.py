"""What a reference holds, in numbers."""

import json
from dataclasses import asdict
from typing import Any

from matchdb_assets.core.engine import Connection, records, scalar, sql_beside
from matchdb_assets.references.spec import EDITIONS, Spec
from matchdb_assets.store.task import Task


def report(con: Connection, spec: Spec) -> dict[str, Any]:
    """Describe the view `reference`, which was compiled from `spec`."""
    con.execute("""
        CREATE TEMP TABLE per_ein AS
        SELECT count(*) AS n, count(address_class) AS n_addressed FROM reference GROUP BY ein
    """)
    selected = "SELECT count(*) FROM entity WHERE list_contains(?, layer)"
    return {
        "spec": asdict(spec),
        "spec_hash": spec.hash,
        "rows": scalar(con, "SELECT count(*) FROM reference"),
        "eins_selected": scalar(con, selected, [list(spec.layers)]),
        "eins_emitted": scalar(con, "SELECT count(*) FROM per_ein"),
        "eins_without_address": scalar(con, "SELECT count(*) FROM per_ein WHERE n_addressed = 0"),
        "shape": records(
            con,
            """SELECT variant_class AS name_class,
                      coalesce(address_class, '(none)') AS address_class,
                      count(*) AS "rows", count(DISTINCT ein) AS eins
               FROM reference GROUP BY ALL ORDER BY ALL""",
        ),
        "rows_per_ein": records(
            con, "SELECT n, count(*) AS eins FROM per_ein GROUP BY n ORDER BY n"
        ),
        "absence": records(con, sql_beside(__file__, "absence.sql"), {"layers": list(spec.layers)}),
    }


def write_report(task: Task) -> None:
    task.bind()
    text = json.dumps(report(task.con, EDITIONS[task.partition]), indent=1)
    (task.folder / "report.json").write_text(text, encoding="utf-8")
    task.keep("report", task.folder / "report.json")
