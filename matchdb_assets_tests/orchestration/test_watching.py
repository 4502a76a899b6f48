"""The sensors that start releases, and the webhook, evaluated without a daemon."""

import json
import os

import dagster as dg
import pytest
from dagster._core.instance.ref import InstanceRef
from werkzeug.wrappers import Request, Response

from matchdb_assets import api, sample
from matchdb_assets.orchestration import watching
from matchdb_assets.orchestration.definitions import defs
from matchdb_assets.orchestration.instance import dagster_home
from matchdb_assets.orchestration.launching import open_instance
from matchdb_assets.pins.index import read_index
from matchdb_assets_tests.builders import write_bmf
from matchdb_assets_tests.orchestration.views import Deployment, configure
from matchdb_assets_tests.remote.servers import files_in, serving, without_pauses


@pytest.fixture
def webhook():
    @Request.application
    def app(request):
        server.posts.append(json.loads(request.data))
        return Response()

    with serving(app) as server:
        server.posts = []
        yield server


def add_run(instance, request, status):
    tags = request.tags | {"matchdb/key_prefix": "none"}
    return instance.add_run(dg.DagsterRun("release", status=dg.DagsterRunStatus(status), tags=tags))


def test_a_touched_but_identical_file_asks_for_nothing(released):
    workspace = released.workspace
    path = next((workspace.root / "upstream").rglob("eo1.csv"))
    with serving(files_in(workspace.root / "upstream")) as server:
        configure(workspace, mirror=server.url)
        assert "Up to date" in released.tick("watch_upstream").skip_message
        server.requests.clear()
        os.utime(path, (path.stat().st_mtime + 60,) * 2)
        for _ in range(2):
            assert "Up to date" in released.tick("watch_upstream").skip_message
    assert len(server.seen("^GET .*eo1")) == 1
    assert len(read_index(workspace, "irs_bmf").pins) == 1


def test_a_source_that_is_down_is_named_and_retried_and_blocks_no_other(
    tmp_path, monkeypatch, instance, webhook
):
    without_pauses(monkeypatch, 0)
    workspace = api.init(tmp_path, sample=True, sources=["e_postcard", "irs_bmf"])
    sample.next_month(workspace.root / "upstream")
    with serving(files_in(workspace.root / "upstream")) as server:
        mirror = server.url.replace("://", "://user:made-up@")
        configure(workspace, mirror=mirror, notify={"webhook": webhook.url})
        deployment = Deployment(workspace, instance)
        server.fail("500", "postcard", times=99)
        add_run(instance, deployment.tick("watch_upstream"), "NOT_STARTED")
        assert workspace.config.sources["irs_bmf"] == "2026-11"
        assert not deployment.check("upstream", "answered").passed
        for n_posts in (0, 1, 1):
            assert "e_postcard is down" in deployment.tick("watch_upstream").skip_message
            deployment.tick("follow_store")
            assert [post["event"] for post in webhook.posts] == ["source_down"] * n_posts
        assert "500" in webhook.posts[0]["text"]
        assert "made-up" not in webhook.posts[0]["text"]
        assert "500" in deployment.latest("status").metadata["down"].value
        server.mend()
        assert "down" not in deployment.tick("watch_upstream").skip_message


def test_a_blocked_release_waits_for_accept_and_says_so(workspace, instance, webhook, tmp_path):
    path = write_bmf(
        tmp_path / "eo1.csv", [{"EIN": f"1000000{n:02}", "NAME": "A"} for n in range(99)]
    )
    path.write_text(path.read_text() + "1,2,3\n" * 20)
    api.pin("irs_bmf", "2026-01", [path], data=workspace.root)
    configure(workspace, mirror=str(tmp_path), notify={"webhook": webhook.url})
    deployment, title = Deployment(workspace, instance), "irs_bmf_ledger.malformed_rows [2026-01]"

    result = deployment.run("release", tags=deployment.tick("watch_upstream").tags)
    assert "launch the job `accept`" in str(result.get_step_failure_events())
    for sensor in ("watch_upstream", "end_killed_runs"):
        assert f"accept the failed check {title}" in deployment.tick(sensor).skip_message
    webhook.fail("500", "POST")
    for n_posts in (0, 1, 1):
        deployment.tick("follow_store")
        assert [post["event"] for post in webhook.posts] == ["release_blocked"] * n_posts

    for check, is_taken in ((title.replace("-01", "-02"), False), (title, True)):
        config = {"accept_check": {"check": check, "reason": "Known."}}
        assert deployment.run("accept", config).success == is_taken
    assert isinstance(deployment.tick("end_killed_runs"), dg.RunRequest)
    assert isinstance(deployment.tick("watch_upstream"), dg.SkipReason)


def test_a_release_is_asked_for_until_it_is_made(released, monkeypatch, webhook):
    workspace, instance = released.workspace, released.instance
    configure(workspace, notify={"webhook": webhook.url})
    sample.next_month(workspace.root / "upstream")
    request = released.tick("watch_upstream")
    assert request.run_key is None
    run = add_run(instance, request, "STARTED")
    theirs = instance.add_run(dg.DagsterRun("other", status=dg.DagsterRunStatus.STARTED))
    instance.report_engine_event("Its last words", run)
    assert "Waiting for a run" in released.tick("watch_upstream").skip_message
    assert isinstance(released.tick("end_killed_runs"), dg.SkipReason)

    monkeypatch.setattr(watching, "GRACE_SECONDS", 0)
    with workspace.locked():
        assert isinstance(released.tick("end_killed_runs"), dg.SkipReason)
    for _ in range(2):
        add_run(instance, released.tick("end_killed_runs"), "STARTED")
    assert "keeps failing" in released.tick("end_killed_runs").skip_message
    assert not instance.get_run_by_id(theirs.run_id).is_finished
    released.tick("follow_store")
    [post] = webhook.posts
    assert (post["event"], "Its process is gone" in post["text"]) == ("release_failed", True)

    add_run(instance, released.tick("watch_upstream"), "CANCELED")
    assert isinstance(released.tick("end_killed_runs"), dg.SkipReason)
    assert isinstance(released.tick("watch_upstream"), dg.RunRequest)


def test_every_sensor_has_a_thread_and_all_but_publishing_are_on(workspace, monkeypatch):
    monkeypatch.setenv("MATCHDB_DATA", str(workspace.root))
    with open_instance(workspace) as instance:
        settings, sensors = instance.get_sensor_settings(), defs().sensors
    assert settings["use_threads"]
    assert settings["num_workers"] >= len(sensors)
    assert [s.name for s in sensors if s.default_status.name != "RUNNING"] == [
        "publish_automatically"
    ]


@pytest.mark.parametrize("extra", ["", "[celery]\nredis = '$R'\npostgres = 'postgresql:///db'"])
def test_the_instance_has_its_settings_at_a_path_with_brackets(workspace, extra):
    workspace.config_path.write_text(f"{workspace.config_path.read_text()}\n{extra}")
    found = InstanceRef.from_dir(str(dagster_home(workspace)))
    assert found.settings["telemetry"] == {"enabled": False}
