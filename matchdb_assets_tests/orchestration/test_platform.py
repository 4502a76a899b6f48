"""The platform as it is run: `matchdb ui` with its daemon, an HTTP upstream, S3 and a browser.

The two tests share one daemon. Set MATCHDB_SCREENSHOTS=docs/images to renew the manual's pictures.
"""

import csv
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from types import SimpleNamespace

import dagster as dg
import pytest
import requests
import tomlkit
from playwright.sync_api import expect, sync_playwright

from matchdb_assets import api, sample
from matchdb_assets.orchestration.instance import dagster_home
from matchdb_assets.release.assembly import built
from matchdb_assets.release.manifest import current_build
from matchdb_assets.remote.reading import Remote
from matchdb_assets.store.builder import Builder
from matchdb_assets.workspace import Workspace
from matchdb_assets_tests.builders import matchdb, matchdb_json
from matchdb_assets_tests.remote.servers import files_in, free_port, new_bucket, s3_app, serving

PATIENCE_SECONDS = 400
PAGE_MILLISECONDS = 60_000
SENSOR = (
    'repositoryLocationName: "matchdb", repositoryName: "__repository__", name: "watch_upstream"'
)


def until(found):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        with suppress(requests.ConnectionError):
            if value := found():
                return value
        time.sleep(0.5)
    pytest.fail("It never happened.")


@pytest.fixture(scope="module")
def platform(bmf_sample, tmp_path_factory):
    """A running platform whose first release is published."""
    folder, port = tmp_path_factory.mktemp("platform"), free_port()
    workspace = Workspace(shutil.copytree(bmf_sample.root, folder / "maintainer"))
    with ExitStack() as stack:
        upstream = stack.enter_context(serving(files_in(workspace.root / "upstream")))
        s3 = stack.enter_context(serving(s3_app()))
        stack.enter_context(pytest.MonkeyPatch.context()).setenv("AWS_ENDPOINT_URL", s3.url)
        settings, remote = tomlkit.parse(workspace.config_path.read_text()), new_bucket(s3)
        settings.update(
            mirror=upstream.url, watch={"every_minutes": 0.05}, publish={"remote": remote}
        )
        workspace.config_path.write_text(tomlkit.dumps(settings))
        api.upload(check=False, data=workspace.root)
        instance = stack.enter_context(dg.DagsterInstance.from_config(str(dagster_home(workspace))))

        program = Path(sys.executable).with_name("matchdb")
        command = [program, "ui", "--port", str(port), "--data", workspace.root]
        ui = stack.enter_context(subprocess.Popen(command, start_new_session=True))
        stack.callback(os.killpg, ui.pid, signal.SIGKILL)
        url = f"http://127.0.0.1:{port}"
        until(lambda: requests.get(f"{url}/server_info", timeout=PATIENCE_SECONDS).ok)
        yield SimpleNamespace(workspace=workspace, remote=remote, instance=instance, url=url)


def ask(platform, query):
    reply = requests.post(
        f"{platform.url}/graphql", json={"query": query}, timeout=PATIENCE_SECONDS
    )
    return list(reply.json()["data"].values())


def sensor_state(platform, fields):
    query = "{instigationStateOrError(instigationSelector: {%s}) {... on InstigationState {%s}}}"
    return ask(platform, query % (SENSOR, fields))[0]


def n_ticks(platform):
    return len(sensor_state(platform, "ticks(statuses: [SKIPPED]) {id}").get("ticks", []))


def finished(platform, run_id):
    return until(lambda: (run := platform.instance.get_run_by_id(run_id)).is_finished and run)


def records(workspace):
    return {(table.name, key): record for table, key, record in built(Builder(workspace))}


def move_upstream(platform, tmp_path, edit=lambda row: row):
    """A month comes, all files at once, so that the sensor sees one move."""
    served = platform.workspace.root / "upstream"
    staged = shutil.copytree(served, tmp_path / "upstream")
    sample.next_month(staged)
    for path in staged.rglob("eo?.csv"):
        written = path.stat().st_mtime
        rows = [edit(row) for row in csv.DictReader(path.read_text().splitlines())]
        with path.open("w", newline="") as file:
            csv.writer(file).writerows([rows[0].keys(), *(row.values() for row in rows)])
        os.utime(path, (written, written))
    served.rename(tmp_path / "outdated")
    staged.rename(served)


def test_upstream_moves_and_the_release_reaches_a_user_who_can_be_rolled_back(platform, tmp_path):
    workspace, instance = platform.workspace, platform.instance
    old, before = current_build(workspace), records(workspace)
    until(lambda: n_ticks(platform))
    assert not instance.get_runs()

    move_upstream(platform, tmp_path)
    [run] = until(instance.get_runs)
    assert run.tags["dagster/sensor_name"] == "watch_upstream"
    assert finished(platform, run.run_id).is_success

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

    n_before = n_ticks(platform)
    until(lambda: n_ticks(platform) > n_before)
    assert len(instance.get_runs()) == 1


