"""How near an EIN's nearest address is to a query's."""

import re
from enum import IntEnum
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from rapidfuzz.distance import Indel, JaroWinkler, LCSseq, Prefix
from rapidfuzz.process import cpdist

from matchdb_assets.core.arrays import Flags, Floats, Ints, best_in_run, rows_of
from matchdb_assets.matching.index.terms import doors_of
from matchdb_assets.matching.places import LAST_ZIP, ZIP_BITS, is_shortening
from matchdb_assets.matching.queries import Queries

_BEFORE_ROAD = re.compile(r"^\S+ (?:[NSEW]{1,2} )?")


class Nearness(IntEnum):
    """AREA is the first three digits of the ZIP code."""

    ELSEWHERE, UNKNOWN, STATE, AREA, TOWN, ZIP, STREET = range(7)


class Nearest(NamedTuple):
    """For each pair. An EIN with no address has a blank one."""

    nearness: Ints
    place: Ints
    town: np.ndarray
    street: np.ndarray
    is_past: Flags
    # From 0 to 1, for the most alike of its streets nearby.
    street_likeness: Floats


def nearest(queries: Queries, addresses: pa.RecordBatch, query: Ints, ein: Ints) -> Nearest:
    pair, row = rows_of(addresses["ein"].to_numpy(), ein)
    # The blank address comes last, so that it counts only where there is no other.
    place, class_rank, towns, streets = (
        np.append(addresses[name].to_numpy(zero_copy_only=False), [blank])
        for name, blank in (("place", 0), ("class_rank", 1), ("town", ""), ("street_key", ""))
    )
    of, state, zip_code = query[pair], place[row] >> ZIP_BITS, place[row] & LAST_ZIP
    where = {name: column[of] for name, column in queries.where.items()}
    is_same_state = (state > 0) & ((state == where["state"]) | (state == where["zip_state"]))
    is_other_state = (state > 0) & ~is_same_state & (queries.has_state[of] | where["is_lacking"])
    is_same_zip = (zip_code == where["zip"]) & (zip_code > 0)
    is_same_area = (zip_code // 100 == where["zip"] // 100) & (zip_code > 0)
    is_same_area |= (where["zip"] == 0) & _spans(where, place[row])
    may_be_town = is_same_state | (where["state"] + where["zip_state"] == 0) | (state == 0)
    is_same_town = are_one_town(where["town"], towns[row])

    has_no_town = ~queries.has_town[of] & ~is_other_state
    is_same_street = np.zeros(len(pair), bool)
    near = np.flatnonzero(queries.has_street[of] & (is_same_area | is_same_town | has_no_town))
    asked, door = np.array(queries.streets, object), door_widths(pa.array(queries.streets))
    is_same_street[near] = are_one_street(asked[of[near]], streets[row[near]], door[of[near]])
    likeness = np.zeros(len(ein), np.float32)
    texts = asked[of[near]].tolist(), streets[row[near]].tolist()
    np.maximum.at(likeness, pair[near], cpdist(*texts, scorer=Indel.normalized_similarity))

    nearness = np.where(is_other_state, Nearness.ELSEWHERE, Nearness.UNKNOWN)
    for level, is_so in enumerate(
        (is_same_state, is_same_area, is_same_town & may_be_town, is_same_zip, is_same_street),
        Nearness.STATE,
    ):
        nearness[is_so] = level
    best = best_in_run(pair, 4 * nearness - class_rank[row])
    levels, rows = np.full(len(ein), int(Nearness.UNKNOWN)), np.full(len(ein), -1)
    levels[pair[best]], rows[pair[best]] = nearness[best], row[best]
    is_past = class_rank[rows] == 2
    return Nearest(levels, place[rows], towns[rows], streets[rows], is_past, likeness)


def _spans(where: dict[str, np.ndarray], place: Ints) -> Flags:
    """Whether a place shares its first three ZIP digits with the query's town."""
    first, last = (where[end] - (where[end] & LAST_ZIP) % 100 for end in ("first", "last"))
    return np.asarray(
        (first > 0) & (first <= place) & (place < last + 100) & ~where["is_town_named"]
    )


def are_one_town(asked: np.ndarray, known: np.ndarray) -> Flags:
    """A slip or an abbreviation keeps the opening, and nearly all of the shorter one's letters."""
    is_same = np.asarray((asked == known) & (asked != ""), bool)
    opening = cpdist(asked.tolist(), known.tolist(), scorer=Prefix.similarity)
    for row in np.flatnonzero((opening >= 3) & ~is_same).tolist():
        short, long = sorted((asked[row], known[row]), key=len)
        n_lost = len(long) - LCSseq.similarity(short, long)
        is_same[row] = (n_lost <= 1 and len(long) >= 6) or is_shortening(short, long)
    return is_same


def door_widths(streets: pa.Array) -> Ints:
    """How many characters of each street key are its box or house number."""
    return np.array([*map(len, doors_of(streets))])


def are_one_street(asked: np.ndarray, known: np.ndarray, door: Ints) -> Flags:
    """For pairs of street keys. `door` is the `door_widths` of the first of each."""
    is_same = np.asarray(asked == known, bool)
    opening = cpdist(asked.tolist(), known.tolist(), scorer=Prefix.similarity)
    for row in np.flatnonzero((door > 0) & (opening > door) & ~is_same).tolist():
        # People often leave out the compass point, or the street's type.
        ours, theirs = (_BEFORE_ROAD.sub("", street) for street in (asked[row], known[row]))
        is_same[row] = (
            JaroWinkler.similarity(ours, theirs) > 0.8
            or theirs.partition(" ")[0] in asked[row].split()
            or ours.partition(" ")[0] in known[row].split()
        )
    return is_same
