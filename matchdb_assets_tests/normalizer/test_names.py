import pytest

from matchdb_assets.normalizer import normalize_names

CASES = [
    ("Ruby's Kitchen", {"full": "RUBYS KITCHEN", "form": None, "placeholder": False}),
    ("Ruby\u2019s Hawai\u02bbi", {"full": "RUBYS HAWAII"}),
    ("H.O.P.E. House", {"full": "HOPE HOUSE"}),
    ("Großmann Fund", {"full": "GROSSMANN FUND", "key": "GROSSMANN"}),
    ("Søren House", {"full": "SOREN HOUSE"}),
    ("Łódź Đà Ægir Œuvre Þór \ufb01ve", {"full": "LODZ DA AEGIR OEUVRE THOR FIVE"}),
    (None, {"full": "", "key": "", "core": "", "placeholder": True}),
    ("HALE FOUNDATIO N", {"full": "HALE FOUNDATION", "key": "HALE"}),
    ("HALE FOUND ATION", {"key": "HALE"}),
    ("Found Phys Natl Ctr", {"full": "FOUND PHYS NATIONAL CENTER"}),
    ("Boys&Girls\tClub\n", {"full": "BOYS AND GIRLS CLUB", "core": "BOYS GIRLS CLUB"}),
    ("The Hale Fdn, Inc.", {"key": "HALE", "core": "HALE FOUNDATION", "form": "INC"}),
    ("Hale Foundation, The", {"key": "HALE", "form": "FOUNDATION"}),
    ("Land Trust Association of Ohio", {"form": "ASSN"}),
    ("Elm St Theater", {"full": "ELM STREET THEATER"}),
    ("St. Zita Guild of St Roch", {"full": "SAINT ZITA GUILD OF SAINT ROCH"}),
    ("Camp St Mary's", {"full": "CAMP SAINT MARYS"}),
    ("Penn St Univ", {"full": "PENN STATE UNIVERSITY"}),
    ("The Fund", {"key": "THE FUND"}),
    ("Foundation Inc", {"key": "FOUNDATION INC"}),
    ("The Inc", {"core": ""}),
    ("P. T. A.", {"full": "PTA"}),
    ("Women s Club L L C", {"full": "WOMENS CLUB LLC", "key": "WOMENS CLUB"}),
    ("Post 007", {"nums": "7"}),
    ("Post 9 Unit 100 00", {"nums": "0 100 9"}),
    ("Tenth First 1st 2nd Church", {"ord": "1 2 10"}),
    ("West Northeast West S Club", {"dir": "NE W", "ord": None, "nums": None}),
    *(
        (text, {"placeholder": True})
        for text in ["See Schedule O", "refer to attached", "Various", "N/A", "Same as above", "12"]
    ),
    *(
        (text, {"placeholder": False})
        for text in ["See Forever Foundation", "Multiple Sclerosis Society", "Per Scholas"]
    ),
]


@pytest.fixture(scope="module")
def rows():
    return {row["name_raw"]: row for row in normalize_names([raw for raw, _ in CASES]).to_pylist()}


@pytest.mark.parametrize(("raw", "expected"), CASES)
def test_name(rows, raw, expected):
    assert {column: rows[raw][f"name_{column}"] for column in expected} == expected
