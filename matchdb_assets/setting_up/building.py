"""The targets of `setup`: just what matching, search and lookup read."""

import logging
import math
import re
import time
from collections.abc import Collection, Set
from contextlib import closing

from matchdb_assets.catalog import all_tables
from matchdb_assets.core import progress
from matchdb_assets.manifests import FAMILY_TABLES, Manifest, read_current
from matchdb_assets.pins.index import read_index
from matchdb_assets.pins.refusals import DoubtfulFileError
from matchdb_assets.references.spec import BY_EDITION, DEFAULT_EDITION
from matchdb_assets.release import assembly
from matchdb_assets.releasing import writing
from matchdb_assets.setting_up.planning import BMF, RETURNS, SOURCES, key_of
from matchdb_assets.store import graph, runner
from matchdb_assets.store.builder import Builder
from matchdb_assets.store.records import CheckResult
from matchdb_assets.store.stored import Stored
from matchdb_assets.store.table import Partition
from matchdb_assets.workspace import Workspace

logger = logging.getLogger(__name__)

# With all that they are made from, these are the tables that those commands and `diff` read.
READ = (
    "match_index",
    "profile",
    "standing",
    "missing_from_bmf",
    "address_compact",
    "entity_change",
    "family",
    "financial_year",
    "filed_relation",
    "group_relation",
    "officer",
    "sanction",
    "shared_key",
    "stat_name_cell",
    "website",
)
# What `lookup` and `grants` read besides, in a workspace that takes returns.
READ_OF_RETURNS = (
    "facility",
    "grant_paid",
    "how_to_apply",
    "officer",
    "orgtext",
    "person_key",
    "seat",
    "succession",
    "tax_return",
)
# The gates that a bad file can fail. The others test matchdb's code, or what is left for later.
GATES = ("pin_census", "state_census", "census")
# About 100,000 organizations.
SMALL_BMF_BYTES = 18_000_000
PROGRESS_SECONDS = 10


class FailedCheckError(DoubtfulFileError):
    def __init__(self, partition: Partition, check: CheckResult, zips: Set[str]) -> None:
        table = partition.table
        shown = "; ".join(", ".join(f"{k} {v}" for k, v in row.items()) for row in check.rows[:3])
        super().__init__(f"it fails the check {table.name}.{check.name} ({shown or check.note})")
        self.check = check
        self.can_be_accepted = any(c.can_be_accepted for c in table.checks if c.name == check.name)
        # The zips or sources at fault. What none is named for is the BMF's doing.
        named = f"{table.name} {partition.key} {check.rows}"
        blamed = [key_of(RETURNS, part) for part in sorted(zips & set(re.findall(r"\w+", named)))]
        self.keys = blamed or [name for name in SOURCES if name in named] or [BMF]


def _builder(workspace: Workspace, asks_families: bool = False) -> Builder:
    """It sees only the partitions that `setup` builds."""
    wanted = {*READ, *GATES, *(READ_OF_RETURNS if workspace.config.returns else ())}
    left = set() if asks_families or _keeps_families(workspace) else set(FAMILY_TABLES)
    if left:
        # Where other filers' names are pinned, the index itself needs some of them.
        needed = _reached(workspace, wanted - left - {"census"}, hidden={"family"})
        left -= {each.table.name for each in needed}
    only = _reached(workspace, wanted, hidden=left)
    return Builder(workspace, stored=Stored(workspace, only=only))


def _keeps_families(workspace: Workspace) -> bool:
    """Once they have been built they are kept up, and a few states' take only a moment."""
    current, newest = read_current(workspace), read_index(workspace, BMF).pins[-1:]
    is_small = sum(file.size for pin in newest for file in pin.files) < SMALL_BMF_BYTES
    return is_small or bool(current and current.has_families)


def _reached(workspace: Workspace, names: Set[str], hidden: Set[str]) -> Collection[Partition]:
    """The partitions of some tables and all that they read, were the `hidden` tables empty."""
    tables = [table for name, table in all_tables().items() if name not in hidden]
    seen = set(graph.partitions_of(Builder(workspace), tables))
    targets = [
        each
        for each in seen
        if each.table.name in names
        and (each.table.partitioning is not BY_EDITION or each.key == DEFAULT_EDITION)
    ]
    return graph.ancestry(Builder(workspace, stored=Stored(workspace, only=seen)), targets)


def stale(workspace: Workspace) -> list[graph.Stale]:
    return list(graph.stale(_builder(workspace), all_tables().values()))


def build(workspace: Workspace, asks_families: bool = False) -> None:
    """Bring the needed tables up to date, and stop at the first check that fails."""
    writing.require_pins(workspace)
    builder, told_at = _builder(workspace, asks_families), -math.inf
    targets = graph.partitions_of(builder, all_tables().values())
    with closing(runner.run(builder, targets)) as built:
        for n_done, (partition, outcome) in enumerate(built, 1):
            for check in outcome.blockers:
                zips = {pin.part for pin in read_index(workspace, RETURNS).pins if pin.part}
                raise FailedCheckError(partition, check, zips)
            progress.reached(n_done / len(targets), f"Step {n_done} of {len(targets)}")
            if outcome.is_computed and time.monotonic() > told_at + PROGRESS_SECONDS:
                logger.info(f"Building, step {n_done} of {len(targets)}")
                told_at = time.monotonic()


def make_current(workspace: Workspace, asks_families: bool = False) -> Manifest:
    builder = _builder(workspace, asks_families)
    return _whole_release(builder) or writing.make_current(workspace, builder)


def _whole_release(builder: Builder) -> Manifest | None:
    """The current release, if it has all that was just built and the rest as well."""
    if not (current := read_current(builder.workspace)) or current.left_for_later:
        return None
    partial = assembly.candidate(builder)
    is_same = current.pins == partial.pins and set(partial.files) <= set(current.files)
    return current if is_same else None
