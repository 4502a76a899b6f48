"""Lining up the words of two names: slips, abbreviations, glued words and initials."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz.distance import OSA, LCSseq, Prefix
from rapidfuzz.process import cdist, cpdist

from matchdb_assets.matching.arrays import Floats, Ints, rank_in_run
from matchdb_assets.matching.words import KINDS, MISSPELLED, MOST_WORDS, SAME_WORDS, state_names

# A small reference says little about which words are common, so it is weighed as a larger one.
FEWEST_EINS = 100_000
HEAVIEST_WORD = 11.0
# How much of a word is accounted for by each kind of likeness.
SAME, SLIP, INITIALS, SHORTENED, SAME_ROOT, NEAR_MISS, ONE_LETTER = (
    0.95,
    0.9,
    0.85,
    0.8,
    0.7,
    0.5,
    0.5,
)


class Vocabulary:
    """The words of some lists of words, numbered. Word 0 is the blank that pads a short list."""

    def __init__(self, lists: list[pa.Array], counts: pa.Table) -> None:
        flat = [pc.list_flatten(words).cast(pa.string()) for words in lists]
        encoded = pa.concat_arrays([pa.array([""]), *flat]).dictionary_encode()
        self._words = encoded.dictionary
        numbers = np.split(encoded.indices.to_numpy()[1:], np.cumsum([len(f) for f in flat])[:-1])
        self.grids = [_grid(*both) for both in zip(lists, numbers, strict=True)]

        self.text = self._words.to_numpy(zero_copy_only=False)
        self.bytes = self.text.astype("S32")
        self.length = np.strings.str_len(self.bytes)
        self.first_letter = self.bytes.astype("S1").view(np.uint8)
        self.first_eight = self.bytes.astype("S8").view("<u8")
        self.is_number = np.strings.isdigit(self.bytes)
        self.ending = (
            pc.utf8_slice_codeunits(self._words, -3).dictionary_encode().indices.to_numpy()
        )
        self.is_kind = {
            kind: pc.is_in(self._words, pa.array(words)).to_numpy(zero_copy_only=False)
            for kind, words in KINDS.items()
        }
        long_words = np.flatnonzero(self.length >= 7)
        for kind, words in MISSPELLED.items():
            edits = cdist(
                self.text[long_words].tolist(), words, scorer=OSA.distance, score_cutoff=1
            )
            is_start = np.strings.startswith(np.array(words, "S"), self.bytes[long_words, None])
            self.is_kind[kind][long_words] |= ((edits <= 1) | is_start).any(axis=1)

        found = pc.index_in(counts["word"], self._words).fill_null(-1).to_numpy()
        self.n_eins = np.zeros(len(self.text))
        self.n_eins[found[found >= 0]] = counts["n_eins"].to_numpy()[found >= 0]
        everyone = max(self.n_eins[0], FEWEST_EINS)
        weight = np.minimum(np.log(everyone / np.maximum(self.n_eins, 1)), HEAVIEST_WORD)
        weight[self.is_kind["form"]] = 1.5
        weight[self.is_kind["unit"]] = 2.5
        weight[0] = 0
        # Sixteenths add up exactly, so no sum depends on how numpy happens to order it.
        self.weight = (np.round(weight * 16) / 16).astype(np.float32)

    def likeness(self, asked: Ints, known: Ints) -> Floats:
        """How surely each word of a query stands for a different word of a record, from 0 to 1."""
        pairs, back = np.unique((asked.astype(np.int64) << 32) + known, return_inverse=True)
        asked, known = pairs >> 32, pairs & 0xFFFFFFFF
        is_shorter = self.length[asked] <= self.length[known]
        short, long = np.where(is_shorter, asked, known), np.where(is_shorter, known, asked)
        texts = self.text[short].tolist(), self.text[long].tolist()
        edits, prefix, in_order = (
            cpdist(*texts, scorer=scorer, dtype=np.int32)
            for scorer in (OSA.distance, Prefix.similarity, LCSseq.similarity)
        )
        size, longer = self.length[short], self.length[long]
        uses = self.n_eins[asked], self.n_eins[known]
        is_one_strange = (uses[0] == 0) | (30 * np.minimum(*uses) < np.maximum(*uses))
        is_close = (edits <= 1 + (size >= 7) + (size >= 11)) & (longer >= 4)
        is_direction = self.is_kind["direction"]
        is_skeleton = (in_order == size) & (prefix > 0) & (size > 1) & (size <= 0.75 * longer)
        likeness = np.select(
            [
                np.isin(pairs, self._same_pairs()),
                self.is_number[asked] | self.is_number[known],
                is_direction[asked] & is_direction[known],
                is_close & is_one_strange,
                (prefix == size) & (size >= 3),
                is_skeleton & ((size <= 3) | (30 * self.n_eins[short] < self.n_eins[long])),
                (prefix >= 5) & (prefix >= 0.6 * size),
                is_close & (size >= 5),
                prefix == size,
            ],
            [SAME, 0, 0, SLIP, SHORTENED, SAME_ROOT, SAME_ROOT, NEAR_MISS, ONE_LETTER],
        )
        return likeness.astype(np.float32)[back]

    def _same_pairs(self) -> Ints:
        states = [[code, *name] for code, name in state_names().items() if len(name) == 1]
        left, right = (
            pc.index_in(pa.array(side), self._words).fill_null(0).to_numpy().astype(np.int64)
            for side in zip(*SAME_WORDS, *states, strict=True)
        )
        return np.concatenate([(left << 32) + right, (right << 32) + left])


def _grid(lists: pa.Array, numbers: Ints) -> Ints:
    """One row of word numbers for each list."""
    row = pc.list_parent_indices(lists).to_numpy()
    column = rank_in_run(row)
    fits = column < MOST_WORDS
    grid = np.zeros((len(lists), MOST_WORDS), np.int32)
    grid[row[fits], column[fits]] = numbers[fits]
    return grid


def align(words: Vocabulary, asked: Ints, known: Ints) -> tuple[Floats, Floats]:
    """For pairs of names, how far each word of one is accounted for by the other."""
    pair, i, j = _cells_worth_comparing(words, asked, known)
    a, k = asked[pair, i], known[pair, j]
    of_asked, of_known = np.zeros(asked.shape, np.float32), np.zeros(known.shape, np.float32)
    # A word that one name repeats has to be repeated in the other.
    equal = a == k
    equal[equal] = _repeats(asked, pair[equal], i[equal]) == _repeats(known, pair[equal], j[equal])
    of_asked[pair[equal], i[equal]] = 1
    of_known[pair[equal], j[equal]] = 1

    free_asked, free_known = of_asked[pair, i] == 0, of_known[pair, j] == 0
    free = free_asked & free_known & (a != k)
    likeness = words.likeness(a[free], k[free])
    np.maximum.at(of_asked, (pair[free], i[free]), likeness)
    np.maximum.at(of_known, (pair[free], j[free]), likeness)

    for one, many, of_one, of_many, at_one, at_many, is_free in (
        (a, known, of_asked, of_known, i, j, free_asked),
        (k, asked, of_known, of_asked, j, i, free_known),
    ):
        cell = np.flatnonzero(is_free)
        span, credit = _spans(words, one[cell], many, pair[cell], at_many[cell])
        cell, span, credit = cell[span > 0], span[span > 0], credit[span > 0]
        np.maximum.at(of_one, (pair[cell], at_one[cell]), credit)
        covered = np.repeat(np.arange(len(cell)), span)
        columns = at_many[cell][covered] + rank_in_run(covered)
        np.maximum.at(of_many, (pair[cell][covered], columns), credit[covered])
    return of_asked, of_known


def _cells_worth_comparing(words: Vocabulary, asked: Ints, known: Ints) -> tuple[Ints, Ints, Ints]:
    """The pair and both positions of words that begin or end alike."""
    pair, i = np.nonzero(asked)
    word = asked[pair, i]
    first, ending = words.first_letter, words.ending.astype(np.int16)
    alike = first[known][pair] == first[word][:, None]
    alike |= ending[known][pair] == ending[word][:, None]
    cell, j = np.nonzero(alike)
    return pair[cell], i[cell], j


def _repeats(names: Ints, row: Ints, column: Ints) -> Ints:
    """How often the word at each position came earlier in its name."""
    is_earlier = np.arange(MOST_WORDS) < column[:, None]
    count: Ints = ((names[row] == names[row, column][:, None]) & is_earlier).sum(axis=1)
    return count


def _spans(
    words: Vocabulary, word: Ints, names: Ints, row: Ints, start: Ints
) -> tuple[Ints, Floats]:
    """How many words of a name, from `start` on, one word stands for: glued, or as initials."""
    size, head = words.length[word], names[row, start]
    second = names[row, np.minimum(start + 1, MOST_WORDS - 1)]
    span, credit = np.zeros(len(word), np.int64), np.zeros(len(word), np.float32)
    is_open = (second > 0) & (start + 1 < MOST_WORDS) & ~words.is_number[word]

    tried = np.flatnonzero(is_open & (size >= 2) & (size <= 8))
    letters = np.pad(words.first_letter[names[row[tried]]], ((0, 0), (0, 8)))
    initials = np.take_along_axis(letters, start[tried, None] + np.arange(9), axis=1)
    own = words.first_eight[word[tried]].view(np.uint8).reshape(-1, 8)
    fits = ((initials[:, :8] == own) | (own == 0)).all(axis=1)
    # A final S was taken for a plural.
    lost_s = (initials[np.arange(len(tried)), size[tried]] == ord("S")) & (size[tried] >= 3)
    span[tried[fits]] = (size[tried] + lost_s)[fits]
    credit[tried[fits]] = INITIALS

    spare = size - words.length[head] - words.length[second]
    tried = np.flatnonzero(is_open & (spare >= 0) & (spare <= 1))
    glued = words.bytes[word[tried]]
    fits = np.strings.startswith(glued, words.bytes[head[tried]])
    fits &= np.strings.endswith(glued, words.bytes[second[tried]])
    span[tried[fits]], credit[tried[fits]] = 2, 1
    return span, credit
