"""Records that are one organization, by their names and how near their addresses are."""

from functools import reduce
from operator import or_

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from matchdb_assets.core.arrays import Flags, Floats, Ints, best_in_run
from matchdb_assets.matching import readings
from matchdb_assets.matching.words import Kind, kind_of, words_of
from matchdb_assets.plans.alike.addresses import Addresses, Nearness
from matchdb_assets.plans.alike.names import Keys, RecordNames, keys_of
from matchdb_assets.plans.alike.pairs import Pairs, neighbours, without_bridges

# The likeness that two names need, by `Nearness`.
NEEDED = np.array([0.95, 0.95, 0.93, 0.9, 0.85])
# A name at more addresses than this in one town is shared by chapters.
MOST_DOORS = 4
# Bodies with these words have namesakes in many towns, even under a state's name.
LOCAL_BODY = (Kind.CONGREGATION | Kind.UNIT | Kind.BRANCH | Kind.GREEK).value
LOCAL_WORDS = {"PTA", "PTO", "PTSA", "PARENT", "LEGION", "AUXILIARY", "VFW", "ORDER", "FFA"}


def same_organizations(records: pa.Table) -> Pairs:
    """`records` are distinct and in order, with a `name`, a `dba` and what `Addresses` reads."""
    found = _Records(records)
    left, right = found.candidates()
    score = found.scores(left, right)
    a, b, score = found.owner[left[score > 0]], found.owner[right[score > 0]], score[score > 0]
    # Of several names, the pair that agrees best speaks for two records.
    key = np.minimum(a, b) << 32 | np.maximum(a, b)
    order = np.argsort(key, kind="stable")
    best = order[best_in_run(key[order], score[order])] if len(key) else order
    pairs = Pairs(key[best] >> 32, key[best] & 0xFFFFFFFF, score[best])
    pairs = pairs.where(~found.have_other_trade_names(pairs.left, pairs.right))

    def are_apart(a: Ints, b: Ints) -> Flags:
        return found.are_apart(a, b) & ~np.isin(a << 32 | b, pairs.left << 32 | pairs.right)

    return without_bridges(len(records), pairs, are_apart)


class _Records:
    """Names are numbered: each record's own, then its `dba`, then the others that a cell holds."""

    def __init__(self, records: pa.Table) -> None:
        self._size = len(records)
        cells = records["name"].fill_null("").to_pylist()
        others = [
            (record, text)
            for record, cell in enumerate(cells)
            for text, scope in readings.read(cell.upper(), lambda _: False)[1:]
            if scope is readings.Scope.WHOLE
        ]
        owners = np.array([record for record, _ in others], np.int64)
        texts = pa.array([text for _, text in others], pa.string())
        self.owner = np.concatenate([np.tile(np.arange(self._size), 2), owners])
        self._names = RecordNames(
            pa.chunked_array([*records["name"].chunks, *records["dba"].chunks, texts])
        )
        self._words = keys_of(pc.replace_substring(self._names.words, " ", ""))
        self._n_names = np.bincount(self.owner, self._words > 0, self._size)
        self._addresses = at = Addresses(records)
        town = np.where(at.town > 0, at.town, at.zip)[self.owner]
        self._n_towns = _n_places(self._words, town)
        self._is_shared = _n_places(self._words + 5 * town, at.door[self.owner]) > MOST_DOORS

    def candidates(self) -> tuple[Ints, Ints]:
        """Pairs of names that are spelled alike, or share a town and a rare word, or a door."""
        at = self._addresses
        spelled, spelling = self._names.spelling_keys()
        worded, word = self._names.rare_word_keys(2)
        named = np.flatnonzero(self._words)
        sorts = [
            (spelled, spelling, 3),
            (named, self._words[named] + at.state[self.owner[named]], 3),
        ]
        for area in (at.town, at.zip):
            for name, key, reach in ((worded, word, 3), (named, at.door[self.owner[named]], 4)):
                place = area[self.owner[name]]
                is_known = (place > 0) & (key > 0)
                sorts.append((name[is_known], (3 * place + key)[is_known], reach))
        left, right = neighbours(*sorts)
        of_two = self.owner[left] != self.owner[right]
        return left[of_two], right[of_two]

    def scores(self, left: Ints, right: Ints) -> Floats:
        """For pairs of names: 0 unless their records are one organization."""
        nearness = self._addresses.nearness(self.owner[left], self.owner[right])
        is_far = nearness <= Nearness.OTHER_TOWN
        is_open = ~is_far | (self._words[left] == self._words[right])
        is_open[is_far & is_open] = self._may_have_moved(
            left[is_far & is_open], right[is_far & is_open]
        )
        is_open &= (nearness == Nearness.BUILDING) | ~(
            self._is_shared[left] | self._is_shared[right]
        )
        found = self._names.compare(left[is_open], right[is_open])
        is_same = (found.likeness >= NEEDED[nearness[is_open]]) & ~found.is_distinct
        score = np.zeros(len(left))
        score[is_open] = is_same * (0.6 * found.likeness + 0.1 * nearness[is_open])
        return score.round(3)

    def are_apart(self, a: Ints, b: Ints) -> Flags:
        """Whether two records that are not linked must not be joined through a third."""
        is_far = self._addresses.nearness(a, b) <= Nearness.OTHER_TOWN
        is_far[is_far] = ~self._may_have_moved(a[is_far], b[is_far])
        have_one_name = (self._n_names[a] == 1) & (self._n_names[b] == 1)
        differ = have_one_name & self._names.compare(a, b).is_distinct
        return np.asarray(is_far | differ | self.have_other_trade_names(a, b))

    def have_other_trade_names(self, a: Ints, b: Ints) -> Flags:
        """Chapters often share a legal name, and are told apart by the second."""
        a, b = a + self._size, b + self._size
        differ: Flags = (self._words[a] > 0) & (self._words[b] > 0)
        differ[differ] = self._names.compare(a[differ], b[differ]).is_distinct
        return differ

    def _may_have_moved(self, left: Ints, right: Ints) -> Flags:
        """Whether a name in two towns is one body's: it says where it is, and is in no third."""
        is_rare = self._n_towns[left] <= 2
        names = self._names.words.take(left[is_rare]).fill_null("").to_pylist()
        towns = (
            self._addresses.town_names.take(self.owner[side[is_rare]]).to_pylist()
            for side in (left, right)
        )
        is_rare[is_rare] = list(map(_says_where, names, *towns))
        return np.asarray(is_rare)


def _says_where(name: str, *towns: str) -> bool:
    words = set(name.split())
    kinds = reduce(or_, map(kind_of, words), 0)
    if kinds & LOCAL_BODY or words & LOCAL_WORDS:
        return False
    return bool(kinds & Kind.STATE.value) or any(
        town and words >= set(words_of(town).split()) for town in towns
    )


def _n_places(name: Keys, place: Keys) -> Ints:
    """For each name, at how many known places it is used."""
    number = np.unique(name, return_inverse=True)[1]
    _, first = np.unique(name + 3 * place, return_index=True)
    return np.asarray(np.bincount(number[first], place[first] > 0).astype(np.int64)[number])
