"""Runs, and why they failed."""

from collections.abc import Iterable

import dagster as dg

from matchdb_assets.orchestration.resources import WorkspaceResource
from matchdb_assets.releasing.running import INTERRUPTED

UNFINISHED = [dg.DagsterRunStatus(name) for name in ("STARTING", "STARTED", "CANCELING")]


def unfinished_runs(instance: dg.DagsterInstance, home: WorkspaceResource) -> list[dg.DagsterRun]:
    records = instance.get_run_records(dg.RunsFilter(statuses=UNFINISHED, tags=home.run_tags))
    return [record.dagster_run for record in records]


def last_runs(
    instance: dg.DagsterInstance, home: WorkspaceResource, job: str, limit: int = 1
) -> list[dg.DagsterRun]:
    """Newest first."""
    records = instance.get_run_records(dg.RunsFilter(job_name=home.named(job)), limit=limit)
    return [record.dagster_run for record in records]


def why_failed(events: Iterable[dg.DagsterEvent]) -> list[str]:
    """The steps' reasons, or else the run's."""
    failures = [event for event in events if event.is_failure]
    steps = [_reason(event) for event in failures if event.is_step_failure]
    return steps or [event.message or "" for event in failures]


def _reason(event: dg.DagsterEvent) -> str:
    failure = event.step_failure_data
    if failure.user_failure_data and failure.user_failure_data.description:
        return failure.user_failure_data.description
    cause = failure.error and (failure.error.cause or failure.error)
    if cause and cause.cls_name == dg.DagsterExecutionInterruptedError.__name__:
        return INTERRUPTED
    return f"The step {event.step_key} failed: {cause.to_string() if cause else event.message}"
