"""Running the release job from the command line or from Python."""

import shutil

import dagster as dg
from sqlalchemy.exc import OperationalError

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.core.progress import size_text
from matchdb_assets.orchestration.instance import celery_workers, dagster_home
from matchdb_assets.orchestration.job import release_job
from matchdb_assets.orchestration.runs import why_failed
from matchdb_assets.workspace import Workspace

# Failures are reported once, by the caller.
QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


def run_release(workspace: Workspace) -> tuple[str, list[str]]:
    """Run the job on the workspace's instance. Return the run's id, and why steps failed."""
    if workspace.config.celery:
        celery_workers().Workers(workspace).require_one()
    try:
        with workspace.locked(), open_instance(workspace) as home:
            result = _execute(workspace, home)
    except OperationalError as error:
        free = size_text(shutil.disk_usage(workspace.root).free)
        raise MatchdbError(
            f"Dagster could not record the run ({error.orig}). The disk has {free} free. "
            "Nothing is lost: make room, and run this again."
        ) from error
    return result.run_id, why_failed(result.all_events)


def open_instance(workspace: Workspace) -> dg.DagsterInstance:
    return dg.DagsterInstance.from_config(str(dagster_home(workspace)))


def _execute(
    workspace: Workspace, home: dg.DagsterInstance
) -> dg.ExecuteInProcessResult | dg.JobExecutionResult:
    root = str(workspace.root)
    if not workspace.config.celery:
        return release_job(root).execute_in_process(QUIET, instance=home, raise_on_error=False)
    job = dg.build_reconstructable_job(release_job.__module__, release_job.__name__, (root,))
    return dg.execute_job(job, home, QUIET)
