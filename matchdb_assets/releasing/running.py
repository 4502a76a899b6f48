"""A release's building, and what is said of it. Dagster's job and the command share this."""

import logging
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing

import duckdb

from matchdb_assets.catalog import all_tables
from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.releasing.writing import require_pins, write_release
from matchdb_assets.store import graph, runner
from matchdb_assets.store.builder import Builder, Outcome
from matchdb_assets.store.table import Partition
from matchdb_assets.workspace import Workspace

logger = logging.getLogger(__name__)

INTERRUPTED = "Interrupted. What was built is kept: run this again to go on."
# A user's mistake, or a full disk. Their messages say all.
PLAIN_ERRORS = (MatchdbError, OSError, duckdb.IOException)


def run_release(workspace: Workspace) -> tuple[str, list[str]]:
    """Release without Dagster. Return the run's id, and why it failed."""
    builder = Builder(workspace, str(uuid.uuid4()))
    try:
        if fault := build(builder, graph.partitions_of(builder, all_tables().values())):
            return builder.run, [fault]
        write_release(workspace)
    except PLAIN_ERRORS as error:
        return builder.run, [str(error)]
    except KeyboardInterrupt:
        return builder.run, [INTERRUPTED]
    return builder.run, []


def build(
    builder: Builder,
    targets: Iterable[Partition],
    crew: runner.Crew | None = None,
    passed: Callable[[Partition], None] = lambda partition: None,
) -> str | None:
    """Bring the targets and all that they read up to date, or say which checks stopped that."""
    require_pins(builder.workspace)
    faults: list[str] = []
    with closing(runner.run(builder, targets, crew)) as built:
        for partition, outcome in built:
            if outcome.is_computed:
                rows, seconds = outcome.record.rows, outcome.record.cost["seconds"]
                logger.info(f"Built {partition}: {rows:,} rows, {seconds:.1f} s")
            if outcome.blockers:
                faults += _faults(partition, outcome)
            else:
                passed(partition)
    return "\n".join([*sorted(faults), "The current release is as it was."]) if faults else None


def _faults(partition: Partition, outcome: Outcome) -> Iterator[str]:
    """For each check that stops the release: on what rows, and what to do."""
    table, key = partition
    declared = {check.name: check for check in table.checks}
    for result in outcome.blockers:
        name, check = f"{table.name}.{result.name}", declared.get(result.name)
        lines = [f"The check {name} [{key}] failed. {check.description if check else ''}"]
        lines += [f"  {result.note}"] if result.note else []
        lines += ["  " + ", ".join(f"{k}={v}" for k, v in row.items()) for row in result.rows[:5]]
        if check and check.can_be_accepted:
            lines.append(f"  If this is expected: matchdb accept {name} --reason TEXT")
            lines.append("  In the UI, launch the job `accept` with that check and a reason.")
        yield "\n".join(lines)
