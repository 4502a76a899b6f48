"""Comparing each query with every name of each shortlisted EIN, and keeping the best."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from rapidfuzz.distance import Indel, Prefix
from rapidfuzz.process import cpdist

from matchdb_assets.matching.arrays import Flags, Floats, Ints, best_in_run, rows_of, run_starts
from matchdb_assets.matching.spelling import Vocabulary, align
from matchdb_assets.matching.words import MOST_WORDS

# Widths of the fields that names pass through. The IRS keeps names in lines of 35 characters.
LIST_WIDTHS = [30, 35, 40, 50, 60, 64, 70, 75, 80, 100]
IRS_WIDTHS = [35, 70]
SHORTEST_CUT = 20
NOT_SPELLING = (
    r"^(THE *)*((PRESIDENT AND |BOARD OF )?(TRUSTEES|REGENTS|FELLOWS) OF (THE )?)?"
    r"|INC(ORPORATED)?\W*$|[^A-Z0-9]+"
)
COLUMNS = np.arange(MOST_WORDS)


class Variant(IntEnum):
    LEGAL, TRADE, FORMER, OBSERVED = range(1, 5)


@dataclass(frozen=True)
class Side:
    """A name on each row: its words, their weights, and how far the other name has each."""

    words: Ints
    weight: Floats
    credit: Floats

    def __getitem__(self, rows: Ints) -> "Side":
        return Side(self.words[rows], self.weight[rows], self.credit[rows])

    @property
    def total(self) -> Floats:
        return row_sums(self.weight)

    @property
    def found(self) -> Floats:
        return row_sums(self.weight * self.credit)

    @property
    def is_missing(self) -> Flags:
        return np.asarray((self.credit == 0) & (self.weight > 0))

    def has(self, kind: Flags) -> Flags:
        return np.asarray(kind[self.words].any(axis=1))

    def has_unmatched(self, kind: Flags) -> Flags:
        return np.asarray((kind[self.words] & self.is_missing).any(axis=1))


@dataclass(frozen=True)
class Comparison:
    """One row per query and EIN, about the name of each that agrees best with the other's."""

    asked_row: Ints
    known_row: Ints
    asked: Side  # Credited with the words found in any of the EIN's names.
    known: Side
    legal: Side
    likeness: Floats
    letters_likeness: Floats
    legal_likeness: Floats
    found_in_legal: Floats
    found_in_second_line: Floats  # Negative when the EIN has no second name line.
    has_other_number: Flags  # The EIN's current names hold a number that the query lacks.
    is_exact: Flags
    is_cut_off: Flags


@dataclass(frozen=True)
class _Spelling:
    """Names without spaces, marks, a leading THE or TRUSTEES OF, or INC."""

    letters: NDArray[Any]
    n_letters: Ints
    width: Ints

    @classmethod
    def of(cls, names: pa.Table, rows: Ints) -> "_Spelling":
        text = pc.replace_substring(pc.ascii_upper(names["name_raw"]), "&", "AND")
        text = pc.replace_substring_regex(text, NOT_SPELLING, "")
        columns = text, pc.utf8_length(text), pc.utf8_length(names["name_raw"])
        return cls(*(column.to_numpy()[rows] for column in columns))

    def fills(self, widths: list[int]) -> Flags:
        """A field that ends in a space is one short once trimmed."""
        return np.isin(self.width, widths) | np.isin(self.width + 1, widths)


