"""Records that are alike in one text."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from matchdb_assets.core.arrays import Flags, Ints
from matchdb_assets.plans.alike.keys import keys_of, spelling_keys
from matchdb_assets.plans.alike.pairs import Pairs, neighbours, without_bridges
from matchdb_assets.plans.names import Names

REACH = 4


def alike_texts(records: pa.Table, threshold: float, allow: Callable[[int], None]) -> Pairs:
    """`records` are distinct, in order of `name` and `block`, a number that is 0 where unknown.

    `allow` is told the number of comparisons before they are made.
    """
    names, block = Names(records["name"]), records["block"].to_numpy()
    record, key = spelling_keys(names)
    named = np.flatnonzero(pc.is_valid(names.words))
    same_words = keys_of(names.words)
    left, right = neighbours(
        (record, key + block[record].astype(np.uint64), REACH),
        (named, block[named].astype(np.uint64), 2),
        (named, same_words[named], REACH * int((block == 0).any())),
    )
    # With no block to vouch for it, a record joins only one of the very same name.
    is_known = (block[left] > 0) & (block[right] > 0)
    is_open = np.where(is_known, block[left] == block[right], same_words[left] == same_words[right])
    left, right = left[is_open], right[is_open]
    allow(len(left))
    found = names.compare(left, right)
    score = np.minimum(found.left_found, found.right_found).astype(float)
    pairs = Pairs(left, right, score).where((score >= threshold) & ~found.is_distinct)

    def are_apart(a: Ints, b: Ints) -> Flags:
        in_two_blocks = (block[a] != block[b]) & (block[a] > 0) & (block[b] > 0)
        return np.asarray(in_two_blocks | names.compare(a, b).is_distinct)

    return without_bridges(len(records), pairs, are_apart)
