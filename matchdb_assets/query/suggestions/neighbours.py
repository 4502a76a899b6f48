"""The listed bodies at an organization's address whose names are like its own.

It reads only the match index, which every workspace that can match has. An address alone says
little, since banks, lawyers and office blocks receive the mail of many.
"""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from matchdb_assets.core.arrays import Flags, Floats, Ints, rows_of, spread
from matchdb_assets.matching.index.layout import Body, Line, Variant
from matchdb_assets.matching.index.reading import MatchIndex
from matchdb_assets.matching.index.terms import (
    BELOW_TERM,
    PROMINENCE_BITS,
    Mark,
    doors_of,
    hash_of,
    term_of,
)
from matchdb_assets.matching.places import ZIP_BITS, place_words
from matchdb_assets.matching.vocabulary import Vocabulary
from matchdb_assets.matching.words import EXCLUSIVE, SLIGHT, Kind

# More than this at one door are a bank's trusts, or the chapters of a national body.
MOST_AT_DOOR = 300
# Shared words must weigh so much, which one word in 200 names does, to say who is meant.
DISTINCTIVE = 5.3
# What a body adds to its name to make its charity's, or the charity to make its lobby's.
ARM_WORDS = """
    FOUNDATION EDUCATION EDUCATIONAL SCHOLARSHIP CHARITY CHARITABLE INSTITUTE RESEARCH ENDOWMENT
    FRIEND ACTION ADVOCACY VOTE BENEVOLENT
""".split()  # noqa: SIM905
# Two names are two bodies' if each has a word of one of these kinds that the other lacks.
_OPPOSED = EXCLUSIVE | Kind.NUMBER | Kind.LETTER | Kind.GREEK
# One that has gone on under a new EIN has not gained or lost such a word.
_ANOTHER_BODY = Kind.COMPANION | Kind.NUMBER | Kind.SEX | Kind.GREEK | Kind.INSTITUTION


class Pairs(NamedTuple):
    """Each EIN's best first."""

    ein: Ints
    other: Ints
    likeness: Floats


NO_PAIRS = Pairs(np.zeros(0, np.int32), np.zeros(0, np.int32), np.zeros(0))


def namesakes_at_address(index: MatchIndex, eins: Ints, are_gone: Flags) -> Pairs:
    """For one that is gone, those that may be it. For another, those that may be its charity."""
    if not len(homes := _homes(index, eins)):
        return NO_PAIRS
    home, other = _at_door(index, homes)
    ein = homes["ein"].to_numpy()[home]
    if (other == ein).all():
        return NO_PAIRS
    order = np.argsort(eins)
    is_gone = are_gone[order[np.searchsorted(eins, ein, sorter=order)]]
    bodies = _beside(index.of_eins("entities", other), other)
    is_kept = (other != ein) & (bodies["layer"].to_numpy() == 1)
    is_kept &= is_gone | (bodies["body"].to_numpy() != Body.NO_CHARITY)
    # A member that is gone is not its group's head, where its mail may have gone.
    is_member = _beside(index.of_eins("entities", ein), ein)["is_subordinate"].to_numpy(False)
    is_kept &= ~(is_gone & is_member & bodies["is_central"].to_numpy(False))
    are_members = is_member & bodies["is_subordinate"].to_numpy(False)
    if not is_kept.any():
        return NO_PAIRS
    home, other, is_gone, are_members = (e[is_kept] for e in (home, other, is_gone, are_members))

    theirs = _homes(index, other)
    pair, row = rows_of(theirs["ein"].to_numpy(), other)
    is_there = np.ones(len(pair), bool)
    for name in ("place", "street_key"):
        is_there &= np.asarray(pc.equal(theirs[name].take(row), homes[name].take(home[pair])))
    pair = pair[is_there]
    home, other, is_gone, are_members = (e[pair] for e in (home, other, is_gone, are_members))
    if not len(ein := homes["ein"].to_numpy()[home]):
        return NO_PAIRS

    own, names = _names(index, ein), _names(index, other)
    pair, row = rows_of(names["ein"].to_numpy(), other)
    towns = zip(homes["town"].to_pylist(), homes["place"].to_pylist(), strict=True)
    places = pa.array([place_words(town, place >> ZIP_BITS) for town, place in towns])
    words = Vocabulary([own["words"], names["words"], places], index.lexicon.counts)
    mine, others, there = (grid[:, : max(grid.any(axis=0).sum(), 1)] for grid in words.grids)
    mine = mine[np.searchsorted(own["ein"].to_numpy(), ein)]
    likeness = _likeness(words, mine[pair], others[row], there[home[pair]], is_gone[pair])
    # Two members of a group are one only if all of both name lines agrees. The index has no second
    # line that is only a number.
    is_same = (likeness == 1) & (names["line"].to_numpy()[row] == Line.BOTH)
    likeness *= is_same | ~(are_members & is_gone)[pair]
    order = np.lexsort((other[pair], -likeness, ein[pair]))
    order = order[likeness[order] > 0]
    return Pairs(ein[pair[order]], other[pair[order]], likeness[order])


