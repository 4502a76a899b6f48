"""Building just what matching, search and lookup read, by the steps of a whole release."""

import logging
import os
from collections.abc import Sequence
from contextlib import closing
from functools import cache

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.references.spec import BY_EDITION, DEFAULT_EDITION
from matchdb_assets.release import assembly
from matchdb_assets.release.catalog import all_tables
from matchdb_assets.release.manifest import Manifest, current_build, read_manifest
from matchdb_assets.store import graph
from matchdb_assets.store.builder import Builder
from matchdb_assets.store.parallel import build_units
from matchdb_assets.store.stored import Stored
from matchdb_assets.store.table import Table
from matchdb_assets.workspace import Workspace
from matchdb_assets.workspace.config import Config

logger = logging.getLogger(__name__)

# With all that they are made from, these are the tables that those commands and `diff` read.
READ = (
    "match_index",
    "search_index",
    "address_compact",
    "entity_change",
    "family",
    "filed_relation",
    "group_relation",
    "officer",
    "shared_key",
    "stat_name_cell",
    "website",
)
# Unless `matchdb.toml` says otherwise. The process takes a fifth more than DuckDB counts.
MEMORY_LIMIT = "2.4GB"
MOST_THREADS = 4


class Modest(Workspace):
    """A workspace that leaves room for all else that runs on a laptop."""

    @property
    def config(self) -> Config:
        config = super().config
        if config.engine.memory_limit:
            return config
        threads = config.engine.threads or min(os.cpu_count() or 1, MOST_THREADS)
        engine = config.engine.model_copy(update={"memory_limit": MEMORY_LIMIT, "threads": threads})
        return config.model_copy(update={"engine": engine})


class _Needed(Stored):
    """Sees only the partitions that `setup` builds."""

    def _partitions(self, table: Table) -> Sequence[str]:
        keys = super()._partitions(table) if table in _needed_tables() else ()
        return [
            key for key in keys if table.partitioning is not BY_EDITION or key == DEFAULT_EDITION
        ]


@cache
def _needed_tables() -> list[Table]:
    return graph.lineage([all_tables()[name] for name in READ])


def build(workspace: Workspace) -> Manifest:
    """Bring the needed tables up to date, and make them the current release."""
    assembly.require_pins(workspace)
    builder, stages = Builder(workspace, stored=_Needed(workspace)), graph.stages(_needed_tables())
    for number, stage in enumerate(stages, 1):
        units = graph.units(builder, stage).values()
        if due := [unit for unit in units if any(graph.why_due(builder, *each) for each in unit)]:
            logger.info(f"Building, step {number} of {len(stages)}")
            _build_units(builder, due)
    return _whole_release(builder) or assembly.make_current(workspace, builder)


def _build_units(builder: Builder, units: Sequence[graph.Unit]) -> None:
    with closing(build_units(builder, units)) as outcomes:
        for table, partition, outcome in outcomes:
            for check in outcome.blockers:
                raise MatchdbError(
                    f"The check {table.name}.{check.name} [{partition}] failed. {check.note} "
                    "Run `matchdb release` to see the rows at fault."
                )


def _whole_release(builder: Builder) -> Manifest | None:
    """The current release, if it has all that was just built and the rest as well."""
    if not (build := current_build(builder.workspace)):
        return None
    current, partial = read_manifest(builder.workspace, build), assembly.candidate(builder)
    is_same = current.pins == partial.pins and set(partial.files) <= set(current.files)
    return current if is_same and not current.left_for_later else None
