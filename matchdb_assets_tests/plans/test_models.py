import pytest

from matchdb_assets import plans


def scores(model):
    """A model's edges between sources, by key."""
    keys = {row["leaf"]: row["key"] for side in model.parents for row in side.leaves().to_pylist()}
    return {
        " ".join(sorted([keys[edge["left_id"]], keys[edge["right_id"]]])): edge["score"]
        for edge in model.edges().to_pylist()
    }


def test_a_model_yields_scored_pairs_within_one_step_or_between_two(a, b):
    within = a.dedupe(model_class=plans.NaiveDeduper, model_settings={"unique_fields": ["a_city"]})
    between = a.link(b, plans.DeterministicLinker, {"comparisons": ["l.a_city = r.b_town"]})
    assert within.edges().column_names == ["left_id", "right_id", "score"]
    assert scores(within) == {"a1 a3": 1}
    assert scores(between) == {"a2 b1": 1, "a4 b3": 1}


def test_naive_dedupe_needs_every_field_and_nulls_never_match(source):
    x = source("x", p=[1, 1, 1, None, None], q=[1, 1, 2, 3, 3], n=range(5))
    assert scores(x.dedupe("NaiveDeduper", {"unique_fields": ["x_p", "x_q"]})) == {"x1 x2": 1}


def test_rows_that_share_a_value_take_as_many_edges_as_rows(source):
    x, y = source("x", p=range(3000), v=["same"] * 3000), source("y", q=range(2000))
    condition = "len(l.x_v) = sign(r.y_q + 1) * 4"
    weighted = {"weighted_comparisons": [{"comparison": condition, "weight": 1}], "threshold": 1}
    for model, edges, entities in [
        (x.dedupe("NaiveDeduper", {"unique_fields": ["x_v"]}), 2999, 1),
        (x.dedupe("FuzzyDeduper", {"field": "x_v"}), 2999, 1),
        (x.link(y, "DeterministicLinker", {"comparisons": condition}), 4999, 1),
        (x.link(y, "WeightedDeterministicLinker", weighted), 4999, 1),
    ]:
        assert (len(model.edges()), len(model.resolve().leaf_sets())) == (edges, entities)


NAME, CITY = "lower(l.a_name) = r.b_title", "l.a_city = r.b_town"


@pytest.mark.parametrize(
    ("comparisons", "pairs"),
    [
        (NAME, "a1 b1, a2 b1, a3 b2"),
        ([NAME, CITY], "a1 b1, a2 b1, a3 b2, a4 b3"),
        (f"{NAME} OR {CITY}", "a1 b1, a2 b1, a3 b2, a4 b3"),
        ([[CITY], [NAME]], "a2 b1, a3 b2, a4 b3"),
        (f"{NAME} AND l.a_city <> 'Ada' -- why", "a2 b1"),
        (f"({NAME} AND {CITY}) OR l.a_name IS NULL", "a2 b1, a4 b1, a4 b2, a4 b3"),
        ("levenshtein(L.a_name, R.b_title) = 1", "a1 b1, a3 b2"),
        ("list_bool_or([r.b_town = c FOR c IN [l.a_city, 'x']])", "a2 b1, a4 b3"),
        ("CASE WHEN l.a_city = 'Zed' THEN r.b_town::INT > 0 END", ""),
    ],
)
def test_conditions_are_alternatives_or_rounds(a, b, comparisons, pairs):
    model = a.link(b, plans.DeterministicLinker, {"comparisons": comparisons})
    assert ", ".join(sorted(scores(model))) == pairs


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("l.a_name = l.a_city", "must compare an l. column with an r. column"),
        ("a_name = b_title", "must compare an l. column with an r. column"),
        (f"{NAME} AND a_city = 'Ada'", "Write l.a_city"),
        ("l.a_name = r.a_name", '"r" does not have a column named "a_name"'),
        ("l.a_name = = r.b_title", "is not one SQL expression"),
    ],
)
def test_a_bad_condition_names_its_position(a, b, condition, message):
    with pytest.raises(plans.StepError, match=rf"^\[step 2\] model\(Determ.*{message}"):
        a.link(b, plans.DeterministicLinker, {"comparisons": condition}).collect()


def weighted(a, b, threshold):
    weights = [{"comparison": NAME, "weight": 2}, {"comparison": CITY, "weight": 1}]
    settings = {"weighted_comparisons": weights, "threshold": threshold}
    return a.link(b, plans.WeightedDeterministicLinker, settings)


def test_a_weighted_score_is_the_share_of_weight_met(a, b):
    expected = {"a1 b1": 2 / 3, "a2 b1": 1, "a3 b2": 2 / 3, "a4 b3": 1 / 3}
    assert scores(weighted(a, b, 1 / 3)) == pytest.approx(expected)
    assert set(scores(weighted(a, b, 0.34))) == {"a1 b1", "a2 b1", "a3 b2"}


