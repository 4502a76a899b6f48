"""Building just what matching, search and lookup read, by the steps of a whole release."""

import logging
import os
from contextlib import closing
from typing import TYPE_CHECKING

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.references.spec import BY_EDITION, DEFAULT_EDITION
from matchdb_assets.release.catalog import all_tables
from matchdb_assets.store import graph
from matchdb_assets.store.builder import Builder
from matchdb_assets.store.parallel import build_units
from matchdb_assets.store.table import Table
from matchdb_assets.workspace import Workspace

if TYPE_CHECKING:
    from matchdb_assets.workspace.config import Config

logger = logging.getLogger(__name__)

# With all that they are made from, these are the tables that those commands read.
READ = (
    "match_index",
    "search_index",
    "address_compact",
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
    def config(self) -> "Config":
        config = super().config
        if config.engine.memory_limit:
            return config
        threads = config.engine.threads or min(os.cpu_count() or 1, MOST_THREADS)
        engine = config.engine.model_copy(update={"memory_limit": MEMORY_LIMIT, "threads": threads})
        return config.model_copy(update={"engine": engine})


def needed_partitions(builder: Builder) -> set[tuple[Table, str]]:
    return {
        (table, partition)
        for table in graph.lineage([all_tables()[name] for name in READ])
        for partition in builder.partitions(table)
        if table.partitioning is not BY_EDITION or partition == DEFAULT_EDITION
    }


def build(builder: Builder, partitions: set[tuple[Table, str]]) -> int:
    """Bring the partitions up to date, and return how many had to be computed."""
    stages, n_computed = graph.stages([*{table for table, _ in partitions}]), 0
    for number, stage in enumerate(stages, 1):
        units = [
            [each for each in unit if each in partitions]
            for unit in graph.units(builder, stage).values()
        ]
        due = [unit for unit in units if any(graph.why_due(builder, *each) for each in unit)]
        if due:
            logger.info(f"Building, step {number} of {len(stages)}")
        with closing(build_units(builder, due)) as outcomes:
            for table, partition, outcome in outcomes:
                n_computed += outcome.is_computed
                for check in outcome.blockers:
                    raise MatchdbError(
                        f"The check {table.name}.{check.name} [{partition}] failed. {check.note} "
                        "`matchdb release` shows the rows at fault"
                    )
    return n_computed
