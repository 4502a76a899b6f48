"""A pin that another program has saved gives the clean file's facts, or a refusal."""

import csv
import datetime as dt
import logging
import random

import pytest

from matchdb_assets import api
from matchdb_assets.api import MatchdbError
from matchdb_assets.core.engine import records
from matchdb_assets.lists import read_list, write_list
from matchdb_assets.pins import values
from matchdb_assets.sources import reading, source_named
from matchdb_assets_tests.builders import pin_bmf, write_bmf
from matchdb_assets_tests.sources.files import (
    GRANTEE,
    filed,
    irs_zip,
    parsed,
    pin_rows,
    postcard,
    revocation,
    write_table,
)

MONTH = [
    {"EIN": "010000001", "NAME": "NA", "RULING": "202007"},
    {"EIN": "010000002", "NAME": "CHESS CLUB", "SORT_NAME": "PAWNS", "ICO": "% ANN"},
    {"EIN": "010000003", "NAME": "GO CLUB", "STREET": ""},
]
GRANTS = [
    filed(GRANTEE, EIN="100000001", NAME_L1="CHESS", NAME_L2="CLUB", ADDR_L1=""),
    filed(GRANTEE, EIN="100000002", NAME_L1="GO CLUB", NAME_L2="", ADDR_L1="1 MAIN ST"),
    filed(GRANTEE, EIN="100000003", NAME_L1="", NAME_L2="", ADDR_L1=""),
]


def facts(workspace, name, path):
    source = source_named(name)
    with workspace.connect() as con:
        reading.parse(con, source, {"file": path}, workspace.scratch, "2021")
        return [records(con, f"FROM {fact.name} ORDER BY ALL") for fact in source.facts]


def resaved(path, marker, quoting, ending):
    """With a column of row numbers, and `marker` for each blank."""
    with path.open(newline="") as file:
        header, *rows = csv.reader(file)
    rows = [["", *header], *([n, *(c or marker for c in row)] for n, row in enumerate(rows))]
    with (other := path.with_name("resaved.csv")).open("w", newline="") as file:
        csv.writer(file, quoting=quoting).writerows(rows)
    if ending != ".csv":
        write_list(read_list(other), other := other.with_suffix(ending))
    return other


@pytest.mark.parametrize(
    "way",
    [
        ("NA", csv.QUOTE_MINIMAL, ".csv"),
        ("NA", csv.QUOTE_ALL, ".csv"),
        ("NA", csv.QUOTE_ALL, ".xlsx"),
        ("nan", csv.QUOTE_ALL, ".parquet"),
    ],
)
def test_a_word_for_missing_is_no_value(workspace, tmp_path, way):
    for source, clean in [
        ("irs_bmf", write_bmf(tmp_path / "eo.csv", MONTH)),
        ("schedi", write_table(tmp_path / "grants.csv", GRANTS)),
    ]:
        assert facts(workspace, source, resaved(clean, *way)) == facts(workspace, source, clean)


def test_na_is_a_name_where_the_file_tells_it_from_a_missing_one(workspace, tmp_path):
    clean = write_bmf(tmp_path / "eo.csv", [*MONTH, {"EIN": "4", "NAME": "B", "SORT_NAME": "NA"}])
    with clean.open(newline="") as file:
        lines = [",".join(f'"{c}"' if c else "NA" for c in row) for row in csv.reader(file)]
    (from_r := tmp_path / "r.csv").write_text("\n".join(lines) + "\n")
    for path in (clean, from_r):
        rows = parsed(workspace, "irs_bmf", path, "FROM obs WHERE name_raw = 'NA' ORDER BY role")
        assert [row["role"] for row in rows] == ["dba", "legal"]


def test_values_are_read_as_spreadsheets_write_them(workspace, tmp_path):
    at, day = dt.datetime(2021, 7, 15, 19, 57), dt.date(2021, 7, 15)
    readings = {
        "instant_of": {
            **dict.fromkeys(["7/15/2021 19:57", "7/15/21 7:57 PM", "15.07.2021 19:57:00"], at),
            **dict.fromkeys(["2021-07-15T14:57:00-05:00", "2021-07-15 19:57"], at),
            **dict.fromkeys(["15/7/2021 19:57", "44392.83", "57:00.0"]),
        },
        "date_of": {
            **dict.fromkeys(["15-JUL-2021", "15-Jul-21", "7/15/2021 0:00", "July 15, 2021"], day),
            **dict.fromkeys(["2021-02-30", "44392", "7/15/202", "########"]),
        },
        "month_of": {
            **dict.fromkeys(["202107", "202,107", "2021_07", "Jul-21", "7/1/2021"], "2021-07"),
            **dict.fromkeys(["1/7/2021", "7/1/30", "202113", "soon"]),
        },
        "dollars_of": {"$1,200.00": 1200, "(1,200)": -1200, "1e+05": 100000, "1.23E+07": None},
        "zip5_of": {"2,138": "02138", "2138.0": "02138", "00000-0000": "", "SW1": "SW1"},
        "return_id_of": {"2.01913E+17": None, "2.01913119349302e+17": None},
    }
    with workspace.connect() as con:
        reading.scan(con, source_named("pub78"), {}, workspace.scratch)
        for macro, wanted in readings.items():
            query = f"SELECT x, {macro}(x) FROM unnest(?::VARCHAR[]) AS given(x)"
            assert dict(con.execute(query, [list(wanted)]).fetchall()) == wanted


