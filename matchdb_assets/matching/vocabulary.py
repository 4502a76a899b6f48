"""Words as numbers: how common each is, what kind it is, and what a strange one may have meant."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import count, repeat

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz import process
from rapidfuzz.distance import OSA

from matchdb_assets.core.arrays import Ints, rank_in_run
from matchdb_assets.matching.words import (
    INITIALS,
    KINDS,
    MOST_WORDS,
    SLIGHT,
    Kind,
    kind_of,
    singular,
)

# A small reference says little about which words are common, so it is weighed as a larger one.
FEWEST_NAMES = 100_000
HEAVIEST_WORD = 11.0
# A word is common if one name in so many has it.
COMMON_ONE_IN = 20_000
RARE_ONE_IN = 5_000
MOST_REPAIRS = 3
# Respelling so many names the slow way costs about as much as `Lexicon.load`.
NAMES_BEFORE_LOADING = 100
_SMALL_WORDS = {"IN": "", "AT": "", "TO": "", "ON": "", "A": ""}
_INITIALS = INITIALS | _SMALL_WORDS
# The words of the lists, numbered. Number 0 stands for any other word.
_LISTED = {word: number for number, word in enumerate(dict.fromkeys(["?", *KINDS, *_INITIALS]))}
_LISTED_KINDS = np.array([*map(kind_of, _LISTED)], np.int32)
_LISTED_INITIALS = np.array([_INITIALS.get(word, word[0]) for word in _LISTED], "S8").view("<u8")


class Vocabulary:
    """The words of some columns of names, numbered. Word 0 is the blank that pads a short name.

    `counts` has the number of organizations that use each word; under "", of all organizations.
    """

    def __init__(self, columns: Sequence[pa.Array], counts: Mapping[str, int]) -> None:
        lists = pc.split_pattern(pa.concat_arrays([pa.array([""]), *columns]), " ")
        encoded = lists.flatten().dictionary_encode()
        row = lists.value_parent_indices().to_numpy()
        grid = np.zeros((len(lists), MOST_WORDS + 1), np.int32)
        grid[row, np.minimum(rank_in_run(row), MOST_WORDS)] = encoded.indices.to_numpy()
        # One row of word numbers for each name.
        self.grids = np.split(grid[1:, :MOST_WORDS], np.cumsum([*map(len, columns)])[:-1])

        self._words = encoded.dictionary
        self.text = encoded.dictionary.to_numpy(zero_copy_only=False)
        words = self.text.tolist()
        self.bytes = self.text.astype("S32")
        self.length = np.strings.str_len(self.bytes)
        self.first_eight = self.bytes.astype("S8").view("<u8")
        listed = np.fromiter(map(_LISTED.get, words, repeat(0)), np.int64)
        self.initials = np.where(listed, _LISTED_INITIALS[listed], self.first_eight & 0xFF)
        self.n_initials = np.strings.str_len(self.initials.view("S8")).astype(np.uint64)
        self.n_uses = np.fromiter(map(counts.get, words, repeat(0)), np.int64)
        self.kinds = np.where(np.strings.isdigit(self.bytes), kind_of("1"), _LISTED_KINDS[listed])
        self.kinds[0] = 0

        everyone = max(self.n_uses[0], FEWEST_NAMES)
        self.is_common = self.n_uses >= everyone / COMMON_ONE_IN
        is_listed = listed > 0
        self.is_common |= is_listed
        # Abbreviations are in wider use than slips.
        self.is_surely_whole = is_listed | (self.n_uses >= 5 * everyone / COMMON_ONE_IN)
        weight = np.minimum(np.log(everyone / np.maximum(self.n_uses, 1)), HEAVIEST_WORD)
        weight[self.has(Kind.UNIT | Kind.FILLER | Kind.NATION)] = 2.5
        weight[self.has(SLIGHT)] = 1.5
        weight[0] = 0
        # Sixteenths add up exactly, so no sum depends on how numpy happens to order it.
        self.weight = (np.round(weight * 16) / 16).astype(np.float32)

    @cached_property
    def ending(self) -> Ints:
        """A number for each word's last three letters."""
        endings = pc.utf8_slice_codeunits(self._words, -3).dictionary_encode()
        return np.asarray(endings.indices.to_numpy().astype(np.int16))

    def has(self, kind: Kind) -> np.ndarray:
        return np.asarray(self.kinds & kind.value > 0)

    def initials_of(self, grid: Ints) -> tuple[np.ndarray, np.ndarray]:
        """At each word, the initials up to it as `first_eight` would hold them, and how many."""
        each = self.n_initials[grid]
        count = np.cumsum(each, axis=1)
        letters = np.cumsum(self.initials[grid] << 8 * (count - each), axis=1)
        # As a word, they would lose a final S.
        last = 8 * (count - 1)
        is_plural = (count >= 4) & (letters >> last == ord("S"))
        return letters - (is_plural * np.uint64(ord("S")) << last), count


