import shutil

import pytest

from matchdb_assets import api
from matchdb_assets.api import MatchdbError
from matchdb_assets.release.reading import Release
from matchdb_assets.workspace import Workspace
from matchdb_assets_tests.builders import matchdb_json


def files_under(folder):
    return {path: path.stat().st_size for path in folder.rglob("*") if path.is_file()}


def test_a_user_keeps_the_current_build_even_if_it_is_the_older(months, user):
    api.fetch(months.remote, data=user)
    api.fetch(build=months.old, data=user)
    assert api.prune(keep=2, data=user).files == 0
    before, planned = files_under(user), api.prune(dry_run=True, data=user)
    assert files_under(user) == before

    pruned = matchdb_json("prune", "--data", user)
    gone = before.keys() - files_under(user).keys()
    assert pruned == vars(planned)
    assert (pruned["kept"], pruned["bytes"]) == ([months.old], sum(map(before.get, gone)))
    assert api.fetch(build=months.old, data=user).downloaded == 0
    assert api.status(user)["builds"] == sorted([months.old, months.new])
    with pytest.raises(MatchdbError, match=f"--build {months.new}"):
        api.sql("FROM name", build=months.new, data=user)


def test_a_maintainer_loses_no_pin_no_ledger_and_no_work(maintainer):
    pins, obs = files_under(maintainer.pins), api.sql("FROM obs ORDER BY ALL", data=maintainer.root)
    assert api.prune(data=maintainer.root).bytes > 0

    assert files_under(maintainer.pins) == pins
    assert api.sql("FROM obs ORDER BY ALL", data=maintainer.root) == obs
    assert all(map(Release(maintainer).is_here, Release(maintainer).manifest.files))
    assert not api.stale(maintainer.root)
    assert api.prune(data=maintainer.root).files == 0


def test_the_ledger_of_a_disabled_source_stays(maintainer):
    ledger = Release(maintainer).entries("irs_bmf_ledger")
    shutil.rmtree(maintainer.releases)
    maintainer.record_version("irs_bmf", None)
    api.prune(data=maintainer.root)
    assert ledger
    assert all((maintainer.objects / entry.name).exists() for entry in ledger)


def test_only_abandoned_scratch_of_our_own_goes(months, user):
    api.fetch(months.remote, data=user)
    workspace = Workspace(user)
    abandoned, foreign = workspace.scratch / "tmpab12cd34", workspace.scratch / "thesis.docx"
    abandoned.mkdir()
    foreign.touch()
    with workspace.scratch_folder() as in_use:
        api.prune(data=user)
        assert set(workspace.scratch.glob("t*")) == {foreign, in_use}


def test_a_remote_folder_is_not_pruned(remote):
    with pytest.raises(MatchdbError, match="not a workspace"):
        api.prune(data=remote)


def test_the_log_survives_a_cut_line_and_is_never_fatal(months, user, caplog):
    api.fetch(months.remote, data=user)
    with (user / "log.jsonl").open("a") as file:
        file.write('{"format": "matchdb-l')
    api.prune(data=user)
    assert [row["kind"] for row in api.log(data=user)] == ["fetch", "prune"]

    (user / "log.jsonl").unlink()
    (user / "log.jsonl").mkdir()
    api.prune(data=user)
    assert "the log could not be written" in caplog.text
