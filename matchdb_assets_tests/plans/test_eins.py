import random
from typing import ClassVar

import pyarrow as pa
import pytest

from matchdb_assets import plans
from matchdb_assets.core.components import component_labels
from matchdb_assets_tests.builders import pin_bmf, release_directly

ELKS, MOOSE = "04-2103580", "13-1624100"


def stated(records, field="x_ein"):
    return records.link_eins(plans.StatedEinLinker, {"field": field})


def same(records, field):
    return records.dedupe(plans.NaiveDeduper, {"unique_fields": [field]})


def eins(resolver):
    return [ein and ein[-4:] for ein in resolver.eins()["ein"].to_pylist()]


def test_records_that_state_one_ein_are_one_entity(source, groups, caplog):
    caplog.set_level("INFO", "matchdb_assets.plans")
    values = [ELKS, "42103580", MOOSE, "99-9999999", "999999999", "n/a", "", None]
    resolver = stated(source("x", ein=values)).resolve()
    assert groups(resolver) == ["x1 x2"]
    assert eins(resolver) == ["3580", "3580", "4100", *[None] * 5]
    assert "Skipped 3 values" in caplog.text
    assert sorted(map(len, resolver.leaf_sets())) == [1] * 6 + [2]


def test_an_ein_is_carried_through_later_resolvers(source, groups):
    first = stated(source("x", ein=[ELKS, None, MOOSE], city=["Ada", "Ada", "Bay"])).resolve()
    second = same(first, "x_city").resolve()
    assert (groups(second), eins(second)) == (["x1 x2"], ["3580", "3580", "4100"])


def test_no_entity_gets_two_eins(source, groups):
    x = source("x", ein=[ELKS, MOOSE, None, None], name=["p", "p", "p", "q"], n=[1, 2, 3, 3])
    models = stated(x), same(x, "x_name"), same(x, "x_n")
    assert groups(plans.Resolver(*models)) == ["x1 x2 x3 x4"]
    resolver = plans.Resolver(*models, resolver_class=plans.OneEinPerEntity)
    assert groups(resolver) in (["x1 x3 x4"], ["x2 x3 x4"])
    assert eins(resolver)[:2] == ["3580", "4100"]


def test_the_weakest_edge_between_two_eins_is_the_one_cut(source, groups):
    names = [
        "riverside youth theatre works",
        "riverside youth theatres",
        "the riverside youth theatres",
    ]
    x = source("x", ein=[ELKS, None, MOOSE], name=names)
    fuzzy = x.dedupe(plans.FuzzyDeduper, {"field": "x_name", "threshold": 0.5})
    assert groups(stated(x).resolve(fuzzy, resolver_class="OneEinPerEntity")) == ["x2 x3"]


def test_an_entity_whose_rows_claim_two_eins_equally_takes_neither(source, groups):
    x = source("x", ein=[ELKS, MOOSE, ELKS], name=["p", "p", "q"])
    resolver = stated(same(x, "x_name").resolve()).resolve(resolver_class="OneEinPerEntity")
    assert (groups(resolver), eins(resolver)) == (["x1 x2"], [None, None, "3580"])


def test_two_eins_joined_upstream_are_an_error(source):
    x = source("x", ein=[ELKS, MOOSE], name=["p", "p"])
    mixed = stated(x).resolve(same(x, "x_name"))
    with pytest.raises(plans.StepError, match="042103580 and 131624100 in one entity"):
        same(mixed, "x_name").resolve(resolver_class="OneEinPerEntity").collect()