class _Sought(Mapping[str, int]):
    """Counts by sorted words, found by bisection."""

    def __init__(self, words: Sequence[str], counts: Ints) -> None:
        self._words, self._counts = words, counts

    def __getitem__(self, word: str) -> int:
        place = bisect_left(self._words, word)
        if word not in self._words[place : place + 1]:
            raise KeyError(word)
        return int(self._counts[place])

    def __iter__(self) -> Iterator[str]:
        return iter(self._words)

    def __len__(self) -> int:
        return len(self._words)


class Lexicon:
    """Every word of a reference, in order."""

    def __init__(self, table: pa.Table) -> None:
        self._column = table["word"]
        # Tuples, which the garbage collector soon stops walking.
        self._words: tuple[str, ...] = tuple(self._column.to_numpy())
        self._n_eins = table["n_eins"].to_numpy()
        self.counts: Mapping[str, int] = _Sought(self._words, self._n_eins)
        # The words in the order of their endings, once they are loaded.
        self._backwards: tuple[str, ...] = ()
        self._n_sought = count(1)
        # A long list repeats its strange words.
        self._near = lru_cache(2**16)(self._seek_near)

    def load(self) -> None:
        """Make look-ups quick. That takes longer than a short list's look-ups do."""
        if not self._backwards:
            self.counts = dict(zip(self._words, self._n_eins.tolist(), strict=True))
            order = pc.sort_indices(pc.utf8_reverse(self._column)).to_numpy()
            self._backwards = tuple(np.array(self._words, object)[order])

    def count(self, word: str) -> int:
        return self.counts.get(word, 0)

    def commonest_starting(self, start: str, most: int) -> tuple[str, ...]:
        places = self._starting(start)
        commonest = np.argsort(-self._n_eins[places], stable=True)[:most] + places.start
        return tuple(self._words[place] for place in commonest)

    def _starting(self, start: str) -> slice:
        return slice(bisect_left(self._words, start), bisect_left(self._words, f"{start}~"))

    def _ending(self, end: str) -> tuple[str, ...]:
        if not (words := self._backwards):
            return tuple(self._column.filter(pc.ends_with(self._column, end)).to_pylist())
        first, last = (bisect_left(words, e, key=_reversed) for e in (end[::-1], f"{end[::-1]}~"))
        return words[first:last]

    def respellings(self, name: str) -> Iterator[str]:
        """The name with a strange word repaired or split, or with two words glued."""
        if next(self._n_sought) == NAMES_BEFORE_LOADING:
            self.load()
        words, counts = name.split(), self.counts
        uses = [counts.get(word, 0) for word in words]
        # The slip may be the IRS's, so even a word in some use is strange if it is the rarest.
        rare_up_to = max(min([*uses, max(self.count(""), FEWEST_NAMES) // RARE_ONE_IN]), 1)
        for place, word in enumerate(words):
            if uses[place] <= rare_up_to and 3 <= len(word) <= 24 and word.isalpha():
                for meant in (*self._near(word), *self._halves(word)):
                    yield " ".join([*words[:place], meant, *words[place + 1 :]])
            if place and (glued := words[place - 1] + word) in counts:
                yield " ".join([*words[: place - 1], glued, *words[place + 1 :]])

    def _seek_near(self, word: str) -> list[str]:
        """One slip leaves either the start of a word whole, or all that follows the next letter."""
        start, end = max((len(word) - 1) // 2, 2), max(len(word) // 2, 2)
        found = process.extract(
            word,
            self._words[self._starting(word[:start])] + self._ending(word[-end:]),
            scorer=OSA.distance,
            score_cutoff=1 + (len(word) >= 8 and self.count(word) < 2),
            limit=None,
        )
        ranked = sorted({(edits, -self.counts[meant], meant) for meant, edits, _ in found if edits})
        return [meant for _, _, meant in ranked[:MOST_REPAIRS]]

    def _halves(self, word: str) -> list[str]:
        counts, found = self.counts, []
        for cut in range(2, len(word) - 1):
            if (tail := word[cut:]) in counts or tail in _GLUE:
                halves = [half for half in (singular(word[:cut]), tail) if half not in _GLUE]
                if halves and (uses := min(counts.get(half, 0) for half in halves)):
                    found.append((-uses, " ".join(halves)))
        return [meant for _, meant in sorted(found)[:2]]


_GLUE = {"THE", "OF", "AND", "FOR", "INC"}


def _reversed(word: str) -> str:
    return word[::-1]
