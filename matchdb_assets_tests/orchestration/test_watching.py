"""The sensor and the other definitions, evaluated without a daemon."""

import os

import dagster as dg
import pytest
from dagster._core.instance.ref import InstanceRef

from matchdb_assets import api, sample
from matchdb_assets.orchestration import recovery
from matchdb_assets.orchestration.definitions import definitions_for
from matchdb_assets.orchestration.event_log import open_instance
from matchdb_assets.orchestration.instance import dagster_home
from matchdb_assets.pins.index import read_index
from matchdb_assets_tests.remote.servers import files_in, serving, without_pauses


def tick(workspace):
    sensor = definitions_for(workspace).resolve_sensor_def("watch_upstream")
    return sensor(dg.build_sensor_context())


def served_over_http(workspace, server):
    settings = workspace.config_path.read_text()
    workspace.config_path.write_text(settings.replace('"upstream"', f'"{server.url}"'))


def test_a_touched_but_identical_file_asks_for_nothing(bmf_sample, copy_of):
    workspace = copy_of(bmf_sample)
    path = next((workspace.root / "upstream").rglob("eo1.csv"))
    with serving(files_in(workspace.root / "upstream")) as server:
        served_over_http(workspace, server)
        assert not tick(workspace).run_requests
        server.requests.clear()
        os.utime(path, (path.stat().st_mtime + 60,) * 2)
        assert not tick(workspace).run_requests
        assert not tick(workspace).run_requests
    assert len(server.seen("^GET .*eo1")) == 1
    assert len(read_index(workspace, "irs_bmf").pins) == 1


def test_a_source_that_is_down_is_reported_and_retried_and_blocks_no_other(tmp_path, monkeypatch):
    without_pauses(monkeypatch, 0)
    workspace = api.init(tmp_path, sample=True, sources=["e_postcard", "irs_bmf"])
    sample.next_month(workspace.root / "upstream")
    with serving(files_in(workspace.root / "upstream")) as server:
        served_over_http(workspace, server)
        server.fail("500", "postcard", times=99)
        down = tick(workspace)
        server.mend()
        up = tick(workspace)

    assert workspace.config.sources["irs_bmf"] == "2026-11"
    assert [result.asset_events[1].passed for result in (down, up)] == [False, True]
    [row] = down.asset_events[1].metadata["why"].records
    assert row.data["source"] == "e_postcard"
    assert "500" in row.data["error"]
    # Only a full answer keeps the upstream fresh, and one move has one run key.
    assert [type(r.asset_events[0]) for r in (down, up)] == [
        dg.AssetObservation,
        dg.AssetMaterialization,
    ]
    assert down.run_requests[0].run_key == up.run_requests[0].run_key


def test_a_killed_run_is_ended_and_a_live_one_is_not(workspace, monkeypatch):
    sensor = definitions_for(workspace).resolve_sensor_def("end_killed_runs")
    with dg.instance_for_test() as instance:
        tags = {"dagster/sensor_name": "watch_upstream"}
        run = instance.add_run(
            dg.DagsterRun("release", status=dg.DagsterRunStatus.STARTED, tags=tags)
        )
        instance.report_engine_event("Its last words", run)
        context = dg.build_sensor_context(instance)

        assert not list(sensor(context))
        monkeypatch.setattr(recovery, "GRACE_SECONDS", 0)
        with workspace.locked():
            assert not list(sensor(context))
        assert len(list(sensor(context))) == 1
        assert instance.get_run_by_id(run.run_id).is_failure


def test_every_sensor_has_a_thread_so_that_a_download_holds_up_no_other(workspace):
    with open_instance(dagster_home(workspace)) as instance:
        settings = instance.get_sensor_settings()
    assert settings["use_threads"]
    assert settings["num_workers"] >= len(list(definitions_for(workspace).sensors))


@pytest.mark.parametrize("extra", ["", "[celery]\nredis = '$R'\npostgres = 'postgresql:///db'"])
def test_the_instance_has_its_settings_at_a_path_with_brackets(workspace, extra):
    workspace.config_path.write_text(f"{workspace.config_path.read_text()}\n{extra}")
    found = InstanceRef.from_dir(str(dagster_home(workspace)))
    assert found.settings["telemetry"] == {"enabled": False}
    if extra:
        assert found.local_artifact_storage.base_dir == str(workspace.dagster_home / "shared")


def test_publishing_is_a_persons_act(bmf_sample, copy_of, tmp_path):
    workspace = copy_of(bmf_sample)
    definitions = definitions_for(workspace)
    dg.Definitions.validate_loadable(definitions)
    automatic = definitions.resolve_sensor_def("publish_automatically")
    assert automatic.default_status == dg.DefaultSensorStatus.STOPPED
    assert automatic(dg.build_sensor_context()).run_key == api.status(workspace.root)["build"]

    keys = [dg.AssetKey(name) for name in ("database_slim", "published_release")]
    config = {"ops": {"published_release": {"config": {"remote": str(tmp_path / "remote")}}}}
    result = definitions.resolve_implicit_global_asset_job_def().execute_in_process(
        config, asset_selection=keys, raise_on_error=False
    )
    assert [event.step_key for event in result.get_step_failure_events()] == ["published_release"]
    assert api.status(workspace.root)["databases"]
    assert not (tmp_path / "remote").exists()


def test_the_schedule_notices_a_file_that_the_remote_has_lost(bmf_sample, copy_of):
    workspace = copy_of(bmf_sample)
    schedule = definitions_for(workspace).resolve_schedule_def("check_remote")
    assert isinstance(schedule(dg.build_schedule_context()), dg.SkipReason)
    settings = workspace.config_path.read_text()
    workspace.config_path.write_text(settings.replace("[publish]", '[publish]\nremote = "remote"'))
    assert isinstance(schedule(dg.build_schedule_context()), dg.RunRequest)

    api.upload(check=False, data=workspace.root)
    next((workspace.root / "remote" / "objects").iterdir()).unlink()
    result = definitions_for(workspace).resolve_job_def(schedule.job_name).execute_in_process()
    [check] = result.get_asset_check_evaluations()
    assert not check.passed
    assert "There is no file" in check.description