@pytest.mark.parametrize("seed", range(5))
def test_in_random_graphs_each_record_keeps_its_ein_and_no_other(source, seed):
    dice = random.Random(seed)
    own = [dice.choice([None, None, f"13-162{dice.randrange(4100, 4120)}"]) for _ in range(150)]
    links = {field: [dice.randrange(120) for _ in own] for field in "pq"}
    x = source("x", ein=own, n=range(150), **links)
    models = same(x, "x_p"), same(x, "x_q")
    resolver = stated(x).resolve(*models, resolver_class="OneEinPerEntity")
    found = eins(resolver)
    assert len(found) == 150
    assert all(ein is None or ein[-4:] == given for ein, given in zip(own, found, strict=True))
    # A row without an EIN takes one only if all that it reaches through such rows state that one.
    edges = [edge for model in models for edge in model.edges().to_pylist()]
    row_of = {leaf: row for row, leaf in enumerate(x.leaves()["leaf"].to_pylist())}
    pairs = [(row_of[edge["left_id"]], row_of[edge["right_id"]]) for edge in edges]
    free = [pair for pair in pairs if not (own[pair[0]] or own[pair[1]])]
    group = component_labels(150, *zip(*free, strict=True))
    passed = [row for row in range(150) if found[row] and not own[row]]
    assert passed
    for row in passed:
        reached = {
            own[b] for pair in pairs for a, b in (pair, pair[::-1]) if group[a] == group[row]
        }
        assert {ein[-4:] for ein in reached if ein} == {found[row]}


@pytest.mark.parametrize("resolver_class", ["Components", "OneEinPerEntity"])
def test_a_row_between_two_eins_takes_neither(source, resolver_class):
    x = source("x", ein=[ELKS, None, MOOSE], p=[1, 1, 2], q=[1, 2, 2])
    resolver = stated(x).resolve(same(x, "x_p"), same(x, "x_q"), resolver_class=resolver_class)
    assert eins(resolver) == ["3580", None, "4100"]
    assert eins(same(resolver, "x_ein").resolve()) == ["3580", None, "4100"]


class KnownNames(plans.EinLinker):
    """The linker, with a few answers in place of a release."""

    version: ClassVar[int] = 1

    def signature(self):
        return None

    def answers(self, queries):
        known = {"Winooski School District PTO": ("YES", ELKS), "Marlow Grange": ("MAYBE", MOOSE)}
        tier, ein = zip(
            *(known.get(name, ("NO", None)) for name in queries["name"].to_pylist()), strict=True
        )
        texts = {"matched_name": queries["name"], "reason": tier}
        return pa.table({"ein": ein, "score": [0.9] * len(tier), "tier": tier} | texts)


def test_an_ein_does_not_pass_to_a_relative_or_to_one_who_may_have_another(source):
    names = [
        "Winooski School District PTO",
        "Winooski School District",
        "Marlow Grange",
        "Spartan Parents",
    ]
    x = source("x", name=names, zip=["05404"] * 4)
    model = x.link_eins(KnownNames, {"name": "x_name"})
    assert eins(model.resolve(same(x, "x_zip"))) == ["3580", None, None, "3580"]
    assert model.edges()["ein"].to_pylist() == [ELKS]
    joined_first = same(x, "x_zip").resolve().link_eins(KnownNames, {"name": "x_name"})
    assert eins(joined_first.resolve()) == [None] * 4


@pytest.mark.slow
def test_the_matcher_links_records_and_a_new_build_reruns_it(source, workspace, groups, computed):
    x = source(
        "x", name=["Kennebec Free Clinic Inc", "Dover Dispensary", "Otter Creek Guild", None]
    )
    located = x.clean({"state": "'DE'", "city": "'Dover'"})
    settings = {"name": "x_name", "city": "city", "state": "state", "data": workspace.root}
    model = located.link_eins(plans.EinLinker, settings)
    resolver = model.resolve(resolver_class=plans.OneEinPerEntity)
    with pytest.raises(plans.StepError, match=r"\[step 2\] model\(EinLinker\): .*release"):
        resolver.collect()

    others = [{"EIN": "010000102", "NAME": "PRAIRIE VIEW SENIOR HOUSING"}]
    pin_bmf(workspace, "2026-01", [{"EIN": "010000101", "NAME": "DOVER DISPENSARY"}, *others])
    release_directly(workspace)
    assert [computed(resolver), computed(resolver)] == [[2, 3], []]
    assert resolver.eins()["ein"].to_pylist() == [None, "010000101", None, None]

    pin_bmf(workspace, "2026-02", [{"EIN": "010000101", "NAME": "KENNEBEC FREE CLINIC"}, *others])
    release_directly(workspace)
    assert computed(resolver) == [2, 3]
    assert (groups(resolver), eins(resolver)) == (["x1 x2"], ["0101", "0101", None, None])
    assert model.edges()["tier"].to_pylist() == ["YES", "YES"]
