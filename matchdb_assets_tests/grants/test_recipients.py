"""Telling persons from organizations by their names."""

import pytest

from matchdb_assets.grants.recipients import purpose_shown, read_recipient


@pytest.mark.parametrize(
    "lines",
    [
        "Nancy Okonkwo-Bell",
        "SMITH BARBARA",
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
        ("DOVER COLLEGE|Dover College", "DOVER COLLEGE"),
        ("FREE LIBRARY OF|DOVER", "FREE LIBRARY OF DOVER"),
        ("LINDA MOSS|MEMORIAL FUND", "LINDA MOSS MEMORIAL FUND"),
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


@pytest.mark.parametrize("name", ["See attached list", "VARIOUS", "SEE STMT 4", "n/a", "", "45"])
def test_placeholders(name):
    assert read_recipient(name, "").shape == "placeholder"


def test_a_purpose_loses_the_person_helped_and_keeps_a_named_fund():
    assert purpose_shown("Tuition for Linda K. Moss, 2021") == "Tuition for [name], 2021"
    assert purpose_shown("SCHOLARSHIP FBO QX ZYZZYVA") == "SCHOLARSHIP FBO [name]"
    assert purpose_shown("LINDA MOSS FUND FOR STUDENTS") == "LINDA MOSS FUND FOR STUDENTS"
