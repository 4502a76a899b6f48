"""From evidence to a ranked list of candidates, and a tier for each query."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from matchdb_assets.matching.arrays import Flags, Floats, Ints, best_in_run, over_run, rank_in_run
from matchdb_assets.matching.evidence import Evidence, Nearness
from matchdb_assets.matching.model import Model, chances

TIERS = ("NO", "MAYBE", "YES")
NO, MAYBE, YES = range(3)
SHOWN = 5
# Doubts about which of several EINs is meant. An EIN given with the name settles them.
ABOUT_WHICH = ("far_congregation", "shared_name", "twin")


def decide(evidence: Evidence, model: Model) -> pa.Table:
    """The candidates worth reporting. The one of rank 0 is the answer, unless the tier is NO."""
    query, names = evidence.query, evidence.names
    is_given, is_picked = (np.asarray(evidence.pairs[flag]) for flag in ("is_given", "is_picked"))
    vetoes, doubts = evidence.vetoes(), evidence.doubts()
    is_vetoed = _any(vetoes)
    points = model.points(evidence.features())
    score = chances(query, np.where(is_vetoed, -np.inf, points)).round(6)
    best = _leader(query, np.where(is_vetoed, points - 100, points))
    doubts["twin"] = _has_twin(evidence, best, is_vetoed)

    # Relatives each take a little of a score, even where the name leaves only one of them.
    is_told_apart = evidence.is_told_apart & ~is_vetoed
    is_only_one = is_told_apart & (over_run(np.add, query, 1 * is_told_apart) == 1)
    is_only_one &= (np.arange(len(query)) == best) & ~_any(doubts)
    score = np.where(is_only_one, np.maximum(score, model.yes_from), score)
    is_sure = (score >= model.yes_from) & ~_any(doubts)
    # Namesakes split a score between them, and a person may still know which one is meant.
    is_possible = (score >= model.maybe_from) | (over_run(np.add, query, score) >= 0.5)
    is_possible |= names.is_exact & ~is_vetoed & (evidence.nearness > Nearness.ELSEWHERE)
    tier = np.select([is_sure, is_possible], [YES, MAYBE], NO)[best]

    about_name = {name: flags for name, flags in doubts.items() if name not in ABOUT_WHICH}
    fits_name = (
        ~is_vetoed
        & ~_any(about_name)
        & ((names.likeness >= 0.8) | evidence.names_the_unit | is_sure)
    )
    is_outdone = (tier == YES) & (names.likeness < names.likeness[best])
    is_confirmed = is_given & fits_name & ~is_outdone
    is_contradicted = np.asarray(evidence.pairs["has_given"]) & ~is_given[best]
    tier = np.where(is_contradicted, np.minimum(tier, MAYBE), tier)
    is_settled = is_confirmed | is_picked
    tier = np.where(over_run(np.maximum, query, is_settled), YES, tier)

    # A NO reports its nearest miss, even one that a veto ruled out.
    standing = points - 100 * (is_vetoed & (tier > NO)) + 1000 * is_confirmed + 2000 * is_picked
    order = np.lexsort((evidence.ein, -standing, query))
    rank = np.empty_like(order)
    rank[order] = rank_in_run(query[order])
    score = np.where(tier == YES, score, np.minimum(score, model.yes_from - 0.01))
    score = np.where(is_picked, 1, np.where(is_confirmed, np.maximum(score, model.yes_from), score))
    table = pa.table(
        {
            **dict(zip(evidence.record.column_names, evidence.record.columns, strict=True)),
            **{name: evidence.pairs[name] for name in ("query", "nearness", "address_row")},
            "rank": rank,
            "tier": pa.array(TIERS).take(tier),
            "score": score.round(3),
            "likeness": names.likeness.astype(np.float64).round(3),
            "agreement": _first(
                {
                    "exact": names.is_exact,
                    "cut_off": names.is_cut_off,
                    "unit": evidence.names_the_unit,
                    "same_words": evidence.has_same_words,
                }
            ),
            "veto": _first(vetoes),
            "doubt": _first(doubts),
            "is_given": is_given,
            "is_confirmed": is_confirmed,
            "is_picked": is_picked,
        }
    )
    may_roll_up = (tier < YES) & ((names.likeness >= 0.9) | (evidence.nearness >= Nearness.ZIP))
    return table.filter((rank < np.where(tier == MAYBE, SHOWN, 2)) | is_given | may_roll_up)


def _leader(query: Ints, points: Floats) -> Ints:
    """For each candidate, the position of the best one of its query."""
    leaders = best_in_run(query, points)
    return leaders[np.searchsorted(query[leaders], query)]


def _has_twin(evidence: Evidence, best: Ints, is_vetoed: Flags) -> Flags:
    """Whether nothing that the query says puts its best candidate ahead of another."""
    names = evidence.names
    is_twin = (np.arange(len(best)) != best) & ~is_vetoed & ~evidence.is_hosted
    for merit in (
        names.likeness,
        names.asked.found,
        names.is_exact,
        evidence.nearness,
        evidence.of_record("is_active"),
        -evidence.of_record("variant_rank"),
        ~evidence.omits_the_unit,
    ):
        is_twin &= merit >= merit[best]
    return over_run(np.maximum, evidence.query, is_twin)


def _any(flags: Mapping[str, Flags]) -> Flags:
    return np.asarray(np.any(list(flags.values()), axis=0))


def _first(flags: Mapping[str, Flags]) -> pa.Array:
    """The name of the first flag that is up, or null."""
    position = np.select(list(flags.values()), range(len(flags)), len(flags))
    return pa.array([*flags, None], pa.string()).take(position)
