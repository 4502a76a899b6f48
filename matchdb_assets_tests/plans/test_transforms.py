import shutil

import pytest

from matchdb_assets import normalizer, plans


def values(step):
    return step.data().drop_columns("id").to_pydict()


def test_select_keeps_those_columns_and_the_id(a):
    assert a.select("a_city").data() == a.data().select(["id", "a_city"])
    assert a.select("id", "a_city").data().column_names == ["id", "a_city"]


def test_clean_adds_or_replaces_columns_and_passes_the_rest(a):
    assert values(a.clean({"A_NAME": "lower(a_name) -- tidy", 'was "it"': "a_name"})) == {
        "a_city": ["Ada", "Bay", "Ada", "Cay"],
        "A_NAME": ["elks", "elks", "moose", None],
        'was "it"': ["Elks", "ELKS", "Moose", None],
    }


@pytest.mark.parametrize("verb", ["clean", "group"])
@pytest.mark.parametrize("columns", [{"id": "1"}, {"ID": "1"}, {}, {"n": "1", "N": "2"}])
def test_the_id_cannot_be_written_and_something_must_be(a, verb, columns):
    with pytest.raises(plans.PlanError, match=r"named 'id'|at least|only in case"):
        getattr(a, verb)(columns)


def test_a_long_chain_of_cleans_keeps_its_rows_aligned(source):
    step = source("x", n=[1, 2, 2, 3])
    for _ in range(20):
        step = step.clean({"x_n": "x_n * 2"}).select("x_n")
    assert values(step) == {"x_n": [n << 20 for n in (1, 2, 2, 3)]}


@pytest.mark.parametrize("split", ["unnest(x_t.split(' '))", "regexp_split_to_table(x_t, ' ')"])
def test_a_clean_may_multiply_rows(source, split):
    rows = values(source("x", t=["p q", "r"]).clean({"w": split}).clean({"u": "upper(w)"}))
    assert sorted(zip(rows["w"], rows["u"], strict=True)) == [("p", "P"), ("q", "Q"), ("r", "R")]


def test_group_gives_a_row_for_each_id(deduped):
    grouped = deduped.resolve().group({"cities": "list(a_city ORDER BY a_city)", "n": "count(*)"})
    rows = grouped.data().sort_by("n").to_pydict()
    assert (sorted(rows["cities"]), rows["n"]) == ([["Ada"], ["Ada", "Bay"], ["Cay"]], [1, 1, 2])


def test_the_verbs_are_shorthand_for_transform(a, computed):
    computed(a.select("a_name").clean({"n": "1"}).group({"n": "min(n)"}))
    spelled_out = (
        a.transform(plans.Select("a_name"))
        .transform(plans.Clean, {"cleaning": {"n": "1"}})
        .transform("Group", {"aggregates": {"n": "min(n)"}})
    )
    assert computed(spelled_out) == []


def test_a_resolver_reads_with_the_entity_as_id(deduped):
    first, second, third, _ = deduped.resolve().data()["id"].to_pylist()
    assert first == second != third


def test_a_resolver_stacks_its_sources_and_group_lines_them_up(linked):
    assert values(linked)["a_city"] == ["Ada", "Bay", "Ada", "Cay", None, None, None]
    assert values(linked)["b_town"] == [None, None, None, None, "Bay", "Dee", "Cay"]
    lined_up = linked.group({"name": "any_value(a_name)", "town": "any_value(b_town)"})
    assert {"name": "Moose", "town": "Dee"} in lined_up.data().drop_columns("id").to_pylist()


def test_reshaping_loses_no_record(deduped, groups):
    grouped = deduped.resolve().group({"city": "min(a_city)"})
    resolver = grouped.dedupe(plans.NaiveDeduper, {"unique_fields": ["city"]}).resolve()
    assert resolver.entities()["key"].to_pylist() == ["a1", "a2", "a3", "a4"]
    assert groups(resolver) == ["a1 a2 a3"]


def test_explode_crosses_the_distinct_values_of_each_id(source):
    x = source("x", k=[1, 1, 1, 2], p=["a", "b", "a", None], q=[None, 7, 8, 9])
    entities = x.dedupe("NaiveDeduper", {"unique_fields": ["x_k"]}).resolve().select("x_p", "x_q")
    rows = values(entities.transform(plans.Explode))
    assert sorted(f"{p}{q}" for p, q in zip(*rows.values(), strict=True)) == [
        *("None9", "a7", "a8", "b7", "b8")
    ]
    with pytest.raises(plans.StepError, match=r"id \d+ has 4 combinations"):
        entities.transform(plans.Explode(max_combinations=3)).collect()


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda s: s.select("name"), r"no column 'name', only \['id', 'a_name', 'a_city'\]"),
        (lambda s: s.clean({"n": "lower(a_nme)"}), "a_nme.*a_name"),
        (lambda s: s.clean({"n": "lower(a_name"}), "is not one SQL expression"),
        (lambda s: s.clean({"n": "1, 2) AS x, (3"}), "is not one SQL expression"),
        (lambda s: s.clean({"n": "1); DROP TABLE artifacts; SELECT (1"}), "is not one SQL"),
        (lambda s: s.clean({"n": "a_city::INT"}), "Could not convert string 'Ada'"),
        (lambda s: s.clean({"n": "min(a_city)"}), r"Put it in group\(\)"),
        (lambda s: s.group({"n": "lower(a_city)"}), '"a_city" must appear in the GROUP BY'),
        (lambda s: s.transform(plans.Normalize(name="nom")), "no column 'nom'"),
    ],
)
def test_a_bad_transform_names_its_position_and_leaves_nothing(a, store, build, message):
    with pytest.raises(plans.StepError, match=rf"(?s)^\[step 1\] transform\(\w+\): .*{message}"):
        build(a).collect()
    assert store.stats().artifacts == {"source": 1}
    assert len(store.query("FROM duckdb_tables() WHERE table_name SIMILAR TO '.*_[0-9a-f]+'")) == 1


def test_normalize_gives_keys_that_match_and_blanks_that_do_not(source, groups):
    x = source(
        "x",
        name=["The Elks Lodge, Inc.", "ELKS LODGE", "See attached", "See Attached", "", " "],
        street=["12 North Main Street", "12 N. Main St, Suite 4", None, "", "", None],
        zip=[2134, 2134, None, None, 1, 2],
    )
    keys = x.transform(plans.Normalize(name="x_name", street="x_street", zip="x_zip", prefix="n_"))
    first = keys.data().to_pylist()[0]
    assert (first["n_name_key"], first["n_street_key"]) == ("ELKS LODGE", "12 N MAIN ST")
    assert first["n_zip5"] == "02134"
    for key in ("n_name_key", "n_street_key"):
        assert groups(keys.dedupe("NaiveDeduper", {"unique_fields": [key]}).resolve()) == ["x1 x2"]


def test_a_new_normalizer_rule_reruns_only_what_uses_it(source, computed, tmp_path, monkeypatch):
    names = source("x", name=["First Chrch"], zip=["02134"]).transform(plans.Normalize(zip="x_zip"))
    names = names.transform(plans.Normalize(name="x_name"))
    assert computed(names) == [0, 1, 2]
    rules = shutil.copytree(normalizer.RULES, tmp_path / "rules") / "names.toml"
    heading = "[tables.abbreviations]"
    rules.write_text(rules.read_text().replace(heading, f'{heading}\nCHURCH = "CHRCH"'))
    monkeypatch.setenv("MATCHDB_NORMALIZER_RULES", str(rules.parent))
    assert computed(names) == [2]
    assert values(names)["name_key"] == ["FIRST CHURCH"]
