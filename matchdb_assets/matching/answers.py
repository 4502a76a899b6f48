"""Each query's answer, as values that a table may store."""

from functools import lru_cache

import numpy as np
import pyarrow as pa

from matchdb_assets.core.arrays import Flags, Ints
from matchdb_assets.core.eins import ein_texts
from matchdb_assets.matching.candidates import Candidates
from matchdb_assets.matching.decision import NO, TIERS, Decided
from matchdb_assets.matching.evidence import Evidence
from matchdb_assets.matching.places import LAST_ZIP, STATES, ZIP_BITS
from matchdb_assets.matching.queries import Queries


def answers(seen: Evidence, decided: Decided) -> pa.RecordBatch:
    of, queries = seen.of, seen.of.queries
    tier, leaders = tiers(of, decided), np.flatnonzero(decided.rank == 0)
    is_found, score = tier > NO, np.zeros(len(tier))
    score[of.query[leaders]] = decided.score[leaders]
    rows = leaders[is_found[of.query[leaders]]]
    each = pa.array(np.cumsum(is_found) - 1, mask=~is_found)
    return pa.record_batch(
        {
            "ein": ein_texts(of.ein[rows]).take(each),
            "tier": pa.array(TIERS).take(tier),
            "score": np.where(queries.is_refused, 0, score),
            "matched_name": of.names["name_raw"].take(of.name_row[rows]).take(each),
            "matched_address": addresses(of, rows).take(each),
            "ein_check": _ein_checks(of, decided, is_found),
        }
    )


def tiers(of: Candidates, decided: Decided) -> Ints:
    """Each query's."""
    tier = np.full(len(of.queries.rows), NO)
    tier[of.query] = decided.tier
    return np.where(of.queries.is_refused, NO, tier)


def has_name(queries: Queries) -> Flags:
    return np.bincount(queries.reading["query"], queries.reading["words"] != "") > 0


def addresses(of: Candidates, rows: Ints) -> pa.Array:
    """The nearest address of each of these candidates, on one line."""
    places = map(_state_and_zip, of.address.place[rows].tolist())
    parts = zip(of.address.street[rows], of.address.town[rows], places, strict=True)
    return pa.array([", ".join(filter(None, each)) or None for each in parts], pa.string())


def _ein_checks(of: Candidates, decided: Decided, is_found: Flags) -> pa.Array:
    """What is made of the EIN that each query states."""
    queries, is_first = of.queries, decided.rank == 0

    def has(flags: Flags) -> Flags:
        return np.bincount(of.query, flags, len(queries.rows)) > 0

    first_that_holds = {
        None: np.array([not row.ein for row in queries.rows]),
        "not an EIN": queries.given == 0,
        "no name to check": ~has_name(queries),
        "not in the reference": ~has(decided.is_given),
        "agrees": has(decided.is_confirmed & is_first),
        "unsure": has(decided.is_given & is_first) & is_found,
        "name differs": np.ones(len(queries.rows), bool),
    }
    return pa.array([*first_that_holds]).take(np.argmax([*first_that_holds.values()], axis=0))


@lru_cache(maxsize=2**16)
def _state_and_zip(place: int) -> str:
    zip_code = f" {place & LAST_ZIP:05}" if place & LAST_ZIP else ""
    return f"{STATES[place >> ZIP_BITS]}{zip_code}".strip()