def test_different_rows_of_an_entity_may_meet_each_weighted_condition(source, b, groups):
    x = source("a", name=["Elks", None], city=[None, "Bay"], same=[1, 1])
    entity = x.dedupe(plans.NaiveDeduper, {"unique_fields": ["a_same"]}).resolve()
    assert groups(weighted(entity, b, 1).resolve()) == ["a1 a2 b1"]


def test_the_default_resolver_takes_connected_components(source, groups):
    x = source("x", p=[1, 1, 2, 3], q=[1, 2, 2, 3])
    by_p, by_q = (x.dedupe("NaiveDeduper", {"unique_fields": [f]}) for f in ("x_p", "x_q"))
    assert by_p.resolve(by_q).resolver_class is plans.Components
    assert groups(by_p.resolve(by_q)) == ["x1 x2 x3"]


def test_a_threshold_belongs_to_one_model(a, b, groups):
    scored, exact = weighted(a, b, 0), a.dedupe("NaiveDeduper", {"unique_fields": ["a_city"]})
    assert groups(scored.resolve()) == ["a1 a2 b1", "a3 b2", "a4 b3"]
    assert groups(scored.resolve(resolver_settings={"thresholds": {scored: 2 / 3}})) == [
        *("a1 a2 b1", "a3 b2")
    ]
    strict = exact.resolve(scored, resolver_settings={"thresholds": {scored: 0.9}})
    assert groups(strict) == ["a1 a3", "a2 b1"]


def test_a_model_on_a_resolver_sees_entities(deduped, b, groups):
    model = deduped.resolve().link(b, plans.DeterministicLinker, {"comparisons": CITY})
    assert groups(model.resolve()) == ["a1 a2 b1", "a4 b3"]


def test_untouched_entities_stay_together_and_keep_their_ids(deduped, b, groups):
    before = deduped.resolve()
    condition = {"comparisons": f"{CITY} AND r.b_town = 'Cay'"}
    after = before.link(b, plans.DeterministicLinker, condition).resolve()
    assert groups(after) == ["a1 a2", "a4 b3"]
    roots = zip(before.entities()["root"], after.entities(["a"])["root"], strict=True)
    assert [old == new for old, new in roots] == [True, True, True, False]


def test_a_record_seen_both_alone_and_in_an_entity_is_listed_once(deduped, a, b, groups):
    on_entities = deduped.resolve().link(b, plans.DeterministicLinker, {"comparisons": CITY})
    on_records = a.dedupe(plans.NaiveDeduper, {"unique_fields": ["a_city"]})
    assert groups(on_entities.resolve(on_records)) == ["a1 a2 a3 b1", "a4 b3"]


BLANKS = ["", "", " ", " ", "\t\u00a0", "\t\u00a0", None, None, " é", " é"]


def test_blank_text_equals_nothing(source, groups):
    x, y = source("x", site=BLANKS, n=range(10)), source("y", site=BLANKS, m=range(10))
    assert groups(x.dedupe("NaiveDeduper", {"unique_fields": ["x_site"]}).resolve()) == ["x10 x9"]
    for same in (
        "l.x_site = r.y_site",
        "trim(l.x_site) = trim(r.y_site)",
        "contains(l.x_site, r.y_site)",
    ):
        weighted = {"weighted_comparisons": [{"comparison": same, "weight": 1}], "threshold": 1}
        for model in (
            x.link(y, "DeterministicLinker", {"comparisons": same}),
            x.link(y, "WeightedDeterministicLinker", weighted),
        ):
            assert groups(model.resolve()) == ["x10 x9 y10 y9"]


def test_a_condition_may_say_that_missing_values_agree(source, groups):
    x, y = source("x", street=["Elm"], unit=[""]), source("y", road=["Elm"], unit=[None])
    same = "l.x_street = r.y_road AND coalesce(l.x_unit, '') = coalesce(r.y_unit, '')"
    assert groups(x.link(y, "DeterministicLinker", {"comparisons": same}).resolve()) == ["x1 y1"]


@pytest.mark.parametrize(
    "header", ["Account Name", "Name (legal)", "Org's name", "E-mail", "Acct #"]
)
def test_a_column_with_an_awkward_name_needs_no_quotes(source, groups, header):
    x = source("x", **{header: ["Elks", "ELKS"], f"{header} 2": ["p", "q"]})
    y = source("y", **{header: ["elks", "moose"]})
    name, second = x.f([header, f"{header} 2"])
    cleaned = x.clean({"a": name, "b": f"lower({name}) || {second}", "c": f'"{name}"'})
    assert cleaned.select("a", "b", "c", name).data().drop_columns("id").to_pylist()[1] == {
        "a": "ELKS",
        "b": "elksq",
        "c": "ELKS",
        name: "ELKS",
    }
    same = {"comparison": f"lower(l.{name}) = r.{y.f(header)}", "weight": 1}
    linked = x.link(
        y, "WeightedDeterministicLinker", {"weighted_comparisons": [same], "threshold": 1}
    )
    assert groups(linked.resolve()) == ["x1 x2 y1"]
    assert linked.resolve().group({"n": f"min({name})"}).data()["n"].drop_null().to_pylist() == [
        "ELKS"
    ]
