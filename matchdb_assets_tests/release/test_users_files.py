"""Nothing of the user's is deleted or replaced."""

import json
import shutil

import pytest

from matchdb_assets import api


@pytest.fixture(scope="module")
def remote(bmf_sample, tmp_path_factory):
    folder = tmp_path_factory.mktemp("published")
    api.upload(folder / "remote", check=False, data=shutil.copytree(bmf_sample.root, folder / "w"))
    return folder / "remote"


def put(folder, *names):
    for path in (folder / name for name in names):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("Mine.")
    return [folder / name for name in names]


def test_prune_spares_what_was_in_the_folder_and_what_was_put_in_ours(remote, tmp_path):
    mine = put(
        tmp_path, "tmp/downloads/notes.txt", "tmp/tmpab12cd34/a.txt", "tmp/" + "a" * 32 + ".parquet"
    )
    api.fetch(remote, data=tmp_path)
    mine += put(tmp_path, "records/tables/gifts/2026.json", "records/seals/x.txt", "objects/a.jpg")
    mine += put(tmp_path, ".matchdb-scratch/downloads/notes.txt", "releases/notes.txt")
    [ours] = put(tmp_path, "objects/" + "a" * 64 + ".parquet")
    api.prune(data=tmp_path)
    assert all(path.read_text() == "Mine." for path in mine) and not ours.exists()


@pytest.mark.parametrize(
    "name",
    [
        "objects/" + "a" * 64 + ".parquet",
        "records/tables/a/b.json",
        "pins/x",
        "log.jsonl",
        "dagster",
    ],
)
def test_a_folder_with_the_users_things_under_our_names_is_refused(remote, tmp_path, name):
    [mine] = put(tmp_path, name)
    for make in (lambda: api.fetch(remote, data=tmp_path), lambda: api.init(tmp_path)):
        with pytest.raises(api.MatchdbError, match="is not matchdb's"):
            make()
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [mine]
    assert mine.read_text() == "Mine."


@pytest.mark.parametrize("write", [api.bundle, api.compile_reference])
def test_a_reference_replaces_only_what_an_earlier_one_wrote(bmf_sample, copy_of, tmp_path, write):
    root, folder = copy_of(bmf_sample).root, tmp_path / "out"
    [report, notes] = put(folder, "report.json", "notes.txt")
    with pytest.raises(api.MatchdbError, match=r"report\.json is not as matchdb wrote it"):
        write("active-legal", folder, data=root)
    assert sorted(folder.iterdir()) == [notes, report] and report.read_text() == "Mine."
    report.unlink()
    write("active-legal", folder, data=root)
    write("unified-legal", folder, data=root)
    assert json.loads(report.read_text())["spec"]["label"] == "unified-legal"
    put(folder, "name_freq.parquet")
    with pytest.raises(api.MatchdbError, match=r"name_freq\.parquet is not as matchdb wrote it"):
        write("active-legal", folder, data=root)


def test_a_lost_entry_of_the_ledger_is_noticed(bmf_sample, copy_of):
    workspace = copy_of(bmf_sample)
    [path] = workspace.releases.glob("*/local.json")
    local = json.loads(path.read_text())
    path.write_text(json.dumps(local | {"files": local["files"][1:]}))
    with pytest.raises(api.MatchdbError, match="lost or gained a file"):
        api.sql("FROM obs", data=workspace.root)
