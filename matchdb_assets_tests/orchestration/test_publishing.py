"""Upload, rollback and fetch-back, as Dagster runs and shows them."""

import dagster as dg
import pytest

from matchdb_assets import api
from matchdb_assets.release import manifest as manifests
from matchdb_assets.release.reading import Release
from matchdb_assets.remote.reading import Remote
from matchdb_assets_tests.orchestration.views import configure
from matchdb_assets_tests.remote.test_upload import renamed


@pytest.fixture
def builds(released):
    """An older build and the current one, both published at `remote`."""
    workspace = released.workspace
    new = manifests.current_build(workspace)
    old = renamed(workspace, files=Release(workspace).entries("report"))
    configure(workspace, publish={"remote": "remote"})
    api.upload(check=False, data=workspace.root)
    manifests.point_at(workspace, new)
    api.upload(check=False, data=workspace.root)
    return old, new


def test_after_a_rollback_the_published_release_is_behind(released, builds, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    old, new = builds
    released.tick("follow_store")
    assert released.status("published_release") == "FRESH"

    assert released.run("rollback", {"move_pointer": {"build": old, "remote": "remote"}}).success
    assert Remote(released.workspace.root / "remote").pointer().build == old
    assert released.status("published_release") == "STALE"
    assert isinstance(released.tick("publish_automatically"), dg.SkipReason)

    api.rollback(new, data=released.workspace.root)
    released.tick("follow_store")
    assert "released and published" in released.latest("status").metadata["summary"].value
    assert released.status("published_release") == "FRESH"


def test_a_fetch_back_that_misses_a_file_fails_its_run(released, builds):
    schedule = released.definitions.resolve_schedule_def("check_remote")
    assert isinstance(schedule(dg.build_schedule_context()), dg.RunRequest)
    [entry, *_] = Release(released.workspace).entries("report")
    (released.workspace.root / "remote" / "objects" / entry.name).unlink()
    assert not released.run(schedule.job_name).success
    assert "There is no file" in released.check("published_release", "fetched_back").description


def test_an_automatic_upload_that_fails_is_tried_three_times(released):
    for _ in range(3):
        request = released.tick("publish_automatically")
        job = released.definitions.resolve_job_def("upload")
        result = job.execute_in_process(
            request.run_config, released.instance, raise_on_error=False, tags=request.tags
        )
        assert "Name the remote" in str(result.get_step_failure_events())
    assert "Waiting for the maintainer" in released.tick("publish_automatically").skip_message
