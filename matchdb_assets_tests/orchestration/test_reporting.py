"""What the UI would show is what the store knows."""

import threading

import dagster as dg
import duckdb
import pytest

from matchdb_assets import api, sample
from matchdb_assets.catalog import all_tables
from matchdb_assets.orchestration.building import build
from matchdb_assets.orchestration.definitions import matchdb_definitions
from matchdb_assets.orchestration.reporter import Reporter
from matchdb_assets.orchestration.resources import WorkspaceResource
from matchdb_assets.store import graph
from matchdb_assets.store.builder import Builder
from matchdb_assets.store.records import digest
from matchdb_assets_tests.builders import pin_bmf
from matchdb_assets_tests.orchestration.views import Deployment, configure, dry_run


def test_the_marks_follow_a_pin_a_build_a_wipe_and_a_lost_file(released):
    workspace, instance = released.workspace, released.instance
    released.follow()
    assert "Up to date" in released.tick("follow_store").skip_message
    assert released.check("name", "key").passed
    assert released.check("review", "may_be_published").passed

    sample.next_month(workspace.root / "upstream")
    api.update(data=workspace.root)
    released.tick("follow_store")
    assert instance.get_dynamic_partitions("irs_bmf") == ["2026-10", "2026-11"]
    assert released.marked() == dry_run(workspace) > {("reference", "active-legal")}
    assert released.status("current_release") == "STALE"
    assert not released.check("reference", "up_to_date").passed
    assert not released.check("review", "may_be_published").passed
    status = released.latest("status").metadata
    assert status["pinned"].value == "irs_bmf 2026-11"
    assert len(status["why stale"].records) == len(dry_run(workspace))

    api.unpin("irs_bmf", "2026-11", data=workspace.root)
    instance.wipe_assets([dg.AssetKey("entity")])
    builder = Builder(workspace)
    [blob, *_] = builder.record(all_tables()["report"], "active-legal").files.values()
    builder.objects.path(blob).unlink()
    released.follow()
    assert instance.get_dynamic_partitions("irs_bmf") == ["2026-10"]
    assert released.marked() == dry_run(workspace) >= {("report", "active-legal")}
    assert released.check("reference", "up_to_date").passed


def test_a_partition_run_alone_builds_its_parents_and_reports_as_the_job_would(workspace, instance):
    pin_bmf(workspace, "2026-01", [{"EIN": "100000002", "NAME": "A"}])
    deployment = Deployment(workspace, instance)
    instance.add_dynamic_partitions("irs_bmf", ["2026-01"])
    assert deployment.materialize("name", partition="2").success
    assert {("name", "2"), ("entity", "2"), ("name", "1")} & dry_run(workspace) == {("name", "1")}
    assert deployment.status("name", "2") == "FRESH"

    reported, entity = (
        deployment.latest("name"),
        Builder(workspace).record(all_tables()["entity"], "2"),
    )
    assert reported.tags["dagster/input_data_version/entity"] == digest(entity.files)
    [record] = instance.fetch_materializations(dg.AssetKey("entity"), limit=9).records
    assert reported.tags["dagster/input_event_pointer/entity"] == str(record.storage_id)
    deployment.tick("follow_store")
    assert len(instance.fetch_materializations(dg.AssetKey("name"), limit=9).records) == 1


