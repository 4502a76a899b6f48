"""Writing a workbook that is ready to use: typed cells, a frozen header, filters and widths."""

import datetime as dt
import io
import tempfile
import traceback
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.lists import limits
from matchdb_assets.lists.cells import CellTypes, as_text, restored, shown

HEADER = {"bold": True, "bg_color": "#E7ECF2", "bottom": 1}
ATTENTION = {"bg_color": "#FFF2CC"}
DATE_FORMATS = {
    dt.date: "yyyy-mm-dd",
    dt.datetime: "yyyy-mm-dd hh:mm:ss",
    dt.time: "hh:mm:ss",
    dt.timedelta: "[hh]:mm:ss",
}


def write_sheet(
    table: pa.Table,
    path: Path,
    attention: pa.Array | pa.ChunkedArray | None,
    number_formats: Mapping[str, str],
) -> None:
    import xlsxwriter

    # Zipped in memory, so that a full disk is met by a plain write, which reports it plainly.
    packed = io.BytesIO()
    with tempfile.TemporaryDirectory() as folder:
        options = {"constant_memory": True, "nan_inf_to_errors": True, "tmpdir": folder}
        book = xlsxwriter.Workbook(packed, options)
        _fill(book, table, attention, number_formats)
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            # Its zip is left open, and complains if it is collected after `packed`.
            traceback.clear_frames(error.args[0].__traceback__)
            raise error.args[0] from None
    path.write_bytes(packed.getbuffer())


def _fill(
    book: Any,
    table: pa.Table,
    attention: pa.Array | pa.ChunkedArray | None,
    number_formats: Mapping[str, str],
) -> None:
    sheet, heading = book.add_worksheet(), book.add_format(HEADER)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(table), table.num_columns - 1)
    formats = []
    for n, field in enumerate(table.schema):
        own = types.formats if (types := CellTypes.of(field)) else {}
        given = number_formats.get(field.name)
        formats.append(dict.fromkeys(("number", "date"), given) if given else own)
        # A number or date that does not fit shows as ####, and its format may add to its length.
        values = islice(_values(field, table.column(n)), 1000)
        widths = (len(shown(each)) * (1 if type(each) is str else 1.4) for each in values if each)
        is_in_words = "mmmm" in str(formats[n].get("date"))
        sheet.set_column(n, n, min(max(len(field.name) + 1, 28 * is_in_words, *widths) + 3, 50))
        _write_text(sheet, 0, n, field.name, heading)

    @cache
    def style(column: int, kind: type, is_marked: bool) -> Any:
        code: str | int | None = None
        if kind in DATE_FORMATS:
            code = formats[column].get("date", DATE_FORMATS[kind])
        elif kind in (int, float):
            code = formats[column].get("number", "0" if kind is int else None)
        looks = ({"num_format": code} if code else {}) | (ATTENTION if is_marked else {})
        return book.add_format(looks) if looks else None

    marks = repeat(False, len(table)) if attention is None else map(bool, attention.to_pylist())
    rows = zip(marks, *map(_values, table.schema, table.columns), strict=True)
    for row, (is_marked, *cells) in enumerate(rows, 1):
        for n, cell in enumerate(cells):
            if type(cell) is str:
                _write_text(sheet, row, n, cell, style(n, str, is_marked))
            elif cell is not None or is_marked:
                kind: type = type(cell)
                sheet.write(row, n, cell, style(n, kind, is_marked))


def _write_text(sheet: Any, row: int, column: int, text: str, style: Any) -> None:
    if len(text) > limits.CELL_CHARACTERS:
        raise MatchdbError(
            f"Row {row + 1} has a cell of more than {limits.CELL_CHARACTERS:,} characters, which "
            "a workbook cannot hold. Write .csv or .parquet."
        )
    if text.startswith("<r>"):  # XlsxWriter would take it for markup of its own.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], *filter(None, [style]))
    else:
        sheet.write_string(row, column, text, style)


def _values(field: pa.Field, column: pa.ChunkedArray) -> Iterator[object]:
    values = chain.from_iterable(chunk.to_pylist() for chunk in _as_cells(column).chunks)
    if not (types := CellTypes.of(field)):
        return values
    kept, mask = {None, *types.texts}, types.mask
    return (text if text in kept else restored(text, mask) for text in values)


def _as_cells(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Values keep their type if a spreadsheet has it: 15 digits, no zones, no year before 1900."""
    kind = column.type
    if pa.types.is_integer(kind) or pa.types.is_decimal(kind):
        numbers = column.cast(pa.string()).cast(pa.float64())
        if (pc.max(pc.abs(numbers)).as_py() or 0) < 1e15:
            return column if pa.types.is_integer(kind) else numbers
    elif pa.types.is_date(kind) or (pa.types.is_timestamp(kind) and not kind.tz):
        years = pc.min_max(pc.year(column)).as_py().values()
        if all(1900 <= year <= 9999 for year in years if year is not None):
            return column if pa.types.is_date(kind) else column.cast(pa.timestamp("us"), safe=False)
    elif pa.types.is_floating(kind) or pa.types.is_boolean(kind) or pa.types.is_time(kind):
        return column
    return pa.chunked_array(map(as_text, column.chunks), pa.string())
