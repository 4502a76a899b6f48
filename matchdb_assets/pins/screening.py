"""Refusing files that must not enter the ledger."""

from collections.abc import Mapping
from pathlib import Path

from matchdb_assets.core.engine import Connection, scalar, sql_beside
from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.pins.index import Pin
from matchdb_assets.sources import reading
from matchdb_assets.sources.source import Source
from matchdb_assets.workspace import Workspace

OVERRIDE = "If the change is real, pin it with --allow-shrink."


def screen(
    workspace: Workspace, source: Source, files: Mapping[str, Path], last: Pin | None
) -> None:
    """Read `files` as a build would; hold a snapshot against `last`, the one before it."""
    with workspace.connect() as con:
        reading.load(con, source, files)
        if source.kind != "snapshot":
            return
        for name in files:
            if not scalar(con, "SELECT count(*) FROM kept WHERE file = ?", [name]):
                raise MatchdbError(f"{name} has no usable rows. Download it again.")
        if last:
            _compare(workspace, con, source, last)


def _compare(workspace: Workspace, con: Connection, source: Source, last: Pin) -> None:
    """A short snapshot would end the spells of organizations that never left."""
    roster = f"SELECT file, ein, {source.state} AS state FROM kept"
    with workspace.connect() as earlier:
        reading.load(earlier, source, last.paths(workspace))
        con.register("last_roster", earlier.sql(roster).to_arrow_table())
    con.execute(f"CREATE TEMP VIEW roster AS {roster}")
    faults = con.execute(sql_beside(__file__, "short_snapshot.sql")).fetchall()
    if not faults:
        return
    fault, state, file, n_before, n_now, n_lost_at_end = faults[0]
    place = f" in {state}" if state else ""
    if fault == "missing":
        states = ", ".join(row[1] or "(no state)" for row in faults if row[0] == fault)
        cause = f"These files have no rows for {states}, which {last.label} had (in {file})"
    elif fault == "cut":
        cause = (
            f"{file} looks cut off: the last {n_lost_at_end:,} EINs{place} of {last.label} are gone"
        )
    else:
        cause = (
            f"{file} looks short: it has {n_now:,} EINs{place}, and {last.label} had {n_before:,}"
        )
    raise MatchdbError(f"{cause}. Give every file of the month, each one whole. {OVERRIDE}")
