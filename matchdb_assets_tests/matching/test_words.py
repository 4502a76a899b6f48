import numpy as np
import pyarrow as pa
import pytest

from matchdb_assets import normalizer
from matchdb_assets.matching.words import words_of
from matchdb_assets.plans.names import Names


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("Twenty-First Ward No. 007", "21 WARD 7"),
        ("One Hundred Twelve Friends of West Virginia, Inc.", "112 FRIEND WESTVIRGINIA"),
        ("One Two Three", "1 2 3"),
        ("Apartments XLI", "APARTMENT 41"),
        ("John V Ames Fund Phase V", "JOHN V AME FUND PHASE 5"),
        ("A Building A", "BUILDING A"),
        ("Young Men's Christian Assn of NH", "YMCA NEWHAMPSHIRE"),
        ("The Company, Inc.", "THE COMPANY INC"),
        ("See attached", ""),
    ],
)
def test_words(name, words):
    assert words_of(*normalizer.full_names([name])) == words


@pytest.mark.parametrize(
    ("left", "right", "is_distinct"),
    [
        ("Hanover Food Pantry", "The Hanover Food Pantyr, Inc.", False),
        ("Otterbrook Housing II", "Otterbrook Housing 2", False),
        ("Otterbrook Housing II", "Otterbrook Housing III", True),
        ("Company One", "Company Two", True),
        ("Northern Arts League", "Southern Arts League", True),
        ("Elmford School District", "Elmford School District PTO", True),
    ],
)
def test_names_are_compared_with_no_release(left, right, is_distinct):
    found = Names(pa.array([left, right])).compare(np.array([0, 1]), np.array([1, 0]))
    assert found.is_distinct.tolist() == [is_distinct] * 2
    assert is_distinct or found.likeness.min() > 0.9
