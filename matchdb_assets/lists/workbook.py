"""Reading workbooks: .xlsx, and also .xls, .xlsb and .ods."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.lists import limits
from matchdb_assets.lists.cells import CellTypes, restored, shown
from matchdb_assets.lists.formats import zip_members
from matchdb_assets.lists.grid import to_table
from matchdb_assets.lists.headers import HEAD_ROWS, NO_HEADER, Header, find_header, quoted

BATCH_CELLS = 200_000
STYLES = "xl/styles.xml"
STRAY = "Delete any stray cell far from the table, or save it as CSV."


class Sheet(NamedTuple):
    cells: CalamineSheet
    header: Header
    headers: list[str]

    @property
    def first_row(self) -> int:
        """The number that the user sees beside the first row of data."""
        return (self.cells.start or (0, 0))[0] + self.header.row + 2

    def batches(self) -> Iterator[list[Sequence[object]]]:
        """The rows below the header, a few at a time: as Python objects, cells take much room."""
        every: Iterator[Sequence[object]] = self.cells.iter_rows(preserve_errors=True)
        rows = islice(every, self.first_row - 1, None)
        while batch := list(islice(rows, 1 + BATCH_CELLS // self.cells.width)):
            yield batch

    def texts(self, positions: Collection[int]) -> Iterator[dict[int, list[str]]]:
        for rows in self.batches():
            yield {n: [shown(row[n]) for row in rows] for n in positions}


def find_sheets(
    path: Path, expect: Collection[str], name: str | None = None, most_bytes: int | None = None
) -> list[Sheet]:
    """The sheet of this name, or the visible ones with expected headers, or all with a header."""
    unpacked = sum(each.file_size for each in zip_members(path).values()) or path.stat().st_size
    limits.refuse_above(most_bytes or limits.WORKBOOK_BYTES, unpacked, "bytes once unpacked")
    sheets = []
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            for each in _sheets_to_try(book, name):
                cells = book.get_sheet_by_name(each, load_merged_cells=False)
                head = [list(map(shown, row)) for row in cells.to_python(nrows=HEAD_ROWS)]
                if header := find_header(head, expect):
                    sheets.append(Sheet(cells, header, head[header.row]))
    except CalamineError as error:
        raise MatchdbError(
            f"it cannot be read as a workbook ({error}). Save it again as .xlsx or CSV."
        ) from error
    if not sheets:
        raise MatchdbError(NO_HEADER)
    return [sheet for sheet in sheets if sheet.header.known_names] or sheets


def _sheets_to_try(book: CalamineWorkbook, sheet: str | None) -> list[str]:
    if sheet is None:
        return [
            about.name
            for about in book.sheets_metadata
            if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible
        ]
    for name in book.sheet_names:
        if name.strip().casefold() == sheet.strip().casefold():
            return [name]
    raise MatchdbError(f"it has no sheet {sheet!r}. Its sheets are {quoted(book.sheet_names)}.")


def only_sheet(path: Path, expect: Collection[str], name: str | None) -> Sheet:
    sheet, *others = sheets = find_sheets(path, expect, name)
    if others:
        names = quoted(each.cells.name for each in sheets)
        raise MatchdbError(f"several sheets could hold the list: {names}. Name the sheet to use.")
    n_cells = sheet.cells.height * sheet.cells.width
    limits.refuse_above(limits.WORKBOOK_CELLS, n_cells, "cells", STRAY)
    limits.refuse_above(limits.COLUMNS, len(sheet.headers), "columns")
    return sheet


def read_sheet(path: Path, sheet: Sheet) -> pa.Table:
    """The cells as text. A column that holds other values too remembers it, as `CellTypes`."""
    formats = _number_formats(path, sheet)
    types = [CellTypes(formats.get(n, {}), []) for n in range(len(sheet.headers))]
    chunks: list[list[pa.Array]] = [[] for _ in types]
    text_chunks: list[list[pa.Array]] = [[] for _ in types]
    typed = set()
    for rows in sheet.batches():
        for n, values in enumerate(zip(*rows, strict=True)):
            mask, texts = types[n].mask, [each or None for each in values if type(each) is str]
            text_chunks[n].append(cells := pa.array(texts, pa.string()))
            if len(texts) < len(values):
                typed.add(n)
                cells = pa.array([shown(each, mask) or None for each in values], pa.string())
            chunks[n].append(cells)
    for n in typed:
        mask, texts = types[n].mask, pa.chunked_array(text_chunks[n]).unique().to_pylist()
        types[n].texts.extend(text for text in texts if text and restored(text, mask) != text)
    columns = [pa.chunked_array(each, pa.string()) for each in chunks]
    return to_table(sheet.headers, columns, sheet.first_row, {n: types[n] for n in typed})


def _number_formats(path: Path, sheet: Sheet) -> dict[int, dict[str, str | int]]:
    """For each column, its first format for numbers and its first for dates. Only .xlsx tells."""
    if STYLES not in zip_members(path):
        return {}
    with zipfile.ZipFile(path) as archive:
        if not re.search(rb'numFmtId="[1-9]', archive.read(STYLES)):
            return {}
    import openpyxl  # Slow, so kept for the workbooks that need it. Calamine gives no formats.
    from openpyxl.styles.numbers import BUILTIN_FORMATS_REVERSE, is_date_format

    formats: dict[int, dict[str, str | int]] = defaultdict(dict)
    first, left = sheet.first_row, (sheet.cells.start or (0, 0))[1]
    try:
        with (
            path.open("rb") as file,
            closing(openpyxl.load_workbook(file, read_only=True)) as book,
        ):
            book[sheet.cells.name].reset_dimensions()  # Some programs state them wrongly.
            for row in book[sheet.cells.name].iter_rows(first, first + HEAD_ROWS):
                for n, cell in enumerate(row, -left):
                    code = cell.number_format
                    if code not in (None, "General", "@"):
                        kind = "date" if is_date_format(code) else "number"
                        formats[n].setdefault(kind, BUILTIN_FORMATS_REVERSE.get(code, code))
    except Exception as error:  # openpyxl meets damage with errors of many kinds.
        raise zipfile.BadZipFile(error) from error
    return formats
