"""Delimited text: CSV, TSV and their regional forms."""

import csv
import io
import math
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.lists import limits
from matchdb_assets.lists.cells import unmarked
from matchdb_assets.lists.grid import Grid
from matchdb_assets.lists.headers import (
    CERTAIN_NAMES,
    HEAD_ROWS,
    Expected,
    Header,
    find_header,
    header_key,
    known_names,
    no_header,
)

DELIMITERS = ",;\t|"
HEAD_BYTES = 2**25
HEAD_CHARACTERS = 2**20
BLOCK_BYTES = 2**23
# Each line break may be a row of empty cells, so a wide table is read in smaller blocks.
BLOCK_CELLS = 2**28
EXCEL_HINT = re.compile(r'"?sep=([ -~\t])"?[,;\t]*[\r\n]', re.IGNORECASE)
# Some programs export these under a name that ends in .xls, and servers answer with them.
MARKUP = re.compile(r"\s*<(!doctype|\?xml|html|head|meta|table|body|error)\b", re.IGNORECASE)
NOT_TABLES = ("%PDF-", "{\\rtf")


class Dialect(NamedTuple):
    delimiter: str
    header: Header
    header_line: int  # Further down than the row, where cells hold line breaks.
    first_rows: list[list[str]]


def _encoding_of(start: bytes) -> str:
    try:
        start.decode()
    except UnicodeDecodeError:
        from charset_normalizer import from_bytes

        # Among all encodings, a few accents are too little to go by. No text is too odd to count.
        found = from_bytes(start, cp_isolation=["cp1252", "utf_16", "utf_32"], threshold=math.inf)
        return found[0].encoding.replace("_", "-") if found else "cp1252"
    return "utf-8"


def read_head(
    path: Path, compression: str | None = None, encoding: str | None = None
) -> tuple[str, str]:
    """The start of the text, and the encoding in which to read the rest."""
    with pa.input_stream(path, compression) as stream:
        start = stream.read(HEAD_BYTES)
    if not start.strip():
        raise MatchdbError("it is empty.")
    if len(start) == HEAD_BYTES:
        start = start[: start.rfind(b"\n")]  # Not inside a character.
    encoding = encoding or _encoding_of(start)
    try:
        head = start.decode(encoding)[:HEAD_CHARACTERS].removeprefix("\ufeff")
    except LookupError as error:
        raise MatchdbError(f"{encoding!r} is not an encoding. Try utf-8 or cp1252.") from error
    if MARKUP.match(head):
        raise MatchdbError(
            "it is an HTML web page or XML. Open it in Excel and save it as .xlsx, or download "
            "it again."
        )
    if head.startswith(NOT_TABLES):
        raise MatchdbError(
            "it is a PDF or RTF document. Copy its table into a spreadsheet, and save that."
        )
    if head.count("\0") * 20 > len(head):
        raise MatchdbError(
            "it is not plain text. Save it as CSV or .xlsx, or name its encoding if it is text."
        )
    return head, encoding


def find_dialect(head: str, expect: Expected, header_row: int | None = None) -> Dialect:
    """Choose the delimiter that shows most expected headers, then the most regular table.

    The sniffers of Python and DuckDB are misled by a title, or by one column that holds commas.
    """
    hint, known = EXCEL_HINT.match(head), known_names(expect)
    first_line = 1 if hint else 0
    ranked = []
    text = io.StringIO(head, newline="")
    for delimiter in hint[1] if hint else DELIMITERS:
        text.seek(0)
        reader = csv.reader(islice(text, first_line, None), delimiter=delimiter)
        rows, line_ends = [], []
        with suppress(csv.Error):  # The rows above an endless cell still show the dialect.
            for row in islice(reader, HEAD_ROWS + (header_row or 0)):
                rows.append(row)
                line_ends.append(first_line + reader.line_num)
        if header := find_header(rows, known, header_row and header_row - 1):
            width = len(header.names)
            regular = sum(len(row) == width for row in rows[header.row :])
            dialect = Dialect(delimiter, header, line_ends[header.row], rows)
            # Any text is a regular table of one column, so that reading must earn its place.
            splits_a_header = any(row[1:] and header_key(row[0]) in known for row in rows)
            is_first = width > 1 and header.top == 0
            rank = (header.known_names, splits_a_header, is_first, regular * min(width, 3))
            if header.known_names >= CERTAIN_NAMES:
                return dialect
            ranked.append((rank, dialect))
    if not ranked:
        raise no_header(header_row)
    return max(ranked, key=lambda entry: entry[0])[1]


