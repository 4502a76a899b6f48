import codecs
import csv

import openpyxl
import pyarrow as pa
import pytest

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.lists import check_output, read_list, write, write_list

FORMULAS = ["=1+1", "+SUM(A1)", "-2+3", "@cmd", "\t=A1", " =A1"]
HARMLESS = ["-5", "+1.5", "-1,200.50", "-1e-3", "-", "a=b", "{=A1}"]


@pytest.mark.parametrize("ending", [".csv", ".XLSX", ".parquet"])
def test_text_comes_back_as_it_was_written(tmp_path, ending):
    table = pa.table({"name": ['Café, "Le"\nSud', "b"], "zip": ["02134", None]})
    write_list(table, tmp_path / "new" / f"out{ending}")
    assert read_list(tmp_path / "new" / f"out{ending}").equals(table)
    write_list(table[:0], tmp_path / f"empty{ending}")
    assert read_list(tmp_path / f"empty{ending}").equals(table[:0])


def test_a_csv_tells_excel_its_encoding_and_runs_nothing(tmp_path):
    path = tmp_path / "out.csv"
    write_list(pa.table({"=name": FORMULAS + HARMLESS}), path)
    assert path.read_bytes().startswith(codecs.BOM_UTF8)
    with path.open(encoding="utf-8-sig", newline="") as file:
        cells = [cell for [cell] in csv.reader(file)]
    assert cells == ["'=name", *(f"'{formula}" for formula in FORMULAS), *HARMLESS]


def test_a_workbook_holds_text_as_text_and_numbers_as_numbers(tmp_path):
    texts = [*FORMULAS, *HARMLESS, "00501", "https://example.org"]
    n = len(texts)
    table = pa.table({"a": texts, "b": [0.5] * n, "c": [2**62] * n, "d": [["x", "y"]] * n})
    write_list(table, tmp_path / "out.xlsx")
    rows = list(openpyxl.load_workbook(tmp_path / "out.xlsx").active.iter_rows(min_row=2))
    assert [(row[0].value, row[0].data_type) for row in rows] == [(text, "s") for text in texts]
    assert [cell.value for cell in rows[0][1:]] == [0.5, str(2**62), "x; y"]


def test_an_input_is_never_replaced_even_through_a_link(tmp_path):
    source = tmp_path / "in.csv"
    source.write_text("name\na\n")
    (tmp_path / "link.csv").symlink_to(source)
    for output in (source, tmp_path / "link.csv"):
        with pytest.raises(MatchdbError, match="also an input"):
            write_list(pa.table({"a": [1]}), output, inputs=[source])
    assert source.read_text() == "name\na\n"


def test_a_hopeless_path_is_refused_before_the_work(tmp_path):
    (tmp_path / "file").touch()
    for name, message in {"a.txt": "end the name", "": "folder", "file/a.csv": "cannot"}.items():
        with pytest.raises(MatchdbError, match=message):
            check_output(tmp_path / name)


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    monkeypatch.setattr(write, "SHEET_ROWS", 2)
    path = tmp_path / "out.xlsx"
    path.write_text("old")
    for cells, message in ((["a"] * 3, "A sheet holds 2 rows"), (["a" * 40_000], "Row 2 has")):
        with pytest.raises(MatchdbError, match=message):
            write_list(pa.table({"a": cells}), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
