"""Choosing the few EINs that a query is compared with.

A term's postings are sorted by place. A rare term is therefore read for the whole nation, and a
common one only for the query's state, district or ZIP code: the widest range that is short enough.
"""

from concurrent.futures import Executor
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from matchdb_assets.matching.arrays import Ints, over_run, rank_in_run, rows_of, run_starts, spread
from matchdb_assets.matching.index import PLACE_BITS, MatchIndex

SHORTLIST = 12
# An EIN with less than this share of the points of the first is not worth comparing.
SHARE_OF_LEADER = 0.4
CHUNK_QUERIES = 4000
# A pair is one number: its query, then 30 bits of EIN.
EIN_BITS = 30

NATION, STATE, NEAR, HERE = range(4)
LAST_PLACE = (1 << PLACE_BITS) - 1
# A range is read if it has this many postings or fewer; the narrowest may have more.
SHORT_RANGE, LONGEST_RANGE = 48, 400
# Of a range that is too long even so, a few EINs are listed, to show that the name is shared.
SAMPLE = 4


class Kind(NamedTuple):
    """A term is worth `points`, plus `rarity` times the logarithm of how rare it is."""

    points: float
    rarity: float
    widest: int = NATION


TERM_KINDS = {
    "word": Kind(points=0, rarity=1),
    "guess": Kind(points=0, rarity=0.7),
    "initials": Kind(points=0, rarity=0.6),
    "whole": Kind(points=16, rarity=0),
    "part": Kind(points=8, rarity=0),
    "opening": Kind(points=4, rarity=0),
    "door": Kind(points=9, rarity=0, widest=HERE),
}
PLACE_POINTS = np.array([0, 3, 5, 7])


def shortlist(
    index: MatchIndex, probes: pa.Table, areas: pa.Table, n_eins: int, pool: Executor
) -> Ints:
    """The pairs of query and EIN that are worth comparing."""
    query, term, kind = (column.to_numpy().astype(np.int64) for column in probes.columns)
    keys, eins = index.postings(term)
    # Most guesses are nobody's term. Searching in order is many times faster, too.
    order = np.argsort(term)
    n_postings = np.empty_like(term)
    n_postings[order] = np.searchsorted(keys, (term[order] + 1) << PLACE_BITS)
    n_postings[order] -= np.searchsorted(keys, term[order] << PLACE_BITS)
    found = np.flatnonzero(n_postings)

    area_query, *ranges = (column.to_numpy().astype(np.int64) for column in areas.columns)
    first = np.stack([np.zeros_like(area_query), *ranges[0::2]], axis=1)
    last = np.stack([np.full_like(area_query, LAST_PLACE), *ranges[1::2]], axis=1)

    def search(chunk: Ints) -> Ints:
        chunk = chunk[np.argsort(term[chunk], stable=True)]
        probe, area = rows_of(area_query, query[chunk])
        probe = chunk[probe]
        hit, row, points, nearness = _look_up(
            keys, term[probe], kind[probe], first[area], last[area], n_eins
        )
        return _best((query[probe[hit]] << EIN_BITS) + eins[row], probe[hit], points, nearness)

    chunks = np.split(found, run_starts(query[found] // CHUNK_QUERIES)[1:])
    return np.concatenate(list(pool.map(search, chunks)))


def _look_up(
    keys: Ints, term: Ints, kind: Ints, first: Ints, last: Ints, n_eins: int
) -> tuple[Ints, Ints, Ints, Ints]:
    """Each posting found: the probe that found it, its row, its points and how near it is."""
    base, rarity, widest = np.array(list(TERM_KINDS.values()))[kind].T
    starts = np.searchsorted(keys, (term << PLACE_BITS)[:, None] + first, "left")
    counts = np.searchsorted(keys, (term << PLACE_BITS)[:, None] + last, "right") - starts
    points = base + rarity * np.log(n_eins / np.minimum(counts[:, NATION], n_eins))

    fits = (counts <= SHORT_RANGE) & (np.arange(4) >= widest[:, None])
    level = np.where(fits.any(axis=1), fits.argmax(axis=1), HERE)
    each = np.arange(len(term))
    # A query from a place where nobody has the term is worth a longer search.
    wider = np.maximum(level - 1, widest).astype(np.int64)
    may_widen = (counts[each, level] == 0) & (counts[each, wider] <= LONGEST_RANGE)
    level = np.where(may_widen, wider, level)
    is_too_long = counts[each, level] > LONGEST_RANGE
    taken = np.where(is_too_long, SAMPLE * (base > 0), counts[each, level])
    hit, row = spread(starts[each, level], taken)

    place = keys[row] & LAST_PLACE
    nearness = np.zeros(len(hit), np.int64)
    for narrower in (STATE, NEAR, HERE):
        nearness += (first[:, narrower][hit] <= place) & (place <= last[:, narrower][hit])
    # Whole sixteenths of a point add up exactly, in any order.
    return hit, row, np.where(is_too_long, 1, 16 * points).astype(np.int64)[hit], nearness


def _best(pair: Ints, probe: Ints, points: Ints, nearness: Ints) -> Ints:
    """The pairs with most points for each query. A term counts once, at however many places."""
    order = np.argsort(pair, stable=True)
    pair, probe = pair[order], probe[order]
    starts = run_starts(pair)
    is_first = np.diff(probe, prepend=-1) != 0
    is_first[starts] = True
    total = np.add.reduceat(points[order] * is_first, starts)
    total += 16 * PLACE_POINTS[np.maximum.reduceat(nearness[order], starts)]

    pair = pair[starts]
    is_close = total >= SHARE_OF_LEADER * over_run(np.maximum, pair >> EIN_BITS, total)
    pair, total = pair[is_close], total[is_close]
    pair = pair[np.argsort((pair >> EIN_BITS << EIN_BITS) - total, stable=True)]
    return np.asarray(pair[rank_in_run(pair >> EIN_BITS) < SHORTLIST])
