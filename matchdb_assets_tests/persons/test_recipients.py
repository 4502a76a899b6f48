"""Telling persons from organizations by their names."""

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from matchdb_assets.core import engine, text
from matchdb_assets.persons.reading import read_recipients
from matchdb_assets.persons.recipients import purpose_shown, read_recipient, street_shown


@pytest.mark.parametrize(
    "lines",
    [
        "Nancy Okonkwo-Bell",
        "SMITH BARBARA",
        "FR QX QY ZYZZYVA",
        "MR QX ZYZZYVA",
        "THE KOWALCZYK FAMILY",
        "ESTATE OF LINDA MOSS",
        "LINDA MOSS C/O STATE UNIVERSITY",
        "LINDA MOSS CO STATE UNIVERSITY",
        "LINDA MOSS - STATE UNIVERSITY",
        "LINDA MOSS|DOVER COLLEGE",
        "LINDA MOSS|UNIVERSITY OF DOVER",
        "FBO LINDA MOSS",
        "CYNTHIA BROTHERS",
        "MARK G GUILD",
        "KATHRYN PALMER-HOUSE",
        "THE REV SANDRA DEPRIEST",
    ],
)
def test_persons(lines):
    assert read_recipient(*lines.partition("|")[::2]).shape == "personal"


@pytest.mark.parametrize(
    ("lines", "shown"),
    [
        ("DOVER COLLEGE FBO LINDA MOSS", "DOVER COLLEGE"),
        ("DOVER COLLEGE FBO|QX ZYZZYVA", "DOVER COLLEGE"),
        ("DOVER COLLEGE (LINDA MOSS)", "DOVER COLLEGE"),
        ("DOVER COLLEGE FOR LINDA MOSS", "DOVER COLLEGE"),
        ("DOVER COLLEGE|LINDA MOSS", "DOVER COLLEGE"),
        ("DOVER COLLEGE|ATTNQX ZYZZYVA", "DOVER COLLEGE"),
        ("DOVER COLLEGE|PRESIDENT & CEO LINDA T MOSS", "DOVER COLLEGE"),
        ("DOVER HEART SOCIETY|LIZ ZYZZYVA", "DOVER HEART SOCIETY"),
        ("DOVER AID INC MS LINDA MOSS", "DOVER AID INC"),
        ("DOVER COLLEGE|Dover College", "DOVER COLLEGE"),
        ("FREE LIBRARY OF|DOVER", "FREE LIBRARY OF DOVER"),
        ("LINDA MOSS|MEMORIAL FUND", "LINDA MOSS MEMORIAL FUND"),
        ("SOCCER FOUNDATION OF CHARLOTTE", "SOCCER FOUNDATION OF CHARLOTTE"),
        ("ST MARY", "ST MARY"),
        ("CALVIN COLLEGE", "CALVIN COLLEGE"),
        ("RONALD MCDONALD HOUSE", "RONALD MCDONALD HOUSE"),
        ("MULTIPLE SCLEROSIS SOCIETY", "MULTIPLE SCLEROSIS SOCIETY"),
        ("VOLUNTEERS OF AMERICA", "VOLUNTEERS OF AMERICA"),
        ("100% FOR KIDS", "100% FOR KIDS"),
    ],
)
def test_organizations_are_shown_without_the_persons_beside_them(lines, shown):
    assert read_recipient(*lines.partition("|")[::2])[:2] == ("organization", shown)


@pytest.mark.parametrize(
    "name",
    [
        *("See attached list", "VARIOUS", "SEE STMT 4", "n/a", "", "45", "Other grants"),
        *("LIST AVAILABLE UPON REQUEST", "Details will be furnished on request", "NAMES ON FILE"),
        *("TOTAL FROM CONTINUATION SHEETS", "GRANTS UNDER $1,000", "EMPLOYEE MATCHING GIFTS"),
        *("FROM K-1 PARTNERSHIPS", "12 individuals", "ALL", "SEE ADDENDUM", "LOCAL CHARITIES"),
        *("DETAIL AVAILABLE AT FOUNDATION OFFICE", "NO GRANTS PAID THIS YEAR"),
        *("AVAILABLE ON FILE AT OFFICE", "RECORDS KEPT BY TRUSTEE", "List maintained at the bank"),
    ],
)
def test_placeholders(name):
    assert read_recipient(name, "").shape == "placeholder"


