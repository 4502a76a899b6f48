"""Finding the list in a workbook: its sheet, its header, and its rows as the user sees them."""

import struct
import zipfile
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from lxml import etree
from numpy.typing import NDArray
from python_calamine import CalamineError

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.lists import limits
from matchdb_assets.lists.cells import (
    DATE,
    HIDDEN,
    INSTANT,
    NUMBER,
    TRUTH,
    TYPED,
    UNSAVED,
    unsaved_formulas,
)
from matchdb_assets.lists.converting import other_format
from matchdb_assets.lists.formats import zip_members
from matchdb_assets.lists.headers import (
    HEAD_ROWS,
    Expected,
    Header,
    find_header,
    header_key,
    known_names,
    no_header,
    quoted,
)
from matchdb_assets.lists.origin import SheetLayout
from matchdb_assets.lists.package import Area, cells_outside, hidden_columns, letters
from matchdb_assets.lists.xlsx import BLANK, NO_RESULT, VALUE, Book, Cells


class SheetRows(NamedTuple):
    """The rows below a sheet's header, in the columns that hold anything."""

    headers: list[str]
    # Each column's place, counted from the first.
    positions: list[int]
    metadata: dict[int, dict[bytes, str]]
    columns: list[pa.Array]
    numbers: NDArray[np.int64]
    header_row: int
    notes: list[str]
    layout: SheetLayout

    def in_every_row(self, wanted: Collection[int]) -> dict[int, pa.Array]:
        """Some columns with their blank rows too, so that counting gives a row's number."""
        fields = [pa.field(self.headers[n], pa.string(), metadata=self.metadata[n]) for n in wanted]
        if unsaved := unsaved_formulas(fields):
            raise MatchdbError(unsaved)
        places = np.full(self.numbers.max(initial=self.header_row) - self.header_row, -1)
        places[self.numbers - self.header_row - 1] = np.arange(len(self.numbers))
        rows = pa.array(places, mask=places < 0)
        return {n: self.columns[n].take(rows).fill_null("") for n in wanted}


@dataclass(frozen=True)
class Sheet:
    name: str
    is_visible: bool
    known: Mapping[str, str]
    # Gives the workbook and the sheet's part of it, with at least so many rows.
    opened: Callable[[int | None], tuple[Book, str]]
    most_text: int
    made_from: str | None

    @cached_property
    def _top(self) -> Cells:
        with damage():
            book, part = self.opened(HEAD_ROWS + 1)
            cells = book.cells(part, HEAD_ROWS + 1)
        self._refuse_repeats(cells)
        return cells

    @cached_property
    def header(self) -> Header | None:
        return find_header(_head(self._top, 0)[1], self.known)

    @property
    def known_names(self) -> int:
        return self.header.known_names if self.header else 0

    @property
    def has_rows(self) -> bool:
        below = _head(self._top, 0)[1][self.header.row + 1 :] if self.header else []
        return any(cell.strip() for row in below for cell in row)

    def first_rows(self) -> list[tuple[int, list[str]]]:
        hidden = hidden_columns(self._top.frame)
        visible = [n for n, column in enumerate(self._top.columns) if column not in hidden]
        rows = zip(*_head(self._top, 0), strict=True)
        return [(number, [row[n] for n in visible]) for number, row in rows if any(row)]

    def read(self, header_row: int | None = None, *, only_known: bool = False) -> SheetRows:
        """With `only_known`, the other columns may lack values, which is much faster."""
        names = self.header.names if only_known and self.header else []
        kept = [self._top.columns[n] for n, name in enumerate(names) if self._knows(name)]
        with damage():
            book, part = self.opened(None)
            without = cells_outside(kept, self._top.rows[-1]) if kept else None
            cells = book.cells(part, without=without)
            merges = list(map(Area.of, cells.frame.iterfind("{*}mergeCells/{*}mergeCell")))
            hidden = hidden_columns(cells.frame)
        self._refuse_repeats(cells)
        header, number = _header(cells, merges, self.known, header_row)
        is_known = np.array(list(map(self._knows, header.names)))
        # Merged cells may give a column another name than the first rows alone did.
        if kept and not np.isin(cells.columns[is_known], kept).all():
            return self.read(header_row)
        for area in merges:
            if area.top > number:
                _spread(cells, area, is_known)
        first = cells.rows.searchsorted(number, "right")
        places, numbers = cells.places[first:], cells.rows[first:]
        self._refuse_repeats(cells)
        columns = list(map(cells.at, places.T))
        metadata: dict[int, dict[bytes, str]] = {}
        for n, column in enumerate(cells.columns.tolist()):
            metadata[n] = {HIDDEN: ""} if column in hidden else {}
            kinds = cells.kinds[places[:, n]]
            if len(unsaved := numbers[kinds == NO_RESULT]):
                metadata[n][UNSAVED] = f"{letters(column)}{unsaved[0]}"
            if _is_typed(columns[n], kinds == VALUE):
                metadata[n][TYPED] = ""
        layout = SheetLayout(
            book,
            self.name,
            part,
            etree.tostring(cells.frame),
            {
                column: header.names[n]
                for n, column in enumerate(cells.columns.tolist())
                if header.names[n]
                or column in cells.formula_columns
                or (places[:, n] > BLANK).any()
            },
            cells.formula_columns,
            cells.hidden_rows,
            self.made_from,
        )
        positions, notes = (cells.columns - cells.columns[0] + 1).tolist(), header.notes(number)
        return SheetRows(header.names, positions, metadata, columns, numbers, number, notes, layout)

    def _knows(self, name: str) -> bool:
        return header_key(name) in self.known

    def _refuse_repeats(self, cells: Cells) -> None:
        sizes = np.array([cells.sizes[column].sum() for column in cells.places.T], np.int64)
        if sizes.any():
            column = letters(cells.columns[sizes.argmax()])
            limits.refuse_repeats(self.most_text, sizes.sum(), column)


