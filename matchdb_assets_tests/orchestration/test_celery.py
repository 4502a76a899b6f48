"""A release on real Celery workers and Redis, each worker on a host of its own."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest

from matchdb_assets import api
from matchdb_assets.catalog import all_tables
from matchdb_assets.manifests import current_build
from matchdb_assets.orchestration import workers
from matchdb_assets.orchestration.launching import open_instance
from matchdb_assets.orchestration.workers import celery_app
from matchdb_assets.store.builder import Builder
from matchdb_assets.store.table import Partition
from matchdb_assets_tests.builders import matchdb
from matchdb_assets_tests.orchestration import hosts
from matchdb_assets_tests.remote.servers import free_port
from tools import loopback


def n_tasks_by_worker(control):
    return [sum(each["total"].values()) for each in control.inspect(timeout=5).stats().values()]


def wait_for_workers(workspace, n_workers):
    control = celery_app(workspace).control
    assert any(len(control.ping(timeout=2)) == n_workers for _ in range(60))
    return control


def frozen_midway(workspace, control, release):
    """Stop a worker's process inside a task, once some files are built. Returns its pid."""

    def building():
        active = control.inspect(timeout=1, limit=2).active() or {}
        tasks = [task for tasks in active.values() for task in tasks]
        return {task["id"]: task["worker_pid"] for task in tasks}

    while not release.done():
        time.sleep(0.05)
        for task, pid in building().items() if len(list(workspace.objects.glob("*"))) > 20 else ():
            os.kill(pid, signal.SIGSTOP)
            # A task still counts as active for a moment after it has stored its result.
            if task in building() and not control.app.AsyncResult(task).ready():
                return pid
            os.kill(pid, signal.SIGCONT)
    pytest.fail(f"The release ended first: {release.result().stderr}")


@pytest.fixture
def cluster(tmp_path):
    """A workspace whose Redis is at the hub of a network, and a way to start its two workers."""
    workspace = api.init(tmp_path / "data", sample=True, sources=["irs_bmf"])
    with ExitStack() as stack:
        names = stack.enter_context(hosts.network(2))
        section = stack.enter_context(loopback.redis(hosts.HUB_ADDRESS)) | {"silence_seconds": 4}
        stack.enter_context(loopback.configured(workspace, section))

        def start_workers():
            for name in names:
                command = ["ip", "netns", "exec", name, *loopback.worker_command(workspace)]
                stack.enter_context(loopback.running(command))
            return wait_for_workers(workspace, 2)

        yield workspace, start_workers


@pytest.mark.slow
@pytest.mark.parametrize("killed", [None, "worker", "its child"])
def test_two_workers_give_the_build_of_one_process(bmf_sample, cluster, killed):
    workspace, start_workers = cluster
    if not killed:
        refused = matchdb("release", "--data", workspace.root, check=False)
        assert "No worker answers" in refused.stderr
    control = start_workers()
    with ThreadPoolExecutor() as pool:
        release = pool.submit(matchdb, "release", "--data", workspace.root)
        if killed:
            child = frozen_midway(workspace, control, release)
            assert workspace.is_locked
            os.kill(-os.getpgid(child) if killed == "worker" else child, signal.SIGKILL)

        assert ("Sending the task again" in release.result().stderr) == bool(killed)
        assert all(n_tasks_by_worker(control))
    assert current_build(workspace)[-8:] == current_build(bmf_sample)[-8:]


@pytest.mark.slow
def test_a_canceled_release_stops_its_workers_before_it_ends(cluster):
    workspace, start_workers = cluster
    control = start_workers()
    command = [Path(sys.executable).with_name("matchdb"), "release", "--data", workspace.root]
    with subprocess.Popen(command) as process, ThreadPoolExecutor() as pool:
        child = frozen_midway(workspace, control, pool.submit(process.wait))
        process.send_signal(signal.SIGINT)
    assert process.returncode == 1
    assert not psutil.pid_exists(child) or psutil.Process(child).status() == "zombie"


