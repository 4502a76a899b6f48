"""Running the release job from the command line or from Python."""

import dagster as dg

from matchdb_assets.orchestration.instance import dagster_home
from matchdb_assets.orchestration.job import release_job
from matchdb_assets.orchestration.resources import Store
from matchdb_assets.workspace import Workspace

# Failures are reported once, by the caller.
QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


def run_release(workspace: Workspace) -> tuple[str, list[str]]:
    """Run the job on the workspace's instance. Return the run's id, and why steps failed."""
    with workspace.locked(), dg.DagsterInstance.from_config(str(dagster_home(workspace))) as home:
        job = release_job(Store(root=str(workspace.root)))
        result = job.execute_in_process(QUIET, instance=home, raise_on_error=False)
    failures = [_reason(event) for event in result.get_step_failure_events()]
    if not result.success and not failures:
        failures = [event.message or "" for event in result.all_events if event.is_failure]
    return result.run_id, failures


def _reason(event: dg.DagsterEvent) -> str:
    failure = event.step_failure_data
    if failure.user_failure_data and failure.user_failure_data.description:
        return failure.user_failure_data.description
    cause = failure.error and (failure.error.cause or failure.error)
    return f"The step {event.step_key} failed: {cause.to_string() if cause else event.message}"
