"""Comparing pairs of names: which words agree, and what is left over on each side."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from rapidfuzz.distance import Prefix
from rapidfuzz.process import cpdist

from matchdb_assets.core.arrays import Flags, Floats, Ints
from matchdb_assets.matching.spelling import align
from matchdb_assets.matching.vocabulary import Vocabulary
from matchdb_assets.matching.words import MOST_WORDS, TELLING, Kind

# Widths of the fields that names pass through. The IRS cuts a name after two lines.
LIST_WIDTHS = [30, 35, 36, 40, 50, 60, 64, 70, 75, 80, 100]
IRS_WIDTHS = [60, 70]
SHORTEST_CUT = 20
OPENING = r"^\W*(THE *)*((PRESIDENT AND \w+|TRUSTEES|BOARD OF TRUSTEES) OF (THE )?)?"
CLOSING = r"(\b(CO|COMPANY|CORP|CORPORATION)\W*)?(INC\W*|\bINCORP\w*\W*)?$"
# What is left of INC or COMPANY where a field ends.
STUB = r" (I|IN|INCO|INCOR|COM|COMP|COMPA|COMPAN|COR|CORPO\w*)$"
COLUMNS = np.arange(MOST_WORDS)


@dataclass(frozen=True)
class Side:
    """A name on each row: its words, their kinds and weights, and how far the other has each."""

    words: Ints
    kinds: Ints
    weight: Floats
    credit: Floats

    def __getitem__(self, rows: Ints) -> "Side":
        return Side(self.words[rows], self.kinds[rows], self.weight[rows], self.credit[rows])

    def forgiving(self, is_forgiven: Flags) -> "Side":
        """The name as if it lacked those of these words that the other lacks."""
        return replace(self, weight=self.weight * ~(is_forgiven & (self.credit == 0)))

    @cached_property
    def total(self) -> Floats:
        return np.maximum(row_sums(self.weight), 1 / 16)

    @cached_property
    def found(self) -> Floats:
        return row_sums(self.weight * self.credit)

    @property
    def share(self) -> Floats:
        return self.found / self.total

    @cached_property
    def is_missing(self) -> Flags:
        return np.asarray((self.credit == 0) & (self.weight > 0))

    @cached_property
    def is_tail(self) -> Flags:
        """The missing words that come after every word that was found."""
        last_found = ((self.credit > 0) * COLUMNS).max(axis=1, initial=0)
        return np.asarray(self.is_missing & (last_found[:, None] < COLUMNS))

    @cached_property
    def is_head(self) -> Flags:
        return np.asarray(self.is_missing & ((self.credit > 0).argmax(axis=1)[:, None] > COLUMNS))

    @cached_property
    def _all_kinds(self) -> Ints:
        return np.asarray(np.bitwise_or.reduce(self.kinds, axis=1))

    @cached_property
    def missing_kinds(self) -> Ints:
        return self.kinds_at(self.is_missing)

    def kinds_at(self, is_meant: Flags) -> Ints:
        return np.asarray(np.bitwise_or.reduce(self.kinds * is_meant, axis=1))

    def has(self, kind: Kind) -> Flags:
        return is_of(self._all_kinds, kind)

    def has_unmatched(self, kind: Kind) -> Flags:
        return is_of(self.missing_kinds, kind)


def is_of(kinds: Ints, kind: Kind) -> Flags:
    return np.asarray(kinds & kind.value > 0)


@dataclass(frozen=True)
class Spelling:
    """Names without spaces, marks, a leading THE or TRUSTEES OF, or INC."""

    letters: NDArray[Any]
    n_letters: Ints
    width: Ints
    is_incorporated: Flags

    @classmethod
    def of(cls, names: pa.Array) -> "Spelling":
        text = pc.replace_substring(pc.ascii_upper(names), "&", "AND")
        width = pc.utf8_length(names)
        is_full = pc.is_in(width, pa.array(LIST_WIDTHS, width.type))
        is_incorporated = pc.match_substring_regex(text, r"\b(INC|INCORP\w*|CORP\w*|LLC)\b")
        text = pc.if_else(is_full, pc.replace_substring_regex(text, STUB, ""), text)
        for end in (OPENING, CLOSING):
            text = pc.replace_substring_regex(text, end, "")
        # A pattern is slow at each of its matches, and most would be spaces.
        text = pc.replace_substring_regex(pc.replace_substring(text, " ", ""), "[^A-Z0-9]+", "")
        columns = text, pc.utf8_length(text), width, is_incorporated
        return cls(*(column.to_numpy(zero_copy_only=False) for column in columns))

    def __getitem__(self, rows: Ints) -> "Spelling":
        return Spelling(*(column[rows] for column in vars(self).values()))

    def fills(self, widths: list[int]) -> Flags:
        """A field that ends in a space is one short once trimmed."""
        spare = np.array(widths) - self.width[:, None]
        return np.asarray(((spare == 0) | (spare == 1)).any(axis=1))


@dataclass(frozen=True)
class Compared:
    asked: Side
    known: Side
    is_exact: Flags
    is_cut_off: Flags
    # How many letters they open with alike.
    same_start: Ints

    @property
    def likeness(self) -> Floats:
        return (self.asked.found + self.known.found) / (self.asked.total + self.known.total)


def compare(
    words: Vocabulary, grids: tuple[Ints, Ints], written: Spelling, recorded: Spelling
) -> Compared:
    """Compare each row of one grid of words with the same row of the other."""
    ours, theirs = (
        Side(grid, words.kinds[grid], words.weight[grid], credit)
        for grid, credit in zip(grids, align(words, *grids), strict=True)
    )
    same_start = cpdist(
        written.letters.tolist(), recorded.letters.tolist(), scorer=Prefix.similarity
    )
    is_exact = (same_start == written.n_letters) & (same_start == recorded.n_letters)
    is_exact = (is_exact & (same_start > 0)) | (ours.words == theirs.words).all(axis=1)
    ours.credit[is_exact], theirs.credit[is_exact] = 1, 1
    is_cut_off = np.zeros(len(is_exact), bool)
    for short, long, spelling, widths in (
        (ours, theirs, written, LIST_WIDTHS),
        (theirs, ours, recorded, IRS_WIDTHS),
    ):
        opens = (same_start == spelling.n_letters) & (spelling.width >= SHORTEST_CUT) & ~is_exact
        rows = np.flatnonzero(opens)
        is_cut_off[_mend_cuts(words, short, long, rows, spelling[rows].fills(widths))] = True
    return Compared(ours, theirs, is_exact, is_cut_off, same_start)


def _mend_cuts(words: Vocabulary, short: Side, long: Side, rows: Ints, is_full: Flags) -> Ints:
    """Of `rows`, where `short` opens `long`, find those cut off and forgive what they lost."""
    last = (short.words[rows] > 0).sum(axis=1) - 1
    word, is_number = short.words[rows, last], words.has(Kind.NUMBER)
    is_mid_word = (short.credit[rows, last] < 1) & ~is_number[word]
    # One name in four has a field's width by chance, so a width alone excuses no telling word.
    lost = long[rows]
    is_plain = ~is_of(lost.missing_kinds, TELLING | Kind.NUMBER | Kind.LETTER | Kind.FORM)
    is_cut = np.where(is_mid_word, is_full | ~words.is_common[word], is_full & is_plain)
    rows, last = rows[is_cut], last[is_cut, None]

    # II opens III, so numbers keep the credit that they earned.
    short.credit[rows] = np.where(is_number[short.words[rows]], short.credit[rows], 1)
    is_seen = (last >= COLUMNS) & ~is_number[long.words[rows]]
    long.credit[rows] = np.where(is_seen, 1, long.credit[rows])
    long.weight[rows] *= (last >= COLUMNS) | (long.credit[rows] > 0)
    return np.asarray(rows)


def row_sums(grid: Floats) -> Floats:
    sums: Floats = np.einsum("ij->i", grid)
    return sums