@pytest.mark.parametrize("name", ["4-H", "ALL HANDS", "GIFT OF LIFE", "GRANT SMALL", "K-1 CLUB"])
def test_no_placeholders(name):
    assert read_recipient(name, "").shape != "placeholder"


def test_a_purpose_loses_the_person_helped_and_keeps_a_named_fund():
    assert purpose_shown("Tuition for Linda K. Moss, 2021") == "Tuition for [name], 2021"
    assert purpose_shown("SCHOLARSHIP FBO QX ZYZZYVA") == "SCHOLARSHIP FBO [name]"
    assert purpose_shown("LINDA MOSS FUND FOR STUDENTS") == "LINDA MOSS FUND FOR STUDENTS"
    assert purpose_shown("SCHOLARSHIP FOR ARSHPREET GILL") == "SCHOLARSHIP FOR [name]"
    assert purpose_shown("SUGGESTED BY KEN AND SUSAN MOSS") == "SUGGESTED BY [name]"
    assert purpose_shown("TUITION FOR QX ZYZZYVA OF DOVER, 9 ELM ST") == "TUITION FOR [name]"
    assert purpose_shown("GIFT OF BRUCE MENDELSON") == "GIFT OF [name]"
    for plain in ("SCHOLARSHIP FOR MEDICAL STUDY", "ROOF OF ST JOSEPH PARISH", "RENT FOR THE YEAR"):
        assert purpose_shown(plain) == plain


def test_a_street_loses_the_person_in_whose_care_it_is():
    assert street_shown("C/O QX ZYZZYVA PO BOX 7") == "PO BOX 7"
    assert street_shown("LINDA MOSS 9 ELM ST") == "9 ELM ST"
    assert street_shown("9 ELM ST ATTN LINDA MOSS") == "9 ELM ST"
    assert street_shown("C/O DOVER LIBRARY 9 ELM ST") == "C/O DOVER LIBRARY 9 ELM ST"


PIECES = st.sampled_from(
    """LINDA|Moss|BRUCE|BOB|GRACE|CHRIS|KITCHEN|J.LINDA|4LINDA|LINDA-MAY|O'HARA|B|QX|Zyzzyva|José
    |FAMILY|ESTATE OF|MR|THE|AND|FOR|OF|ST|FUND|FOUNDATION|Foundation|INC|CENTER|CHURCH|COLLEGE|UNIV
    |SCHOOL|CO|C/O|FBO|ATTN|%|OFFICE|DIRECTOR|VARIOUS|GRANTS|CHARITIES|SEE ATTACHED|12|-|,|(|&
    """.replace("\n    ", "").split("|")
)
LINE = st.lists(PIECES, max_size=5).map(" ".join)


@settings(max_examples=25, deadline=None)
@given(st.lists(st.tuples(LINE, st.just("") | LINE), min_size=40, max_size=80))
def test_many_names_are_read_as_each_is_alone(names):
    lines = [{"name_1": one, "name_2": two, "street": ""} for one, two in names]
    with engine.connect() as con:
        con.execute(text.macros()).register("lines", pa.Table.from_pylist(lines))
        read_recipients(con, "lines")
        found = {row[:2]: row[2:] for row in con.sql("FROM recipient").fetchall()}
    assert found == {name: read_recipient(*name) for name in names}


def test_a_status_that_denies_a_charity_says_none():
    charities = ["501(c)(3)", "NON-PROFIT", "Not-for-profit", "PF NON-OPERATING", "TAX EXEMPT"]
    others = ["NON-EXEMPT", "FOR PROFIT", "for-profit org", "Not a 501(c)(3)", "NOT TAX EXEMPT"]
    with engine.connect() as con:
        con.execute(text.macros())
        read_recipients(con, "(SELECT 'ELM FUND' AS name_1, '' AS name_2, '' AS street)")
        query = "SELECT [status FOR status IN ? IF says_charity(status)]"
        assert con.execute(query, [charities + others]).fetchone() == (charities,)
