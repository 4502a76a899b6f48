"""Delimited text: CSV, TSV and their regional forms."""

import csv
import io
import re
from collections import deque
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.lists import limits
from matchdb_assets.lists.grid import to_table
from matchdb_assets.lists.headers import HEAD_ROWS, NO_HEADER, find_header

DELIMITERS = ",;\t|"
HEAD_BYTES = 2**25
HEAD_CHARACTERS = 2**20
BLOCK_BYTES = 2**24
EXCEL_HINT = re.compile(r'"?sep=([ -~\t])"?[,;\t]*[\r\n]', re.IGNORECASE)

# Some programs export these under a name that ends in .xls.
MARKUP = re.compile(r"\s*<(!doctype|\?xml|html|head|meta|table)\b", re.IGNORECASE)
UNEVEN = "rows in a run with fewer or more cells than the header"


class Layout(NamedTuple):
    delimiter: str
    headers: list[str]
    header_row: int  # As a spreadsheet numbers it.
    header_line: int  # Further down than the row, where cells hold line breaks.


def read_text(
    path: Path, compression: str | None, encoding: str | None, expect: Collection[str]
) -> Iterator[pa.Table]:
    head, encoding = read_head(path, compression, encoding)
    if not head.strip():
        raise MatchdbError("it is empty.")
    if MARKUP.match(head):
        raise MatchdbError("it is a web page or XML. Open it in Excel, and save it as .xlsx.")
    layout = find_layout(head, expect)
    limits.refuse_above(limits.COLUMNS, len(layout.headers), "columns")
    has_body = any(map(str.strip, islice(io.StringIO(head, newline=""), layout.header_line, None)))
    body = Body(path, compression, encoding, layout)
    row, n_skipped = layout.header_row + 1, 0
    for piece in body.pieces() if has_body else [body.schema.empty_table()]:
        table = to_table(layout.headers, piece.columns, first_row=row)
        row, n_skipped = row + len(piece), n_skipped + len(piece) - len(table)
        limits.refuse_above(limits.BLANK_ROWS, n_skipped, "blank rows", "Delete them.")
        yield table


def read_head(
    path: Path, compression: str | None = None, encoding: str | None = None
) -> tuple[str, str]:
    """The start of the text, and the encoding in which to read the rest."""
    with pa.input_stream(path, compression) as stream:
        start = stream.read(HEAD_BYTES)
    if not start:
        return "", "utf-8"
    head, encoding = _decoded(start, encoding)
    if head.count("\0") * 20 > len(head):
        raise MatchdbError(
            "it is not plain text. Save it as CSV or .xlsx, or name its encoding if it is text."
        )
    return head, encoding


def _decoded(head: bytes, encoding: str | None) -> tuple[str, str]:
    from bs4.dammit import UnicodeDammit

    if len(head) == HEAD_BYTES:
        head = head[: head.rfind(b"\n")]  # Not inside a character.
    try:
        encoding = encoding or (
            UnicodeDammit(head, user_encodings=["utf-8", "cp1252"]).original_encoding or "utf-8"
        )
        return head.decode(encoding)[:HEAD_CHARACTERS].removeprefix("\ufeff"), encoding
    except LookupError as error:
        raise MatchdbError(f"{encoding!r} is not an encoding. Try utf-8 or cp1252.") from error


def find_layout(head: str, expect: Collection[str]) -> Layout:
    """Choose the delimiter that shows most expected headers, then the most regular table."""
    hint = EXCEL_HINT.match(head)
    lines = io.StringIO(head, newline="").readlines()
    first_line = 1 if hint else 0
    ranked = []
    for delimiter in hint[1] if hint else DELIMITERS:
        reader = csv.reader(lines[first_line:], delimiter=delimiter)
        rows, line_ends = [], []
        with suppress(csv.Error):  # The rows above an endless cell still show the layout.
            for row in islice(reader, HEAD_ROWS):
                rows.append(row)
                line_ends.append(first_line + reader.line_num)
        if header := find_header(rows, expect):
            width = len(rows[header.row])
            regular = sum(len(row) == width for row in rows[header.row :])
            layout = Layout(delimiter, rows[header.row], header.row + 1, line_ends[header.row])
            # Any text is a regular table of one column, so that reading must earn its place.
            rank = (header.known_names, width > 1 and header.row == 0, regular * min(width, 3))
            ranked.append((rank, layout))
    if not ranked:
        raise MatchdbError(NO_HEADER)
    return max(ranked, key=lambda entry: entry[0])[1]


