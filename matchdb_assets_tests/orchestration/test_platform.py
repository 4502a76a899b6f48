"""The platform as it is run: `matchdb ui` with its daemon, an HTTP upstream, S3 and a browser.

The two tests share one daemon.
"""

import csv
import os
import shutil
from contextlib import ExitStack

import pytest

from matchdb_assets import api, sample
from matchdb_assets.manifests import current_build
from matchdb_assets.release.assembly import built
from matchdb_assets.remote.reading import Remote
from matchdb_assets.store.builder import Builder
from matchdb_assets.workspace import Workspace
from matchdb_assets_tests.builders import matchdb, matchdb_json
from matchdb_assets_tests.orchestration.running import (
    browsing,
    next_month,
    running_ui,
    serve,
    until,
)
from matchdb_assets_tests.orchestration.views import configure
from matchdb_assets_tests.remote.servers import files_in, new_bucket, s3_app, serving


@pytest.fixture(scope="module")
def platform(bmf_sample, tmp_path_factory):
    """A running platform whose first release is published."""
    folder = tmp_path_factory.mktemp("platform")
    workspace = Workspace(shutil.copytree(bmf_sample.root, folder / "maintainer"))
    with ExitStack() as stack:
        upstream = stack.enter_context(serving(files_in(workspace.root / "upstream")))
        s3 = stack.enter_context(serving(s3_app()))
        stack.enter_context(pytest.MonkeyPatch.context()).setenv("AWS_ENDPOINT_URL", s3.url)
        remote = new_bucket(s3)
        configure(
            workspace, mirror=upstream.url, watch={"every_minutes": 0.1}, publish={"remote": remote}
        )
        api.upload(check=False, data=workspace.root)
        platform = stack.enter_context(running_ui(workspace))
        platform.remote = remote
        yield platform


def records(workspace):
    return {(table.name, key): record for table, key, record in built(Builder(workspace))}


def test_upstream_moves_and_the_release_reaches_a_user_who_can_be_rolled_back(platform, tmp_path):
    workspace = platform.workspace
    old, before = current_build(workspace), records(workspace)
    platform.says("watch_upstream", "Up to date")
    assert not platform.releases()

    serve(workspace, next_month(workspace, tmp_path / "staged"))
    [run] = until(platform.releases)
    assert run.tags["dagster/sensor_name"] == "watch_upstream"
    assert platform.finished(run.run_id).is_success

    after = records(workspace)
    ran = {key for key, record in after.items() if record.run == run.run_id}
    assert ran == {k for k, r in after.items() if k not in before or r.inputs != before[k].inputs}
    assert ("irs_bmf_ledger", "2026-11") in ran
    assert ("irs_bmf_ledger", "2026-10") in after.keys() - ran

    published = matchdb_json("upload", "--data", workspace.root)
    new = published["build"]
    assert new == current_build(workspace) != old
    gates = [c for c in Remote(platform.remote).manifest().checks if c["asset"].startswith("phase")]
    assert gates
    assert all(check["passed"] for check in gates)
    assert len(published["fetched_back"]["tiers"]) == 4

    user = {
        "env": {
            "MATCHDB_DATA": str(tmp_path / "user"),
            "AWS_ENDPOINT_URL": os.environ["AWS_ENDPOINT_URL"],
            "AWS_EC2_METADATA_DISABLED": "true",
        }
    }
    demo = workspace.root / "upstream" / sample.DEMO_LIST
    assert matchdb_json("fetch", "--remote", platform.remote, **user)["build"] == new
    matchdb("match", demo, "-o", tmp_path / "matched.csv", **user)
    matched = list(csv.DictReader((tmp_path / "matched.csv").read_text("utf-8-sig").splitlines()))
    assert {row["build"] for row in matched} == {new}
    assert sum(row["tier"] == "YES" for row in matched) > len(matched) / 4

    api.rollback(old, data=workspace.root)
    assert matchdb_json("fetch", **user)["build"] == old

    platform.says("watch_upstream", "Up to date.*waits for the maintainer to upload")
    assert len(platform.releases()) == 1


@pytest.fixture
def browser(platform):
    with browsing(platform) as browser:
        yield browser


@pytest.mark.slow
def test_in_the_browser_a_gate_fails_and_upload_is_refused_then_both_pass(
    platform, browser, tmp_path
):
    workspace, served = platform.workspace, Remote(platform.remote).pointer().build
    platform.switch("watch_upstream", on=False)
    serve(workspace, next_month(workspace, tmp_path / "staged", lambda row: row | {"NTEE_CD": ""}))
    api.update(data=workspace.root)

    assert browser.launch("release").is_failure
    browser.open("/assets/review", "accept the failed check pin_census.fill_rates", "NTEE_CD")
    browser.picture("review-stopped", height=786)
    refused = browser.launch("upload")
    browser.open(f"/runs/{refused.run_id}?logs=type:STEP_FAILURE", "Upload refused")
    browser.picture("upload-refused", height=452)
    assert Remote(platform.remote).pointer().build == served

    config = "{check: pin_census.fill_rates, reason: The IRS has withdrawn its NTEE codes.}"
    assert browser.launch("accept", f"ops: {{accept_check: {{config: {config}}}}}").is_success
    assert browser.launch("release").is_success
    build = current_build(workspace)
    browser.open("/assets/review", f"{build} passed its checks")
    browser.show("every check")
    browser.see("The IRS has withdrawn its NTEE codes.")
    browser.page.get_by_role("heading", name="Checks").scroll_into_view_if_needed()
    browser.picture("review-checks")
    assert browser.launch("upload").is_success
    assert Remote(platform.remote).pointer().build == build != served

    browser.open("/asset-groups", "upstream", "ledger", "gates", "publish")
    browser.open("/assets/name?view=partitions", "Materialized (4)", "Missing (0)")
    browser.open("/assets/name?view=checks", "variant_class_known", "Succeeded")
    browser.open("/assets/upstream", "irs_bmf", "Freshness policy")
    browser.open("/assets/published_release", build)
    assert not platform.marked()