def compare_names(
    words: Vocabulary, asked: pa.Table, known: pa.Table, query: Ints, ein: Ints
) -> Comparison:
    """`asked` and `known` are names sorted by query and by EIN; `words` has their grids first."""
    pair, asked_row = rows_of(asked["query"].to_numpy(), query)
    group, known_row = rows_of(known["ein"].to_numpy(), ein[pair])
    pair, asked_row = pair[group], asked_row[group]
    grids = words.grids[0][asked_row], words.grids[1][known_row]
    ours, theirs = (
        Side(grid, words.weight[grid], credit)
        for grid, credit in zip(grids, align(words, *grids), strict=True)
    )

    written, recorded = _Spelling.of(asked, asked_row), _Spelling.of(known, known_row)
    same_start = _compare(Prefix.similarity, written.letters, recorded.letters)
    is_exact = (written.letters == recorded.letters) & (written.n_letters > 0)
    is_exact |= (ours.words == theirs.words).all(axis=1)
    ours.credit[is_exact], theirs.credit[is_exact] = 1, 1
    # A college's whole name is the start of its foundation's, so its width alone shows no cut.
    may_be_cut = written.fills(LIST_WIDTHS) & ~ours.has(words.is_kind["institution"])
    is_cut_off = np.zeros(len(pair), bool)
    for short, long, spelling, is_full in (
        (ours, theirs, written, may_be_cut),
        (theirs, ours, recorded, recorded.fills(IRS_WIDTHS)),
    ):
        opens = (same_start == spelling.n_letters) & (spelling.width >= SHORTEST_CUT) & ~is_exact
        is_cut_off[_mend_cuts(words, short, long, np.flatnonzero(opens), is_full)] = True

    found = ours.found
    likeness = (found + theirs.found) / (ours.total + theirs.total)
    variant = known["variant_rank"].to_numpy()[known_row]
    best = best_in_run(pair, likeness + 0.05 * is_exact - 0.01 * variant)
    starts = run_starts(group)

    def over_all_names(values: NDArray[Any]) -> NDArray[Any]:
        greatest: NDArray[Any] = np.maximum.reduceat(values, starts)[group[best]]
        return greatest

    legal = starts[group[best]]  # An EIN's rows start with its legal name.
    is_second_line = known["is_second_line"].to_numpy()[known_row]
    return Comparison(
        asked_row=asked_row[best],
        known_row=known_row[best],
        asked=Side(ours.words[best], ours.weight[best], over_all_names(ours.credit)),
        known=theirs[best],
        legal=theirs[legal],
        likeness=likeness[best],
        letters_likeness=np.where(
            is_cut_off[best],
            1,
            _compare(Indel.normalized_similarity, written.letters[best], recorded.letters[best]),
        ),
        legal_likeness=likeness[legal],
        found_in_legal=found[legal],
        found_in_second_line=over_all_names(np.where(is_second_line, found, -1)),
        has_other_number=over_all_names(
            theirs.has_unmatched(words.is_number) & (variant <= Variant.TRADE)
        ),
        is_exact=is_exact[best],
        is_cut_off=is_cut_off[best],
    )


def _mend_cuts(words: Vocabulary, short: Side, long: Side, rows: Ints, is_full: Flags) -> Ints:
    """Of `rows`, where `short` opens `long`, find those cut off and forgive what they lost."""
    last = (short.words[rows] > 0).sum(axis=1) - 1
    is_mid_word = (short.credit[rows, last] < 1) & ~words.is_number[short.words[rows, last]]
    is_cut = is_mid_word | is_full[rows]
    rows, last = rows[is_cut], last[is_cut, None]

    # II opens III, so numbers keep the credit that they earned.
    short.credit[rows] = np.where(words.is_number[short.words[rows]], short.credit[rows], 1)
    is_seen = (last >= COLUMNS) & ~words.is_number[long.words[rows]]
    long.credit[rows] = np.where(is_seen, 1, long.credit[rows])
    long.weight[rows] *= (last >= COLUMNS) | (long.credit[rows] > 0)
    return np.asarray(rows)


def _compare(scorer: Any, left: NDArray[Any], right: NDArray[Any]) -> Floats:
    scores: Floats = cpdist(left.tolist(), right.tolist(), scorer=scorer, dtype=np.float32)
    return scores


def row_sums(grid: Floats) -> Floats:
    sums: Floats = np.einsum("ij->i", grid)
    return sums
