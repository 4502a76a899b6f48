import sys

import pytest

from matchdb_assets import plans

splink = pytest.importorskip("splink")
comparisons = pytest.importorskip("splink.comparison_library")


def settings(link_type="link_only"):
    exact = [comparisons.ExactMatch(column) for column in ("name", "street", "zip")]
    rules = [splink.block_on("name"), splink.block_on("zip")]
    prior = {"deterministic_matching_rules": [splink.block_on("name", "zip")], "recall": 0.8}
    return {
        "linker_settings": splink.SettingsCreator(link_type, exact, rules),
        "linker_training_functions": [
            {"function": "estimate_probability_two_random_records_match", "arguments": prior},
            {"function": "estimate_u_using_random_sampling", "arguments": {"max_pairs": 5000}},
        ],
        "threshold": 0.5,
    }


def side(name, client):
    """A hundred organizations. On side y, every tenth has another street."""
    sql = (
        f"SELECT '{name}' || range AS id, 'org' || range AS name, range % 50 AS zip, '{name}' AS s,"
        f"if(range % 10 = 0, '{name}', 'st') || range AS street FROM range(100)"
    )
    fields = {field: f"{name}_{field}" for field in ("name", "street", "zip")}
    return plans.read_database(name, sql, client).clean(fields).select(*fields)


def test_splink_links_is_cached_and_leaves_nothing_behind(store, groups, computed):
    client = plans.Resource("db", store.conn)

    def plan():
        return side("x", client).link(side("y", client), plans.SplinkLinker, settings()).resolve()

    assert groups(plan()) == sorted(f"x{n} y{n}" for n in range(100))
    assert not len(store.query("FROM duckdb_tables() WHERE table_name SIMILAR TO '.*(spl|side).*'"))
    assert computed(plan()) == []
    assert computed(plans.load(plans.dump(plan()), {"db": store.conn})) == []


def test_splink_needs_link_only_like_columns_and_the_extra(a, b, monkeypatch):
    with pytest.raises(plans.PlanError, match="link_only"):
        a.link(b, plans.SplinkLinker, settings("dedupe_only"))
    with pytest.raises(plans.StepError, match="same columns on both sides"):
        a.link(b, plans.SplinkLinker, settings()).collect()
    monkeypatch.setitem(sys.modules, "splink", None)
    with pytest.raises(plans.PlanError, match=r"pip install .*\[splink\]"):
        a.link(b, plans.SplinkLinker, {"linker_settings": {}, "linker_training_functions": []})
