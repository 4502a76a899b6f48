import subprocess
import sys

import pytest

from matchdb_assets import plans


def test_the_last_step_stands_for_the_plan_and_a_step_knows_only_its_inputs(a, deduped):
    resolver = deduped.resolve()
    assert resolver.parents == (deduped,)
    assert resolver.lineage() == [a, deduped.left, deduped, resolver]
    assert a.lineage() == [a]


def test_building_computes_nothing_and_collect_returns_the_step(store):
    broken = plans.read_database("x", sql="not even SQL", client=None).clean({"y": "nothing("})
    assert not broken.is_collected
    assert store.stats().artifacts == {}
    source = plans.read_database("x", sql="SELECT 1 AS id, 2 AS n", client=store.conn)
    assert source.select("x_n") is not source
    assert source.collect() is source


def test_there_are_four_kinds_and_three_of_them_are_record_steps(linked):
    steps = {step.kind: step for step in linked.lineage()}
    assert set(steps) == {"source", "transform", "model", "resolver"}
    assert not hasattr(steps.pop("model"), "data")
    for step in steps.values():
        assert "id" in step.data().column_names
        assert step.clean({"n": "1"}).select("n").group({"n": "min(n)"}).data()["n"][0].as_py() == 1


@pytest.mark.parametrize("attribute", ["name", "model_settings", "parents", "anything"])
def test_steps_are_immutable(linked, attribute):
    for step in linked.lineage():
        with pytest.raises(AttributeError, match=f"'{attribute}'.*Rebuild"):
            setattr(step, attribute, None)


def test_editing_the_settings_afterwards_changes_nothing(a, groups):
    settings = {"unique_fields": ["a_city"]}
    model = a.dedupe(plans.NaiveDeduper, settings)
    settings["unique_fields"].append("a_name")
    model.model_settings["unique_fields"].append("a_name")
    assert groups(model.resolve()) == ["a1 a3"]


def test_only_sources_have_names_and_inner_steps_stay_readable(linked, deduped, store):
    assert [step.name for step in linked.lineage() if hasattr(step, "name")] == ["a", "b"]
    before = linked.collect() and store.stats()
    assert deduped.left.data()["name"].to_pylist() == ["elks", "elks", "moose", None]
    assert store.stats() == before


def test_draw_puts_the_last_step_on_top_and_expands_a_shared_step_once(deduped, a):
    by_city = deduped.left.dedupe(plans.NaiveDeduper, {"unique_fields": ["a_city"]})
    a.collect()
    assert deduped.resolve(by_city).draw().splitlines() == [
        "○ [4] resolver(Components)",
        "├── ○ [2] model(NaiveDeduper)",
        "│   └── ○ [1] transform(Clean)",
        "│       └── ● [0] source 'a'",
        "└── ○ [3] model(NaiveDeduper)",
        "    └── ○ [1] transform(Clean) ↑",
    ]


def test_a_plan_may_be_deeper_than_the_stack(a):
    for _ in range(1500):
        a = a.select("a_name")
    assert len(a.lineage()) == len(a.draw().splitlines()) == 1501


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda a, m: a.dedupe("Nope"), "No model class is registered as 'Nope'"),
        (lambda a, m: a.dedupe(plans.DeterministicLinker), "takes a Deduper"),
        (lambda a, m: a.link(a, plans.NaiveDeduper), "takes a Linker"),
        (lambda a, m: a.link(m, plans.DeterministicLinker), "reads a source, transform or"),
        (lambda a, m: a.link(None, plans.NaiveDeduper), "reads a source, transform or"),
        (lambda a, m: a.dedupe(plans.NaiveDeduper, {"fields": ["x"]}), "unique_fields: Field req"),
        (lambda a, m: m.resolve(a), "reads a model"),
        (lambda a, m: m.resolve(resolver_settings={"thresholds": {a: 1}}), "must be models"),
        (lambda a, m: m.resolve(resolver_settings={"thresholds": {m: 2}}), "less than or equal"),
        (lambda a, m: a.collect("plans.duckdb"), r"pass DuckDBStore\(path\)"),
    ],
)
def test_a_plan_wired_wrongly_says_so_at_once(a, deduped, build, message):
    with pytest.raises(plans.PlanError, match=message):
        build(a, deduped)


def test_a_plan_runs_without_dagster_or_any_optional_library():
    script = """
import sys, duckdb
from matchdb_assets import plans
source = plans.read_database("a", "SELECT range AS id, id % 2 AS n, id AS m FROM range(4)",
                             duckdb.connect())
resolver = source.dedupe("NaiveDeduper", {"unique_fields": ["a_n"]}).resolve()
print(len(resolver.collect(plans.DuckDBStore()).leaf_sets()))
print(*{"dagster", "pandas", "polars", "sqlalchemy", "splink"} & sys.modules.keys())
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.split() == ["2"], done.stderr
