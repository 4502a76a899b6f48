import math

import pyarrow as pa
import pytest

from matchdb_assets import plans
from matchdb_assets.plans.eval import (
    EvalData,
    Judgement,
    create_judgement,
    get_samples,
    precision_recall,
)


def test_entities_has_a_row_for_each_source_row(linked):
    assert linked.entities().column_names == ["root", "leaf", "key", "source"]
    assert "".join(linked.entities()["source"].to_pylist()) == "aaaabbb"
    assert linked.entities(["b"])["key"].to_pylist() == ["b1", "b2", "b3"]
    assert sorted(map(len, linked.leaf_sets())) == [1, 1, 2, 3]


def test_the_wide_lookup_lines_keys_up_and_refuses_to_explode(linked):
    wide = linked.get_lookup().to_pylist()
    assert {(row["a_id"], row["b_id"]) for row in wide} == {
        *[("a1", "b1"), ("a2", "b1"), ("a3", "b2"), ("a4", None), (None, "b3")]
    }
    with pytest.raises(plans.PlanError, match=r"5 rows.*Use entities\(\)"):
        linked.get_lookup(max_rows=4)


def test_lookup_key_gives_the_keys_of_one_entity(linked):
    assert linked.lookup_key("b", ["a"], "b1") == {"a": ["a1", "a2"], "b": ["b1"]}
    assert linked.lookup_key(from_source="a", to_sources=["b"], key="a4") == {"a": ["a4"], "b": []}


def test_view_entity_shows_its_rows_and_can_merge_fields(a, source):
    model = a.link(
        source("c", city=["Cay"]), "DeterministicLinker", {"comparisons": "l.a_city = r.c_city"}
    )
    resolver = model.resolve()
    root = resolver.entities(["c"])["root"][0].as_py()
    assert resolver.view_entity(root).column_names == ["a_id", "c_id", "a_name", "a_city", "c_city"]
    assert resolver.view_entity(root, merge_fields=True).to_pydict() == {
        "a_id": ["a4", None],
        "c_id": [None, "c1"],
        "name": [None, None],
        "city": ["Cay", "Cay"],
    }


@pytest.mark.parametrize(
    "read",
    [
        lambda r: r.lookup_key("a", ["b"], "a9' OR '1"),
        lambda r: r.lookup_key("z", ["b"], "a1"),
        lambda r: r.lookup_key("a", ["z"], "a1"),
        lambda r: r.entities(["z"]),
        lambda r: r.view_entity(7),
        lambda r: r.view_entity(r.entities()["leaf"][0].as_py()),
    ],
)
def test_what_is_not_there_is_an_error(linked, read):
    with pytest.raises(KeyError):
        read(linked)


def known(**clusters):
    rows = [(key[0], key, name) for name, keys in clusters.items() for key in keys.split()]
    return pa.table(list(zip(*rows, strict=True)), ["source", "key", "cluster"])


def test_scores_against_known_clusters_cover_the_records_listed(linked):
    assert precision_recall(linked, known(x="a1 a2 b1", y="a3 b2")) == (1, 1)
    assert precision_recall(linked, known(x="a1 b1 a4 b3", y="a2", z="a3 b2")) == (2 / 4, 2 / 7)
    precision, recall = precision_recall(linked, known(x="a4 b3"))
    assert math.isnan(precision)
    assert recall == 0
    for wrong, message in [(known(x="a1 a9"), "in no source"), (known(x="a1", y="a1"), "two clu")]:
        with pytest.raises(plans.PlanError, match=message):
            precision_recall(linked, wrong)


def test_samples_are_seeded_and_merge_the_resolvers_clusters(source):
    x = source(
        "x",
        p=[n // 2 for n in range(200)],
        q=[n // 2 + n % 2 - n // 4 * 2 + n // 4 * 9 for n in range(200)],
    )
    by_p, by_q = (
        x.dedupe("NaiveDeduper", {"unique_fields": [f]}).resolve() for f in ("x_p", "x_q")
    )
    first, again, other = (list(get_samples(5, by_p, seed=seed)) for seed in (1, 1, 2))
    assert first == again != other
    assert [len(item.leaves) for item in get_samples(3, [by_p, by_q]).values()] == [4, 4, 4]
    assert {len(item.leaves) for item in get_samples(9, by_q, min_leaves=2).values()} == {2}


def test_judgements_score_resolvers_on_the_pairs_they_share(linked, deduped, store):
    [item] = get_samples(9, linked, min_leaves=3).values()
    verdict = {
        i: "odd" if key == "b1" else "same" for i, key in enumerate(item.records["key"].to_pylist())
    }
    store.store_judgement(create_judgement(item, verdict, tag="first"))
    assert EvalData(store).precision_recall(linked) == (1 / 3, 1)
    linked.publish("v1")
    assert EvalData(store, "first").precision_recall(["v1", deduped.resolve()]) == [(1, 1), (1, 1)]
    for _ in range(2):
        store.store_judgement(Judgement(item.leaves, [item.leaves]))
    assert EvalData(store).precision_recall(linked) == (1, 1)
    assert EvalData(store, "first").precision_recall(linked) == (1 / 3, 1)


def test_a_judgement_must_be_whole_and_lapses_with_the_content(deduped, source, store):
    [item] = get_samples(9, deduped.resolve(), min_leaves=2).values()
    with pytest.raises(plans.PlanError, match="each of the indexes"):
        create_judgement(item, {0: "x"})
    with pytest.raises(plans.PlanError, match="exactly one group"):
        Judgement(item.leaves, [item.leaves, item.leaves[:1]])
    store.store_judgement(create_judgement(item, {0: "x", 1: "x"}))
    edited = source("a", name=["Elks", "ELKS"], city=["Ada", "Bay!"])
    with pytest.raises(plans.PlanError, match="lapse"):
        EvalData(store).precision_recall(
            edited.dedupe("NaiveDeduper", {"unique_fields": ["a_name"]}).resolve()
        )
