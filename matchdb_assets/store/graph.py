"""The order of work: stages of tables, and what is stale in them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from matchdb_assets.store.builder import Builder
from matchdb_assets.store.inputs import all_inputs, is_aligned
from matchdb_assets.store.partitioning import WHOLE
from matchdb_assets.store.table import Table

# Partitions to build in order, in one process.
Unit = list[tuple[Table, str]]
CHECKS_DUE = "checks yet to pass"


@dataclass(frozen=True)
class Stale:
    asset: str
    partition: str
    reason: str

    @property
    def is_built(self) -> bool:
        """Whether its files are up to date, and only its checks are due."""
        return self.reason.startswith(CHECKS_DUE)


def parents_of(table: Table) -> list[Table]:
    found = (parent for item in all_inputs(table) for parent in item.tables)
    return [parent for parent in dict.fromkeys(found) if parent is not table]


def lineage(tables: Sequence[Table]) -> list[Table]:
    """The tables, and all that they read."""
    found: dict[Table, list[Table]] = {}
    waiting = list(tables)
    while waiting:
        if (table := waiting.pop()) not in found:
            found[table] = parents_of(table)
            waiting += found[table]
    return list(found)


def ancestry(builder: Builder, table: Table, partition: str) -> set[tuple[Table, str]]:
    """The partition, and all that it reads."""
    found, waiting = set(), [(table, partition)]
    while waiting:
        if (pair := waiting.pop()) not in found:
            found.add(pair)
            waiting += builder.parents(*pair)
    return found


@cache
def _depth(table: Table) -> int:
    return max((_depth(parent) + 1 for parent in parents_of(table)), default=0)


@cache
def _stage(table: Table) -> int:
    """A table waits for a later stage only if it reads across partitions."""
    return max(
        (
            _stage(parent) + (not is_aligned(item, parent, table))
            for item in all_inputs(table)
            for parent in item.tables
            if parent is not table
        ),
        default=0,
    )


def stages(tables: Sequence[Table]) -> list[list[Table]]:
    ordered = sorted(tables, key=lambda table: (_depth(table), table.name))
    return [[t for t in ordered if _stage(t) == n] for n in sorted(set(map(_stage, tables)))]


def units(builder: Builder, stage: Sequence[Table]) -> dict[str, Unit]:
    """A stage's work, in pieces that can run side by side."""
    found: dict[str, Unit] = {}
    for table, leader in _leaders(stage).items():
        partitioning = table.partitioning
        for key in builder.partitions(table):
            # A source's many small partitions share a unit; its snapshots must, to fold in order.
            name = partitioning.name + ("" if callable(partitioning.keys) else f"_{key}")
            name = leader.name if partitioning is WHOLE else name
            found.setdefault(name, []).append((table, key))
    return found


def _leaders(stage: Sequence[Table]) -> dict[Table, Table]:
    """For each table, the first of those in the stage that are tied to it by reading each other."""
    leaders: dict[Table, Table] = {}
    for table in stage:
        tied = {table, *(leaders[parent] for parent in parents_of(table) if parent in leaders)}
        first = min(tied, key=stage.index)
        leaders = {each: first if leader in tied else leader for each, leader in leaders.items()}
        leaders[table] = first
    return leaders


def why_due(builder: Builder, table: Table, partition: str) -> str | None:
    if reason := builder.why_stale(table, partition):
        return reason
    due = [check.name for check in builder.due_checks(table, partition)]
    return f"{CHECKS_DUE}: {', '.join(due)}" if due else None


def stale(builder: Builder, tables: Sequence[Table]) -> Iterator[Stale]:
    """All that a release would look at. What waits on a parent is spared if that is unchanged."""
    waiting: set[tuple[Table, str]] = set()
    for table in (table for stage in stages(tables) for table in stage):
        for partition in builder.partitions(table):
            blocked = [pair for pair in builder.parents(table, partition) if pair in waiting]
            if builder.record(table, partition) is None:
                reason: str | None = "never built"
            elif blocked:
                reason = f"waits on {blocked[0][0].name} [{blocked[0][1]}]"
            else:
                reason = why_due(builder, table, partition)
            if reason:
                waiting.add((table, partition))
                yield Stale(table.name, partition, reason)
