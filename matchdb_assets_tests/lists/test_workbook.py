"""A sheet is read as its user sees it, in memory that follows its cells."""

import tracemalloc

import pyarrow as pa
import pytest

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.lists import find_sheets, read_list, xlsx
from matchdb_assets_tests.builders import BMF_HEADER
from matchdb_assets_tests.lists.books import read, returned, rewritten, saved
from matchdb_assets_tests.sources.files import parsed


def from_c4(path, rows):
    return saved(path, [[], [], [], *([None, None, *row] for row in rows)])


def test_a_list_is_never_held_whole_as_python_objects(tmp_path, monkeypatch):
    monkeypatch.setattr(xlsx, "BATCH", 100)
    names = [f"{n} {'CLUB ' * 200}" for n in range(2000)]
    path = from_c4(tmp_path / "list.xlsx", [["name", "id"], *([name, 7] for name in names)])
    assert read_list(path).to_pydict() == {"name": names, "id": ["7"] * len(names)}
    tracemalloc.start()
    try:
        read_list(path)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < sum(map(len, names)) / 2


def test_the_header_of_a_pinned_sheet_below_blank_rows_is_no_row(workspace, tmp_path):
    path = from_c4(tmp_path / "eo1.xlsx", [BMF_HEADER.split(","), ["100000001", "CLUB"]])
    assert parsed(workspace, "irs_bmf", path, "SELECT legal FROM raw") == [{"legal": "CLUB"}]


def test_each_cell_is_read_by_its_own_format(tmp_path):
    cells = {
        "05641-1234": (56411234, "00000\\-0000"),
        "05753": (5753, "00000"),
        "05401": (5401, "[<=99999]00000;00000\\-0000"),
        "05401-0001": (54010001, "[<=99999]00000;00000\\-0000"),
        "03-0219309": (30219309, '00"-"0000000'),
        "123456": (123456, "00000"),
        "5753": 5753,
        "0.5": (0.5, "0%"),
        "5000": (5000, '"$"#,##0 "dollars"'),
        "2025-03-17": (45733, "[$-409]mmm\\-yy;@"),
        "2025-03-17 12:00:00": (45733.5, 22),
        "26:00:00": (26 / 24, "[h]:mm"),
        "a_x000D_\rb": "a_x000D_\rb",
    }
    path = saved(tmp_path / "list.xlsx", [["ZIP"], *([cell] for cell in cells.values())])
    assert read_list(path)["ZIP"].to_pylist() == list(cells)
    rewritten(path, ("<workbookPr ", '<workbookPr date1904="1" '))
    assert read_list(path)["ZIP"][9].as_py() == "2029-03-18"


def test_a_merged_cell_is_on_each_of_its_rows_but_an_amount_counts_once(tmp_path):
    def merge(_, sheet):
        for area, value in {"A2:A3": "Acme", "B2:B3": 96813, "C2:C3": 50, "A4:C4": "More"}.items():
            sheet.merge_range(area, "")
            sheet.write(area[:2], value)
        sheet.write("B4", "covered")
        sheet.write_column("D1", ["Paid", "May", "June"])

    table, _ = read(saved(tmp_path / "list.xlsx", [["Grantee", "ZIP", "Amount"]], merge))
    assert [list(row.values()) for row in table.to_pylist()] == [
        ["Acme", "96813", "50", "May"],
        ["Acme", "96813", None, "June"],
        ["More", None, None, None],
    ]


@pytest.mark.parametrize("unsaved", ["<v>0</v>", "<v/>", ""])
def test_a_formula_reads_as_its_result_or_its_label_or_is_named(tmp_path, unsaved):
    def more(_, sheet):
        sheet.write_formula("A3", "=B2", None, "Beta")
        sheet.write_formula("B3", "=1+1", None, 2)

    rows = [["Grantee", "Amount"], ['=HYPERLINK("http://a.org/?a,b"&B2,"The ""A""")', "=2*3"]]
    table, origin = read(
        rewritten(
            saved(tmp_path / "a.xlsx", rows, more),
            ('<v>0</v></c></row><row r="3"', f'{unsaved}</c></row><row r="3"'),
        )
    )
    assert table.to_pydict() == {"Grantee": ['The "A"', "Beta"], "Amount": ["=2*3", "2"]}
    assert origin.notes[0].startswith("Formulas in 'Amount' (from cell B2) have no saved result")


@pytest.mark.parametrize("first", [[["Grantee", "City", "State"]], [["Grantee"], [" "]], []])
def test_the_sheet_with_rows_is_taken(tmp_path, first):
    def more(book, _):
        book.add_worksheet("Data").write_column(0, 0, ["Payee", "Acme"])

    assert read(saved(tmp_path / "list.xlsx", first, more))[0].to_pydict() == {"Payee": ["Acme"]}


@pytest.mark.parametrize("cell", ["BH1048576", "XFD9", "XFD1048576"])
def test_a_stray_cell_is_one_more_row_and_column(tmp_path, cell):
    path = saved(tmp_path / "list.xlsx", then=lambda _, sheet: sheet.write(cell, "x"))
    out, notes = returned(path)
    assert "columns D to E" in notes[0]
    table, origin = read(out)
    assert (table.shape, table[-1][-1].as_py()) == ((3, 6), "x")
    assert table["at"].to_pylist() == list(map(str, origin.row_numbers))


@pytest.mark.parametrize("is_merged", [False, True])
def test_a_long_text_that_is_repeated_is_refused_before_it_is_spelled_out(tmp_path, is_merged):
    def repeat(_, sheet):
        sheet.write_column("A2", ["Acme"] * 5000)
        if is_merged:
            sheet.merge_range("B2:B5001", "x" * 32_000)
        else:
            sheet.write_column("B2", ["x" * 32_000] * 5000)

    path, pool = (
        saved(tmp_path / "list.xlsx", [["Grantee", "Notes"]], repeat),
        pa.total_allocated_bytes(),
    )
    with pytest.raises(MatchdbError, match="column B repeats long texts") as refusal:
        read(path)
    assert refusal.tb and pa.total_allocated_bytes() - pool < 2**20


@pytest.mark.parametrize(
    "change", [("</sheetData>", ""), ('<row r="3"', '<row r="1"'), ('t="s"><v>1<', 't="s"><v>99<')]
)
def test_a_damaged_sheet_is_refused(tmp_path, change):
    with pytest.raises(MatchdbError, match="cannot be read as a workbook"):
        read(rewritten(saved(tmp_path / "list.xlsx"), change))


@pytest.mark.parametrize("cut", ["^", r' r="C1\d*5"'])
def test_reading_only_the_known_columns_changes_none_of_them(tmp_path, cut):
    rows = [[n, n + 0.5, n * 2, n, None if n % 3 else 1, n * 3] for n in range(1200)]
    path = saved(tmp_path / "list.xlsx", [["a", "b", "ein", "c", "zip", "d"], *rows, [7, 8]])
    rewritten(path, (cut, ""))
    [sheet] = find_sheets(path, ["ein", "zip"])
    whole, thin = sheet.read(), sheet.read(only_known=True)
    assert thin.in_every_row([2, 4]) == whole.in_every_row([2, 4])
    assert thin.columns[0].null_count > whole.columns[0].null_count
