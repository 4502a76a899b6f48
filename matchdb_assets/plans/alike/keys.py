"""Keys that the names which are worth comparing share."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from matchdb_assets.core.arrays import Ints, distinct, is_among, over_run, rank_in_run, rows_of
from matchdb_assets.plans.names import Names

Keys = NDArray[np.uint64]

END_LETTERS = 14


def spelling_keys(names: Names) -> tuple[Ints, Keys]:
    """Records and keys. Names share a key if they differ in order, by a word, or at one end."""
    vocabulary, word, name = _words_of(names)
    own = keys_of(vocabulary)[word]
    whole = over_run(np.add, name, own)
    rest = whole - own
    is_first = rank_in_run(name) == 0
    named = name[is_first]
    is_extra = is_among(rest.view(np.int64), distinct(np.append(whole.view(np.int64), 0)))
    is_extra &= rest > 0
    letters = pc.replace_substring(names.distinct.take(named), " ", "")
    found = [
        (named, whole[is_first]),
        (name[is_extra], rest[is_extra]),
        # A slip leaves a word's start or its end.
        (name, rest + 3 * keys_of(pc.utf8_slice_codeunits(vocabulary, 0, 2))[word]),
        (name, rest + 5 * keys_of(pc.utf8_slice_codeunits(vocabulary, -2))[word]),
        (named, 7 * keys_of(pc.utf8_slice_codeunits(letters, 0, END_LETTERS))),
        (named, 9 * keys_of(pc.utf8_slice_codeunits(letters, -2 * END_LETTERS))),
    ]
    return _for_records(names, *map(np.concatenate, zip(*found, strict=True)))


def rare_word_keys(names: Names, n_words: int) -> tuple[Ints, Keys]:
    """Records, and the keys of their names' rarest words."""
    vocabulary, word, name = _words_of(names)
    keys = keys_of(vocabulary)[word]
    order = np.lexsort((keys, np.bincount(word)[word], name))
    rarest = order[rank_in_run(name[order]) < n_words]
    return _for_records(names, name[rarest], keys[rarest])


def _words_of(names: Names) -> tuple[pa.Array, Ints, Ints]:
    """The vocabulary; and for each word of each distinct name, its entry and the name."""
    lists = pc.split_pattern(names.distinct, " ")
    words = pc.list_flatten(lists).dictionary_encode()
    return words.dictionary, words.indices.to_numpy(), pc.list_parent_indices(lists).to_numpy()


def _for_records(names: Names, name: Ints, keys: Keys) -> tuple[Ints, Keys]:
    by_name = np.argsort(names.of_record, kind="stable")
    which, place = rows_of(names.of_record[by_name], name)
    return by_name[place], keys[which]


def keys_of(texts: pa.Array) -> Keys:
    """A hash of each text, which is 0 for a null or an empty one."""
    coded = texts.fill_null("").dictionary_encode()
    values = coded.dictionary.cast(pa.binary()).to_numpy(zero_copy_only=False)
    keys = np.fromiter(map(xxh3_64_intdigest, values), np.uint64, len(values))
    keys[values == b""] = 0
    found: Keys = keys[coded.indices.to_numpy()]
    return found
