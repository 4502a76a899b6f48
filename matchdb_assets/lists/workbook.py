"""Workbooks: .xlsx, and also .xls, .xlsb and .ods."""

import datetime as dt
import re
import zipfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import islice
from pathlib import Path

import pyarrow as pa
from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.lists import limits
from matchdb_assets.lists.grid import to_table
from matchdb_assets.lists.headers import HEAD_ROWS, NO_HEADER, find_header, quoted

BATCH_CELLS = 200_000
STYLES = "xl/styles.xml"
WORKBOOK_MEMBERS = {"[Content_Types].xml", "mimetype"}
STRAY = "Delete any stray cell far from the table, or save it as CSV."
DIGIT_MASK = re.compile(r"00[0-]*")


def read_workbook(path: Path, sheet: str | None, expect: Collection[str]) -> pa.Table:
    limits.refuse_above(limits.WORKBOOK_BYTES, _unpacked_size(path), "bytes once unpacked")
    with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
        lists = {}
        for name in _sheets_to_try(book, sheet):
            cells = book.get_sheet_by_name(name, load_merged_cells=False)
            limits.refuse_above(limits.WORKBOOK_CELLS, cells.height * cells.width, "cells", STRAY)
            head = [list(map(shown, row)) for row in cells.to_python(nrows=HEAD_ROWS)]
            if header := find_header(head, expect):
                lists[name] = (cells, header, head[header.row])
    if not lists:
        raise MatchdbError(NO_HEADER)
    candidates = [name for name, (_, header, _) in lists.items() if header.known_names] or [*lists]
    if len(candidates) > 1:
        raise MatchdbError(
            f"several sheets could hold the list: {quoted(candidates)}. Name the sheet to use."
        )
    cells, header, headers = lists[candidates[0]]
    limits.refuse_above(limits.COLUMNS, len(headers), "columns")
    top, left = cells.start or (0, 0)
    first_row = top + header.row + 2
    masks = _digit_masks(path, candidates[0], first_row)
    shows = [
        partial(_masked, mask) if (mask := masks.get(left + index)) else shown
        for index in range(len(headers))
    ]
    chunks: list[list[pa.Array]] = [[] for _ in headers]
    for rows in batches_below(cells, header.row, preserve_errors=True):
        for index, show in enumerate(shows):
            chunks[index].append(pa.array([show(row[index]) or None for row in rows], pa.string()))
    columns = [pa.chunked_array(each, pa.string()) for each in chunks]
    return to_table(headers, columns, first_row)


def batches_below(
    cells: CalamineSheet, header_row: int, *, preserve_errors: bool = False
) -> Iterator[list[Sequence[object]]]:
    """The rows after the header, a few at a time: as Python objects, cells take far more room."""
    # `header_row` counts from the first row with a cell, and `iter_rows` from the sheet's top.
    top, _ = cells.start or (0, 0)
    sheet: Iterator[Sequence[object]] = cells.iter_rows(preserve_errors=preserve_errors)
    rows = islice(sheet, top + header_row + 1, None)
    while batch := list(islice(rows, 1 + BATCH_CELLS // cells.width)):
        yield batch


def _digit_masks(path: Path, sheet: str, first_row: int) -> dict[int, str]:
    """The columns whose number format adds zeros, as 00000 does for a ZIP. Only .xlsx tells."""
    if not zipfile.is_zipfile(path):
        return {}
    with zipfile.ZipFile(path) as archive:
        if STYLES not in archive.namelist() or b'formatCode="00' not in archive.read(STYLES):
            return {}
    try:
        return _formats_with_zeros(path, sheet, first_row)
    except Exception as error:  # openpyxl meets damage with errors of many kinds.
        raise zipfile.BadZipFile(error) from error


def _formats_with_zeros(path: Path, sheet: str, first_row: int) -> dict[int, str]:
    import openpyxl  # Slow, so kept for the few workbooks that need it.

    with path.open("rb") as file, closing(openpyxl.load_workbook(file, read_only=True)) as book:
        return {
            index: mask
            for row in book[sheet].iter_rows(first_row, first_row + HEAD_ROWS)
            for index, cell in enumerate(row)
            if DIGIT_MASK.fullmatch(mask := re.sub(r'[\\"]', "", cell.number_format or ""))
        }


def _masked(mask: str, value: object) -> str:
    digits = shown(value)
    if isinstance(value, str) or not digits.isdigit() or len(digits) > mask.count("0"):
        return digits
    return mask.replace("0", "{}").format(*digits.zfill(mask.count("0")))


def _unpacked_size(path: Path) -> int:
    if not zipfile.is_zipfile(path):
        return path.stat().st_size
    with zipfile.ZipFile(path) as archive:
        if WORKBOOK_MEMBERS.isdisjoint(archive.namelist()):
            raise MatchdbError("it is a zip, not a workbook. Unzip it, and give the list inside.")
        return sum(member.file_size for member in archive.infolist())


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


def shown(value: object) -> str:
    match value:
        case str():
            return value
        case bool():
            return str(value).upper()
        case float():
            # A spreadsheet shows 15 digits, which hides binary noise such as 0.30000000000000004.
            return f"{value:.0f}" if value.is_integer() else f"{value:.15g}"
        case dt.datetime() if value.time() == dt.time():
            return str(value.date())
        case CellError():
            return value.value
        case _:
            return str(value)
