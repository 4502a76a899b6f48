import numpy as np
import pytest

from matchdb_assets import plans
from matchdb_assets.plans.alike.pairs import neighbours


def test_fuzzy_dedupe_forgives_slips_and_order_but_not_numbers_or_blocks(source, groups):
    names = [
        "Riverside Community Theatre",
        "Riverside Comunity Théatre!",
        "Theatre, Riverside Community",
    ]
    names += ["American Legion Post 12", "American Legion Post 13", names[0], "", "--", None]
    x = source("x", name=names, state=[*"AAAAAB", "A", "A", "A"])
    settings = {"field": "x_name", "block_on": ["x_state"]}
    assert groups(x.dedupe(plans.FuzzyDeduper, settings).resolve()) == ["x1 x2 x3"]
    loose = x.dedupe(plans.FuzzyDeduper, {"field": "x_name", "numbers_must_agree": False})
    assert groups(loose.resolve()) == ["x1 x2 x3 x6", "x4 x5"]
    with pytest.raises(plans.StepError, match="Add a block_on column"):
        x.dedupe(plans.FuzzyDeduper, settings | {"max_comparisons": 1}).collect()


ONE = [
    ("Hanover Food Pantry", "Hanover Food Pantry, Inc."),
    ("Kestrel Ridge Land Trust", "The Kestrel Rigde Land Trust"),
    ("Otterbrook Senior Housing II", "Otterbrook Senior Housing 2"),
    ("St. Brannock&#39;s Pantry", "Saint Brannocks Pantry LLC"),
    ("東京財団", "東京財団"),
]
TWO = [
    ("Otterbrook Senior Housing II", "Otterbrook Senior Housing III"),
    ("Marlow Engine Company One", "Marlow Engine Company Two"),
    ("Winooski School District", "Winooski School District PTO"),
    ("Quillon Memorial Hospital", "Quillon Memorial Hospital Foundation"),
    ("Northern Tarnwick Valley Watershed Alliance", "Southern Tarnwick Valley Watershed Alliance"),
    ("Elmford High School Boys Soccer Boosters", "Elmford High School Girls Soccer Boosters"),
]


@pytest.mark.parametrize(
    ("model", "settings"),
    [
        ("FuzzyDeduper", {"field": "x_name"}),
        ("OrganizationDeduper", {"name": "x_name", "street": "x_street", "city": "x_city"}),
    ],
)
def test_what_the_matcher_knows_of_names(source, groups, model, settings):
    names = [name for pair in ONE + TWO[1:] for name in pair] + [TWO[0][1]]
    n = len(names)
    x = source("x", name=names, street=["1 Elm St"] * n, city=["Elmford"] * n, n=range(n))
    expected = sorted(" ".join(sorted([f"x{2 * i + 1}", f"x{2 * i + 2}"])) for i in range(len(ONE)))
    assert groups(x.dedupe(model, settings).resolve()) == expected


def test_a_row_without_its_block_joins_its_namesake_unless_it_has_two(source, groups):
    names = ["Hanover Food Pantry", "Hanover Food Pantry Inc.", "Hanover Food Pantry Shelf"]
    names += ["Grace Chapel"] * 3 + ["Marlow Grange", "Marlow Grange Inc"]
    x = source("x", name=names, zip=["03755", None, " ", "05401", "05602", "", None, ""])
    model = x.dedupe("FuzzyDeduper", {"field": "x_name", "block_on": ["x_zip"]})
    assert groups(model.resolve()) == ["x1 x2", "x7 x8"]


def test_a_vague_name_does_not_bridge_two_bodies(source, groups):
    stem = "Tarnwick Valley Quillon Memorial"
    x = source("x", name=[f"{stem} Library", stem, f"{stem} Museum"])
    assert groups(x.dedupe("FuzzyDeduper", {"field": "x_name", "threshold": 0.6}).resolve()) == []


@pytest.mark.parametrize("names", [[None], ["", "--"], ["Roe"]])
def test_nothing_to_compare(source, groups, names):
    x = source("x", name=names)
    models = (
        x.dedupe("FuzzyDeduper", {"field": "x_name"}),
        x.dedupe("OrganizationDeduper", {"name": "x_name"}),
    )
    assert groups(plans.Resolver(*models)) == []


def test_how_much_an_address_counts(source, groups):
    rows = [
        ("First Baptist Church", None, "1 Main St", "Elmford", "VT"),
        ("First Baptist Church", None, "1 Main St", "Ashby", "VT"),
        ("First Baptist Church", None, None, None, None),
        ("Vermont Foodbank", None, "33 Parker Rd", "Barre", "VT"),
        ("The Vermont Food Bank", None, "PO Box 254", "S Barre", "Vermont"),
        ("Parents Congress", "Ashby School", "9 Oak St", "Marlow", "VT"),
        ("Parents Congress", "Quillon School", "9 Oak St", "Marlow", "VT"),
        ("Tarnwick Holdings dba Blue Door Kitchen", None, None, "Marlow", "VT"),
        ("Blue Door Kitchen", None, "4 Elm St", "Marlow", "VT"),
        *[("See attached", None, None, None, None), ("Anonymous", None, None, None, None)] * 2,
        *[("Speakers International", None, f"{n} Pine St", "Marlow", "VT") for n in range(1, 7)],
    ]
    fields = dict(
        zip(["name", "dba", "street", "city", "state"], zip(*rows, strict=True), strict=True)
    )
    x = source("x", **fields, n=range(len(rows)))
    model = x.dedupe("OrganizationDeduper", {field: x.f(field) for field in fields})
    assert groups(model.resolve()) == ["x4 x5", "x8 x9"]


def test_however_many_share_a_key_the_pairs_grow_as_the_records_do():
    records = np.arange(10_000)
    left, right = neighbours((records, np.ones(len(records), np.uint64), 3))
    assert len(left) == 3 * len(records) - 6
    assert set(right - left) == {1, 2, 3}
