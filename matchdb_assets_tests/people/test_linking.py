import itertools
import math
import random
from collections import Counter, defaultdict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from rapidfuzz.distance import Jaro

from benchmarks.people import panel, precision_and_recall
from matchdb_assets.api.people import link_people
from matchdb_assets.people import compare
from matchdb_assets.people.closure import close
from matchdb_assets.people.settings import Options, Rules
from matchdb_assets.sample.officers import officer_lines

OTHERS = ["Ida Wu", "Omar Haddad", "Lena Voss", "Carl Ek", "Rosa Quill", "Hugo Lamb"]


def board(*years, **options):
    """Link one organization. Each year is a list of `name` or `name/title`."""
    rows = [
        {"ein": "1", "year": 2010 + n, "name": name, "title": title or "Director"}
        for n, lines in enumerate(years)
        for name, _, title in (line.partition("/") for line in lines)
    ]
    return link_people(pa.Table.from_pylist(rows), rules=Rules(**options)).rows.to_pylist()


def people(rows):
    groups = defaultdict(list)
    for row in rows:
        if row["name"] not in OTHERS:
            groups[row["EMP_ID"]].append(row["name"])
    return list(groups.values())


@pytest.fixture(scope="module")
def lines():
    return pa.concat_tables(panel(120, seed=5))


SAME = [
    ("Robert Roe", "Bob Roe", "nickname_or_spelling"),
    ("Robert Roe", "R. Roe", "nickname_or_spelling"),
    ("W Thomas Roe", "Tom Roe", "nickname_or_spelling"),
    ("Ann Park", "Ann Park-Okafor", "surname_compound"),
    ("Ann Park", "Ann Park Okafor", "surname_compound"),
    ("Katie SmithAbbott", "Katie Smith Abbott", "surname_compound"),
    ("James Lavelle", "Lavelle James", "order_swap"),
    ("Helen Riess", "Helen Reiss", "review"),
    ("Janine F Feng", "Janine J Feng", "review"),
    ("WEI LING MA", "WEI MA", None),
    ("BISHOP, NORA", "NORA BISHOP", None),
    ("JANE TARNWICK NEE QUILLON", "JANE TARNWICK", None),
    ("JANE QUILLON", "JANE TARNWICK NEE QUILLON", "surname_compound"),
    ("Jose Rivera Ortiz", "Jose Rivera", "surname_compound"),
    ("ROE, ANN", "Treasurer Ann Roe, CPA", None),
]
DIFFERENT = [
    ("John Roe Jr", "John Roe Sr"),
    ("MARY ANN DO", "MARY ANN MA"),
    ("BISHOP, NORA", "ELDER, NORA"),
    ("JASON TARNWICK JUNIOR", "JASON TARNWICK SR"),
    ("JASON TARNWICK THE 3RD", "JASON QUILLON THE 3RD"),
    ("Jose Rivera Ortiz", "Jose Rivera Cruz"),
    ("Mark Roe", "Mary Roe"),
    ("Paul Roe", "Paula Roe"),
    ("James Roe", "Jason Roe"),
    ("Bill Roe", "Robert Roe"),
    ("John Anderson", "John Henderson"),
    ("Mr John Roe", "Mrs John Roe"),
]


@pytest.mark.parametrize(("a", "b", "flag"), SAME)
def test_one_person_written_two_ways(a, b, flag):
    rows = board([a, *OTHERS], [b, *OTHERS])
    assert (people(rows), rows[0]["EMP_FLAGS"]) == ([[a, b]], flag)


@pytest.mark.parametrize(("a", "b"), DIFFERENT)
def test_two_people_written_alike(a, b):
    assert people(board([a, *OTHERS], [b, *OTHERS])) == [[a], [b]]


def test_a_vague_spelling_does_not_bridge_two_people():
    for a, vague, b in (("John Roe Jr", "John Roe", "John Roe Sr"), ("Jo Roe", "J Roe", "Jim Roe")):
        rows = board([a], [vague], [b])
        assert rows[0]["EMP_ID"] != rows[2]["EMP_ID"]
        assert len(people(rows)) == 2


