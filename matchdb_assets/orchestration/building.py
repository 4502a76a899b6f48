"""The release job, and the building inside a step that it shares with the assets."""

import time
from collections.abc import Generator, Iterable, Iterator
from typing import Any

import dagster as dg

from matchdb_assets.catalog import all_tables
from matchdb_assets.orchestration.instance import celery_workers
from matchdb_assets.orchestration.reporter import Reporter
from matchdb_assets.orchestration.resources import WorkspaceResource, plain_failures
from matchdb_assets.releasing import running
from matchdb_assets.releasing.writing import write_release
from matchdb_assets.store import graph
from matchdb_assets.store.table import Partition

RELEASE = "release"
# Reports go in batches, since each question to Dagster costs as much as a small partition does.
REPORT_SECONDS = 5


def release_job(home: WorkspaceResource) -> dg.JobDefinition:
    """Dagster's own staleness cannot drive it, nor can one asset job span several partitionings. So
    one step builds and reports partitions as the assets do: one run, and not hundreds."""

    @dg.op(name=home.named("build_release"), out=dg.Out(dg.Nothing))
    def step(context: dg.OpExecutionContext, matchdb: WorkspaceResource) -> Iterator[Any]:
        reporter = Reporter(matchdb, context.instance, context)
        with plain_failures():
            yield from build_release(reporter)
            reporter.everything()
            yield from reporter.checks()

    return home.job(
        RELEASE, step, "Build what is stale, check it, and make it the current release."
    )


def build_release(reporter: Reporter) -> Generator[dg.AssetCheckEvaluation, None, str]:
    """Returns the build."""
    builder = reporter.builder
    reporter.dynamic_partitions()
    yield from build(reporter, graph.partitions_of(builder, all_tables().values()))
    return write_release(builder.workspace)


def build(
    reporter: Reporter, targets: Iterable[Partition], own: Partition | None = None
) -> Iterator[dg.AssetCheckEvaluation]:
    """Build and report the targets and all that they read. `own` is left for the asset's result.

    Nothing is yielded while threads are at work: Dagster cancels a run by abandoning its step at a
    `yield`, and they would go on writing after the lock was freed.
    """
    builder, celery = reporter.builder, reporter.builder.workspace.config.celery
    crew = celery_workers().Workers(builder, celery.silence_seconds) if celery else None
    untold: list[Partition] = []
    told_at = time.monotonic()

    def tell(partition: Partition) -> None:
        nonlocal told_at
        if partition != own:
            untold.append(partition)
        if time.monotonic() > told_at + REPORT_SECONDS:
            reporter.built(untold)
            untold.clear()
            told_at = time.monotonic()

    fault = running.build(builder, targets, crew, tell)
    reporter.built(untold)
    if fault:
        reporter.everything()
    yield from reporter.checks()
    if fault:
        raise dg.Failure(fault, allow_retries=False)
