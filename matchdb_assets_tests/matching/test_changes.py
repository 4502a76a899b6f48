"""Seeded changes to real-looking names: one of meaning ends a YES, and one of form does not."""

import random

import pytest
from faker import Faker

from benchmarks.matching_changes import (
    FORM,
    LOOKALIKES,
    MEANING,
    OPPOSITES,
    SPORTS,
    TAILS,
    survivors,
)
from benchmarks.matching_respell import NAMES
from matchdb_assets.matching.words import singular
from matchdb_assets_tests.matching.reference import open_index, org, with_uses, write_index

ENDINGS = ["ASSOCIATION", "CLUB", "ALLIANCE", "CENTER", "LEAGUE", "SOCIETY", "NETWORK", "PROJECT"]
N_NAMES = 1500


def invented_name(dice, fake):
    surname, ending = fake.unique.last_name().upper(), dice.choice(ENDINGS)
    word = dice.choice(dice.choice(dice.choice([OPPOSITES, SPORTS, LOOKALIKES])).split())
    series = dice.choice(["II", "VI", "XL", "FOUR", "NO 7", "27", "BUILDING A", "UNIT C"])
    return dice.choice(
        [
            f"{surname} {word} {ending}",
            f"{word} {surname} {ending} INC",
            f"{surname} {word} {ending} {dice.choice(TAILS)}",
            f"{surname} APARTMENTS {series}",
            f"SECOND {surname} {word} {ending}",
            f"TRUSTEES OF {surname} {word} LIBRARY",
        ]
    )


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    dice, fake = random.Random(1), Faker()
    fake.seed_instance(1)
    towns = [
        f"{dice.choice(['', 'SOUTH ', 'FORT '])}{fake.city().upper().split()[-1]}"
        for _ in range(90)
    ]
    rows = []
    for number in range(N_NAMES):
        if number % 500 == 0:
            fake.unique.clear()
        town = dice.randrange(len(towns))
        rows.append(
            {
                "true_ein": f"EIN-03-{1000000 + number}",
                "name": invented_name(dice, fake),
                "street": f"{number + 1} MAIN ST",
                "city": towns[town],
                "state": "VT",
                "zip": f"05{town:02}1",
            }
        )
    bodies = {
        row["true_ein"]: org(
            row["name"], "|".join([*row.values()][2:]), dollars=10 ** dice.randint(4, 6)
        )
        for row in rows
    }
    files = write_index(tmp_path_factory.mktemp("index"), None, bodies, eins={e: e for e in bodies})
    common = " ".join([*ENDINGS, *OPPOSITES, *SPORTS, *LOOKALIKES, "APARTMENT LIBRARY"]).split()
    return open_index(with_uses(files, dict.fromkeys(map(singular, common), 700))), rows


@pytest.mark.parametrize("kind", MEANING)
def test_a_change_of_meaning_is_a_yes_in_under_one_of_a_hundred(world, kind):
    n_yes, n_tried, _ = survivors(*world, MEANING[kind], seed=1)
    assert n_tried >= 40 and n_yes < 0.01 * n_tried


@pytest.mark.parametrize("kind", NAMES)
def test_a_name_that_is_mistyped_is_mostly_still_a_yes(world, kind):
    def respelled(row, dice):
        return {"name": NAMES[kind](row["name"], dice)}

    n_yes, n_tried, _ = survivors(*world, respelled, seed=1)
    assert n_tried >= 40 and n_yes >= 0.75 * n_tried


@pytest.mark.parametrize("kind", FORM)
def test_a_change_of_form_keeps_95_of_a_hundred(world, kind):
    n_yes, n_tried, _ = survivors(*world, FORM[kind], seed=1)
    assert n_tried >= 40 and n_yes >= 0.95 * n_tried