def test_where_the_plain_rules_fail():
    heirs = (["John Roe Sr", *OTHERS], ["John Roe Jr", *OTHERS])
    assert len(people(board(*heirs, plain=True))) == 1
    family = [f"{first} Roe" for first in ("Pat", "Chris", "Lee", "Terry")]
    assert len(people(board(family, family, plain=True))) == 8
    assert people(board(family, family)) == [[name, name] for name in family]


def test_relatives_are_told_apart_by_a_middle_initial():
    family = ["Ann Roe", "Carl Roe"]
    assert len(people(board(["John A Roe", *family], ["John B Roe", *family]))) == 4


def test_jaro_first_names_knows_no_nicknames():
    for plain in (True, False):
        years = (["Peggy Roe", *OTHERS], ["Margaret Roe", *OTHERS])
        assert len(people(board(*years, plain=plain))) == 1
        assert len(people(board(*years, plain=plain, jaro_first_names=True))) == 2


def test_a_new_surname_in_the_same_seat_is_flagged_on_both_sides():
    before, stays, after, _ = board(
        ["Ann Alvarez/Treasurer", "Carl Ek"], ["Ann Nguyen/Treasurer", "Carl Ek"]
    )
    assert [row["EMP_FLAGS"] for row in (before, after, stays)] == ["surname_change"] * 2 + [None]
    assert before["EMP_MAYBE_SAME_AS"] == after["EMP_ID"] != before["EMP_ID"]


def test_absences_and_namesakes_are_flagged():
    there, away = ["Ann Roe", "Carl Ek"], ["Carl Ek"]
    assert (
        board(there, there, *[away] * 3, there, there)[0]["EMP_FLAGS"] == "sequential_homonym_gap"
    )
    assert board(there, *[away] * 5, there)[0]["EMP_FLAGS"] == "intermittent"
    assert board(["Ann Roe", "Ann Roe/Clerk"])[0]["EMP_FLAGS"] == "homonym_copresent"
    assert board(["Ann Roe", "Ann Roe"])[0]["EMP_FLAGS"] == "homonym_copresent;duplicate_line"


def test_a_jump_in_pay_across_an_absence_is_flagged():
    names = ["Ann Roe", "Carl Ek", "Carl Ek", "Ann Roe"]
    table = {"ein": ["1"] * 4, "year": range(2010, 2014), "name": names}
    for pay, flag in (("$25,000", "sequential_homonym_pay"), ("15000", None)):
        rows = link_people(pa.table(table | {"pay": ["10000", "0", "0", pay]})).rows
        assert rows["EMP_FLAGS"][0].as_py() == flag


def test_a_crowd_of_one_name_is_threaded_one_to_one():
    rows = board(*[["Ann Roe"] * 100] * 3)
    assert Counter(map(len, people(rows))) == {3: 100}


def test_closure_refuses_an_edge_that_would_put_a_person_twice_in_a_year():
    edges = (np.array([0, 1, 2]), np.array([1, 2, 3]), np.array([9.0, 8.0, 7.0]))
    none = np.array([], int)
    found = close(np.array([0, 1, 2, 0]), np.arange(4), edges, (none, none))
    assert (found.person.tolist(), found.links, found.refused) == ([0, 0, 0, 3], 3, 1)