class Desk:
    """The UI, as a maintainer uses it."""

    def __init__(self, platform, page, pictures):
        self.platform, self.page, self.pictures = platform, page, pictures

    def open(self, path, *texts):
        self.page.goto(self.platform.url + path)
        self.see(*texts)

    def see(self, *texts):
        for text in texts:
            shown = self.page.get_by_text(text).locator("visible=true").first
            expect(shown).to_be_visible(timeout=PAGE_MILLISECONDS)

    def launch(self, job, config=None):
        """Launch a job from its launchpad, and return its run once that has ended."""
        self.open(f"/locations/matchdb/jobs/{job}/playground", "resources")
        if config:
            self.page.locator(".CodeMirror").click()
            self.page.keyboard.press("ControlOrMeta+a")
            self.page.keyboard.insert_text(config)
            self.page.wait_for_timeout(2000)
        self.page.get_by_role("button", name="Launch Run").click()
        self.page.wait_for_url("**/runs/*")
        run_id = re.search(r"/runs/([\w-]+)", self.page.url)[1]
        # A live run page would take the cores that the run needs.
        self.page.goto("about:blank")
        return finished(self.platform, run_id)

    def show(self, key):
        row = self.page.get_by_role("row").filter(has_text=key).first
        row.get_by_text("Show Markdown").click()

    def picture(self, name, height=860):
        if self.pictures:
            self.page.wait_for_timeout(4000)
            top = {"x": 0, "y": 0, "width": 1440, "height": height}
            self.page.screenshot(path=Path(self.pictures, f"{name}.png"), clip=top)


@pytest.fixture
def desk(platform):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(
            viewport={"width": 1440, "height": 860}
        )
        page.set_default_timeout(PAGE_MILLISECONDS)
        page.route(lambda url: not url.startswith(platform.url), lambda route: route.abort())
        yield Desk(platform, page, os.environ.get("MATCHDB_SCREENSHOTS"))


def test_in_the_browser_a_gate_fails_and_upload_is_refused_then_both_pass(platform, desk, tmp_path):
    workspace, served = platform.workspace, Remote(platform.remote).pointer().build
    sensor = until(lambda: sensor_state(platform, "id").get("id"))
    ask(platform, f'mutation {{stopSensor(id: "{sensor}") {{__typename}}}}')
    move_upstream(platform, tmp_path, lambda row: row | {"NTEE_CD": ""})
    api.update(data=workspace.root)

    assert desk.launch("release").is_failure
    desk.open("/assets/review", "Stopped by pin_census.fill_rates", "NTEE_CD")
    desk.picture("review-stopped", height=786)
    refused = desk.launch("upload")
    desk.open(f"/runs/{refused.run_id}?logs=type:STEP_FAILURE", "Upload refused")
    desk.picture("upload-refused", height=452)
    assert Remote(platform.remote).pointer().build == served

    config = "{check: pin_census.fill_rates, reason: The IRS has withdrawn its NTEE codes.}"
    assert desk.launch("accept", f"ops: {{accept_check: {{config: {config}}}}}").is_success
    assert desk.launch("release").is_success
    build = current_build(workspace)
    desk.open("/assets/review", f"{build} passed its checks")
    desk.show("every check")
    desk.see("The IRS has withdrawn its NTEE codes.")
    desk.page.get_by_role("heading", name="Checks").scroll_into_view_if_needed()
    desk.picture("review-checks")
    assert desk.launch("upload").is_success
    assert Remote(platform.remote).pointer().build == build != served

    desk.open("/asset-groups", "upstream", "ledger", "gates", "publish")
    if desk.pictures:
        desk.page.get_by_text("Hide navigation").click()
        desk.open("/asset-groups")
    desk.picture("graph", height=700)
    desk.open("/assets/name?view=partitions", "Materialized (4)", "Missing (0)")
    desk.open("/assets/name?view=checks", "variant_class_known", "Succeeded")
    desk.open("/assets/upstream", "irs_bmf", "Freshness policy")
    desk.open("/assets/published_release", build)
    assert not shown_as_stale(platform)


def shown_as_stale(platform):
    partitions = list(records(platform.workspace))
    query = " ".join(
        f"""p{n}: assetNodeOrError(assetKey: {{path: ["{asset}"]}})
            {{... on AssetNode {{staleStatus(partition: "{key}")}}}}"""
        for n, (asset, key) in enumerate(partitions)
    )
    answers = zip(partitions, ask(platform, f"{{{query}}}"), strict=True)
    return [partition for partition, node in answers if node["staleStatus"] != "FRESH"]
