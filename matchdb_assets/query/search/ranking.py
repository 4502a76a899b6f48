"""The SQL that scores names for some terms, and the choice of the postings to read."""

from collections.abc import Sequence
from itertools import pairwise

from matchdb_assets.query.search.terms import Key, Place, Term

# The parts of the score, in the order of `features`. `benchmarks.search fit` gives the weights.
WEIGHTS = {
    "prior": 0.28,
    "missing": -0.77,
    "extra": -2.42,
    "opening": 2.38,
    "in_order": 1.74,
    "exact": 0.32,
    "second_name": -1.74,
    "other_name": -0.85,
}
# A name is left out unless it accounts for this share of the terms' weight.
LEAST_SHARE = 0.45
# The postings that are read beyond those of the rarest term.
BUDGET = 20_000


def keys_to_read(terms: Sequence[Term], place: Place | None) -> dict[Key, str]:
    """The keys of the rarest terms, each with a condition on its postings.

    More than one term is read where that is cheap, since the name may lack any one of them.
    """
    by_rarity = sorted((term for term in terms if term.keys), key=lambda term: term.n_postings)
    chosen: dict[Key, str] = {}
    n_read = 0
    for term in by_rarity[:3]:
        n_read += term.n_postings
        if not chosen or n_read <= BUDGET:
            chosen |= dict.fromkeys(term.keys, "true")
    if place:
        named = [term for term in by_rarity if term in terms[: place.start]]
        chosen = {key: place.test for term in named[:1] for key in term.keys} | chosen
    return chosen


def features(terms: Sequence[Term], postings: str) -> str:
    """A SELECT of each posting's EIN, slot and parts of the score, if it fits well enough."""
    senses, found, used = [], [], []
    for n, term in enumerate(terms):
        best_first = sorted(term.senses, key=lambda sense: -sense.credit)
        cases = " ".join(f"WHEN {sense.test} THEN {i}" for i, sense in enumerate(best_first, 2))
        senses.append(f"CASE {cases} ELSE 1 END AS sense_{n}")
        found.append(_picked([sense.credit * term.weight for sense in best_first], n))
        used.append(_picked([sense.n_words for sense in best_first], n))
    words, total = [term.word for term in terms], sum(term.weight for term in terms)
    pairs = [f"contains(words, ' {one} {other}')::INTEGER" for one, other in pairwise(words)]
    return f"""
        SELECT
            ein, slot, prior,
            {total:e} - found AS missing,
            ln(1 + greatest(n_words - ({" + ".join(used)}), 0)) AS extra,
            starts_with(words, ' {words[0]}')::INTEGER AS opening,
            {" + ".join(pairs) or 0} AS in_order,
            starts_with(words, ' {" ".join(words)} |')::INTEGER AS exact,
            (variant = 2)::INTEGER AS second_name,
            (variant > 2)::INTEGER AS other_name
        FROM (
            SELECT *, {" + ".join(found)} AS found
            FROM (SELECT *, {", ".join(senses)} FROM ({postings}))
        )
        WHERE found >= {LEAST_SHARE * total:e}
    """


def _picked(values: Sequence[float], n: int) -> str:
    return f"[0, {', '.join(f'{value:e}' for value in values)}][sense_{n}]"


def ranked(terms: Sequence[Term], postings: str) -> str:
    """Each EIN with its best name's slot and score."""
    score = " + ".join(f"{weight:e} * {name}" for name, weight in WEIGHTS.items())
    return f"""
        SELECT ein, best.slot, -best.cost AS score
        FROM (
            SELECT ein, min(struct_pack(cost := -round({score}, 2), slot)) AS best
            FROM ({features(terms, postings)})
            GROUP BY ein
        )
        ORDER BY score DESC, ein
    """
