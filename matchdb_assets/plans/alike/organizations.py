"""Records that are one organization, by their names and how near their addresses are."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from matchdb_assets.core.arrays import Flags, Floats, Ints, best_in_run
from matchdb_assets.matching import readings
from matchdb_assets.matching.words import Kind, words_of
from matchdb_assets.plans.alike.addresses import Addresses, Closeness
from matchdb_assets.plans.alike.keys import Keys, keys_of, rare_word_keys, spelling_keys
from matchdb_assets.plans.alike.pairs import Pairs, neighbours, without_bridges
from matchdb_assets.plans.alike.relatives import is_relative, kinds_in
from matchdb_assets.plans.names import Names

# The likeness that two names need, by `Closeness`.
NEEDED = np.array([0.95, 0.95, 0.93, 0.9, 0.9, 0.85])
# What the addresses add to a pair's score, by `Closeness`.
ADDRESS_SCORE = np.array([0, 0.1, 0.2, 0.3, 0.3, 0.4])
# A name at more addresses of one town than this, or in more towns, is shared by chapters.
MOST_DOORS, MOST_TOWNS = 4, 2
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
        # A bare number is no name, but it tells one chapter from another.
        second = pc.replace_substring_regex(records["dba"], r"^\PL*\d\PL*$", r"UNIT \0")
        self._names = Names(pa.chunked_array([*records["name"].chunks, *second.chunks, texts]))
        self._words = keys_of(pc.replace_substring(self._names.words, " ", ""))
        self._n_names = np.bincount(self.owner, self._words > 0, self._size)
        self._addresses = at = Addresses(records)
        town = np.where(at.town > 0, at.town, at.zip)[self.owner]
        self._n_towns = _n_places(self._words, town)
        self._is_shared = _n_places(self._words + 5 * town, at.door[self.owner]) > MOST_DOORS
        self._is_second = np.arange(len(self.owner)) // self._size == 1

    def candidates(self) -> tuple[Ints, Ints]:
        """Pairs of names that are spelled alike, or share a town and a rare word, or a door."""
        at = self._addresses
        spelled, spelling = spelling_keys(self._names)
        worded, word = rare_word_keys(self._names, 2)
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
        a, b = self.owner[left], self.owner[right]
        nearness = self._addresses.nearness(a, b)
        is_open = ~self._are_chapters(left, right, nearness)
        is_far = nearness <= Closeness.OTHER_TOWN
        is_open &= ~is_far | (self._words[left] == self._words[right])
        # The chapters of many bodies have one second name, such as TOPEKA CHAPTER.
        n_second = self._is_second[left].astype(int) + self._is_second[right]
        is_open &= n_second <= np.where(is_far, 0, 1)
        far = np.flatnonzero(is_far & is_open)
        is_open[far] = self._may_have_moved(left[far], right[far], nearness[far])

        pair = np.flatnonzero(is_open)
        found = self._names.compare(left[pair], right[pair])
        is_alike = (found.likeness >= NEEDED[nearness[pair]]) & ~found.is_distinct
        pair, likeness = pair[is_alike], found.likeness[is_alike]
        score = np.zeros(len(left))
        score[pair] = 0.6 * likeness + ADDRESS_SCORE[nearness[pair]]
        score[pair] *= ~self._are_relatives(left[pair], right[pair], nearness[pair])
        score[pair] *= ~self._only_says_where(left[pair]) & ~self._only_says_where(right[pair])
        return score.round(3)

    def are_apart(self, a: Ints, b: Ints) -> Flags:
        """Whether two records that are not linked must not be joined through a third."""
        nearness = self._addresses.nearness(a, b)
        is_far = nearness <= Closeness.OTHER_TOWN
        is_far[is_far] = ~self._may_have_moved(a[is_far], b[is_far], nearness[is_far])
        are_chapters = (nearness == Closeness.OTHER_DOOR) & self._are_chapters(a, b, nearness)
        have_one_name = (self._n_names[a] == 1) & (self._n_names[b] == 1)
        differ = have_one_name & self._names.compare(a, b).is_distinct
        return np.asarray(is_far | are_chapters | differ | self.have_other_trade_names(a, b))

    def have_other_trade_names(self, a: Ints, b: Ints) -> Flags:
        """Chapters often share a legal name, and are told apart by the second."""
        a, b = a + self._size, b + self._size
        differ: Flags = (self._words[a] > 0) & (self._words[b] > 0)
        a, b = a[differ], b[differ]
        found = self._names.compare(a, b)
        differ[differ] = found.is_distinct | self._are_relatives(
            a, b, np.full(len(a), Closeness.BUILDING)
        )
        return differ

    def _are_chapters(self, left: Ints, right: Ints, nearness: Ints) -> Flags:
        """Whether so many use either name that only one address would show them to be one."""
        in_town = (self._is_shared[left] | self._is_shared[right]) & (nearness < Closeness.BUILDING)
        in_many_towns = np.maximum(self._n_towns[left], self._n_towns[right]) > MOST_TOWNS
        return np.asarray(in_town | (in_many_towns & (nearness == Closeness.OTHER_DOOR)))

    def _are_relatives(self, left: Ints, right: Ints, nearness: Ints) -> Flags:
        """For pairs of names that are alike, whether what differs still shows two bodies."""
        pair = np.flatnonzero(self._words[left] != self._words[right])
        unmatched = self._names.unmatched(left[pair], right[pair])
        is_judged = nearness[pair] == Closeness.OTHER_DOOR
        is_judged[list(unmatched)] = True
        judged = np.flatnonzero(is_judged)
        sides = left[pair[judged]], right[pair[judged]]
        places = zip(
            *(self._addresses.place_words(self.owner[side]) for side in sides), strict=True
        )
        found = np.zeros(len(left), bool)
        for n, place, *names in zip(judged.tolist(), places, *map(self._texts, sides), strict=True):
            ours, theirs = map(str.split, names)
            at = " ".join(place).split(), int(nearness[pair[n]])
            only_ours, only_theirs = unmatched[n]
            found[pair[n]] = is_relative(ours, theirs, only_ours, *at)
            found[pair[n]] |= is_relative(theirs, ours, only_theirs, *at)
        return found

    def _only_says_where(self, names: Ints) -> Flags:
        """Whether each is a second name that gives just a chapter's town, number or college."""
        found: Flags = self._is_second[names]
        second, record = names[found], self.owner[names[found]]
        places = self._addresses.place_words(record)
        found[found] = list(map(_is_a_place, self._texts(second), self._texts(record), places))
        return found

    def _may_have_moved(self, left: Ints, right: Ints, nearness: Ints) -> Flags:
        """Whether a name in two towns is one body's: it says where it is, and is in no third."""
        is_rare = self._n_towns[left] <= MOST_TOWNS
        # Each state has its Madison, and each Madison its historical society.
        in_one_state = nearness[is_rare] == Closeness.OTHER_TOWN
        towns = (
            pc.if_else(in_one_state, self._addresses.town_names.take(self.owner[side[is_rare]]), "")
            for side in (left, right)
        )
        names = self._texts(left[is_rare])
        is_rare[is_rare] = list(map(_says_where, names, *(each.to_pylist() for each in towns)))
        return np.asarray(is_rare)

    def _texts(self, names: Ints) -> list[str]:
        texts: list[str] = self._names.words.take(names).fill_null("").to_pylist()
        return texts


def _is_a_place(second: str, first: str, place_words: str) -> bool:
    kinds = kinds_in(set(second.split()).difference(place_words.split()))
    is_host = kinds & Kind.CAMPUS.value and not kinds_in(first.split()) & Kind.INSTITUTION.value
    return bool(is_host or not kinds & Kind.PLAIN.value)


def _says_where(name: str, *towns: str) -> bool:
    words = set(name.split())
    kinds = kinds_in(words)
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
