"""The only place where stored strings meet the normalizer."""

from collections.abc import Callable

from matchdb_assets import normalizer
from matchdb_assets.core.engine import scalar
from matchdb_assets.store.checks import offending_rows
from matchdb_assets.store.table import Finding
from matchdb_assets.store.task import Task

# What the normalizer reads of each rollup, under its own names.
TEXT = {
    "name": {"name_raw": "name_raw"},
    "address": {
        "street_raw": "street_raw",
        "unit_raw": "unit_raw",
        "state": "state_raw",
        "zip5": "zip_raw",
        "zip_plus4": "zip_plus4_raw",
    },
}


def normalized_names(task: Task) -> str:
    return _normalized(task, "name", normalizer.names_sql)


def normalized_addresses(task: Task) -> str:
    return _normalized(task, "address", normalizer.addresses_sql)


def _normalized(task: Task, rollup: str, normalize: Callable[[str], str]) -> str:
    """Each distinct string is normalized once, however many rows have it."""
    text = ", ".join(f"{stored} AS {raw}" for stored, raw in TEXT[rollup].items())
    count = scalar(
        task.con,
        f"""CREATE TEMP TABLE to_normalize AS SELECT DISTINCT {text} FROM {rollup}""",
    )
    task.figures["n_normalized"] = task.figures.get("n_normalized", 0) + count
    return f"""
        SELECT * FROM (SELECT ein, {rollup}_id, source, variant_class, {text} FROM {rollup})
        JOIN ({normalize("to_normalize")}) USING ({", ".join(TEXT[rollup].values())})
    """


def has_no_gap(task: Task) -> Finding:
    """Derived rows come from a join and have a key, so equal counts leave none out."""
    derived, rollup = (item.name for item in task.inputs)
    if len({sum(blob.rows for blob in files.values()) for files in task.inputs.values()}) == 1:
        return Finding(passed=True)
    task.bind()
    gaps = f"SELECT ein, {rollup}_id FROM {rollup} ANTI JOIN {derived} USING ({rollup}_id)"
    return offending_rows(task.con, gaps)
