"""Delimited text: CSV, TSV and their regional forms."""

import csv
import io
import re
from collections.abc import Collection
from itertools import islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from bs4.dammit import UnicodeDammit

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.lists import limits
from matchdb_assets.lists.grid import to_table
from matchdb_assets.lists.headers import HEAD_ROWS, find_header

DELIMITERS = ",;\t|"
HEAD_BYTES = 2**20
BLOCK_BYTES = 2**23
EXCEL_HINT = re.compile(r'"?sep=([ -~\t])"?[,;\t]*[\r\n]', re.IGNORECASE)


class Layout(NamedTuple):
    delimiter: str
    headers: list[str]
    header_row: int
    body_offset: int


def as_utf8(data: bytes, encoding: str | None) -> bytes:
    try:
        text = (
            data.decode(encoding)
            if encoding
            else UnicodeDammit(data, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
        )
    except (UnicodeError, LookupError) as error:
        raise MatchdbError(f"it cannot be read as {encoding} ({error}).") from error
    del data
    return (text.removeprefix("\ufeff").removesuffix("\x1a") + "\n").encode()


def read_text(data: bytes, expect: Collection[str]) -> pa.Table:
    """Parse UTF-8 that ends in a line break."""
    if b"\0" in data:
        raise MatchdbError(
            "it is not plain text. Save it as CSV or .xlsx, or name its encoding if it is text."
        )
    layout = _find_layout(data[:HEAD_BYTES].decode(errors="ignore"), expect)
    limits.refuse_above(limits.COLUMNS, len(layout.headers), "columns")
    try:
        body = _parse(data, layout)
    except pa.ArrowInvalid:
        _refuse_open_quotes(data, layout.delimiter)
        raise
    if any(pc.any(pc.match_substring_regex(column, r"[\r\n]")).as_py() for column in body.columns):
        _refuse_open_quotes(data, layout.delimiter)
    return to_table(layout.headers, body.columns, first_row=layout.header_row + 1)


def _find_layout(head: str, expect: Collection[str]) -> Layout:
    """Choose the delimiter that shows most expected headers, then the most regular table."""
    hint = EXCEL_HINT.match(head)
    lines = io.StringIO(head, newline="").readlines()
    first_line = 1 if hint else 0
    ranked = []
    for delimiter in hint[1] if hint else DELIMITERS:
        reader = csv.reader(lines[first_line:], delimiter=delimiter)
        rows, line_ends = [], []
        try:
            for row in islice(reader, HEAD_ROWS):
                rows.append(row)
                line_ends.append(first_line + reader.line_num)
        except csv.Error:
            pass  # An endless cell: the rows above it still show the layout.
        if header := find_header(rows, expect):
            width = len(rows[header.row])
            regular = sum(len(row) == width for row in rows[header.row :])
            offset = len("".join(lines[: line_ends[header.row]]).encode())
            layout = Layout(delimiter, rows[header.row], first_line + header.row + 1, offset)
            # Any text is a regular table of one column, so that reading must earn its place.
            rank = (header.known_names, width > 1 and header.row == 0, regular * min(width, 3))
            ranked.append((rank, layout))
    if not ranked:
        raise MatchdbError("it has no header row. A list needs one that names its columns.")
    return max(ranked, key=lambda entry: entry[0])[1]


def _parse(data: bytes, layout: Layout) -> pa.Table:
    """The rows below the header, blank ones included, so that positions are row numbers."""
    names = [str(index) for index in range(len(layout.headers))]
    schema = pa.schema([(name, pa.string()) for name in names])
    if layout.body_offset == len(data):
        return schema.empty_table()
    ragged: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        ragged[row.number - 1] = row.text
        return "skip"

    table = pyarrow.csv.read_csv(
        pa.BufferReader(pa.py_buffer(data).slice(layout.body_offset)),
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=BLOCK_BYTES),
        pyarrow.csv.ParseOptions(
            delimiter=layout.delimiter,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(column_types=schema, null_values=[""], strings_can_be_null=True),
    )
    if not ragged:
        return table
    if any("\n" in text or "\r" in text for text in ragged.values()):
        _refuse_open_quotes(data, layout.delimiter)
    mended = [_fitted(text, position, layout) for position, text in ragged.items()]
    table = pa.concat_tables([table, pa.table(list(zip(*mended, strict=True)), schema=schema)])
    positions = np.concatenate([np.delete(np.arange(len(table)), list(ragged)), list(ragged)])
    return table.take(np.argsort(positions))


def _fitted(text: str, position: int, layout: Layout) -> list[str | None]:
    """A row whose empty last cells were left off, or added, at the header's width."""
    width = len(layout.headers)
    row = layout.header_row + 1 + position
    try:
        cells = next(csv.reader([text], delimiter=layout.delimiter))
    except csv.Error as error:
        raise MatchdbError(f"row {row} cannot be read ({error}).") from error
    if any(map(str.strip, cells[width:])):
        raise MatchdbError(
            f"row {row} has {len(cells)} cells but the header has {width}: {text[:200]!r}. "
            f"Put double quotes around a cell that holds {layout.delimiter!r}."
        )
    return [cell or None for cell in cells[:width]] + [None] * (width - len(cells))


def _refuse_open_quotes(data: bytes, delimiter: str) -> None:
    """A quote left open swallows the rows after it, which the fast parser takes for one cell."""
    lines = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline="")
    reader = csv.reader(lines, delimiter=delimiter, strict=True)
    whole_lines = 0
    try:
        for _ in reader:
            whole_lines = reader.line_num
    except csv.Error as error:
        raise MatchdbError(
            f"line {whole_lines + 1} has a stray double quote, or a cell of more than "
            f"{limits.CELL_CHARACTERS:,} characters. Remove the quote, or shorten the cell."
        ) from error
