"""Reading the cells of an .xlsx sheet as a spreadsheet shows them.

Calamine is faster, but it gives no formats and lays out every cell up to the furthest.
"""

import datetime as dt
import re
from array import array
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from lxml import etree
from numpy.typing import NDArray

from matchdb_assets.lists import limits
from matchdb_assets.lists.cells import masked, shown
from matchdb_assets.lists.package import TRUE, Element, Package, cell_columns, numbered

BATCH = 50_000
# The index of the last text, which is null.
BLANK = -1
# What a text was: text; a number, date or truth value that can be read back; or a formula.
TEXT, VALUE, NO_RESULT = range(3)
STRAY = "Delete any stray cells far from the table, or save it as CSV."
ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")
LINK = re.compile(r'=\s*HYPERLINK\((?:(?:"[^"]*"|[^",()])+,)?\s*"((?:[^"]|"")*)"\s*\)\s*', re.I)
# A format that adds zeros or dashes, as a ZIP's does. It may first give one for small numbers.
MASKS = re.compile(r"(?:\[<(=?)(\d+)\]([0#-]+);)?(00[0#-]*|[0#]+-[0#-]+)(?:;.*)?")
# Excel's own formats of dates and times, with those of its Asian editions.
DATE_IDS = {*range(14, 23), *range(27, 37), 45, 47, *range(50, 59)}
DURATION_ID = 46

Numbers = NDArray[np.int64]


class Tab(NamedTuple):
    name: str
    is_visible: bool
    part: str


@dataclass(frozen=True)
class Cells:
    """The rows and columns that hold anything."""

    rows: Numbers
    columns: Numbers
    # For each of those rows and columns, the index of its text. Each text is held once.
    places: NDArray[np.int32]
    texts: pa.Array
    kinds: NDArray[np.uint8]
    hidden_rows: list[int]
    formula_columns: set[int]
    # The sheet's XML without the rows that were read.
    frame: Element

    def at(self, places: NDArray[np.int32]) -> pa.Array:
        return self.texts.take(places % len(self.texts)).cast(pa.string())

    @cached_property
    def sizes(self) -> Numbers:
        """The bytes of each text."""
        return pc.binary_length(self.texts).fill_null(0).to_numpy()  # type: ignore[no-any-return]


class Book:
    def __init__(self, content: bytes) -> None:
        self.package = package = Package(content)
        root = package.xml(package.main)
        # Strict Open XML differs from the usual kind in this namespace.
        self.ns = f"{{{etree.QName(root).namespace}}}"
        parts = package.related(package.main, "worksheet")
        self.tabs = [
            Tab(
                _unescaped(tab.attrib["name"]), tab.get("state", "visible") == "visible", parts[key]
            )
            for tab in root.iterfind("{*}sheets/{*}sheet")
            for name, key in tab.items()
            if name.endswith("}id") and key in parts
        ]
        self.is_1904 = any(each.get("date1904") in TRUE for each in root.iter("{*}workbookPr"))
        # Programs that cannot calculate ask for this, and may save 0 for every result.
        self._is_stale = any(each.get("fullCalcOnLoad") in TRUE for each in root.iter("{*}calcPr"))

    @cached_property
    def _shared(self) -> list[pa.Array]:
        part = self.package.part("sharedStrings") or "xl/sharedStrings.xml"
        items = self.package.each(part, "{*}si") if part in self.package else ()
        texts = (self._text(item) or None for item in items)
        batches = iter(lambda: list(islice(texts, BATCH)), [])
        return [pa.array(batch, pa.large_string()) for batch in batches]

    @cached_property
    def _formats(self) -> dict[str | None, Callable[[float], tuple[str, int]]]:
        """For each style that changes how a number reads: its text, and what that was."""
        if not (part := self.package.part("styles")):
            return {}
        styles = self.package.xml(part)
        codes = {
            int(each.attrib["numFmtId"]): each.get("formatCode", "")
            for each in styles.iterfind("{*}numFmts/{*}numFmt")
        }
        ids = [int(each.get("numFmtId", 0)) for each in styles.iterfind("{*}cellXfs/{*}xf")]
        usual = dict.fromkeys(DATE_IDS, "d") | {DURATION_ID: "[h]"}
        ways = {n: _format(codes.get(n) or usual.get(n, ""), self.is_1904) for n in set(ids)}
        return {str(style): way for style, n in enumerate(ids) if (way := ways[n])}

    def cells(
        self, part: str, n_rows: int | None = None, without: re.Pattern[bytes] | None = None
    ) -> Cells:
        """Of all rows, or of the first `n_rows` that hold anything."""
        found, texts, kinds = array("i"), list[str | None](), bytearray()
        batches, n_shared = [*self._shared], sum(map(len, self._shared))
        hidden_rows, formula_columns, n_filled = [], set(), 0
        formats, c, v, f = self._formats, f"{self.ns}c", f"{self.ns}v", f"{self.ns}f"
        rows = self.package.each(part, f"{self.ns}row", without=without)
        for number, row in numbered(rows):
            if row.get("hidden") in TRUE or row.get("ht") == "0":
                hidden_rows.append(number)
            n_before = len(found)
            for column, cell in cell_columns(row, c):
                if not len(cell):
                    continue
                kind, first = cell.get("t"), cell[0]
                if first.tag == v:
                    text = first.text
                elif first.tag != f:
                    kind, text = "text", self._text(first)
                else:
                    formula_columns.add(column)
                    kind, text = self._result(cell)
                    if not text:
                        found.extend((number, column, BLANK))
                if not text:
                    continue
                if kind == "s":
                    if not 0 <= (index := int(text)) < n_shared:
                        raise ValueError(f"row {number} names a text that the workbook lacks")
                    found.extend((number, column, index))
                    continue
                was = _WAS.get(kind, TEXT)
                if kind is None or kind == "n":
                    way = formats.get(cell.get("s", "0"))
                    text, was = way(float(text)) if way else (shown(float(text)), VALUE)
                elif kind not in ("text", "formula"):
                    text = _OTHER_KINDS.get(kind, _unescaped)(text)
                found.extend((number, column, n_shared + len(kinds)))
                texts.append(text)
                kinds.append(was)
            if len(texts) > BATCH:
                batches.append(pa.array(texts, pa.large_string()))
                texts.clear()
            if (n_filled := n_filled + (len(found) > n_before)) == n_rows:
                break
        return Cells(
            *_laid_out(np.frombuffer(found, np.int32).reshape(-1, 3)),
            pa.concat_arrays([*batches, pa.array([*texts, None], pa.large_string())]),
            np.frombuffer(bytes(n_shared) + kinds + bytes(1), np.uint8),
            hidden_rows,
            formula_columns,
            rows.rest,
        )

    def _result(self, cell: Element) -> tuple[str, str]:
        """The kind and the text of a formula's result, or else of the formula."""
        kind, text = cell.get("t", "n"), cell.findtext(f"{self.ns}v")
        if (inline := cell.find(f"{self.ns}is")) is not None:
            return "text", self._text(inline)
        if text is not None and (kind == "str" or (text and not (self._is_stale and text == "0"))):
            return kind, text
        link = LINK.fullmatch(formula := f"={(cell[0].text or '').lstrip('=')}")
        return ("text", link[1].replace('""', '"')) if link else ("formula", formula)

    def _text(self, item: Element) -> str:
        """Text may come in runs, and with a guide to its sound, which is not shown."""
        if len(item) == 1 and not len(only := item[0]):
            return _unescaped(only.text or "")
        runs: Iterator[Element] = item.iter(f"{self.ns}t")
        guides = set(item.iterfind(f"{self.ns}rPh/{self.ns}t"))
        return _unescaped("".join(run.text or "" for run in runs if run not in guides))


