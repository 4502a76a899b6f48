"""From nothing, in the browser: `setup` against a mirror on loopback, and the data's age."""

import signal
import threading
import zipfile
from datetime import UTC, date, datetime, timedelta
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from matchdb_assets import api
from matchdb_assets.serve.freshness import freshness_of, is_over_a_month_ago, other_update
from matchdb_assets.workspace import Workspace
from matchdb_assets.workspace.config import FORMAT
from matchdb_assets_tests.diligence import world
from matchdb_assets_tests.remote import servers
from matchdb_assets_tests.serve.running import eventually, serving
from matchdb_assets_tests.setting_up import irs

RUN = "/api/setup/run"


@pytest.fixture
def empty(tmp_path):
    """A server with no data, whose mirror has nothing yet."""
    (folder := tmp_path / "mirror").mkdir()
    (data := tmp_path / "data").mkdir()
    with servers.serving(servers.files_in(folder)) as mirror:
        (data / "matchdb.toml").write_text(f'format = "{FORMAT}"\nmirror = "{mirror.url}"\n')
        with serving(data) as server:
            yield SimpleNamespace(server=server, mirror=mirror, folder=folder, data=data)


def test_from_nothing_through_a_failure_to_a_hit_and_a_later_update(empty, new_browser):
    server, page = empty.server, new_browser().new_page()
    page.goto(server.page("/"))
    page.get_by_label("Only some states").check()
    page.get_by_role("button", name="Set up").click()
    expect(page.get_by_role("alert")).to_contain_text("Choose at least one state")
    page.get_by_label("Vermont").check()
    page.keyboard.press("Enter")
    expect(page.get_by_text("Could not get the Business Master File")).to_contain_text("try again")

    irs.publish(empty.folder, "2026-01", irs.FIRST_MONTH)
    next(empty.folder.rglob("*pub78.zip")).unlink()
    # A list may have nobody in a small state.
    with zipfile.ZipFile(next(empty.folder.rglob("*revocation.zip")), "w") as packed:
        packed.writestr(
            "data-download-revocation.txt",
            world.REVOKED.replace("|VT|", "|TX|").replace("0300001", "7400001"),
        )
    empty.mirror.fail((may_go_on := threading.Event()).wait, "GET .*revocation")
    page.get_by_role("button", name="Try again").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    page.reload()
    expect(page.get_by_role("status")).to_have_text("Getting the list of revocations")
    assert 0 < server.answer("POST", RUN, json={"states": ["NH"]})["share"] < 1
    may_go_on.set()
    expect(page.locator("h1")).to_have_text("The data is ready", timeout=120_000)
    expect(page.locator(".caution")).to_contain_text(
        ["Could not get Publication 78", "no rows for VT"]
    )
    page.get_by_role("link", name="Start searching").click()
    page.get_by_label("Name or EIN").fill("granite city")
    expect(page.locator(".hit")).to_contain_text("GRANITE CITY PANTRY")
    expect(page.locator(".notice")).to_contain_text("January 2026. Nothing newer")
    next_week = datetime.now(UTC) + timedelta(days=7)
    with api.open_release(empty.data) as opened:
        assert not freshness_of(opened, next_week).confirmed_on
    # The server keeps its lists from other users, but not a release.
    (empty.folder / "usual").touch()
    assert (empty.data / "log.jsonl").stat().st_mode == (empty.folder / "usual").stat().st_mode

    first, saved = server.answer("GET", "/healthz")["build"], server.upload("Name\nPantry")
    (empty.data / "log.jsonl").unlink()
    irs.publish(empty.folder, "2026-02", irs.SECOND_MONTH)
    page.reload()
    expect(page.locator(".notice")).to_contain_text("more than a month ago")
    page.get_by_role("link", name="Update it").click()
    page.get_by_role("button", name="Update now").click()
    expect(page.locator("h1")).to_have_text("The data is ready", timeout=120_000)
    expect(page.locator(".lead")).to_contain_text("February 2026")
    assert server.answer("GET", "/healthz")["build"] != first
    assert server.answer("GET", "/api/lists") == [saved]
    assert Workspace(empty.data).config.states == ("VT",)


def test_only_the_owner_sets_up_and_the_run_ends_with_the_server(empty):
    server, states = empty.server, {"states": ["VT"]}
    for status, headers, asked in (
        (401, {"Authorization": ""}, states),
        (403, {"Sec-Fetch-Site": "cross-site"}, states),
        (403, {"Origin": empty.mirror.url}, states),
        (422, {}, states | {"mirror": empty.mirror.url}),
        (400, {}, {"states": ["--trust"]}),
    ):
        assert server.post(RUN, json=asked, headers=headers).status_code == status
    assert server.get("/api/setup", headers={"Authorization": ""}).status_code == 401
    usual = (settings := empty.data / "matchdb.toml").read_text()
    settings.write_text(f'{usual}[sources]\nschedi = ""\n')
    assert "matchdb release" in server.post(RUN, json=states).json()["detail"]
    settings.write_text(usual)
    assert server.answer("GET", RUN) is None

    with Workspace(empty.data).locked():
        server.answer("POST", RUN, json=states)
        eventually(lambda: "Waiting for another" in server.answer("GET", RUN)["words"])
        assert server.delete(RUN).ok and server.answer("GET", RUN)["stage"] == "stopped"
    empty.mirror.fail((may_go_on := threading.Event()).wait, "HEAD")
    server.answer("POST", RUN, json=states)
    eventually(lambda: empty.mirror.seen("HEAD"))
    server.process.send_signal(signal.SIGINT)
    server.process.wait()
    assert not Workspace(empty.data).is_locked
    may_go_on.set()


def test_a_folder_that_is_not_there_is_empty_and_stays_so_until_she_asks(tmp_path):
    with serving(tmp_path / "new") as server:
        for path in ("/healthz", "/api/search?q=a", "/api/lists", "/reconcile"):
            refusal = server.get(path)
            assert (refusal.status_code, "no data yet" in refusal.json()["detail"]) == (503, True)
        assert server.answer("GET", "/api/setup")["names"]["DC"] == "District of Columbia"
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize(
    ("when", "first_old_day"), [("2026-02-09", "2026-03-13"), ("2025-12", "2026-02-01")]
)
def test_a_file_is_old_only_once_it_is_surely_over_a_month_old(when, first_old_day):
    day = date.fromisoformat(first_old_day)
    assert is_over_a_month_ago(when, day) and not is_over_a_month_ago(when, day - timedelta(1))


def test_a_workspace_with_a_remote_is_to_fetch(tmp_path, monkeypatch):
    monkeypatch.setenv("MATCHDB_REMOTE", str(tmp_path))
    assert other_update(Workspace(tmp_path)) == "matchdb fetch"
