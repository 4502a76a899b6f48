"""The names that the index makes of those on record."""

import pyarrow.parquet as pq
import pytest

from matchdb_assets.matching.index.layout import Line, Variant
from matchdb_assets_tests.matching.reference import org, write_index

HOME = "70 ORCHARD AVE|PROVIDENCE|RI|02906"
LEGAL, TRADE = (Variant.LEGAL, Line.FIRST), (Variant.TRADE, Line.FIRST)


def indexed(folder, name, **more):
    files = write_index(folder, organizations={"trade": org(name, HOME, **more)})
    rows = pq.read_table(files["names"]).to_pylist()
    return {row["name_raw"]: (row["variant"], row["line"]) for row in rows}


@pytest.mark.parametrize("word", ["DBA", "D/B/A", "AKA", "T/A", "FKA", "(formerly"])
def test_each_side_is_a_name_and_the_whole_stays_first(tmp_path, word):
    name = f"SONS OF ISRAEL {word} TEMPLE BETH-EL"
    assert list(indexed(tmp_path, name).items()) == [
        (name, LEGAL),
        ("SONS OF ISRAEL", LEGAL),
        ("TEMPLE BETH-EL", TRADE),
    ]


@pytest.mark.parametrize(
    ("name", "line", "side", "expected"),
    [
        ("ELM TRUST", "DBA OAK HOUSE", "OAK HOUSE", TRADE),
        ("ELM TRUST DBA", "OAK HOUSE", "OAK HOUSE", TRADE),
        ("ELM TRUST DBA OAK", "HOUSE", "OAK HOUSE", (Variant.TRADE, Line.BOTH)),
        ("ELM TRUST", "ASH POST AKA OAK HOUSE", "OAK HOUSE", TRADE),
        ("ELM TRUST", "ASH POST AKA OAK HOUSE", "ASH POST", (Variant.TRADE, Line.SECOND)),
    ],
)
def test_a_side_may_be_on_the_second_line(tmp_path, name, line, side, expected):
    assert indexed(tmp_path, name, line=line)[side] == expected


def test_the_sides_of_a_former_name_are_former(tmp_path):
    found = indexed(tmp_path, "ELM TRUST", former="ASH FUND DBA OAK HOUSE")
    assert found["ASH FUND"] == found["OAK HOUSE"] == (Variant.FORMER, Line.FIRST)


@pytest.mark.parametrize("name", ["DBA ELITE", "FORMERLY KNOWN MINISTRIES", "OSAKA AKAMAI CLUB"])
def test_a_name_that_only_looks_like_two_stays_whole(tmp_path, name):
    assert indexed(tmp_path, name) == {name: LEGAL}


def test_both_lines_are_still_joined(tmp_path):
    found = indexed(tmp_path, "ELM TRUST", line="DBA OAK HOUSE")
    assert found["ELM TRUST OAK HOUSE"] == (Variant.TRADE, Line.BOTH)
