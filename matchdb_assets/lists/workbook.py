"""Workbooks: .xlsx, and also .xls, .xlsb and .ods."""

import datetime as dt
import zipfile
from collections.abc import Collection
from itertools import islice
from pathlib import Path

import pyarrow as pa
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.lists import limits
from matchdb_assets.lists.grid import to_table
from matchdb_assets.lists.headers import HEAD_ROWS, NO_HEADER, find_header, quoted


def read_workbook(path: Path, sheet: str | None, expect: Collection[str]) -> pa.Table:
    limits.refuse_above(limits.WORKBOOK_BYTES, _unpacked_size(path), "bytes once unpacked")
    with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
        lists = {}
        for name in _sheets_to_try(book, sheet):
            cells = book.get_sheet_by_name(name)
            limits.refuse_above(limits.WORKBOOK_CELLS, cells.height * cells.width, "cells")
            head = [list(map(_shown, row)) for row in cells.to_python(nrows=HEAD_ROWS)]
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
    rows = list(islice(cells.to_python(), header.row + 1, None))
    columns = [
        pa.chunked_array([[_shown(row[index]) or None for row in rows]], pa.string())
        for index in range(len(headers))
    ]
    first_used_row, _ = cells.start or (0, 0)
    return to_table(headers, columns, first_row=first_used_row + header.row + 2)


def _unpacked_size(path: Path) -> int:
    if not zipfile.is_zipfile(path):
        return path.stat().st_size
    with zipfile.ZipFile(path) as archive:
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


def _shown(value: object) -> str:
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
        case _:
            return str(value)
