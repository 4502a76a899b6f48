"""Building partitions and the release inside a step, for the job and for an asset alike."""

import logging
import time
from collections.abc import Iterable, Iterator
from contextlib import closing

import dagster as dg

from matchdb_assets.orchestration.reporter import Reporter
from matchdb_assets.store.builder import Outcome
from matchdb_assets.store.graph import Unit
from matchdb_assets.store.parallel import build_units
from matchdb_assets.store.table import Table

logger = logging.getLogger(__name__)

# Reports go in batches, since each question to Dagster costs as much as a small partition does.
REPORT_SECONDS = 5


def build(
    reporter: Reporter, units: Iterable[Unit], own: tuple[Table, str] | None = None
) -> Iterator[dg.AssetCheckEvaluation]:
    """Build and report one stage's units. `own` is left for the asset's result to report.

    Nothing is yielded while threads are at work: Dagster cancels a run by abandoning its step at a
    `yield`, and they would go on writing after the lock was freed.
    """
    faults: list[str] = []
    untold: list[tuple[Table, str]] = []
    told_at = time.monotonic()
    with closing(build_units(reporter.builder, units)) as built:
        for table, partition, outcome in built:
            if outcome.is_computed:
                rows, seconds = outcome.record.rows, outcome.record.cost["seconds"]
                logger.info(f"Built {table.name} [{partition}]: {rows:,} rows, {seconds:.1f} s")
            if outcome.blockers:
                faults += _faults(table, partition, outcome)
            elif (table, partition) != own:
                untold.append((table, partition))
            if time.monotonic() > told_at + REPORT_SECONDS:
                reporter.built(untold)
                untold, told_at = [], time.monotonic()
    reporter.built(untold)
    # Only once the stage is over, so that every failure which `accept` could take is shown.
    if faults:
        reporter.everything()
    yield from reporter.checks()
    if faults:
        lines = [*sorted(faults), "The current release is as it was."]
        raise dg.Failure("\n".join(lines), allow_retries=False)


def _faults(table: Table, partition: str, outcome: Outcome) -> Iterator[str]:
    """For each check that stops the release: on what rows, and what to do."""
    declared = {check.name: check for check in table.checks}
    for result in outcome.blockers:
        name, check = f"{table.name}.{result.name}", declared.get(result.name)
        lines = [f"The check {name} [{partition}] failed. {check.description if check else ''}"]
        lines += [f"  {result.note}"] if result.note else []
        lines += ["  " + ", ".join(f"{k}={v}" for k, v in row.items()) for row in result.rows[:5]]
        if check and check.can_be_accepted:
            lines.append(f"  If this is expected: matchdb accept {name} --reason TEXT")
            lines.append("  In the UI, launch the job `accept` with that check and a reason.")
        yield "\n".join(lines)
