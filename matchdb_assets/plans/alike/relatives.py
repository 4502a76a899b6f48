"""Names that are much alike, and still those of two bodies: X and X INSTITUTE, or X FUND."""

from collections.abc import Iterable
from functools import reduce
from operator import or_

from rapidfuzz.distance import OSA

from matchdb_assets.matching.words import Kind, kind_of
from matchdb_assets.plans.alike.addresses import Closeness
from matchdb_assets.plans.names import Unmatched

Words = list[str]

# People add these to a name, or leave them out, to say what the body is.
DESCRIPTION = (Kind.CONGREGATION | Kind.CARE).value
FUNDS = {"FUND", "TRUST"}
# A longer name is seldom another body's in another order.
FEW_WORDS = 3


def kinds_in(words: Iterable[str]) -> int:
    return reduce(or_, map(kind_of, words), 0)


def _is_a_slip(word: str, other: Words) -> bool:
    """For a long word of the other name, or for a small one that names are compared without."""
    meant = other if len(word) >= 7 else ["INC", "THE", "AND", "FOR"] * (len(word) == 2)
    return any(OSA.distance(word, each) == 1 for each in meant)


def is_relative(name: Words, other: Words, added: Unmatched, places: Words, nearness: int) -> bool:
    """Whether `name` is another body's than `other`, which lacks its `added` words.

    The words of their `places` do not count. The less the addresses say for the pair, the smaller
    the difference that parts it.
    """
    added = {
        word: kind
        for word, kind in added.items()
        if word not in places and not _is_a_slip(word, other)
    }
    if any(kind & Kind.PLAIN.value and not kind & DESCRIPTION for kind in added.values()):
        return True
    if not FUNDS.isdisjoint(added) and FUNDS.isdisjoint(other):
        return True
    # The ASSOCIATION OF AMERICAN UNIVERSITIES is not AMERICAN UNIVERSITY.
    is_prefixed = name[0] in added and not added[name[0]] & Kind.WRAPPER.value
    if nearness != Closeness.OTHER_DOOR:
        return is_prefixed and nearness != Closeness.BUILDING
    says_more = any(kind & Kind.MEANINGFUL.value for kind in added.values())
    # FRIENDS UNIVERSITY is not UNIVERSITY FRIENDS.
    shared = set(name).intersection(other).difference(places)
    is_reordered = sorted(shared, key=name.index) != sorted(shared, key=other.index)
    return is_prefixed or says_more or (is_reordered and len(shared) <= FEW_WORDS)
