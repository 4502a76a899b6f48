"""Partitions built by Celery workers. This module needs the `celery` extra."""

import logging
import os
import threading
import time
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Any

from celery import Celery
from celery.exceptions import WorkerLostError
from kombu.exceptions import ChannelError, OperationalError

from matchdb_assets.catalog import all_tables
from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.core.fingerprint import fingerprint
from matchdb_assets.manifests import installed_versions
from matchdb_assets.store.builder import Builder, Outcome
from matchdb_assets.store.code import package_version
from matchdb_assets.store.graph import why_due
from matchdb_assets.store.runner import Crew
from matchdb_assets.store.table import Partition
from matchdb_assets.workspace import Workspace
from matchdb_assets.workspace.folder import IN_USE, is_held

logger = logging.getLogger(__name__)

TASK = "build"
N_TRIES = 3
N_HANDED_OUT = 32
POLL_SECONDS, REPLY_SECONDS = 0.1, 2.0


def queue() -> str:
    """Named for the code and libraries, so that a worker from before an upgrade gets no task."""
    return f"matchdb-{fingerprint(package_version(), installed_versions())[:12]}"


def celery_app(workspace: Workspace) -> Any:
    if not (settings := workspace.config.celery):
        raise MatchdbError(f"{workspace.config_path} has no [celery] section.")
    redis = os.path.expandvars(settings.redis)
    app = Celery(broker=redis, backend=redis, set_as_current=False)
    # Tasks are long, so a busy worker must not hold one that an idle worker could take.
    app.conf.update(task_default_queue=queue(), worker_disable_prefetch=True)
    # A question to the workers holds two connections, so threads would deadlock on a limited pool.
    app.conf.broker_pool_limit = None
    return app


def serve(workspace: Workspace, n_tasks: int) -> None:
    """Be a worker until stopped."""

    def build(root: str, run: str, table: str, key: str, ticket: str) -> bool:
        if not (Path(ticket).is_dir() and is_held(Path(ticket, IN_USE))):
            raise MatchdbError("The release that asked for it has ended.")
        return Builder(Workspace(root), run).build(all_tables()[table], key).is_computed

    app = celery_app(workspace)
    app.task(name=TASK)(build)
    options = ["--concurrency", str(n_tasks), "--hostname", f"{queue()}-{uuid.uuid4().hex[:6]}@%h"]
    app.worker_main(["worker", *options, "--without-gossip", "--without-mingle"])


class Workers(Crew):
    """Each of the runner's threads hands a partition to a worker, and waits for it."""

    def __init__(self, builder: Builder, silence_seconds: float) -> None:
        super().__init__(builder)
        self._app, self._silence_seconds = celery_app(builder.workspace), silence_seconds
        self._is_stopped = threading.Event()
        try:
            ours = {"pattern": f"{queue()}-*", "matcher": "glob"}
            replies = self._app.control.ping(timeout=5 * REPLY_SECONDS, limit=1, **ours)
        except OperationalError as error:
            raise MatchdbError(f"Redis does not answer ({error}). Check [celery].") from error
        if not replies:
            raise MatchdbError(
                "No worker answers that runs this code. Start one with `matchdb worker`; after an "
                "upgrade, restart them."
            )

    def size(self) -> int:
        return N_HANDED_OUT

    def share_cores(self, n_busy: int) -> None:
        """A worker has its own."""

    def interrupt(self, thread: threading.Thread) -> None:
        self._is_stopped.set()

    def build(self, partition: Partition) -> Outcome:
        """If no worker owns up to the task, it is sent again: a repeat is harmless."""
        builder = self.builder
        if not why_due(builder, *partition):
            return builder.build(*partition)
        about = [str(builder.workspace.root), builder.run, partition.table.name, partition.key]
        for _ in range(N_TRIES):
            # A message can outlive this process in the queue. Its ticket cannot.
            with builder.workspace.scratch_folder() as ticket:
                task = self._app.send_task(TASK, [*about, str(ticket)])
                is_finished = self._is_finished(task)
            if is_finished and not task.successful():
                raise MatchdbError(f"A worker failed to build {partition}: {task.result}")
            if is_finished:
                return Outcome(builder.stored.read_again(*partition), task.result, [])
            task.revoke(terminate=True, signal="SIGKILL")
            logger.warning(f"The worker on {partition} is gone. Sending the task again.")
        raise MatchdbError(f"{N_TRIES} workers died in {partition}. Check their memory.")

    def _is_finished(self, task: Any) -> bool:
        """Silence counts the second time, since a task may be between the queue and a worker."""
        asked_at, n_silences = time.monotonic(), 0
        while not task.ready() and n_silences < 2:
            if self._is_stopped.wait(POLL_SECONDS):
                task.revoke(terminate=True, signal="SIGKILL")
                # The workspace stays locked until the worker has stopped writing.
                while self._is_held(task):
                    time.sleep(POLL_SECONDS)
                raise InterruptedError
            if time.monotonic() - asked_at > self._silence_seconds / 2:
                n_silences = 0 if self._n_queued() or self._is_held(task) else n_silences + 1
                asked_at = time.monotonic()
        return bool(task.ready()) and not isinstance(task.result, WorkerLostError)

    def _is_held(self, task: Any) -> bool:
        workers = self._app.control.inspect(timeout=REPLY_SECONDS)
        return any((workers.query_task(task.id) or {}).values())

    def _n_queued(self) -> int:
        with self._app.connection_for_read() as connection, suppress(ChannelError):
            return int(
                connection.default_channel.queue_declare(queue(), passive=True).message_count
            )
        return 0
