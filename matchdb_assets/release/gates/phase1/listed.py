"""The rows of the newest BMF, read from its pin and not from the ledger."""

from pathlib import Path

from matchdb_assets.core.engine import (
    literal,
    read_parquet,
    script,
    set_variables,
)
from matchdb_assets.pins.index import Pin, applied_pins
from matchdb_assets.sources import all_sources, reading, source_named
from matchdb_assets.sources.facts import REGISTRATION
from matchdb_assets.sources.source import Source
from matchdb_assets.sources.tags import BMF
from matchdb_assets.store.table import no_rows
from matchdb_assets.store.task import Task

HERE = Path(__file__).parent
READ = (
    *("ein", "legal", "dba", "street", "city", "state", "zip", "affiliation", "subsection"),
    *("zip5", "zip4", "last_month"),
)
# A seed also has the organizations that have left, and its ZIPs are in two parts.
SEED_ROWS = """
    SELECT *, whole_zip(zip5, zip4) AS zip FROM raw
    WHERE month_of(last_month) = getvariable('month')
"""


def bmf_sources() -> list[Source]:
    return [s for s in all_sources().values() if s.tag == BMF and REGISTRATION in s.facts]


def from_pinned_files(task: Task) -> str:
    paths = [_listed(task, pin, month) for pin, month in _newest_pins(task)]
    return f"FROM {read_parquet(paths)}" if paths else no_rows(task.table.stored_columns)


def _newest_pins(task: Task) -> list[tuple[Pin, str]]:
    """The pin of the newest month, with that month. Two sources may both have it."""
    seed_months = dict(task.con.execute("SELECT source, seed_month FROM horizon").fetchall())
    dated = []
    for source in bmf_sources():
        pins = applied_pins(task.workspace, source)
        if source.kind == "snapshot":
            dated += [(pin, source.vintage(pin.version)) for pin in pins]
        elif seed_months.get(source.name):
            dated.append((pins[-1], seed_months[source.name]))
    return [(pin, month) for pin, month in dated if month == max(month for _, month in dated)]


def _listed(task: Task, pin: Pin, month: str) -> Path:
    source, path = source_named(pin.source), task.folder / f"{pin.source}.parquet"
    with task.workspace.connect() as con:
        reading.scan(con, source, pin.paths(task.workspace), task.folder, only=READ)
        set_variables(con, {"month": month})
        con.execute(
            f"CREATE TEMP VIEW file AS {SEED_ROWS if source.kind == 'seed' else 'FROM raw'}"
        )
        con.execute(f"COPY ({script(HERE / 'listed.sql')}) TO {literal(path)}")
    return path