@pytest.mark.parametrize(
    ("header", "value"), [("RULING", "July"), ("SUBSECTION", "c3"), ("GROUP", "####")]
)
def test_a_value_that_cannot_be_read_is_refused_by_its_cell(workspace, caplog, header, value):
    rows = [*MONTH, {"EIN": "010000004", "NAME": "CLUB", header: value}]
    cell = f"eo1.csv: row 5, column {header} holds '{value}'"
    with pytest.raises(MatchdbError, match=cell):
        pin_bmf(workspace, "2026-01", rows)
    assert not workspace.config.sources
    with caplog.at_level(logging.WARNING):
        pin_bmf(workspace, "2026-01", rows, allow_unreadable=True)
    assert cell in caplog.text


def test_a_rare_slip_in_a_large_file_is_named_and_stops_nothing(workspace, caplog, monkeypatch):
    monkeypatch.setattr(values, "ROWS_PER_SLIP", 4)
    pin_bmf(workspace, "2026-01", [*MONTH, {"EIN": "010000004", "NAME": "A", "RULING": "202013"}])
    assert "row 5, column RULING holds '202013'" in caplog.text


@pytest.mark.parametrize(
    "cell", [{"OBJECTID": "2.02212E+17"}, {"RETURN_TIME_STAMP": "57:00.0"}, {"EIN2": "2.00E+08"}]
)
def test_a_return_s_spoiled_id_or_time_is_refused(workspace, cell):
    with pytest.raises(MatchdbError, match=f"row 3, column {next(iter(cell))} holds"):
        pin_rows(workspace, "schedi", [GRANTS[0], GRANTS[1] | cell], part=2021)


def test_a_pipe_file_that_was_quoted_is_read_and_one_that_was_numbered_refused(workspace, tmp_path):
    line = postcard()
    clean = facts(workspace, "e_postcard", irs_zip(tmp_path, "e_postcard", [line]))
    quoted = "|".join(f'"{cell}"' if cell else "NA" for cell in line.split("|"))
    assert facts(workspace, "e_postcard", irs_zip(tmp_path, "e_postcard", [quoted])) == clean
    numbered = irs_zip(tmp_path, "revocations", ["1|" + revocation("100000001", "15-MAY-2013")])
    with pytest.raises(MatchdbError, match="not rows of revocations"):
        api.pin("revocations", "2026-01", [numbered], data=workspace.root)


def test_a_first_snapshot_that_stops_early_is_refused(workspace):
    eins = sorted(random.Random(1).sample(range(10**7, 10**9), 1500))
    rows = [{"EIN": f"{ein:09}", "NAME": "CLUB"} for ein in eins]
    for n_rows in (400, 1300):
        with pytest.raises(MatchdbError, match=f"cut off: its {n_rows:,} EINs in DE stop at"):
            pin_bmf(workspace, "2026-01", rows[:n_rows])
    assert pin_bmf(workspace, "2026-01", rows).status == "pinned"
    new_state = [{"EIN": f"{ein + 1:09}", "NAME": "CLUB", "STATE": "RI"} for ein in eins[:400]]
    with pytest.raises(MatchdbError, match="EINs in RI stop at"):
        pin_bmf(workspace, "2026-02", rows + new_state)


def test_a_version_in_the_future_is_refused(workspace):
    with pytest.raises(MatchdbError, match="2962-04 is in the future"):
        pin_bmf(workspace, "2962-04", MONTH)
    with pytest.raises(MatchdbError, match="v1 2099 is in the future"):
        pin_rows(workspace, "schedi", GRANTS, part=2099)


def test_many_years_are_pinned_at_once(workspace, tmp_path):
    years = {"SI-2019.csv": 2019, "more 2019.csv": 2019, "saved 2026-10-01.csv": 2020, "x": 2018}
    files = [
        write_table(tmp_path / name, [filed(GRANTEE, year=year, EIN="100000001", NAME_L1=name)])
        for name, year in years.items()
    ]
    pinned = api.pin("schedi", "v3_1", files, data=workspace.root)
    assert [(each.part, each.status) for each in pinned] == [
        (year, "pinned") for year in ("2018", "2019", "2020")
    ]
    with pytest.raises(MatchdbError, match="nor its rows tell its year"):
        pin_rows(workspace, "schedi", [GRANTS[0] | {"TAX_YEAR": ""}])
