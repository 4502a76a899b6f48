import json
from collections.abc import Mapping
from typing import Any, ClassVar

import duckdb
import polars as pl
import pyarrow as pa
import pytest

from matchdb_assets import plans
from matchdb_assets.core.errors import MatchdbError


class Lines(plans.Location):
    lines: plans.FromResources[Any]
    field: str

    def read(self):
        for number, line in enumerate(self.lines):
            yield pl.DataFrame({"id": [f"k{number}"], self.field: [line]})


class Initial(plans.Transformer):
    version: ClassVar[int] = 1
    column: str

    def apply(self, data: pl.DataFrame):
        return data.with_columns(initial=pl.col(self.column).str.slice(0, 1))


class SameInitial(plans.Deduper):
    version: ClassVar[int] = 1

    def query(self, run, records):
        return (
            "SELECT l.id AS left_id, r.id AS right_id, 0.5 AS score "
            f"FROM {records} l JOIN {records} r USING (initial) WHERE l.id < r.id"
        )


class AllInOne(plans.ResolverMethod):
    version: ClassVar[int] = 1

    def compute_clusters(self, model_edges: Mapping[int, pl.DataFrame]):
        ids = pl.concat([model_edges[0]["left_id"], model_edges[0]["right_id"]]).unique()
        return pl.DataFrame({"parent_id": 1, "child_id": ids})


plans.add_location_class(Lines)
plans.add_transformer_class(Initial)
plans.add_model_class(SameInitial)
plans.add_resolver_class(AllInOne)

LINES = ["ant", "ape", "bat", "bee", "cow"]


@pytest.fixture
def own():
    source = plans.Source("Lines", "x", {"field": "t"}, {"lines": plans.Resource("text", LINES)})
    return source.transform("Initial", {"column": "x_t"}).dedupe("SameInitial")


def test_ones_own_classes_run_are_cached_and_go_into_documents(own, groups, computed):
    assert groups(own.resolve()) == ["k0 k1", "k2 k3"]
    assert groups(plan := own.resolve(resolver_class="AllInOne")) == ["k0 k1 k2 k3"]
    assert computed(plans.load(plans.dump(plan), {"text": LINES})) == []


def test_a_new_version_reruns_and_no_version_refreshes(own, computed, monkeypatch):
    class Unversioned(SameInitial):
        pass

    assert computed(own) == [0, 1, 2]
    monkeypatch.setattr(SameInitial, "version", 2)
    assert [computed(own), computed(own)] == [[2], []]
    plan = own.left.dedupe(Unversioned).resolve()
    assert [computed(plan), computed(plan)] == [[2, 3], [2, 3]]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({}, None),
        ({"right_id": [7]}, "right_id 7, which is not in its input"),
        ({"left_id": [None]}, "left_id None"),
        ({"score": [1.5]}, "score 1.5"),
        ({"score": [float("nan")]}, "score nan"),
        (None, "TypeError"),
    ],
)
def test_a_linker_of_ones_own_gets_arrow_and_is_checked(a, b, groups, change, message):
    class First(plans.Linker):
        def link(self, left, right):
            edge = {"left_id": left["id"][:1], "right_id": right["id"][:1], "score": [1]}
            return pa.table(edge | change)

    resolver = a.link(b, First).resolve()
    if message is None:
        assert groups(resolver) == ["a1 b1"]
    else:
        with pytest.raises(plans.StepError, match=rf"\[step 2\] model\(First\): .*{message}"):
            resolver.collect()


def test_a_transformer_must_keep_ids_whole(a):
    class Rounding(plans.Transformer):
        def query(self, run, records):
            return f"SELECT id::DOUBLE AS id FROM {records}"

    with pytest.raises(plans.StepError, match="Keep ids as they are"):
        a.transform(Rounding).collect()


def test_registering_refuses_the_wrong_kind_and_built_in_names():
    with pytest.raises(plans.PlanError, match="not a subclass of Deduper or Linker"):
        plans.add_model_class(Initial)
    with pytest.raises(plans.PlanError, match="name of a built-in"):
        plans.add_transformer_class(type("Clean", (Initial,), {"__module__": __name__}))


@pytest.fixture
def plan():
    client = plans.Resource("warehouse", duckdb.connect())
    sql = "SELECT range AS id, id % 2 AS n, 'x' || id AS t FROM range(4)"
    x, y = (plans.read_database(name, sql, client) for name in "xy")
    weights = [{"comparison": "l.x_n = r.y_n", "weight": 1}]
    settings = {"weighted_comparisons": weights, "threshold": 0.5}
    left = x.clean({"z": "1", "b": "2"}).select("x_n", "x_t").transform(plans.Explode)
    link = left.link(y, plans.WeightedDeterministicLinker, settings)
    fuzzy = left.transform(plans.Normalize(name="x_t")).dedupe("FuzzyDeduper", {"field": "x_t"})
    return fuzzy.resolve(link, resolver_settings={"thresholds": {link: 0.9}})


def test_a_document_rebuilds_the_same_plan_without_its_clients(plan):
    document = plans.dump(plan, indent=2)
    assert plans.PlanDocument.model_validate_json(document).required_resources() == {"warehouse"}
    loaded = plans.load(document, resources={"warehouse": duckdb.connect()})
    assert not loaded.is_collected
    assert plans.dump(loaded, indent=2) == document
    assert loaded.collect().fingerprints() == plan.collect().fingerprints()


def test_resources_need_names_to_be_dumped_and_values_to_be_loaded(plan, a):
    with pytest.raises(plans.StepError, match=r"\[step 0\] source 'a': its df has no name"):
        plans.dump(a)
    with pytest.raises(plans.StepError, match=r"\[step 0\].*needs the resource 'warehouse'"):
        plans.load(plans.dump(plan), {})


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda d: d.update(format="matchdb-plan/2"), "matchdb-plan/2.*upgrade"),
        (lambda d: d.update(steps=[]), "not a plan document"),
        (lambda d: d["steps"][1].update(inputs=[1]), r"\[step 1\].*not all earlier"),
        (lambda d: d["steps"][1].update(inputs=[]), r"\[step 1\].*cannot have 0 inputs"),
        (lambda d: d["steps"][8].update(inputs=[0]), r"\[step 8\].*reads a model"),
        (lambda d: d["steps"][1]["spec"].update(transformer_class="X"), r"\[step 1\].*as 'X'"),
        (lambda d: d["steps"][0]["spec"].update(colour="red"), r"\[step 0\].*colour"),
    ],
)
def test_a_damaged_document_says_where(plan, damage, message):
    damage(document := json.loads(plans.dump(plan)))
    with pytest.raises(MatchdbError, match=message):
        plans.load(json.dumps(document), {"warehouse": None})
