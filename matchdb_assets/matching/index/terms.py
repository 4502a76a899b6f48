"""Terms: what an organization is looked up by. The index and the queries work them out alike.

A name's hash is the sum of its words' hashes. So their order does not count, and the hash of a part
of a name is one subtraction away.
"""

from collections.abc import Iterator
from enum import IntEnum, auto
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from matchdb_assets.core.arrays import Flags, Ints
from matchdb_assets.matching.places import PLACE_BITS
from matchdb_assets.matching.vocabulary import Vocabulary
from matchdb_assets.matching.words import SLIGHT

Hashes = NDArray[np.uint64]

# A posting's key is its term, its place, and its EIN's prominence.
PROMINENCE_BITS, TERM_BITS = 4, 35
BELOW_TERM = PLACE_BITS + PROMINENCE_BITS
# From which prominence an EIN gets terms for a part of its name in initials, and for every part.
MIDDLING, LARGE = 2, 5
DOOR = r"^(?P<door>PO BOX \S+|[NSEW]?[0-9]\S*|)"
_ODD = np.array(
    [0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB, 0xD6E8FEB86659FD93], np.uint64
)


class Mark(IntEnum):
    """What a term is made of."""

    WORD = auto()
    NAME = auto()
    # The first words of a longer name.
    FIRST_WORDS = auto()
    FIRST_LETTERS = auto()
    # A name with some or all of its words as initials.
    INITIALS = auto()
    # The box or the house number. With a ZIP code it comes close to naming one building.
    DOOR = auto()
    HOSPITAL = auto()
    # These two are of large bodies only, and their postings run from the largest down.
    LARGE_WORD = auto()
    LARGE_NAME = auto()


class Parts(NamedTuple):
    """Some hashes, and the row of the name that each is from."""

    row: Ints
    hash: Hashes

    def where(self, is_kept: Flags) -> "Parts":
        return Parts(self.row[is_kept], self.hash[is_kept])


def term_of(hashes: Hashes, mark: int | Ints) -> Ints:
    marked = hashes + np.asarray(mark, np.uint64).reshape(-1) * _ODD[3]
    return (_mixed(marked) >> 64 - TERM_BITS).astype(np.int64)


def hash_of(texts: np.ndarray) -> Hashes:
    return _mixed(texts.astype("S32").view("<u8").reshape(-1, 4) @ _ODD)


def _mixed(bits: Hashes) -> Hashes:
    bits = (bits ^ bits >> 31) * _ODD[1]
    bits = (bits ^ bits >> 29) * _ODD[2]
    return np.asarray(bits ^ bits >> 32)


def doors_of(streets: pa.Array) -> np.ndarray:
    """The box or house number of each street key, or an empty text."""
    return np.asarray(pc.extract_regex(streets, DOOR).field("door").to_numpy(zero_copy_only=False))


class NameParts:
    """The hashes of names and of their parts. Words such as SOCIETY or TRUSTEES are left out."""

    def __init__(self, words: Vocabulary, grid: Ints, names: pa.Array) -> None:
        self._grid, self._names, self._initials = grid, names, words.initials_of(grid)
        is_slight = words.has(SLIGHT)[grid]
        is_kept = (grid > 0) & ~is_slight
        is_kept |= is_slight & ~is_kept.any(axis=1)[:, None]
        self._hashes = hash_of(words.bytes)[grid] * is_kept
        self._so_far = np.cumsum(self._hashes, axis=1)
        self.whole = Parts(np.arange(len(grid)), self._so_far[:, -1])
        self.n_words = is_kept.sum(axis=1)

        row, column = np.nonzero(is_kept)
        self.word_numbers = grid[row, column]
        self.words = Parts(row, self._hashes[row, column])
        # At each word: how many words there are up to it, and after it.
        self.n_up_to = np.cumsum(is_kept, axis=1)[row, column]
        self.n_after = self.n_words[row] - self.n_up_to
        self.up_to = Parts(row, self._so_far[row, column])
        self.after = Parts(row, self.whole.hash[row] - self.up_to.hash)
        self.without = Parts(row, self.whole.hash[row] - self.words.hash)

    def less(self, is_left_out: Flags) -> Parts:
        left_out = (self._hashes * is_left_out).sum(axis=1)
        return Parts(self.whole.row, self.whole.hash - left_out).where(left_out > 0)

    def first_letters(self) -> Parts:
        glued = pc.replace_substring(self._names, " ", "").to_numpy(zero_copy_only=False)
        return Parts(self.whole.row, hash_of(glued.astype("S16")))

    def opening_initials(self) -> Parts:
        """The first three, four or five initials of each name, as a word."""
        letters, count = self._initials
        row, column = np.nonzero((self._grid > 0) & (count >= 3) & (count <= 5))
        return Parts(row, _mixed(letters[row, column] * _ODD[0]))

    def initials(self) -> tuple[Parts, Parts]:
        """Each name as initials; and as initials but for its last word or two: ESU FOUNDATION."""
        letters, count = self._initials
        row, column = np.nonzero((self._grid > 0) & (count >= 2) & (count <= 8))
        n_after = (self._grid > 0).sum(axis=1)[row] - column - 1
        rest = self.whole.hash[row] - self._so_far[row, column]
        parts = Parts(row, _mixed(letters[row, column] * _ODD[0]) + rest)
        count = count[row, column]
        is_partial = (n_after > 0) & (n_after <= 2) & (count <= 5) & (column > 0)
        return parts.where((n_after == 0) & (count >= 3)), parts.where(is_partial)


def posted(names: pa.Array, prominence: Ints, is_joined: Flags) -> Iterator[tuple[Mark, Parts]]:
    """What the index holds of each name. One joined from two lines adds only itself as a whole."""
    words = Vocabulary([names], {})
    [grid] = words.grids
    parts = NameParts(words, grid[:, : max(grid.any(axis=0).sum(), 1)], names)
    is_own = ~is_joined[parts.words.row]
    is_opening = is_own & (parts.n_after > 0)
    is_large = prominence[parts.words.row] >= LARGE
    is_large &= is_own
    initials, partly_initials = parts.initials()
    yield Mark.WORD, parts.words.where(is_own)
    yield Mark.NAME, parts.whole
    yield (
        Mark.FIRST_WORDS,
        parts.up_to.where(is_opening & (parts.n_up_to >= 2) & (parts.n_up_to <= 4)),
    )
    yield Mark.FIRST_LETTERS, parts.first_letters()
    yield Mark.INITIALS, initials.where(~is_joined[initials.row])
    yield Mark.INITIALS, partly_initials.where(prominence[partly_initials.row] >= MIDDLING)
    yield Mark.LARGE_NAME, initials.where(prominence[initials.row] >= LARGE)
    openings = parts.opening_initials()
    yield Mark.LARGE_WORD, openings.where(prominence[openings.row] >= LARGE)
    yield Mark.LARGE_WORD, parts.words.where(is_large)
    yield Mark.LARGE_NAME, parts.up_to.where(is_large)
    yield (
        Mark.LARGE_NAME,
        parts.without.where(is_large & is_opening & (parts.n_words[parts.words.row] > 2)),
    )
