"""`setup`, against a mirror on loopback."""

import errno
import gzip
import os
import shutil
import zipfile
from types import SimpleNamespace

import pytest
from click.testing import CliRunner
from werkzeug.wrappers import Response

from matchdb_assets import api
from matchdb_assets.cli import matchdb
from matchdb_assets.cli.setting_up import setup
from matchdb_assets.core import transfer, web
from matchdb_assets.release.reading import Release
from matchdb_assets.setting_up import building
from matchdb_assets.setting_up.states import state_codes
from matchdb_assets.workspace import Workspace
from matchdb_assets_tests.builders import release_directly
from matchdb_assets_tests.remote import servers
from matchdb_assets_tests.setting_up import irs


def statuses(data):
    rows = api.sql(
        "SELECT name, exempt_status FROM standing LEFT JOIN profile USING (ein)", data=data
    )
    return dict(zip(*rows.to_pydict().values(), strict=True))


def test_a_state_has_its_own_file_and_its_part_of_the_national_ones(story):
    assert [path.rpartition("/")[2] for path in story.first_gets] == [
        "eo_vt.csv",
        "data-download-revocation.zip",
        "data-download-epostcard.zip",
        *("SDN.CSV", "ALT.CSV", "ADD.CSV"),
    ]
    assert statuses(story.first_data) == {
        "GRANITE CITY PANTRY": "exempt",
        "WINOOSKI ROWING CLUB": "exempt",
        "TRAVELING PUPPET GUILD": "exempt",
        "OTTER CREEK QUILTERS": "exempt",
        "SUGAR MAPLE FIDDLERS": "revoked",
    }


def test_a_source_that_is_down_is_named_and_added_later(story):
    assert "Publication 78" in story.first.skipped["pub78"]
    assert "503" in story.first.skipped["pub78"]
    assert "pub78" not in story.first.sources
    assert (story.second.skipped, story.second.sources["pub78"]) == ({}, "2026-02")


def test_other_states_are_added_and_only_one_that_left_the_irs_is_no_longer_listed(story):
    assert story.second.states == ("NH", "VT")
    assert statuses(story.data) == statuses(story.first_data) | {
        "MONADNOCK CLOCK MUSEUM": "exempt",
        "OTTER CREEK QUILTERS": "no longer listed",
    }
    assert api.search("puppet", data=story.data)["state"].to_pylist() == ["NY"]


def test_a_run_with_nothing_new_downloads_nothing(story, copy_of):
    data, n_gets = copy_of(Workspace(story.data)).root, len(story.server.seen("^GET"))
    result = CliRunner().invoke(setup, ["--data", str(data)])
    assert result.stdout == f"{story.second.build} is up to date.\n"
    assert len(story.server.seen("^GET")) == n_gets
    with pytest.raises(api.MatchdbError, match=r"only NH, VT. Run `matchdb setup`"):
        api.update(data=data)


def test_lookup_has_all_its_sections(story):
    found = api.lookup("03-0000101", data=story.data)
    assert found["standing"]["is_deductible"].to_pylist() == [True]
    assert len(found["names"]) == len(found["addresses"]) == 1


def test_what_was_left_for_later_names_the_command_that_builds_it(story, tmp_path):
    data = story.data
    assert "token_idf" in Release(Workspace(data)).manifest.left_for_later
    for attempt in (
        lambda: api.sql("FROM phase1_baseline", data=data),
        lambda: api.match("Granite City Pantry", reference="active-legal", data=data),
        lambda: api.bundle("unified-observed", tmp_path / "bundle", data=data),
        lambda: api.upload(tmp_path / "remote", data=data),
    ):
        with pytest.raises(api.MatchdbError, match=r"for later.*`matchdb release`"):
            attempt()
    assert not (tmp_path / "remote" / "current.json").exists()


@pytest.mark.slow
def test_a_later_whole_release_equals_a_clean_one_and_is_kept(story, copy_of, tmp_path):
    later, clean = copy_of(Workspace(story.data)), Workspace(tmp_path / "clean")
    shutil.copytree(later.pins, clean.pins)
    shutil.copy(later.config_path, clean.config_path)
    whole = release_directly(later)
    assert whole.content_hash == release_directly(clean).content_hash
    assert not whole.left_for_later
    assert api.setup(data=later.root).build == whole.build

    api.upload(tmp_path / "remote", data=later.root)
    fetched = api.setup(remote=tmp_path / "remote", data=tmp_path / "reader")
    assert (fetched.build, fetched.is_new) == (whole.build, True)
    assert not api.setup(data=tmp_path / "reader").is_new
    assert len(api.search("pantry", data=tmp_path / "reader")) == 1


class PinnedError(Exception):
    """Ends a run once all is pinned, for the tests that are about the downloads."""


