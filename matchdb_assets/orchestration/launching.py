"""Running the release job from the command line or from Python."""

import shutil

import dagster as dg
from sqlalchemy.exc import OperationalError

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.core.progress import size_text
from matchdb_assets.orchestration.event_log import open_instance
from matchdb_assets.orchestration.instance import celery_workers, dagster_home
from matchdb_assets.orchestration.job import release_job
from matchdb_assets.workspace import Workspace

# Failures are reported once, by the caller.
QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
# DuckDB's message says all about these; the Python stack is the same for every table.
SQL_MISTAKES = ("ParserException", "BinderException", "CatalogException")


def run_release(workspace: Workspace) -> tuple[str, list[str]]:
    """Run the job on the workspace's instance. Return the run's id, and why steps failed."""
    if workspace.config.celery:
        celery_workers().Workers(workspace).require_one()
    try:
        with workspace.locked(), open_instance(dagster_home(workspace)) as home:
            result = _execute(workspace, home)
    except OperationalError as error:
        free = size_text(shutil.disk_usage(workspace.root).free)
        raise MatchdbError(
            f"Dagster could not record the run ({error.orig}). The disk has {free} free. "
            "Nothing is lost: make room, and run this again."
        ) from error
    failures = [_reason(event) for event in result.get_step_failure_events()]
    if not result.success and not failures:
        failures = [event.message or "" for event in result.all_events if event.is_failure]
    return result.run_id, failures


def _execute(
    workspace: Workspace, home: dg.DagsterInstance
) -> dg.ExecuteInProcessResult | dg.JobExecutionResult:
    root = str(workspace.root)
    if not workspace.config.celery:
        return release_job(root).execute_in_process(QUIET, instance=home, raise_on_error=False)
    job = dg.build_reconstructable_job(release_job.__module__, release_job.__name__, (root,))
    return dg.execute_job(job, home, QUIET)


def _reason(event: dg.DagsterEvent) -> str:
    failure = event.step_failure_data
    if failure.user_failure_data and failure.user_failure_data.description:
        return failure.user_failure_data.description
    cause = failure.error and (failure.error.cause or failure.error)
    if cause and cause.cls_name == dg.DagsterExecutionInterruptedError.__name__:
        return "Interrupted. What was built is kept: run this again to go on."
    if cause and (cause.cls_name or "").endswith(SQL_MISTAKES):
        return f"The SQL of the step {event.step_key} failed: {cause.message.strip()}"
    return f"The step {event.step_key} failed: {cause.to_string() if cause else event.message}"