@pytest.mark.slow
def test_a_worker_from_before_an_upgrade_gets_no_task(workspace, monkeypatch):
    monkeypatch.setattr(workers, "REPLY_SECONDS", 0.5)
    with (
        loopback.redis() as section,
        loopback.configured(workspace, section),
        loopback.running(loopback.worker_command(workspace)),
    ):
        [[taken]] = wait_for_workers(workspace, 1).inspect().active_queues().values()
        assert taken["name"] == workers.queue()
        workers.Workers(Builder(workspace), 60)

        monkeypatch.setattr(workers, "installed_versions", lambda: {"duckdb": "later"})
        assert taken["name"] != workers.queue()
        with pytest.raises(api.MatchdbError, match="after an upgrade, restart"):
            workers.Workers(Builder(workspace), 60)


@pytest.mark.slow
def test_a_slow_worker_is_not_taken_for_gone(bmf_sample, copy_of, caplog):
    workspace = copy_of(bmf_sample)
    (workspace.records / "tables/census/all.json").unlink()
    with (
        loopback.redis() as section,
        loopback.configured(workspace, section),
        loopback.running(loopback.worker_command(workspace)),
        ThreadPoolExecutor() as pool,
    ):
        [stats] = wait_for_workers(workspace, 1).inspect(timeout=5).stats().values()
        [child], crew = stats["pool"]["processes"], workers.Workers(Builder(workspace), 1)
        os.kill(child, signal.SIGSTOP)
        built = pool.submit(crew.build, Partition(all_tables()["census"], "all"))
        time.sleep(4 * workers.REPLY_SECONDS)
        os.kill(child, signal.SIGCONT)
        assert built.result().is_computed
    assert "is gone" not in caplog.text


@pytest.fixture
def postgres():
    """The address of an empty database."""
    # Debian keeps the programs off the PATH, and they refuse to run as root.
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"), default=Path())
    user, port = {"user": "nobody"} if os.getuid() == 0 else {}, free_port()
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, **user)
        create = [programs / "initdb", "-D", folder, "-U", "matchdb", "-A", "trust", "-E", "UTF8"]
        subprocess.run([*create, "--no-sync"], check=True, cwd=folder, **user)
        serve = [programs / "postgres", "-D", folder, "-k", folder, "-h", "127.0.0.1", "-p", port]
        with loopback.running(serve, signal.SIGINT, cwd=folder, **user):
            loopback.wait_for("127.0.0.1", port)
            yield f"postgresql://matchdb@127.0.0.1:{port}/postgres"


@pytest.mark.slow
def test_postgres_holds_the_instance_if_it_is_named(bmf_sample, copy_of, postgres):
    workspace = copy_of(bmf_sample)
    (workspace.records / "tables/census/all.json").unlink()
    with (
        loopback.redis() as section,
        loopback.configured(workspace, section | {"postgres": postgres}),
        loopback.running(loopback.worker_command(workspace)),
    ):
        wait_for_workers(workspace, 1)
        assert [each["asset"] for each in api.release(workspace.root).materialized] == ["census"]
        with open_instance(workspace) as instance:
            assert [run.is_success for run in instance.get_runs()] == [True]
    with open_instance(workspace) as own:
        assert not own.get_runs()


@pytest.mark.slow
def test_a_task_that_outlived_its_release_writes_nothing(bmf_sample, copy_of):
    workspace = copy_of(bmf_sample)
    (record := workspace.records / "tables/census/all.json").unlink()
    with loopback.redis() as section, loopback.configured(workspace, section):
        with workspace.scratch_folder() as ticket:
            about = [str(workspace.root), "ended", "census", "all", str(ticket)]
            task = celery_app(workspace).send_task(workers.TASK, about)
        with loopback.running(loopback.worker_command(workspace)):
            assert "has ended" in str(task.get(timeout=120, propagate=False))
    assert not record.exists()


def test_a_redis_that_does_not_answer_is_named(bmf_sample, copy_of):
    workspace, port = copy_of(bmf_sample), free_port()
    # With nothing stale, no worker would be asked.
    (workspace.records / "tables/census/all.json").unlink()
    section = {"redis": f"redis://127.0.0.1:{port}"}
    with (
        loopback.configured(workspace, section),
        pytest.raises(api.MatchdbError, match="Redis does not answer"),
    ):
        api.release(workspace.root)
