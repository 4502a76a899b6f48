"""Choosing the few EINs that a query is compared with.

A term's postings are sorted by place. A rare term is therefore read for the whole nation, and a
common one only for the query's state, district or ZIP code: the widest range that is short enough.
Large bodies have postings of their own, so that their thousand chapters do not hide them.
"""

from typing import NamedTuple

import numpy as np

from matchdb_assets.core.arrays import (
    Flags,
    Ints,
    over_run,
    rank_in_run,
    rows_of,
    run_starts,
    spread,
)
from matchdb_assets.matching.index.reading import MatchIndex
from matchdb_assets.matching.index.terms import BELOW_TERM, LARGE, PROMINENCE_BITS, Mark
from matchdb_assets.matching.places import LAST_PLACE
from matchdb_assets.matching.probes import Probes
from matchdb_assets.matching.queries import Queries

SHORTLIST = 12
# An EIN with less than this share of the points of the first is not worth comparing.
SHARE_OF_LEADER = 0.4
# The best few large bodies are listed besides, and for a query with no town on half that share.
LARGE_BESIDES = 2
# A pair is one number: its query, then 30 bits of EIN.
EIN_BITS, SOURCE_BITS = 30, 20

NATION, STATE, NEAR, HERE = range(4)
# A range is read if it has this many postings or fewer; the narrowest may have more.
SHORT_RANGE, LONGEST_RANGE = 48, 400
# Of a range that is too long even so, a few EINs are listed, to show that the name is shared.
SAMPLE = 4
# How many of the largest bodies with a term are read, for a query with a street and without.
FEW_LARGE, MANY_LARGE = 4, 24
PLACE_POINTS = np.array([0, 3, 5, 7])
PROMINENCE_POINTS = 0.5


class Namesakes(NamedTuple):
    """For each reading: the EINs that have it as a name, and as the start of a longer one."""

    same: Ints
    longer: Ints


