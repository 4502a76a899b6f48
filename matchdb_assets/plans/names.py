"""Comparing names with one another, with no release: for finding the duplicates in a list."""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz.distance import OSA

from matchdb_assets import normalizer
from matchdb_assets.core.arrays import Flags, Floats, Ints
from matchdb_assets.matching import differences
from matchdb_assets.matching.comparison import SHORTEST_CUT, Compared, Spelling, compare
from matchdb_assets.matching.queries import tidy
from matchdb_assets.matching.vocabulary import Vocabulary
from matchdb_assets.matching.words import words_of

# The words of a name that another does not account for, with their kinds.
Unmatched = dict[str, int]

PAIRS_AT_ONCE = 50_000
WIDE_FIELD = 50
# These say what kind of body a name is, and are often mistyped or cut short.
_FORMS = ("CORPORATION", "INCORPORATED", "ASSOCIATION", "ORGANIZATION", "FOUNDATION", "AUXILIARY")
_LONG_WORD = re.compile(r"\b[ACFIO][A-Z]{6,12}\b")


class Likeness(NamedTuple):
    """For each pair of names."""

    # The share of their words, by weight, that the other name has: of both, and of each.
    likeness: Floats
    left_found: Floats
    right_found: Floats
    # The names alone would keep a match from being a YES: see `differences`.
    is_distinct: Flags


class Names:
    """A name for each record. A blank one, or a placeholder, has no words and is like none.

    Each distinct name is read once, and each pair of them compared once.
    """

    def __init__(self, written: pa.Array | pa.ChunkedArray) -> None:
        written = pc.utf8_upper(written.fill_null(""))
        raw = written.unique().sort()
        # Which of the distinct names each record has.
        self.of_record: Ints = pc.index_in(written, raw).to_numpy().astype(np.int64)
        texts = tidy(raw)
        words = [words_of(_LONG_WORD.sub(_mended, name)) for name in normalizer.full_names(texts)]
        uses = Counter(word for name in set(words) for word in {"", *name.split()})
        # A word that only one name has may be a slip, as one that no record has may be.
        counts = {word: n for word, n in uses.items() if n > 1}
        column = pa.array(words, pa.string())
        # The words of each distinct name, and of each record's, as one text. It is null if none.
        self.distinct: pa.Array = pc.if_else(pc.equal(column, ""), None, column)
        self.words: pa.Array = self.distinct.take(self.of_record)
        self._vocabulary = Vocabulary([column], counts)
        self._spelling = _spelling_of(pa.array(texts, pa.string()), raw)

    def compare(self, left: Ints, right: Ints) -> Likeness:
        """Compare pairs of records. Neither order nor a pair's company changes its result."""
        a, b = self.of_record[left], self.of_record[right]
        pairs, back = np.unique(np.minimum(a, b) << 32 | np.maximum(a, b), return_inverse=True)
        parts = np.split(pairs, range(PAIRS_AT_ONCE, len(pairs), PAIRS_AT_ONCE))
        compared = [self._likeness(part >> 32, part & 0xFFFFFFFF) for part in parts]
        both, low, high, is_distinct = (
            np.concatenate(each)[back] for each in zip(*compared, strict=True)
        )
        return Likeness(both, np.where(a < b, low, high), np.where(a < b, high, low), is_distinct)

    def _likeness(self, left: Ints, right: Ints) -> Likeness:
        words, both = self._vocabulary, self._compared(left, right)
        ours, theirs = both.asked, both.known
        # The signs take one name for a query, and here either could be.
        signs = [differences.signs(words, *sides) for sides in ((ours, theirs), (theirs, ours))]
        flags = [
            each
            for found in (differences.conflicts(ours, theirs), *signs)
            for each in found.values()
        ]
        shares = ours.share, theirs.share
        return Likeness(both.likeness, *shares, np.any(flags, axis=0))

    def unmatched(self, left: Ints, right: Ints) -> dict[int, tuple[Unmatched, Unmatched]]:
        """By the position of each pair that has any, the words that only one of its names has."""
        found: dict[int, tuple[Unmatched, Unmatched]] = defaultdict(lambda: ({}, {}))
        for start in range(0, len(left), PAIRS_AT_ONCE):
            a, b = (self.of_record[side[start : start + PAIRS_AT_ONCE]] for side in (left, right))
            both = self._compared(a, b)
            for number, side in enumerate((both.asked, both.known)):
                for pair, column in np.argwhere(side.is_missing).tolist():
                    word = self._vocabulary.text[side.words[pair, column]]
                    found[start + pair][number][word] = int(side.kinds[pair, column])
        return found

    def _compared(self, left: Ints, right: Ints) -> Compared:
        [grid], spelling = self._vocabulary.grids, self._spelling
        return compare(self._vocabulary, (grid[left], grid[right]), spelling[left], spelling[right])


def _mended(found: re.Match[str]) -> str:
    word = found[0]
    meant = (each for each in _FORMS if each.startswith(word) or OSA.distance(word, each) == 1)
    return next(meant, word)


def _spelling_of(tidied: pa.Array, raw: pa.Array) -> Spelling:
    """One name in four has a field's width by chance. A short one may have been cut off only if
    names pile up at its width, and it does not end in INC."""
    spelling = Spelling.of(tidied)
    width = spelling.width
    n_names = np.bincount(width, minlength=width.max(initial=0) + 3)
    may_be_cut = (n_names[width] > 2 * n_names[width + 2] + 2) | (width >= WIDE_FIELD - 1)
    may_be_cut &= ~pc.match_substring_regex(raw, r"\bINC\W*$").to_numpy(zero_copy_only=False)
    return replace(spelling, width=np.where(may_be_cut, width, np.minimum(width, SHORTEST_CUT)))
