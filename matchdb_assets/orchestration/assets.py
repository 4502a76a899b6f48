"""Each declared table as an asset, with its partitions, lineage, schema and checks."""

import warnings
from datetime import timedelta
from functools import cache

import dagster as dg

from matchdb_assets.orchestration import events
from matchdb_assets.orchestration.resources import WorkspaceResource, plain_failures
from matchdb_assets.release.assembly import make_current
from matchdb_assets.release.catalog import all_tables
from matchdb_assets.store.checks import checks_of
from matchdb_assets.store.fingerprints import table_code
from matchdb_assets.store.inputs import all_inputs, is_aligned
from matchdb_assets.store.partitioning import Partitioning
from matchdb_assets.store.records import digest
from matchdb_assets.store.table import Table

# The IRS posts a Business Master File in most months.
MONTHLY = dg.FreshnessPolicy.time_window(timedelta(days=70), warn_window=timedelta(days=40))


@cache
def partitions_def(partitioning: Partitioning) -> dg.PartitionsDefinition[str]:
    if callable(partitioning.keys):
        return dg.DynamicPartitionsDefinition(name=partitioning.name)
    return dg.StaticPartitionsDefinition(list(partitioning.keys))


def _dependency(table: Table, name: str) -> dg.AssetDep:
    if not (parent := all_tables().get(name)):
        return dg.AssetDep(name)
    reads = [item for item in all_inputs(table) if parent in item.tables]
    if all(is_aligned(item, parent, table) for item in reads):
        return dg.AssetDep(parent.name)
    return dg.AssetDep(parent.name, partition_mapping=dg.AllPartitionMapping())


def table_asset(table: Table) -> dg.AssetsDefinition:
    partitions = partitions_def(table.partitioning)
    columns = [dg.TableColumn(c.name, c.type, c.meaning) for c in table.columns]
    with warnings.catch_warnings():
        # Partitioned checks are a preview feature.
        warnings.simplefilter("ignore", dg.PreviewWarning)
        checks = [
            dg.AssetCheckSpec(
                check.name,
                asset=table.name,
                description=check.description,
                blocking=check.is_blocking,
                partitions_def=partitions,
            )
            for check in checks_of(table)
        ]

    @dg.asset(
        name=table.name,
        group_name=table.group,
        description=table.grain,
        deps=[_dependency(table, parent) for parent in events.parent_names(table)],
        partitions_def=partitions,
        check_specs=checks,
        code_version=table_code(table)[:12],
        kinds={"duckdb"},
        metadata={"dagster/column_schema": dg.TableSchema(columns)},
    )
    def materialize(context: dg.AssetExecutionContext, store: WorkspaceResource) -> events.Result:
        with plain_failures():
            record = store.builder(context.run.run_id).build(table, context.partition_key).record
        return dg.MaterializeResult(
            metadata=events.figures(record),
            data_version=dg.DataVersion(digest(record.files)),
            check_results=[
                dg.AssetCheckResult(**events.check_fields(c)) for c in record.checks.values()
            ],
        )

    return materialize


def all_assets() -> list[dg.AssetsDefinition]:
    @dg.asset(
        name=events.CURRENT_RELEASE,
        group_name="release",
        description="The manifest and the pointer, written only if all is fresh and checked.",
        deps=events.last_tables(),
        freshness_policy=MONTHLY,
    )
    def current_release(store: WorkspaceResource) -> events.Result:
        with plain_failures():
            manifest = make_current(store.workspace)
        return dg.MaterializeResult(
            metadata=events.release_fields(manifest), data_version=dg.DataVersion(manifest.build)
        )

    return [*map(table_asset, all_tables().values()), current_release]