def by_the_book(rows):
    """The plain rules for one organization, line against line, with no shortcut."""
    names = {(row["PARSED_LAST"], row["name"].upper()) for row in rows}
    sharing = Counter(last for last, _ in names)
    rarity = {s: math.log(len(names) / c) / math.log(len(names)) for s, c in sharing.items()}
    surnames = compare.Coded(pa.array([row["PARSED_LAST"] for row in rows]))
    pairs = [(i, j) for i, j in itertools.combinations(range(len(rows)), 2)]
    alike = surnames.compare(*map(np.array, zip(*pairs, strict=True)), compare.surnames, False)
    others = {
        "FIRST": (5, compare.first_name_similarity),
        "SUFFIX": (3, str.__eq__),
        "GENDER": (2, str.__eq__),
        "MIDDLE": (1.5, Jaro.similarity),
        "SALUTATION": (1, str.__eq__),
        "TITLE": (0.5, Jaro.similarity),
    }
    edges = []
    for (i, j), s in zip(pairs, alike, strict=True):
        weight = 6 * (min if s >= 0.5 else max)(rarity[rows[k]["PARSED_LAST"]] for k in (i, j))
        score = weight * (2 * s - 1)
        for field, (weight, similarity) in others.items():
            if (a := rows[i][f"PARSED_{field}"]) and (b := rows[j][f"PARSED_{field}"]):
                score += weight * (2 * similarity(*sorted((a, b))) - 1)
        if round(score, 9) >= 7 and rows[i]["year"] != rows[j]["year"]:
            edges.append((-round(score, 9), i, j))
    used, group = set(), [{i} for i in range(len(rows))]
    for _, i, j in sorted(edges):
        ends = {(i, rows[j]["year"]), (j, rows[i]["year"])}
        if not ends & used:
            used |= ends
            merged = group[i] | group[j]
            if len({rows[k]["year"] for k in merged}) == len(merged):
                for k in merged:
                    group[k] = merged
    return {frozenset(rows[k]["PERSON_YEAR_ID"] for k in members) for members in group}


@pytest.mark.parametrize("seed", range(6))
def test_the_plain_rules_equal_a_line_by_line_reading_of_them(seed):
    dice = random.Random(seed)
    parts = (
        ["", "", "Dr "],
        ["John ", "Jon ", "J ", "Jack ", "Mary ", "Mark ", "Pat "],
        ["", "A ", "Ann "],
        ["Roe", "Rowe", "Roe-Diaz", "Diaz", "Ek"],
        ["", "", " Jr", " Sr"],
    )

    def line():
        return "".join(map(dice.choice, parts)) + dice.choice(["", "/Clerk", "/Chair"])

    rows = board(*([line() for _ in range(12)] for _ in range(5)), plain=True)
    found = defaultdict(set)
    for row in rows:
        found[row["EMP_ID"]].add(row["PERSON_YEAR_ID"])
    expected = by_the_book(sorted(rows, key=lambda row: row["PERSON_YEAR_ID"]))
    assert set(map(frozenset, found.values())) == expected


def test_generated_people_are_found(lines):
    rows, report = link_people(lines)
    assert min(precision_and_recall(rows)) >= 0.99
    assert report.invariant_violations == 0


def test_nobody_has_two_surnames_without_a_flag(lines):
    linked = link_people(lines).rows.filter(pc.field("EMP_ID").is_valid())
    surnames = linked.group_by(["EMP_ID", "EMP_FLAGS"]).aggregate([("PARSED_LAST", "distinct")])
    flags = [
        flags or ""
        for _, flags, names in zip(*surnames.to_pydict().values(), strict=True)
        if len(names) > 1
    ]
    assert flags
    assert all(
        {"surname_compound", "order_swap", "review"} & set(each.split(";")) for each in flags
    )


@pytest.mark.parametrize("dropped", [[], ["TABLE_ID"]])
def test_order_batches_and_workers_change_no_id(lines, dropped):
    lines = lines.drop_columns(dropped)
    order = np.random.default_rng(0).permutation(len(lines))
    expected = link_people(lines).rows.take(order)
    options = Options(batch_rows=3_000, workers=3)
    shuffled, report = link_people(lines.take(order), options=options)
    assert report.batches > 1
    assert shuffled.sort_by("PERSON_YEAR_ID").equals(expected.sort_by("PERSON_YEAR_ID"))
    assert shuffled.select(lines.column_names).equals(lines.take(order))


def test_a_new_year_keeps_ids(lines):
    is_old = pc.less(lines["TAX_YEAR"], "2023")
    before = link_people(lines.filter(is_old)).rows["EMP_ID"]
    assert link_people(lines).rows.filter(is_old)["EMP_ID"].equals(before)


def test_a_year_is_generated_alone_as_it_is_among_others():
    returns = pa.table(
        {"ein": ["010000001"] * 2, "tax_year": [2019, 2020], "object_id": ["old", "new"]}
    )
    both = officer_lines(returns, seed=1)
    assert both.filter(pc.field("object_id") == "new").equals(officer_lines(returns[1:], seed=1))
    assert not both.equals(officer_lines(returns, seed=2))