def _homes(index: MatchIndex, eins: Ints) -> pa.RecordBatch:
    """Their mailing addresses. That of one that is gone is its last."""
    return index.of_eins("addresses", eins).filter(pc.field("class_rank") == 1)


def _beside(rows: pa.RecordBatch, eins: Ints) -> pa.RecordBatch:
    return rows.take(np.searchsorted(rows["ein"].to_numpy(), eins))


def _at_door(index: MatchIndex, homes: pa.RecordBatch) -> tuple[Ints, Ints]:
    """A row of `homes`, and an EIN that has had its house number or box in its ZIP code."""
    doors = doors_of(homes["street_key"])
    terms = term_of(hash_of(doors), Mark.DOOR)
    keys, eins = index.postings(terms)
    least = (terms << BELOW_TERM) + (homes["place"].to_numpy().astype(np.int64) << PROMINENCE_BITS)
    starts = np.searchsorted(keys, least)
    counts = np.searchsorted(keys, least + (1 << PROMINENCE_BITS)) - starts
    home, posting = spread(starts, counts * (counts <= MOST_AT_DOOR))
    return home, eins[posting]


def _names(index: MatchIndex, eins: Ints) -> pa.RecordBatch:
    """The legal one first. A group's members share theirs, so each has it with its second line."""
    names = index.of_eins("names", eins)
    ein, line, variant = (names[name].to_numpy() for name in ("ein", "line", "variant"))
    is_member = _beside(index.of_eins("entities", eins), ein)["is_subordinate"].to_numpy(False)
    is_joined = (line == Line.BOTH) & (variant != Variant.FORMER)
    has_joined = np.isin(ein, ein[is_joined])
    return names.filter(np.where(is_member & has_joined, is_joined, variant != Variant.OBSERVED))


def _likeness(words: Vocabulary, own: Ints, other: Ints, place: Ints, is_gone: Flags) -> Floats:
    """From 0 to 1, for each row of these grids of words. It is 0 unless they are alike enough."""

    def within(grid: Ints, among: Ints) -> Flags:
        return np.asarray((grid[:, :, None] == among[:, None, :]).any(axis=2))

    sides = [(own, within(own, other)), (other, within(other, own))]
    is_arm = np.isin(words.text, ARM_WORDS)
    shares, lone_kinds = [], []
    for grid, is_shared in sides:
        is_free = words.has(SLIGHT)[grid] | (is_arm[grid] & ~is_gone[:, None])
        weight = words.weight[grid] * ~is_free
        shares.append((weight * is_shared).sum(axis=1) / np.maximum(weight.sum(axis=1), 1))
        lone_kinds.append(np.bitwise_or.reduce(words.kinds[grid] * ~is_shared, axis=1))
    is_telling = sides[0][1] & ~within(own, place) & words.has(Kind.PLAIN)[own] & ~is_arm[own]
    is_distinctive = (words.weight[own] * is_telling).sum(axis=1) >= DISTINCTIVE
    less, more = np.minimum(*shares), np.maximum(*shares)

    both, either = lone_kinds[0] & lone_kinds[1], lone_kinds[0] | lone_kinds[1]
    is_alike = (is_distinctive | (less == 1)) & (both & _OPPOSED.value == 0)
    may_be_it = (more == 1) & (less >= 0.7) & (either & _ANOTHER_BODY.value == 0)
    # A name that says it is somebody's charity may leave out more of that somebody's name.
    says_so = (is_arm | np.isin(words.text, ["FUND", "TRUST"]))[other].any(axis=1)
    may_be_charity = np.where(
        says_so,
        (more >= 0.8) & (less >= 0.4),
        (more == 1) & (less >= 0.6) & (either & Kind.NUMBER.value == 0),
    )
    return np.asarray((less + more) / 2 * is_alike * np.where(is_gone, may_be_it, may_be_charity))
