"""Comparing names with one another, with no release: for finding the duplicates in a list."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import repeat
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from matchdb_assets import normalizer
from matchdb_assets.core.arrays import Flags, Floats, Ints
from matchdb_assets.matching import differences
from matchdb_assets.matching.comparison import SHORTEST_CUT, Compared, Spelling, compare
from matchdb_assets.matching.queries import tidy
from matchdb_assets.matching.vocabulary import Vocabulary
from matchdb_assets.matching.words import words_of

WIDE_FIELD = 50


class Likeness(NamedTuple):
    """For each pair of names."""

    # The share of their words, by weight, that the other name has: of both, and of each.
    likeness: Floats
    left_found: Floats
    right_found: Floats
    # The names alone would keep a match from being a YES: see `differences`.
    is_distinct: Flags


class Names:
    """Names as people wrote them. A blank one, or a placeholder, has no words and is like none."""

    def __init__(self, raw: pa.Array) -> None:
        texts = tidy(raw)
        words = [*map(words_of, normalizer.full_names(texts))]
        uses = Counter(word for name in set(words) for word in {"", *name.split()})
        # A word that only one name has may be a slip, as one that no record has may be.
        counts = {word: n for word, n in uses.items() if n > 1}
        column = pa.array(words, pa.string())
        self.words = pc.split_pattern(pc.if_else(pc.equal(column, ""), None, column), " ")
        self._vocabulary = Vocabulary([column], counts)
        self._spelling = _spelling_of(pa.array(texts, pa.string()), raw)

    def compare(self, left: Ints, right: Ints) -> Likeness:
        """Compare the names at these positions, pair by pair."""
        words, both = self._vocabulary, self._compared(left, right)
        ours, theirs = both.asked, both.known
        # The signs take one name for a query, and here either could be.
        signs = [differences.signs(words, *sides) for sides in ((ours, theirs), (theirs, ours))]
        flags = [
            each
            for found in (differences.conflicts(ours, theirs), *signs)
            for each in found.values()
        ]
        shares = ours.found / ours.total, theirs.found / theirs.total
        return Likeness(both.likeness, *shares, np.any(flags, axis=0))

    def unmatched(self, left: Ints, right: Ints) -> Iterator[tuple[int, int, str, int]]:
        """The pair, side, text and kind of each word that the other name does not account for."""
        words, both = self._vocabulary, self._compared(left, right)
        for number, side in enumerate((both.asked, both.known)):
            pair, column = np.nonzero(side.is_missing)
            word = side.words[pair, column]
            yield from zip(
                pair.tolist(), repeat(number), words.text[word], words.kinds[word].tolist()
            )

    def _compared(self, left: Ints, right: Ints) -> Compared:
        [grid], spelling = self._vocabulary.grids, self._spelling
        return compare(self._vocabulary, (grid[left], grid[right]), spelling[left], spelling[right])


def _spelling_of(tidied: pa.Array, raw: pa.Array) -> Spelling:
    """One name in four has a field's width by chance. A short one may have been cut off only if
    names pile up at its width, and it does not end in INC."""
    spelling = Spelling.of(tidied)
    width = spelling.width
    n_names = np.bincount(width, minlength=width.max(initial=0) + 3)
    may_be_cut = (n_names[width] > 2 * n_names[width + 2] + 2) | (width >= WIDE_FIELD - 1)
    may_be_cut &= ~pc.match_substring_regex(raw, r"\bINC\W*$").to_numpy(zero_copy_only=False)
    return replace(spelling, width=np.where(may_be_cut, width, np.minimum(width, SHORTEST_CUT)))