def read_text(
    path: Path, compression: str | None, encoding: str, dialect: Dialect, grid: Grid
) -> Iterator[pa.Table]:
    row, line, n_skipped = dialect.header.row + 2, dialect.header_line + 1, 0
    size = min(BLOCK_BYTES, BLOCK_CELLS // grid.width)
    with io.TextIOWrapper(pa.input_stream(path, compression), encoding, newline="") as file:
        lines = iter(partial(file.readline, BLOCK_BYTES), "")
        deque(islice(lines, dialect.header_line), 0)
        blocks = iter(lambda: file.read(size) + next(lines, ""), "")
        for block in chain([next(blocks, "")], blocks):
            if columns := _regular_columns(block, dialect.delimiter, grid.width):
                line += len(columns[0])
            else:
                rows, line = _any_rows(block, lines, dialect.delimiter, line)
                columns = _columns(rows, dialect.delimiter, grid, row)
            n_rows = len(columns[0])
            table = grid.table([*map(unmarked, columns)], np.arange(row, row + n_rows))
            row, n_skipped = row + n_rows, n_skipped + n_rows - len(table)
            limits.refuse_above(limits.BLANK_ROWS, n_skipped, "blank rows", "Delete them.")
            yield table


def _regular_columns(block: str, delimiter: str, width: int) -> list[pa.ChunkedArray] | None:
    """Arrow's parser is fast, but right only where each line is one row of the header's width."""
    schema = pa.schema([(str(n), pa.string()) for n in range(width)])
    # A quote that the last line leaves open swallows this blank line, and so is noticed.
    content = block.encode().removesuffix(b"\n").removesuffix(b"\r") + b"\n\n"
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(content),
            pyarrow.csv.ReadOptions(
                use_threads=False, block_size=len(content) + 1, column_names=schema.names
            ),
            pyarrow.csv.ParseOptions(delimiter=delimiter, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(
                column_types=schema, null_values=[""], strings_can_be_null=True
            ),
        )
    except pa.ArrowInvalid:
        return None
    return table[:-1].columns if len(table) == content.count(b"\n") else None


def _any_rows(block: str, more: Iterator[str], delimiter: str, first: int) -> tuple[pa.Array, int]:
    """The block's rows, the last of which may run on into `more`, and the next line's number."""
    lines = io.StringIO(block, newline="").readlines()
    reader = csv.reader(chain(lines, more), delimiter=delimiter, strict=True)

    def rows() -> Iterator[list[str]]:
        while (n := reader.line_num) < len(lines):
            try:
                yield next(reader)
            except csv.Error as error:
                # Text after a closing quote, as in `"Friends" of the Library`, harms no other row.
                if reader.line_num > n + 1 or "expected after" not in str(error):
                    raise MatchdbError(
                        f"line {first + n} has a stray double quote, or a cell of more than "
                        f"{limits.CELL_CHARACTERS:,} characters. Remove the quote, or shorten the "
                        "cell."
                    ) from error
                yield next(csv.reader([lines[n].rstrip("\r\n")], delimiter=delimiter))

    return pa.array(list(rows()), pa.list_(pa.string())), first + reader.line_num


def _columns(rows: pa.ListArray, delimiter: str, grid: Grid, first_row: int) -> list[pa.Array]:
    """A row's empty last cells may have been left off, or more of them added."""
    width, cells = grid.width, rows.values
    starts, lengths = rows.offsets.to_numpy()[:-1], rows.value_lengths().to_numpy()
    for n in np.flatnonzero(lengths > width):
        if not any(map(str.strip, (row := rows[n].as_py())[width:])):
            continue
        if not grid.is_header(row, after_gap=True):
            raise MatchdbError(
                f"row {first_row + n} has {len(row)} cells but the header has {width}: "
                f"{delimiter.join(row)[:200]!r}. Put double quotes around a cell that "
                f"holds {delimiter!r}."
            )
        width = len(row)
        limits.refuse_above(limits.COLUMNS, width, "columns")
    is_empty = np.append(pc.binary_length(cells).to_numpy() == 0, True)
    places = (np.where(lengths > n, starts + n, -1) for n in range(width))
    return [cells.take(pa.array(each, mask=is_empty[each])) for each in places]
