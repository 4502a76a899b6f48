"""The release job: for each stage, find the stale partitions and build them.

Dagster's own staleness cannot drive this: it is not transitive and ignores wide edges. Nor can one
asset job span several partitionings. So the job's steps build partitions by the same call as the
assets do, and report each as a materialization: one run, in place of one for every partition.
"""

import logging
import uuid
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import Any

import dagster as dg

from matchdb_assets.orchestration import events, review_page
from matchdb_assets.orchestration.instance import celery_workers
from matchdb_assets.orchestration.resources import (
    SharedWorkspaceResource,
    WorkspaceResource,
    plain_failures,
)
from matchdb_assets.release.assembly import make_current, require_pins
from matchdb_assets.release.catalog import all_tables
from matchdb_assets.release.documents import DOCUMENTS
from matchdb_assets.release.log import logged
from matchdb_assets.release.reading import Release
from matchdb_assets.release.review import review
from matchdb_assets.store import graph
from matchdb_assets.store.builder import Builder, Outcome
from matchdb_assets.store.fingerprints import table_code
from matchdb_assets.store.parallel import build_units
from matchdb_assets.store.records import Record, digest
from matchdb_assets.store.table import Table
from matchdb_assets.workspace import Workspace

logger = logging.getLogger(__name__)

INSTANCE_KEY = "matchdb/instance"


def _listener(context: dg.OpExecutionContext) -> str:
    """An id of the instance, kept in its own storage so that it is lost along with it."""
    storage = context.instance.daemon_cursor_storage
    if not (known := storage.get_cursor_values({INSTANCE_KEY})):
        known = {INSTANCE_KEY: uuid.uuid4().hex}
        storage.set_cursor_values(known)
    return known[INSTANCE_KEY]


def _needs_work(builder: Builder, unit: graph.Unit, listener: str) -> bool:
    """In order, so that a partition is judged only once its parents in the unit are built."""
    for table, partition in unit:
        record = builder.record(table, partition)
        if not record or record.reported_to != listener:
            return True
        if graph.why_due(builder, table, partition):
            return True
    return False


def _sync_partitions(instance: dg.DagsterInstance, builder: Builder) -> None:
    """Make Dagster's dynamic partitions those that the pins give."""
    for partitioning in {t.partitioning for t in all_tables().values()}:
        if callable(partitioning.keys):
            keys = partitioning.keys_in(builder.workspace)
            known = instance.get_dynamic_partitions(partitioning.name)
            if new := [key for key in keys if key not in known]:
                instance.add_dynamic_partitions(partitioning.name, new)
            for key in set(known) - set(keys):
                instance.delete_dynamic_partition(partitioning.name, key)


def _reports(
    instance: dg.DagsterInstance, table: Table, partition: str, record: Record
) -> Iterator[Any]:
    versions = digest(record.files), table_code(table)[:12]
    yield dg.AssetMaterialization(
        table.name,
        partition=partition,
        metadata=events.figures(record),
        tags=events.provenance(instance, *versions, events.parent_names(table)),
    )
    for result in record.checks.values():
        yield dg.AssetCheckEvaluation(
            dg.AssetKey(table.name),
            partition=partition,
            blocking=result.is_blocking,
            **events.check_fields(result),
        )


def _review(workspace: Workspace, is_released: bool) -> Iterator[Any]:
    found = review(workspace, is_released)
    yield dg.AssetMaterialization(
        review_page.REVIEW, found.verdict, review_page.review_metadata(found)
    )
    yield dg.AssetCheckEvaluation(
        dg.AssetKey(review_page.REVIEW), **review_page.publishable_check(found)
    )


def _announced(
    context: dg.OpExecutionContext,
    builder: Builder,
    listener: str,
    table: Table,
    partition: str,
    outcome: Outcome,
) -> Iterator[Any]:
    """Tell the user and Dagster of a built partition."""
    record = outcome.record
    if outcome.is_computed:
        cost = f"{record.rows:,} rows, {record.cost['seconds']:.1f} s"
        logger.info(f"Built {table.name} [{partition}]: {cost}")
    if record.reported_to != listener:
        yield from _reports(context.instance, table, partition, record)
        builder.mark_reported(table, partition, listener)


