"""A year under the daemon, with kills, cancels, an outage and bad files. We only accept."""

import os
import random
import re
import shutil

import pytest

from matchdb_assets import api
from matchdb_assets.manifests import current_build
from matchdb_assets.pins.index import read_index
from matchdb_assets.release.assembly import candidate
from matchdb_assets.store.builder import Builder
from matchdb_assets.workspace import Workspace
from matchdb_assets_tests.builders import build_tables
from matchdb_assets_tests.orchestration.running import next_month, running_ui, serve, until
from matchdb_assets_tests.orchestration.views import configure, dry_run
from matchdb_assets_tests.remote.servers import files_in, serving

MISHAPS = ["kill", "kill", "cancel", "cancel", "outage", "cut file", "emptied column"]
IDLE = "Up to date|Waiting for the maintainer"


def rest(platform):
    """Wait for the release, accepting what stops it. At each rest the UI equals a dry run."""
    workspace = platform.workspace
    while True:
        said = platform.says("follow_store", IDLE)
        assert platform.marked() == dry_run(workspace)
        if not (failed := re.findall(r"the failed check (\S+ \[.*?\])", said)):
            assert platform.statuses([("current_release", None)]) == ["FRESH"]
            return
        for check in failed:
            api.accept(check, "Upstream did change it.", data=workspace.root)


def interrupt(platform, mishap, n_before, stage):
    run = until(lambda: len(runs := platform.releases()) > n_before and runs[0])
    platform.reaches(run.run_id, stage)
    if mishap == "kill":
        platform.kill(run.run_id)
    else:
        platform.ask(f'mutation {{terminateRun(runId: "{run.run_id}") {{__typename}}}}')
    ended = platform.finished(run.run_id)
    assert ended.status.name == {"kill": "FAILURE", "cancel": "CANCELED"}[mishap]


@pytest.mark.slow
def test_a_year_unattended_ends_at_a_clean_builds_hash(bmf_sample, copy_of, tmp_path):
    chance, workspace = random.Random(2026), copy_of(bmf_sample)
    mishaps = chance.sample(MISHAPS + [None] * (12 - len(MISHAPS)), 12)
    with serving(files_in(workspace.root / "upstream")) as upstream:
        configure(workspace, mirror=upstream.url, watch={"every_minutes": 0.2})
        with running_ui(workspace) as platform:
            for mishap in mishaps:
                version, n_runs = workspace.config.sources["irs_bmf"], len(platform.releases())
                edit = (lambda row: row | {"NTEE_CD": ""}) if mishap == "emptied column" else None
                staged = next_month(workspace, tmp_path / "staged", edit)
                if mishap == "outage":
                    upstream.fail("500", "", times=10_000)
                    platform.says("watch_upstream", "irs_bmf is down.*500")
                    upstream.mend()
                if mishap == "cut file":
                    cut = shutil.copytree(staged, tmp_path / "cut")
                    path = next(cut.rglob("eo2.csv"))
                    written = path.stat().st_mtime
                    os.truncate(path, path.stat().st_size // 3)
                    os.utime(path, (written, written))
                    serve(workspace, cut)
                    platform.says("watch_upstream", "irs_bmf is down")
                    assert workspace.config.sources["irs_bmf"] == version
                serve(workspace, staged)
                until(lambda old=version: workspace.config.sources["irs_bmf"] != old)
                if mishap in ("kill", "cancel"):
                    interrupt(platform, mishap, n_runs, stage=chance.randint(1, 6))
                rest(platform)
                print(workspace.config.sources, mishap, current_build(workspace), flush=True)

    # A file that is dated after today is pinned under this month.
    assert len(read_index(workspace, "irs_bmf").pins) == 1 + len(mishaps)
    assert any(row["kind"] == "accept" for row in api.log(data=workspace.root))
    clean = Workspace(tmp_path / "clean")
    shutil.copytree(workspace.pins, clean.pins)
    shutil.copy(workspace.config_path, clean.config_path)
    build_tables(clean)
    assert candidate(Builder(clean)).build[-8:] == current_build(workspace)[-8:]
