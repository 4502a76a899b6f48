"""The EINs that a search may mean, the likeliest first, as far as their postings tell."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from matchdb_assets.core.arrays import Ints, distinct
from matchdb_assets.matching.index.reading import MatchIndex
from matchdb_assets.matching.index.terms import BELOW_TERM, PROMINENCE_BITS
from matchdb_assets.matching.places import LAST_PLACE, STATE_NUMBERS, ZIP_BITS
from matchdb_assets.query.search.ranking import WEIGHTS
from matchdb_assets.query.search.terms import SLIGHT_WORDS, Term, name_keys, wordings

# The postings that give candidates, beyond those of the rarest term.
BUDGET = 20_000
# The credit of a term that a name may have by a word with no postings.
BENEFIT_OF_DOUBT = 0.6
SIEVE = 2**20 - 1


class _Postings(NamedTuple):
    """Those of some terms of the index. An EIN has one for each of its places."""

    term: Ints
    key: Ints
    ein: Ints

    @classmethod
    def of(cls, terms: Ints, keys: Ints, eins: Ints) -> "_Postings":
        starts, ends = np.searchsorted(keys, [terms << BELOW_TERM, terms + 1 << BELOW_TERM])
        runs = [slice(0), *map(slice, starts, ends)]
        term = np.arange(len(terms), dtype=np.int16).repeat(ends - starts)
        return cls(term, *(np.concatenate([each[run] for run in runs]) for each in (keys, eins)))

    @property
    def place(self) -> Ints:
        return self.key >> PROMINENCE_BITS & LAST_PLACE

    @property
    def prominence(self) -> Ints:
        return self.key & (1 << PROMINENCE_BITS) - 1

    def among(self, eins: Ints) -> "_Postings":
        """Those of some sorted EINs, each with its EIN's position there in place of the EIN."""
        # A common word has a million postings, and this sieve is far quicker than seeking each.
        sieve = np.zeros(SIEVE + 1, bool)
        sieve[eins & SIEVE] = True
        rows = np.flatnonzero(sieve.take(self.ein & SIEVE))
        position = np.searchsorted(eins, self.ein[rows])
        is_kept = eins.take(position, mode="clip") == self.ein[rows]
        return _Postings(self.term[rows[is_kept]], self.key[rows[is_kept]], position[is_kept])


def candidates(index: MatchIndex, terms: Sequence[Term], states: Collection[str]) -> Ints:
    """With `states`, only EINs that have an address in one of them."""
    if not terms:
        return np.zeros(0, np.int32)
    keys = [term.keys for term in terms]
    words = [term.word for term, each in zip(terms, keys, strict=True) if each]
    if all(word in SLIGHT_WORDS for word in words) and len(longest := max(words, key=len)) > 2:
        return _scanned(index, longest)
    wanted = [*(np.array([*each], np.int64) for each in keys), name_keys(wordings(terms))]
    read = index.postings(np.concatenate(wanted))
    *postings, named = (_Postings.of(each, *read) for each in wanted)
    eins = distinct(np.concatenate([named.ein, *_drawn(terms, postings, states)]))

    if not len(eins):
        return eins
    rarest = np.argmin([len(each.ein) or np.inf for each in postings])
    *postings, named = (each.among(eins) for each in (*postings, named))

    def best(of: _Postings, values: np.ndarray) -> np.ndarray:
        """For each candidate, the greatest value among its postings."""
        found = np.zeros(len(eins))
        np.maximum.at(found, of.ein, values.astype(float))
        return found

    # The parts of the score that postings show, by the same weights.
    prominence = np.max([best(each, each.prominence) for each in postings], axis=0)
    points = 2 * WEIGHTS["prior"] * prominence
    points += best(named, np.where(named.term % 2, 1, 2) * WEIGHTS["opening"])
    is_elsewhere = np.zeros(len(eins), bool)
    for term, credits, own in zip(terms, keys, postings, strict=True):
        credit = best(own, np.array([*credits.values(), 0])[own.term])
        credit = np.maximum(credit, BENEFIT_OF_DOUBT * term.may_be_slight)
        for each in (postings[rarest], postings[0]) if term.places else ():
            credit = np.maximum(credit, best(each, term.credit_at(each.place)))
        points -= WEIGHTS["missing"] * term.weight * credit
        is_elsewhere |= term.is_where & (credit == 0)
    points += WEIGHTS["elsewhere"] * is_elsewhere
    return eins[np.argsort(-points, stable=True)]


def _scanned(index: MatchIndex, word: str) -> Ints:
    """For text such as `society`, whose words are too slight to have postings."""
    eins, opens = index.scan(word)
    bodies = index.of_eins("entities", eins)
    listed = bodies["ein"].to_numpy()
    points = 2 * WEIGHTS["prior"] * bodies["prominence"].to_numpy()
    points[np.searchsorted(listed, eins[opens])] += WEIGHTS["opening"]
    return np.asarray(listed[np.argsort(-points, stable=True)])


def _drawn(
    terms: Sequence[Term], postings: Sequence[_Postings], states: Collection[str]
) -> list[Ints]:
    """The EINs of the rarest terms. More than one is drawn on, since a name may lack any one."""
    numbers = [STATE_NUMBERS[state] for state in states]
    by_rarity = sorted(
        (pair for pair in zip(terms, postings, strict=True) if len(pair[1].ein)),
        key=lambda pair: (pair[0].word in SLIGHT_WORDS, len(pair[1].ein)),
    )
    # Noise and a closing place take no word's turn. They may be a part of the name all the same.
    named = [each for term, each in by_rarity if not (term.is_where or term.is_noise)]
    added = [each for term, each in by_rarity[:3] if term.is_where or term.is_noise]
    drawn: list[Ints] = []
    for each in [*named[:3], *added]:
        eins = each.ein[np.isin(each.place >> ZIP_BITS, numbers)] if states else each.ein
        if not drawn or sum(map(len, drawn)) + len(eins) <= BUDGET:
            drawn.append(eins)
    # The text may end in a place, which the name then need not have.
    for each in named[:1]:
        drawn += [each.ein[term.credit_at(each.place) > 0] for term in terms if term.places]
    return drawn