def fail_alone(deployment, monkeypatch, name, partition=None):
    def full_disk(_):
        raise OSError("No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr("matchdb_assets.releasing.running.require_pins", full_disk)
        assert not deployment.materialize(name, partition=partition).success


def test_what_failed_alone_is_green_after_a_good_release(released, monkeypatch):
    def n_events(name):
        return len(released.instance.fetch_materializations(dg.AssetKey(name), limit=99).records)

    assert released.run("release").success
    lone = [("name", "2"), ("irs_bmf_ledger", "2026-10")]
    for name, partition in [*lone, ("current_release", None)]:
        fail_alone(released, monkeypatch, name, partition)
    assert not released.run("upload").success
    assert [released.outcome(*each) for each in lone] == ["FAILED"] * 2

    assert released.run("release").success
    assert [released.outcome(*each) for each in lone] == ["MATERIALIZED"] * 2
    assert released.check("name", "key").passed
    assert released.status("name", "2") == released.status("name_derived", "2") == "FRESH"
    released.tick("follow_store")
    assert [n_events(name) for name in ("name", "current_release")] == [5, 2]
    assert n_events("published_release") == 0


def test_what_failed_alone_is_red_only_while_it_is_stale(workspace, instance, monkeypatch):
    pin_bmf(workspace, "2026-01", [{"EIN": "100000002", "NAME": "A"}])
    deployment = Deployment(workspace, instance)
    instance.add_dynamic_partitions("irs_bmf", ["2026-01"])
    assert deployment.materialize("entity", partition="2").success
    pin_bmf(workspace, "2026-02", [{"EIN": "100000002", "NAME": "B"}])
    fail_alone(deployment, monkeypatch, "entity", "2")
    deployment.tick("follow_store")
    assert deployment.outcome("entity", "2") == "FAILED"

    api.unpin("irs_bmf", "2026-02", data=workspace.root)
    deployment.tick("follow_store")
    assert deployment.outcome("entity", "2") == "MATERIALIZED"

    pin_bmf(workspace, "2026-03", [{"EIN": "100000006", "NAME": "C"}])
    fail_alone(deployment, monkeypatch, "entity", "2")
    assert deployment.materialize("name", partition="2").success
    assert deployment.outcome("entity", "2") == "MATERIALIZED"


def test_no_thread_is_at_work_where_dagster_may_abandon_a_step(workspace, instance, monkeypatch):
    monkeypatch.setattr("matchdb_assets.orchestration.building.REPORT_SECONDS", 0)
    for month in range(1, 4):
        pin_bmf(workspace, f"2026-0{month}", [{"EIN": "100000002", "NAME": f"A{month}"}])
    n_threads = []

    @dg.op(out=dg.Out(dg.Nothing))
    def step(context: dg.OpExecutionContext):
        reporter = Reporter(WorkspaceResource(root=str(workspace.root)), instance, context)
        targets = graph.partitions_of(reporter.builder, [all_tables()["irs_bmf_ledger"]])
        n_threads.append(threading.active_count())
        n_threads.extend(threading.active_count() for _ in build(reporter, targets))

    dg.job(name="one")(lambda: step() and None).execute_in_process(instance=instance)
    assert len(n_threads) > 3
    assert len(set(n_threads)) == 1


def test_only_what_a_release_builds_is_in_the_graph(released):
    keys = {key.path[-1] for key in released.definitions.resolve_all_asset_keys()}
    assert keys & all_tables().keys() == {
        name for name, table in all_tables().items() if table.partitions(released.workspace)
    }


def test_the_database_is_checked_without_being_changed(released):
    def results():
        keys = [dg.AssetCheckKey(dg.AssetKey("database_slim"), name) for name in names]
        job = released.definitions.resolve_implicit_global_asset_job_def()
        done = job.get_subset(asset_check_selection=set(keys), asset_selection=set())
        return {e.check_name: e for e in done.execute_in_process().get_asset_check_evaluations()}

    names = ["holds_the_release", "unchanged"]
    made = released.materialize("database_slim", "published_release")
    assert made.success
    assert released.latest("published_release").metadata["build"].value == "nothing"
    assert [released.check("database_slim", name).passed for name in names] == [True, True]

    [path] = api.status(released.workspace.root)["databases"]
    with duckdb.connect(path) as con:
        con.execute("DELETE FROM entity WHERE rowid = 0")
    assert "entity has" in results()["holds_the_release"].description
    with open(path, "r+b") as file:  # noqa: PTH123
        file.truncate(100)
    assert [each.passed for each in results().values()] == [False, False]


def test_the_assets_fit_into_another_project(workspace, instance):
    pin_bmf(workspace, "2026-01", [{"EIN": "100000002", "NAME": "A"}])
    ours = matchdb_definitions(workspace.root, key_prefix="eins")
    theirs = dg.Definitions(
        assets=[dg.asset(name="name", deps=[["eins", "name"]])(lambda: None)],
        jobs=[dg.job(name="release")(lambda: None)],
        resources={"store": object(), "duckdb": object()},
    )
    dg.Definitions.validate_loadable(dg.Definitions.merge(ours, theirs))
    assert {key.path[0] for key in ours.resolve_all_asset_keys()} == {"eins"}
    assert {each.default_status.name for each in (*ours.sensors, *ours.schedules)} == {"STOPPED"}

    deployment = Deployment(workspace, instance, key_prefix="eins")
    deployment.tick("eins_follow_store")
    assert deployment.materialize("eins/irs_bmf_ledger", partition="2026-01").success
    assert deployment.status("eins/irs_bmf_ledger", "2026-01") == "FRESH"
    assert {key.path[0] for key in instance.get_asset_keys()} == {"eins"}


@pytest.mark.parametrize(
    ("section", "setting", "value"),
    [
        ("publish", "fetch_back_cron", "daily"),
        ("publish", "fetch_back_cron", "0 25 * * *"),
        ("watch", "every_minutes", 1e30),
        ("notify", "webhook", "hooks.example.org"),
    ],
)
def test_a_wrong_setting_is_named(workspace, section, setting, value):
    configure(workspace, **{section: {setting: value}})
    with pytest.raises(api.MatchdbError, match=rf"matchdb\.toml: {section}\.{setting}"):
        matchdb_definitions(workspace.root)