def shortlist(index: MatchIndex, queries: Queries, probes: Probes) -> tuple[Ints, Namesakes]:
    """The pairs of query and EIN that are worth comparing."""
    keys, eins = index.postings(probes.term)
    # Most guesses are nobody's term. Searching in order is many times faster, too.
    probe = np.argsort(probes.term)
    start = np.searchsorted(keys, probes.term[probe] << BELOW_TERM)
    is_found = start < len(keys)
    is_found[is_found] = keys[start[is_found]] >> BELOW_TERM == probes.term[probe[is_found]]
    probe, start = probe[is_found], start[is_found]
    count = np.searchsorted(keys, probes.term[probe] + 1 << BELOW_TERM) - start

    areas = np.array(
        [
            (query, 0, LAST_PLACE, *area)
            for query, where in enumerate(queries.wheres)
            for area in index.gazetteer.areas(where, queries.rows[query].name)
        ]
    )
    of_probe, area = rows_of(areas[:, 0], probes.query[probe])
    probe, first, last = probe[of_probe], areas[area, 1::2], areas[area, 2::2]
    mark, query = probes.mark[probe], probes.query[probe]
    is_by_size, has_street = mark >= Mark.LARGE_WORD, queries.has_street[query]
    starts, counts = (np.repeat(each[of_probe, None], 4, axis=1) for each in (start, count))
    short = np.where(has_street, SHORT_RANGE // 2, SHORT_RANGE)
    is_own_name = (mark == Mark.NAME) & (probes.counted_for[probe] >= 0)
    # A rare term needs no narrower range, but to tell which of its namesakes are near.
    is_rare = counts[:, NATION] <= np.where(is_own_name, 1, short)
    wide = np.flatnonzero(~is_by_size & (~is_rare | (mark >= Mark.DOOR)))
    base = probes.term[probe[wide], None] << BELOW_TERM
    starts[wide, 1:] = np.searchsorted(keys, base + (first[wide, 1:] << PROMINENCE_BITS))
    ends = np.searchsorted(keys, base + (last[wide, 1:] + 1 << PROMINENCE_BITS))
    counts[wide, 1:] = ends - starts[wide, 1:]

    # Where the very name is on record near the query, long ranges add only far weaker EINs.
    is_at_hand = np.bincount(query, is_own_name & (counts[:, NEAR] > 0))[query] > 0
    is_spare = is_at_hand & (mark == Mark.WORD)
    level, taken, is_sample = _ranges(mark, counts, short, has_street, is_spare)
    hit, row = spread(starts[np.arange(len(probe)), level], taken)
    key = keys[row]
    place, nearness = key >> PROMINENCE_BITS & LAST_PLACE, np.zeros(len(hit), np.int8)
    for narrower in (STATE, NEAR, HERE):
        nearness += (first[:, narrower][hit] <= place) & (place <= last[:, narrower][hit])
    nearness *= (~is_by_size & (last[:, HERE] < LAST_PLACE))[hit]
    # Whole sixteenths of a point add up exactly, in any order.
    points = np.where(is_sample, 1, 16 * probes.points[probe]).astype(np.int32)
    bonus = 16 * PLACE_POINTS[nearness] + int(16 * PROMINENCE_POINTS) * (key & 15)
    source = (probes.source[probe] & (1 << SOURCE_BITS) - 1).astype(np.int64)
    found = eins[row].astype(np.int64) << SOURCE_BITS
    found |= (query << EIN_BITS + SOURCE_BITS | source)[hit]
    namesakes = _namesakes(len(queries.readings), probes.counted_for[probe], mark, counts)
    return _best(found, points[hit], bonus, key & 15 >= LARGE, queries.has_town), namesakes


def _ranges(
    mark: Ints, counts: Ints, short: Ints, has_street: Flags, is_spare: Flags
) -> tuple[Ints, Ints, Flags]:
    """For each probe: the range to read, how much of it, and whether that is only a sample."""
    widest = np.where((mark == Mark.DOOR) | (mark == Mark.HOSPITAL), HERE, NATION)
    fits = (counts <= short[:, None]) & (np.arange(4) >= widest[:, None])
    level = np.where(fits.any(axis=1), fits.argmax(axis=1), HERE)
    each = np.arange(len(mark))
    # A query from a place where nobody has the term is worth a longer search.
    wider = np.maximum(level - 1, widest)
    may_widen = (counts[each, level] == 0) & (counts[each, wider] <= LONGEST_RANGE)
    level, is_by_size = np.where(may_widen, wider, level), mark >= Mark.LARGE_WORD
    count = counts[each, level]
    is_sample = (count > LONGEST_RANGE) & ~is_by_size
    taken = np.where(is_sample, SAMPLE * (mark != Mark.WORD), count)
    taken = np.where(is_spare & (count > short), 0, taken)
    most = np.where(is_by_size, np.where(has_street, FEW_LARGE, MANY_LARGE), LONGEST_RANGE)
    return level, np.minimum(taken, most), is_sample


def _namesakes(n_readings: int, reading: Ints, mark: Ints, counts: Ints) -> Namesakes:
    found, counted = np.zeros((2, n_readings), np.int64), np.flatnonzero(reading >= 0)
    cells = 1 * (mark[counted] != Mark.NAME), reading[counted]
    np.maximum.at(found, cells, counts[counted, NATION])
    return Namesakes(*found)


def _best(found: Ints, points: Ints, bonus: Ints, is_large: Flags, has_town: Flags) -> Ints:
    """The pairs with most points for each query. A source counts once, at however many places."""
    order = np.argsort(found)
    found = found[order]
    sources = run_starts(found)
    pair = found[sources] >> SOURCE_BITS
    starts = run_starts(pair)
    total = np.add.reduceat(np.maximum.reduceat(points[order], sources), starts)
    total += np.maximum.reduceat(bonus[order], sources[starts])

    pair = pair[starts]
    enough = SHARE_OF_LEADER * over_run(np.maximum, pair >> EIN_BITS, total)
    is_close = total >= enough
    is_large = is_large[order[sources[starts]]]
    is_large &= is_close | (~has_town[pair >> EIN_BITS] & (total >= enough / 2))
    listed = _first(pair[is_close], total[is_close], SHORTLIST)
    is_large[np.searchsorted(pair, listed)] = False
    return np.concatenate([listed, _first(pair[is_large], total[is_large], LARGE_BESIDES)])


def _first(pair: Ints, total: Ints, most: int) -> Ints:
    pair = pair[np.argsort((pair >> EIN_BITS << EIN_BITS) - total, stable=True)]
    return np.asarray(pair[rank_in_run(pair >> EIN_BITS) < most])