def _laid_out(found: NDArray[np.int32]) -> tuple[Numbers, Numbers, NDArray[np.int32]]:
    rows, columns = np.unique(found[:, 0]), np.unique(found[:, 1])
    limits.refuse_above(limits.COLUMNS, len(columns), "columns")
    if len(rows) * len(columns) > 2 * len(found):
        limits.refuse_above(limits.WORKBOOK_CELLS, len(rows) * len(columns), "cells", STRAY)
    places = np.full((len(rows), len(columns)), BLANK, np.int32)
    places[rows.searchsorted(found[:, 0]), columns.searchsorted(found[:, 1])] = found[:, 2]
    return rows.astype(np.int64), columns.astype(np.int64), places


def _unescaped(text: str) -> str:
    if "_x" not in text:
        return text
    units = ESCAPE.sub(lambda found: chr(int(found[1], 16)), text)
    return units.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _iso(text: str) -> str:
    return shown(dt.datetime.fromisoformat(text)) if "-" in text[:5] else text.lstrip("T")


_WAS: dict[str | None, int] = {"b": VALUE, "d": VALUE, "formula": NO_RESULT}
_OTHER_KINDS: dict[str, Callable[[str], str]] = {
    "b": lambda text: str(text.lower() in TRUE).upper(),
    "d": _iso,
}


def _format(code: str, is_1904: bool) -> Callable[[float], tuple[str, int]] | None:
    if masks := MASKS.fullmatch(re.sub(r'[\\"]|\[\$-\w+\]|_.', "", code)):
        limit = int(masks[2] or 0) + bool(masks[1])

        def digits(value: float) -> tuple[str, int]:
            if not (text := shown(value)).isdigit():
                return text, VALUE
            return masked(text, masks[3] if value < limit else masks[4]), TEXT

        return digits
    if not re.search("[dmyhs]", code, re.IGNORECASE):
        return None
    from openpyxl.styles.numbers import is_date_format, is_timedelta_format
    from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

    epoch, is_duration = MAC_EPOCH if is_1904 else WINDOWS_EPOCH, is_timedelta_format(code)

    @lru_cache(2**14)
    def date(value: float) -> tuple[str, int]:
        is_date = 0 <= value < 2_957_000  # Up to the year 9999.
        return shown(from_excel(value, epoch, is_duration) if is_date else value), VALUE

    return date if is_date_format(code) else None
