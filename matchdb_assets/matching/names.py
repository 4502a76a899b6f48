"""Comparing names with one another, with no release: for finding the duplicates in a list."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from matchdb_assets import normalizer
from matchdb_assets.core.arrays import Flags, Floats, Ints
from matchdb_assets.matching import differences
from matchdb_assets.matching.comparison import Spelling, compare
from matchdb_assets.matching.queries import tidy
from matchdb_assets.matching.vocabulary import Vocabulary
from matchdb_assets.matching.words import words_of


class Likeness(NamedTuple):
    """For each pair of names."""

    # The share of their words, by weight, that the other name has: of both, and of each.
    likeness: Floats
    left_found: Floats
    right_found: Floats
    # The names alone would keep a match from being a YES: see `differences`.
    is_distinct: Flags


class Names:
    """Names as people wrote them. A blank one, or a placeholder, has no words and is like none.

    `counts` has the number of names that use each word, and under "" the number of names. By
    default these names are counted.
    """

    def __init__(self, raw: pa.Array, counts: Mapping[str, int] | None = None) -> None:
        texts = tidy(raw)
        words = [*map(words_of, normalizer.full_names(texts))]
        if counts is None:
            uses = Counter(word for name in set(words) for word in {"", *name.split()})
            # A word that only one name has may be a slip, as one that no record has may be.
            counts = {word: n for word, n in uses.items() if n > 1}
        column = pa.array(words, pa.string())
        self.words = pc.split_pattern(pc.if_else(pc.equal(column, ""), None, column), " ")
        self._vocabulary = Vocabulary([column], counts)
        self._spelling = Spelling.of(pa.array(texts, pa.string()))

    def compare(self, left: Ints, right: Ints) -> Likeness:
        """Compare the names at these positions, pair by pair."""
        words, [grid] = self._vocabulary, self._vocabulary.grids
        both = compare(
            words, (grid[left], grid[right]), self._spelling[left], self._spelling[right]
        )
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