@pytest.fixture
def site(tmp_path, monkeypatch):
    def stop(*arguments):
        raise PinnedError

    def run(*arguments):
        return CliRunner().invoke(
            matchdb, [setup.name, *map(str, arguments), "--data", str(tmp_path / "data")]
        )

    def pinned(*arguments):
        result = run(*arguments)
        assert isinstance(result.exception, PinnedError), result.output
        return Workspace(tmp_path / "data").config.sources

    monkeypatch.setattr(building, "build", lambda *arguments: None)
    monkeypatch.setattr(building, "make_current", stop)
    servers.without_pauses(monkeypatch, 0)
    folder = irs.publish(tmp_path / "mirror", "2026-01", irs.FIRST_MONTH)
    with servers.serving(servers.files_in(folder)) as server:
        yield SimpleNamespace(folder=folder, server=server, run=run, pinned=pinned)


ALL_FOUR = dict.fromkeys(("irs_bmf", "revocations", "e_postcard", "pub78"), "2026-01")
ALL_FIVE = ALL_FOUR | {"ofac_sdn": "2026-01-10"}
PAGE = "<html><body>Access denied by your administrator</body></html>"


def test_no_network(site):
    result = site.run("--mirror", f"http://127.0.0.1:{servers.free_port()}")
    [message] = result.stderr.splitlines()
    assert "Could not get the Business Master File" in message
    assert "(Connection refused)" in message
    assert site.pinned("--mirror", site.server.url) == ALL_FIVE


@pytest.mark.parametrize(
    ("reply", "requests"),
    [
        (Response(PAGE, mimetype="text/html"), "eo"),
        (Response(PAGE, 407, mimetype="text/html"), "eo"),
        (Response(PAGE, mimetype="text/csv"), "GET .*eo2"),
    ],
)
def test_a_proxys_page(site, reply, requests):
    site.server.fail(reply, requests, times=20)
    result = site.run("--mirror", site.server.url)
    assert result.exit_code == 1
    assert "the Business Master File" in result.stderr.splitlines()[-1]
    site.server.mend()
    assert site.pinned("--mirror", site.server.url) == ALL_FIVE


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (KeyboardInterrupt(), "Stopped."),
        (RuntimeError("Query interrupted"), "Stopped."),
        (OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)), "is full."),
        (api.MatchdbError(f"IO Error: {os.strerror(errno.ENOSPC)}"), "is full."),
    ],
)
def test_a_download_that_was_stopped_carries_on(site, monkeypatch, error, message):
    def resume(address, target, size, advance):
        def stop(n_bytes):
            if "epostcard.zip" in address:
                raise error

        whole(address, target, size, stop)

    whole = transfer.resume
    with monkeypatch.context() as patch:
        patch.setattr(web, "CHUNK_BYTES", 100)
        patch.setattr(transfer, "resume", resume)
        result = site.run("--mirror", site.server.url, "--states", "VT")
    assert result.exit_code != 0
    assert message in result.stderr.splitlines()[-1]
    site.server.requests.clear()
    # A first run that was interrupted has kept its options, and one that failed has not.
    again = [] if message == "Stopped." else ["--mirror", site.server.url, "--states", "VT"]
    assert site.pinned(*again) == ALL_FIVE
    assert [headers.get("RANGE") for *_, headers in site.server.seen("^GET.*irs.gov")] == [
        "bytes=100-",
        None,
    ]


def test_too_small_a_disk_is_refused_before_any_download(site, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=100))
    assert "only 100 bytes free" in site.run("--mirror", site.server.url).stderr
    assert not site.server.seen("^GET")


def test_a_folder_may_hold_the_files_by_name_packed_or_not(site, tmp_path):
    (flat := tmp_path / "flat").mkdir()
    for path in site.folder.rglob("eo?.csv"):
        (flat / f"{path.name}.gz").write_bytes(gzip.compress(path.read_bytes()))
    for path in site.folder.rglob("*.zip"):
        with zipfile.ZipFile(path) as packed:
            packed.extractall(flat)
    assert site.pinned("--mirror", flat, "--states", "NY").keys() == ALL_FOUR.keys()
    [kept] = (tmp_path / "data" / "pins" / "irs_bmf").rglob("*.csv")
    assert [line[:9] for line in kept.read_text().splitlines()[1:]] == [irs.CHORUS["EIN"]]


@pytest.mark.parametrize(
    ("typed", "codes"),
    [
        ("vt, NH", ("NH", "VT")),
        ("VT NH", ("NH", "VT")),
        (["New Hampshire", "D.C."], ("DC", "NH")),
        ("All", ()),
    ],
)
def test_states_by_code_or_name(typed, codes):
    assert state_codes(typed) == codes


def test_an_unknown_state_lists_the_states_and_makes_nothing(site, tmp_path):
    result = site.run("--states", "VT,Vermnot", "--mirror", site.server.url)
    assert "no state 'Vermnot'" in result.stderr
    assert "VA, VI, VT" in result.stderr
    assert not (tmp_path / "data").exists()
