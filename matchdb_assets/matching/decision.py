"""From evidence to a ranked list of candidates, and a tier for each query."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from matchdb_assets.core.arrays import Flags, Floats, Ints, best_in_run, over_run, rank_in_run
from matchdb_assets.matching import rules
from matchdb_assets.matching.evidence import Evidence
from matchdb_assets.matching.features import features
from matchdb_assets.matching.model import Weights, chances
from matchdb_assets.matching.nearness import Nearness
from matchdb_assets.matching.readings import Scope

TIERS = ("NO", "MAYBE", "YES")
NO, MAYBE, YES = range(3)
# The doubts about a name that an EIN given with it settles.
SLIGHT_DOUBTS = ("initials_only", "part_only", "goes_on", "other_place", "other_chapter")


class Decided(NamedTuple):
    """For each candidate. The one of rank 0 is the answer, unless its query's tier is NO."""

    rank: Ints
    tier: Ints
    score: Floats
    # The vetoes, then the doubts.
    objections: dict[str, Flags]
    is_vetoed: Flags
    # The list's own EIN, and whether the name bears it out; the reviewer's.
    is_given: Flags
    is_confirmed: Flags
    is_picked: Flags


def decide(seen: Evidence, model: Weights) -> Decided:
    of, query = seen.of, seen.query
    given = of.queries.given[query]
    is_given, is_picked = of.ein == given, of.ein == of.queries.picked[query]
    is_vetoed = seen.is_vetoed
    about_name, about_which = rules.doubts_about_name(seen), rules.doubts_about_which(seen)
    in_favour, against = features(seen, about_name | about_which)
    points = model.points(in_favour | against)
    score = chances(query, np.where(is_vetoed, -np.inf, points)).round(6)
    best = _leader(query, np.where(is_vetoed, points - 100, points))
    has_twin = _has_twin(seen, best, is_vetoed | _any(about_name))
    doubts = about_name | about_which | {"twin": has_twin}
    is_doubted = _any(doubts)

    # Relatives each take a little of a score, even where the name leaves only one of them.
    is_told_apart = rules.is_told_apart(seen) & ~is_vetoed & ~is_doubted
    is_told_apart &= of.is_exact | ~seen.of_any(is_told_apart & of.is_exact & seen.is_active)
    is_only_one = is_told_apart & (seen.count(is_told_apart) == 1)
    is_only_one &= np.arange(len(query)) == best
    score = np.where(is_only_one, np.maximum(score, model.yes_from), score)
    is_sure = (score >= model.yes_from) & ~is_doubted
    # Namesakes split a score between them, and a person may still know which one is meant.
    is_possible = over_run(np.add, query, score) >= 0.5
    # A name alone can show less, so less is worth a look.
    is_possible |= score >= np.where(seen.has_place, model.maybe_from, model.maybe_from / 4)
    is_possible |= of.is_exact & ~is_vetoed & (seen.nearness > Nearness.ELSEWHERE) & ~seen.is_far
    is_possible |= rules.is_worth_a_look(seen) & ~is_vetoed
    tier = np.where(is_sure, YES, np.where(is_possible, MAYBE, NO))[best]

    fits_name = (of.likeness >= 0.8) | seen.names_the_unit | seen.opens_the_name | is_sure
    fits_name |= (np.arange(len(query)) == best) & (score >= 0.5)
    fits_name &= ~is_vetoed & ~_any(
        {n: flags for n, flags in about_name.items() if n not in SLIGHT_DOUBTS}
    )
    is_only_part = (of.scope > Scope.WHOLE) & (of.is_exact & (of.scope == Scope.WHOLE))[best]
    is_outdone = (tier == YES) & ((of.likeness < of.likeness[best]) | is_only_part)
    is_confirmed = is_given & fits_name & ~is_outdone
    tier = np.where((given > 0) & ~is_given[best], np.minimum(tier, MAYBE), tier)
    tier = np.where(seen.of_any(is_confirmed | is_picked), YES, tier)

    # A NO reports its nearest miss, even one that a veto ruled out.
    standing = points - 100 * (is_vetoed & (tier > NO)) + 1000 * is_confirmed + 2000 * is_picked
    order = np.lexsort((of.ein, -standing, query))
    rank = np.empty_like(order)
    rank[order] = rank_in_run(query[order])
    score = np.where(tier == YES, score, np.minimum(score, model.yes_from - 0.01))
    score = np.where(is_picked, 1, np.where(is_confirmed, np.maximum(score, model.yes_from), score))
    objections = seen.vetoes | doubts
    return Decided(
        rank, tier, score.round(3), objections, is_vetoed, is_given, is_confirmed, is_picked
    )


def _leader(query: Ints, points: Floats) -> Ints:
    """For each candidate, the position of the best one of its query."""
    leaders = best_in_run(query, points)
    return leaders[np.searchsorted(query[leaders], query)]


def _has_twin(seen: Evidence, best: Ints, is_out: Flags) -> Flags:
    """Whether nothing that is known puts a query's best candidate ahead of another."""
    is_twin = (np.arange(len(best)) != best) & ~is_out
    is_twin &= seen.prominence > seen.prominence[best] - 2
    for merit in (
        seen.of.likeness,
        seen.asked.found,
        seen.of.is_exact,
        seen.nearness,
        seen.is_active,
        -seen.of.variant,
        ~seen.omits_the_unit,
    ):
        is_twin &= merit >= merit[best]
    return seen.of_any(is_twin)


def _any(flags: Mapping[str, Flags]) -> Flags:
    return np.asarray(np.any(list(flags.values()), axis=0))