class Body:
    """The rows below the header, blank ones included, so that positions are row numbers."""

    def __init__(self, path: Path, compression: str | None, encoding: str, layout: Layout) -> None:
        self.path, self.compression, self.encoding = path, compression, encoding
        self.layout = layout
        self.schema = pa.schema([(str(i), pa.string()) for i in range(len(layout.headers))])
        self.ragged: deque[tuple[int, str]] = deque()

    def pieces(self) -> Iterator[pa.Table]:
        done = 0
        for regular in self._regular_rows():
            piece = self._with_ragged_rows(regular, done)
            if any(map(_has_line_break, piece.columns)):
                self._refuse_open_quotes()
            done += len(piece)
            yield piece

    def _regular_rows(self) -> Iterator[pa.Table]:
        def set_aside(row: pyarrow.csv.InvalidRow) -> str:
            self.ragged.append((row.number - self.layout.header_line - 1, row.text))
            return "skip" if len(self.ragged) <= limits.RAGGED_ROWS else "error"

        reading = pyarrow.csv.ReadOptions(
            column_names=self.schema.names,
            skip_rows=self.layout.header_line,
            encoding=self.encoding,
            block_size=BLOCK_BYTES,
            use_threads=False,  # With threads, a ragged row comes without its number.
        )
        parsing = pyarrow.csv.ParseOptions(
            delimiter=self.layout.delimiter,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        )
        converting = pyarrow.csv.ConvertOptions(
            column_types=self.schema, null_values=[""], strings_can_be_null=True
        )
        try:
            with pa.input_stream(self.path, self.compression) as stream:
                yield from map(pa.table, pyarrow.csv.open_csv(stream, reading, parsing, converting))
        except pa.ArrowInvalid:
            limits.refuse_above(limits.RAGGED_ROWS, len(self.ragged), UNEVEN)
            self._refuse_open_quotes()
            raise
        if self.ragged:
            yield self.schema.empty_table()  # For the ragged rows at the very end.

    def _with_ragged_rows(self, regular: pa.Table, done: int) -> pa.Table:
        """Put back, each in its place, the rows that the parser set aside."""
        places: list[int] = []
        rows = []
        while self.ragged and self.ragged[0][0] <= done + len(regular) + len(places):
            position, text = self.ragged.popleft()
            places.append(position - done)
            rows.append(self._fitted(text, row=self.layout.header_row + 1 + position))
        if not rows:
            return regular
        mended = pa.table(list(zip(*rows, strict=True)), schema=self.schema)
        others = np.delete(np.arange(len(regular) + len(rows)), places)
        return pa.concat_tables([regular, mended]).take(np.argsort(np.append(others, places)))

    def _fitted(self, text: str, row: int) -> list[str | None]:
        """A row whose empty last cells were left off, or added, at the header's width."""
        if (
            "\n" in text
            or "\r" in text
            or text.count('"') % 2
            or len(text) > limits.CELL_CHARACTERS
        ):
            self._refuse_open_quotes()
        width, delimiter = len(self.schema), self.layout.delimiter
        cells = next(csv.reader([text], delimiter=delimiter))
        if any(map(str.strip, cells[width:])):
            raise MatchdbError(
                f"row {row} has {len(cells)} cells but the header has {width}: {text[:200]!r}. "
                f"Put double quotes around a cell that holds {delimiter!r}."
            )
        return [cell or None for cell in cells[:width]] + [None] * (width - len(cells))

    def _refuse_open_quotes(self) -> None:
        """A quote left open swallows the rows after it, which the fast parser takes for a cell."""
        if self._first_broken_line:
            raise MatchdbError(
                f"line {self._first_broken_line} has a stray double quote, or a cell of more than "
                f"{limits.CELL_CHARACTERS:,} characters. Remove the quote, or shorten the cell."
            )

    @cached_property
    def _first_broken_line(self) -> int | None:
        stream = pa.input_stream(self.path, self.compression)
        with io.TextIOWrapper(stream, self.encoding, newline="") as file:
            lines = iter(lambda: file.readline(BLOCK_BYTES), "")
            body = islice(lines, self.layout.header_line, None)
            reader = csv.reader(body, delimiter=self.layout.delimiter, strict=True)
            whole_lines = 0
            try:
                for _ in reader:
                    whole_lines = reader.line_num
            except csv.Error:
                return self.layout.header_line + whole_lines + 1
        return None


def _has_line_break(column: pa.ChunkedArray) -> bool:
    texts = (chunk.buffers()[2].to_pybytes() for chunk in column.chunks if len(chunk))
    return any(b"\n" in text or b"\r" in text for text in texts)
