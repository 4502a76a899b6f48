"""The names of some records: the matcher's comparison of them, and which are worth comparing."""

from collections import defaultdict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from matchdb_assets.core.arrays import Ints, distinct, is_among, over_run, rank_in_run, spread
from matchdb_assets.matching.names import Likeness, Names

Keys = NDArray[np.uint64]
# The words of a name that another does not account for, with their kinds.
Unmatched = dict[str, int]

PAIRS_AT_ONCE = 50_000
END_LETTERS = 14


class RecordNames:
    """A name for each record. Each distinct name is read once, and each pair compared once."""

    def __init__(self, texts: pa.ChunkedArray) -> None:
        texts = pc.utf8_upper(texts.fill_null(""))
        self._texts = texts.unique().sort()
        self._of_record: Ints = pc.index_in(texts, self._texts).to_numpy().astype(np.int64)
        self._names = Names(self._texts)
        lists = self._names.words
        self._words = pc.list_flatten(lists).dictionary_encode()
        self._of_word: Ints = pc.list_parent_indices(lists).to_numpy().astype(np.int64)
        self._joined = pc.binary_join(lists, " ")
        self.words: pa.Array = self._joined.take(self._of_record)
        """Each name's words as one text. It is null for a blank name or a placeholder."""

    def compare(self, left: Ints, right: Ints) -> Likeness:
        """Compare pairs of records. Neither order nor a pair's company changes its result."""
        a, b = self._of_record[left], self._of_record[right]
        pairs, back = np.unique(np.minimum(a, b) << 32 | np.maximum(a, b), return_inverse=True)
        parts = np.split(pairs, range(PAIRS_AT_ONCE, len(pairs), PAIRS_AT_ONCE))
        compared = [self._names.compare(part >> 32, part & 0xFFFFFFFF) for part in parts]
        both, low, high, is_distinct = (
            np.concatenate(each)[back] for each in zip(*compared, strict=True)
        )
        return Likeness(both, np.where(a < b, low, high), np.where(a < b, high, low), is_distinct)

    def unmatched(self, left: Ints, right: Ints) -> dict[int, tuple[Unmatched, Unmatched]]:
        """By the position of each pair that has any, the words that only one of its names has."""
        found: dict[int, tuple[Unmatched, Unmatched]] = defaultdict(lambda: ({}, {}))
        for start in range(0, len(left), PAIRS_AT_ONCE):
            a, b = (self._of_record[side[start : start + PAIRS_AT_ONCE]] for side in (left, right))
            for pair, side, word, kind in self._names.unmatched(a, b):
                found[start + pair][side][word] = kind
        return found

    def spelling_keys(self) -> tuple[Ints, Keys]:
        """Records and keys. Names share a key if they differ in order, by a word, or at one end."""
        vocabulary, word, name = (
            self._words.dictionary,
            self._words.indices.to_numpy(),
            self._of_word,
        )
        own = keys_of(vocabulary)[word]
        whole = over_run(np.add, name, own)
        rest = whole - own
        is_first = rank_in_run(name) == 0
        named = name[is_first]
        is_extra = is_among(rest.view(np.int64), distinct(np.append(whole.view(np.int64), 0))) & (
            rest > 0
        )
        letters = pc.replace_substring(self._joined.take(named), " ", "")
        found = [
            (named, whole[is_first]),
            (name[is_extra], rest[is_extra]),
            # A slip leaves a word's start or its end.
            (name, rest + 3 * keys_of(pc.utf8_slice_codeunits(vocabulary, 0, 2))[word]),
            (name, rest + 5 * keys_of(pc.utf8_slice_codeunits(vocabulary, -2))[word]),
            (named, 7 * keys_of(pc.utf8_slice_codeunits(letters, 0, END_LETTERS))),
            (named, 9 * keys_of(pc.utf8_slice_codeunits(letters, -2 * END_LETTERS))),
        ]
        return self._for_records(*map(np.concatenate, zip(*found, strict=True)))

    def rare_word_keys(self, n_words: int) -> tuple[Ints, Keys]:
        """Records, and the keys of their names' rarest words."""
        word = self._words.indices.to_numpy()
        keys = keys_of(self._words.dictionary)[word]
        order = np.lexsort((keys, np.bincount(word)[word], self._of_word))
        rarest = order[rank_in_run(self._of_word[order]) < n_words]
        return self._for_records(self._of_word[rarest], keys[rarest])

    def _for_records(self, name: Ints, keys: Keys) -> tuple[Ints, Keys]:
        by_name = np.argsort(self._of_record, kind="stable")
        n_records = np.bincount(self._of_record, minlength=len(self._texts))
        which, place = spread((np.cumsum(n_records) - n_records)[name], n_records[name])
        return by_name[place], keys[which]


def keys_of(texts: pa.Array) -> Keys:
    """A hash of each text, which is 0 for a null or an empty one."""
    coded = texts.fill_null("").dictionary_encode()
    values = coded.dictionary.cast(pa.binary()).to_numpy(zero_copy_only=False)
    keys = np.fromiter(map(xxh3_64_intdigest, values), np.uint64, len(values))
    keys[values == b""] = 0
    found: Keys = keys[coded.indices.to_numpy()]
    return found
