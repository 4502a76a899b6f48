"""Reading the rows given: tidy cells, a place, and the names that each query goes by."""

import html
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from matchdb_assets import normalizer
from matchdb_assets.core.arrays import Flags, Ints
from matchdb_assets.core.eins import ein_number, read_ein
from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.matching import readings
from matchdb_assets.matching.gazetteer import AddressCells, Gazetteer, Where
from matchdb_assets.matching.places import place_words
from matchdb_assets.matching.readings import Scope
from matchdb_assets.matching.row_kinds import RowKind, row_kind
from matchdb_assets.matching.usage import Usage
from matchdb_assets.matching.words import words_of

MOST_CHARACTERS = 300
_UNTIDY = r"[^!-~ ]|  |^ | $|&#?\w+;|_x000D_"
_ENTITY = re.compile(r"&#?\w+;")
_SPACE = re.compile(r"(?:[\s\x00-\x1f]|_x000D_)+")


class Row(NamedTuple):
    """A row's cells. A blank one is empty."""

    state: str
    zip: str
    name: str
    dba: str
    street: str
    unit: str
    city: str
    ein: str
    verdict: str


class Reading(NamedTuple):
    query: int
    scope: int
    text: str
    words: str
    # Its abbreviations were, which is a guess.
    is_spelled_out: bool = False


@dataclass(frozen=True)
class Queries:
    """Some distinct rows, read. One that names nobody has a single reading, of no words."""

    rows: Sequence[Row]
    streets: list[str]
    wheres: list[Where]
    place_words: list[str]
    readings: list[Reading]
    # The EINs that the list and a reviewer state, or 0.
    given: Ints
    picked: Ints
    # Each row's `RowKind`.
    kind: Ints

    @cached_property
    def where(self) -> dict[str, NDArray[Any]]:
        """Each field of `wheres`, as an array."""
        return _columns(self.wheres)

    @cached_property
    def reading(self) -> dict[str, NDArray[Any]]:
        return _columns(self.readings)

    @cached_property
    def is_refused(self) -> Flags:
        return np.array([row.verdict == "NONE" for row in self.rows])

    @cached_property
    def has_street(self) -> Flags:
        return np.array([*map(bool, self.streets)])

    @cached_property
    def has_town(self) -> Flags:
        """Whether the address gives a town or a ZIP code."""
        is_given = (self.where["town"] != "") & ~self.where["is_town_named"]
        return np.asarray(is_given | (self.where["zip"] > 0))

    @cached_property
    def has_state(self) -> Flags:
        is_given = (self.where["state"] > 0) & ~self.where["is_state_named"]
        return np.asarray(is_given | (self.where["zip_state"] > 0))


def _columns(rows: Sequence[NamedTuple]) -> dict[str, NDArray[Any]]:
    return {
        name: np.array(column, object if isinstance(column[0], str) else None)
        for name, column in zip(rows[0]._fields, zip(*rows, strict=True), strict=True)
    }


def tidy(cells: pa.Array | pa.ChunkedArray) -> list[str]:
    """Web pages and workbooks leave their own spellings of a letter, a space and a line's end."""
    cells = pc.utf8_slice_codeunits(cells.cast(pa.string()).fill_null(""), 0, MOST_CHARACTERS)
    texts: list[str] = cells.to_numpy(zero_copy_only=False).tolist()
    for row in np.flatnonzero(pc.match_substring_regex(cells, _UNTIDY)):
        text = texts[row].strip().replace("\n", ", ")
        for _ in range(2):  # A page may escape what was escaped already: &amp;#39;
            text = _ENTITY.sub(lambda entity: html.unescape(entity[0].replace("AMP", "amp")), text)
        texts[row] = _SPACE.sub(" ", text.replace("\u2013", "-").replace("\u2014", " - ")).strip()
    return texts


def distinct_rows(table: pa.Table) -> tuple[list[tuple[str, ...]], Ints]:
    """The rows that differ, near ones together; and which of them each row of the table is."""
    if "name" not in table.column_names:
        raise MatchdbError(f"Queries need a column 'name'; these have {table.column_names}.")
    blank = [""] * len(table)
    columns = [_cells(table[name]) if name in table.column_names else blank for name in Row._fields]
    rows = list(zip(*columns, strict=True))
    numbers = {row: number for number, row in enumerate(sorted(set(rows)))}
    return list(numbers), np.array([numbers[row] for row in rows], np.int64)


def _cells(column: pa.ChunkedArray) -> list[str]:
    """Letter case changes no answer, and rows often differ in nothing else."""
    return [cell.upper() if cell.isascii() else cell for cell in tidy(column)]


def read_queries(texts: Sequence[tuple[str, ...]], gazetteer: Gazetteer, usage: Usage) -> Queries:
    rows = [*map(Row._make, texts)]
    cells = [AddressCells(row.street, row.city, row.state, row.zip) for row in rows]
    cells = [each if each.zip else gazetteer.split(each) for each in cells]
    addresses = normalizer.address_keys(
        [
            (each.street, row.unit, each.state, each.zip)
            for each, row in zip(cells, rows, strict=True)
        ]
    )
    wheres = [
        gazetteer.locate(row.name, each.city, state, zip5)
        for row, each, (_, state, zip5) in zip(rows, cells, addresses, strict=True)
    ]
    places = [place_words(where.town, where.state or where.zip_state) for where in wheres]
    found, kinds = _readings(rows, wheres, places, gazetteer, usage)
    return Queries(
        rows,
        [street for street, _, _ in addresses],
        wheres,
        places,
        found,
        np.array([ein_number(read_ein(row.ein)) for row in rows]),
        np.array([ein_number(read_ein(row.verdict)) for row in rows]),
        np.array(kinds, np.int64),
    )


def _readings(
    rows: Sequence[Row], wheres: list[Where], places: list[str], gazetteer: Gazetteer, usage: Usage
) -> tuple[list[Reading], list[RowKind]]:
    texts = [
        (query, scope, text)
        for query, row in enumerate(rows)
        for cell in (row.name, row.dba)
        if cell
        for text, scope in readings.read(cell.upper(), gazetteer.is_place)
    ]
    found: list[dict[str, Reading]] = [{} for _ in rows]
    kinds = [RowKind.NONE] * len(rows)
    names = normalizer.full_names([text for _, _, text in texts])
    for (query, scope, text), name in zip(texts, names, strict=True):
        if words := words_of(name):
            if not found[query]:
                kinds[query] = row_kind(name, wheres[query].town, gazetteer.is_place)
            each = [Reading(query, scope, _latin(text), words)]
            each += [
                Reading(query, scope, other, other, is_spelled_out)
                for other, is_spelled_out in usage.rewordings(words)
            ]
            if scope == Scope.WHOLE:
                hosts = readings.colleges(name, words, places[query])
                each += [Reading(query, its_scope, host, host) for host, its_scope in hosts]
            for reading in each:
                found[query].setdefault(reading.words, reading)
    return [
        reading
        for query, each in enumerate(found)
        for reading in each.values() or [Reading(query, Scope.WHOLE, "", "")]
    ], kinds


def _latin(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFKD", text)
