import dagster as dg
import pytest

from matchdb_assets import plans
from matchdb_assets.orchestration.plans import plan_assets


@pytest.fixture
def grants(tmp_path):
    (path := tmp_path / "grants.csv").write_text("name,city\nElks,Ada\nELKS,Bay\nMoose,Ada\n")
    return path


def build(grants, sql="lower(grants_name)"):
    tidy = plans.read_file("grants", grants).clean({"name": sql})
    plan = tidy.dedupe("NaiveDeduper", {"unique_fields": ["name"]}).resolve()
    return plan_assets(plan, "dedupe", grants.with_name("store.duckdb"), label="latest")


def materialize(assets, **options):
    with dg.DagsterInstance.ephemeral(settings={"telemetry": {"enabled": False}}) as instance:
        result = dg.materialize([assets], instance=instance, raise_on_error=False, **options)
    events = [event.materialization for event in result.get_asset_materialization_events()]
    return result, {event.asset_key.path[-1]: event for event in events}


def test_each_step_is_an_asset_whose_version_follows_the_data(grants):
    assets = build(grants)
    dg.Definitions.validate_loadable(dg.Definitions([assets]))
    assert assets.asset_deps[dg.AssetKey(["dedupe", "2_model"])] == {
        dg.AssetKey(["dedupe", "1_transform"])
    }
    runs = [materialize(assets)[1] for _ in range(2)]
    grants.write_text(grants.read_text() + "moose,Cay\n")
    runs.append(materialize(assets)[1])
    assert list(runs[0]) == ["0_grants", "1_transform", "2_model", "3_resolver"]
    last = [run["3_resolver"] for run in runs]
    assert [event.metadata["state"].value for event in last] == ["ran", "cached", "ran"]
    assert [event.metadata["dagster/row_count"].value for event in last] == [3, 3, 4]
    first, second, third = (event.tags["dagster/data_version"] for event in last)
    assert first == second != third
    with plans.DuckDBStore(grants.with_name("store.duckdb")) as store:
        assert store.find("latest") == third


def test_a_selection_runs_only_what_it_needs(grants):
    result, events = materialize(build(grants), selection=[dg.AssetKey(["dedupe", "1_transform"])])
    assert (result.success, list(events)) == (True, ["1_transform"])
    with plans.DuckDBStore(grants.with_name("store.duckdb")) as store:
        assert (store.stats().artifacts, store.labels()) == ({"source": 1, "transform": 1}, [])


def test_a_failed_step_fails_the_run_after_the_finished_ones_are_recorded(grants):
    result, events = materialize(build(grants, "nope"))
    assert (result.success, list(events)) == (False, ["0_grants"])
    assert "[step 1] transform(Clean)" in result.failure_data_for_node("dedupe").error.message
