"""How alike two names are, from 0 to 1, and what each likeness is worth."""

import copy
import re
from collections.abc import Callable
from functools import cached_property
from typing import Self

import jellyfish
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from rapidfuzz.distance import OSA, Jaro
from rapidfuzz.process import cpdist

from matchdb_assets.core.arrays import Floats, Ints
from matchdb_assets.people.vocabulary import NICKNAMES

Texts = NDArray[np.object_]
Comparator = Callable[["Coded", Ints, Ints], Floats]

WEIGHTS = {
    "last_name": 6.0,
    "first_name": 5.0,
    "suffix": 3.0,
    "gender": 2.0,
    "middle_name": 1.5,
    "salutation": 1.0,
    "standard_title": 0.5,
}
WORD_BREAK = re.compile(r"[ -]+")


class Coded:
    """A column as integer codes in the order of its values. A null is -1."""

    def __init__(self, column: pa.ChunkedArray | pa.Array) -> None:
        encoded = pa.chunked_array(column).combine_chunks().dictionary_encode()
        order = pc.sort_indices(encoded.dictionary).to_numpy()
        rank = np.full(len(order) + 1, -1)
        rank[order] = np.arange(len(order))
        self.codes: Ints = rank[encoded.indices.fill_null(-1).to_numpy()]
        self.dictionary: pa.Array = encoded.dictionary.take(order)

    @cached_property
    def words(self) -> Texts:
        words: Texts = self.dictionary.to_numpy(zero_copy_only=False)
        return words

    @property
    def nulls_last(self) -> Ints:
        return np.where(self.codes < 0, len(self.dictionary), self.codes)

    def of_rows(self, rows: Ints) -> Self:
        chosen = copy.copy(self)
        chosen.codes = self.codes[rows]
        return chosen

    def take(self, rows: Ints) -> pa.Array:
        codes = self.codes[rows]
        return self.dictionary.take(pa.array(codes, mask=codes < 0))

    def compare(self, left: Ints, right: Ints, comparator: Comparator, cache: bool) -> Floats:
        """The similarity of rows `left` and `right`, which is NaN where either is null."""
        a, b = self.codes[left], self.codes[right]
        similarity = np.where((a < 0) | (b < 0), np.nan, 1.0)
        differ = np.flatnonzero((a != b) & (a >= 0) & (b >= 0))
        # Words are compared in alphabetical order, so the order of rows cannot break a tie.
        pairs = np.minimum(a, b)[differ] << 32 | np.maximum(a, b)[differ]
        position: Ints | slice = slice(None)
        if cache:
            distinct = pa.array(pairs).dictionary_encode()
            pairs, position = distinct.dictionary.to_numpy(), distinct.indices.to_numpy()
        if len(pairs):
            similarity[differ] = comparator(self, pairs >> 32, pairs & 0xFFFFFFFF)[position]
        return similarity


def numbered(*keys: Ints) -> Ints:
    """Number the distinct rows of some columns of codes from 0, in ascending order."""
    packed = np.zeros(len(keys[0]), np.int64)
    for key in keys:
        width = int(key.max(initial=0)) + 2
        if int(packed.max(initial=0)) * width >= 1 << 62:
            packed = np.unique(packed, return_inverse=True)[1]
        packed = packed * width + key + 1
    return np.unique(packed, return_inverse=True)[1]


def points(weight: float | Floats, similarity: Floats) -> Floats:
    """Full agreement earns the weight, full disagreement costs it, and a null counts nothing."""
    return np.nan_to_num(weight * (2 * similarity - 1))


def surname_points(similarity: Floats, rarity_a: Floats, rarity_b: Floats) -> Floats:
    """A family's surname proves little when it agrees, yet a mismatch keeps its cost."""
    rarity = np.where(
        similarity >= 0.5, np.minimum(rarity_a, rarity_b), np.maximum(rarity_a, rarity_b)
    )
    return points(WEIGHTS["last_name"] * rarity, similarity)


def unequal(column: Coded, a: Ints, b: Ints) -> Floats:
    return np.zeros(len(a))


def jaro(column: Coded, a: Ints, b: Ints) -> Floats:
    return _jaro(column.words[a], column.words[b])


def first_names(column: Coded, a: Ints, b: Ints) -> Floats:
    return np.fromiter(map(first_name_similarity, column.words[a], column.words[b]), float, len(a))


def could_be_variants(column: Coded, a: Ints, b: Ints) -> Floats:
    """1 for first names that share an initial, differ little or are listed as nicknames."""
    words = column.words
    initial = words.astype("U1")
    is_near = initial[a] == initial[b]
    is_near |= cpdist(words[a], words[b], scorer=OSA.distance, score_cutoff=2) <= 2
    code = {word: number for number, word in enumerate(words)}
    listed = [
        x << 32 | code[other]
        for word, x in code.items()
        for other in NICKNAMES.get(word, ())
        if other in code
    ]
    return np.asarray(is_near | np.isin(a << 32 | b, listed), float)


def surnames(column: Coded, a: Ints, b: Ints) -> Floats:
    """The better of two views: the letters as one word, and word by word."""
    letters = pc.replace_substring_regex(column.dictionary, r"[^\pL\pN]", "")
    letters = letters.to_numpy(zero_copy_only=False)
    best = _jaro(letters[a], letters[b])
    is_compound = letters != column.words
    parts = [WORD_BREAK.split(word) for word in column.words[is_compound]]
    words = dict(zip(np.flatnonzero(is_compound).tolist(), parts, strict=True))
    compound = np.flatnonzero(is_compound[a] | is_compound[b])
    coverage = [
        _coverage(words.get(x) or [letters[x]], words.get(y) or [letters[y]])
        for x, y in zip(a[compound].tolist(), b[compound].tolist(), strict=True)
    ]
    best[compound] = np.maximum(best[compound], coverage)
    return np.clip(2 * best - 1, 0, 1)


def first_name_similarity(a: str, b: str) -> float:
    if a == b:
        return 1.0
    if len(a) == 1 or len(b) == 1:
        return 0.6 if a[0] == b[0] else 0.0
    if b in NICKNAMES.get(a, ()):
        floor = 0.95
    elif a in WORD_BREAK.split(b) or b in WORD_BREAK.split(a):  # MARY and MARY-ANN
        floor = 0.9
    else:
        floor = 0.5 if jellyfish.soundex(a) == jellyfish.soundex(b) else 0.0
    return max(floor, 2 * Jaro.similarity(a, b) - 1)


def _jaro(a: Texts, b: Texts) -> Floats:
    return cpdist(a, b, scorer=Jaro.similarity, dtype=np.float64)


def _coverage(a: list[str], b: list[str]) -> float:
    """Pair off the most similar words, and average over the shorter name."""
    close = [
        (similarity, i, j)
        for i, x in enumerate(a)
        for j, y in enumerate(b)
        if (similarity := Jaro.similarity(x, y)) >= 0.8
    ]
    total = 0.0
    while close:
        similarity, i, j = max(close)
        total += similarity
        close = [pair for pair in close if pair[1] != i and pair[2] != j]
    return total / min(len(a), len(b))