def _stage_ops(
    number: int, stage: Sequence[Table], is_on_workers: bool
) -> tuple[dg.OpDefinition, dg.OpDefinition]:
    """Workers take a unit each. Without them one step takes all, to build them side by side."""
    [(group, _)] = Counter(table.group for table in stage).most_common(1)
    description = ", ".join(table.name for table in stage)

    @dg.op(name=f"plan_{number}_{group}", out=dg.DynamicOut(list), description=description)
    def plan(
        context: dg.OpExecutionContext, store: WorkspaceResource, after: list[Any]
    ) -> Iterator[Any]:
        builder, listener = store.builder(context.run_id), _listener(context)
        with plain_failures():
            units = graph.units(builder, stage)
            due = [name for name, unit in units.items() if _needs_work(builder, unit, listener)]
        if is_on_workers:
            yield from (dg.DynamicOutput([name], name.replace("-", "_")) for name in due)
        elif due:
            yield dg.DynamicOutput(due, "all")

    @dg.op(name=f"build_{number}_{group}", out=dg.Out(list), description=description)
    def build(
        context: dg.OpExecutionContext, store: WorkspaceResource, names: list[str]
    ) -> Iterator[Any]:
        builder, listener = store.builder(context.run_id), _listener(context)
        faults: list[str] = []
        with plain_failures():
            units = graph.units(builder, stage)
            with closing(build_units(builder, map(units.__getitem__, names))) as built:
                for table, partition, outcome in built:
                    yield from _announced(context, builder, listener, table, partition, outcome)
                    faults += events.faults(table, partition, outcome.blockers)
            # Only once the stage is over, so that every failure which `accept` could take is shown.
            if faults:
                yield from _review(builder.workspace, is_released=False)
                raise dg.Failure(events.blocked(faults), allow_retries=False)
        yield dg.Output(names)

    return plan, build


@dg.op(out=dg.Out(list[Any]))
def read_pins(context: dg.OpExecutionContext, store: WorkspaceResource) -> list[Any]:
    with plain_failures():
        require_pins(store.workspace)
        _sync_partitions(context.instance, store.builder(context.run_id))
    return []


@dg.op(out=dg.Out(str))
def write_release(
    context: dg.OpExecutionContext, store: WorkspaceResource, after: list[Any]
) -> Iterator[Any]:
    """Confirm that nothing is left stale or unchecked, then move the pointer."""
    workspace = store.workspace
    with plain_failures(), logged(workspace, "release") as row:
        manifest = make_current(workspace)
        row["build"] = manifest.build
        yield dg.AssetMaterialization(
            events.CURRENT_RELEASE,
            metadata=events.release_fields(manifest),
            tags=events.provenance(context.instance, manifest.build, "", events.last_tables()),
        )
        for name, write in DOCUMENTS.items():
            path = write(Release(workspace))
            yield dg.AssetMaterialization(name, metadata=events.document_fields(path))
        yield from _review(workspace, is_released=True)
    yield dg.Output(manifest.build)


def release_job(root: str) -> dg.JobDefinition:
    workspace = Workspace(root)
    is_on_workers = workspace.config.celery is not None

    @dg.job(
        name="release",
        description="Build what is stale, check it, and make it the current release.",
        # The console is that of `matchdb ui`, whose pages have every event.
        config={"loggers": {"console": {"config": {"log_level": "ERROR"}}}},
        executor_def=(
            celery_workers().executor(workspace) if is_on_workers else dg.in_process_executor
        ),
        resource_defs={
            "store": (SharedWorkspaceResource if is_on_workers else WorkspaceResource)(root=root),
            "io_manager": dg.fs_io_manager if is_on_workers else dg.mem_io_manager,
        },
    )
    def release() -> None:
        done = read_pins()
        for number, stage in enumerate(graph.stages(list(all_tables().values())), 1):
            plan, build = _stage_ops(number, stage, is_on_workers)
            done = plan(done).map(build).collect()
        write_release(done)

    return release