def find_sheets(
    path: Path, expect: Expected, name: str | None = None, most_bytes: int | None = None
) -> list[Sheet]:
    """The sheet of this name, or the visible ones that are most like a list.

    Those with rows go before those without, and then those with expected headers.
    """
    members, known = zip_members(path), known_names(expect)
    unpacked = sum(each.file_size for each in members.values()) or path.stat().st_size
    limits.refuse_above(most_bytes or limits.WORKBOOK_BYTES, unpacked, "bytes once unpacked")
    most_text = max(limits.REPEATED_BYTES, 2 * unpacked)
    with damage():
        if other := other_format(path, members, most_text):
            tabs = [(*tab, partial(other.as_xlsx, tab[0])) for tab in other.tabs]
        else:
            book = Book(path.read_bytes())
            tabs = [(*tab[:2], partial(_as_it_is, book, tab.part)) for tab in book.tabs]
    every = [Sheet(a, b, known, c, most_text, other.ending if other else None) for a, b, c in tabs]
    if name is None:
        sheets = [each for each in every if each.is_visible]
    else:
        sheets = [each for each in every if each.name.strip().casefold() == name.strip().casefold()]
        if not sheets:
            names = quoted(each.name for each in every)
            raise MatchdbError(f"it has no sheet {name!r}. Its sheets are {names}.")
    if not (headed := [each for each in sheets if each.header]):
        raise no_header(None)
    headed = [each for each in headed if each.has_rows] or headed
    return [each for each in headed if each.known_names] or headed


def only_sheet(path: Path, expect: Expected, name: str | None) -> Sheet:
    sheet, *others = sheets = find_sheets(path, expect, name)
    if others:
        names = quoted(each.name for each in sheets)
        raise MatchdbError(f"several sheets could hold the list: {names}. Name the sheet to use.")
    return sheet


def _as_it_is(book: Book, part: str, _: int | None) -> tuple[Book, str]:
    return book, part


@contextmanager
def damage(subject: str = "it") -> Iterator[None]:
    kinds = (ValueError, LookupError, OverflowError, RuntimeError, struct.error, zipfile.BadZipFile)
    try:
        yield
    except (CalamineError, etree.XMLSyntaxError, *kinds) as error:
        raise MatchdbError(
            f"{subject} cannot be read as a workbook ({error}). Save it again as .xlsx or CSV."
        ) from error


def _head(cells: Cells, start: int) -> tuple[list[int], list[list[str]]]:
    """Some rows and their numbers. One blank row stands for each run of them."""
    numbers, rows = list[int](), list[list[str]]()
    for number, places in zip(cells.rows[start:][:HEAD_ROWS], cells.places[start:], strict=False):
        if numbers and number > numbers[-1] + 1:
            numbers.append(numbers[-1] + 1)
            rows.append([""] * len(places))
        numbers.append(int(number))
        rows.append(cells.at(places).fill_null("").to_pylist())
    return numbers, rows


def _header(
    cells: Cells, merges: list[Area], known: Collection[str], given: int | None
) -> tuple[Header, int]:
    """The header, and the number of its last row."""
    start = max(int(cells.rows.searchsorted(given or 0)) - HEAD_ROWS // 2, 0)
    numbers, rows = _head(cells, start)
    place, column = ({n: i for i, n in enumerate(each)} for each in (numbers, cells.columns))
    if given and given not in place:
        raise no_header(given)
    within = [
        Area(place[top], column[left], place.get(bottom, place[top]), column[left] + right - left)
        for top, left, bottom, right in merges
        if top in place and left in column
    ]
    if not (header := find_header(rows, known, place[given] if given else None, within)):
        raise no_header(given)
    return header._replace(n_above=header.n_above + start), numbers[header.row]


def _spread(cells: Cells, area: Area, is_known: NDArray[np.bool_]) -> None:
    """Each row of a merged cell has its value. An amount is not repeated: it would count twice."""
    top, bottom = cells.rows.searchsorted([area.top, area.bottom + 1])
    left, right = cells.columns.searchsorted([area.left, area.right + 1])
    block = cells.places[top:bottom, left:right]
    if block.size and (cells.rows[top], cells.columns[left]) == area[:2]:
        first = block[0, 0]
        block[:] = BLANK
        block[: None if is_known[left] or cells.kinds[first] != VALUE else 1, 0] = first


def _is_typed(column: pa.Array, is_typed: NDArray[np.bool_]) -> bool:
    if not is_typed.any():
        return False
    pattern = "|".join((NUMBER, DATE, INSTANT, TRUTH))
    return not pc.any(pc.match_substring_regex(column.filter(~is_typed), pattern)).as_py()
