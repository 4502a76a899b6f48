"""Ending runs whose process was killed. Dagster would count them as running, and hold the queue."""

import time
from collections.abc import Iterator

import dagster as dg

from matchdb_assets.orchestration.watching import WATCH_UPSTREAM
from matchdb_assets.workspace import Workspace

# A live run holds the workspace's lock or waits for it, but for moments at its start and its end.
GRACE_SECONDS = 120
UNFINISHED = [
    dg.DagsterRunStatus.STARTING,
    dg.DagsterRunStatus.STARTED,
    dg.DagsterRunStatus.CANCELING,
]


def recovery_sensor(workspace: Workspace, release: dg.JobDefinition) -> dg.SensorDefinition:
    @dg.sensor(
        job=release, minimum_interval_seconds=60, default_status=dg.DefaultSensorStatus.RUNNING
    )
    def end_killed_runs(context: dg.SensorEvaluationContext) -> Iterator[dg.RunRequest]:
        """Marks killed runs as failed. A release that upstream's move began is tried once more."""
        instance = context.instance
        for run in instance.get_runs(dg.RunsFilter(statuses=UNFINISHED)):
            events = instance.get_records_for_run(run.run_id, limit=1, ascending=False).records
            is_quiet = all(time.time() - event.timestamp > GRACE_SECONDS for event in events)
            if is_quiet and not workspace.is_locked:
                instance.report_run_failed(run, "Its process is gone. Nothing was lost.")
                is_canceled = run.status == dg.DagsterRunStatus.CANCELING
                if run.tags.get("dagster/sensor_name") == WATCH_UPSTREAM and not is_canceled:
                    yield dg.RunRequest(run.run_id)

    return end_killed_runs
