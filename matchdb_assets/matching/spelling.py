"""Lining up the words of two names: slips, abbreviations, glued words and initials."""

from collections.abc import Callable, Sequence

import numpy as np
from rapidfuzz.distance import OSA, LCSseq, Prefix
from rapidfuzz.process import cpdist

from matchdb_assets.core.arrays import Flags, Floats, Ints, rank_in_run
from matchdb_assets.matching.vocabulary import Vocabulary
from matchdb_assets.matching.words import EXCLUSIVE, LISTS, MOST_WORDS, SAME_WORDS, Kind

# How much of a word is accounted for by each kind of likeness. Sixteenths add up exactly.
SAME, SLIP, INITIALS, SHORTENED, SAME_ROOT, NEAR_MISS, ONE_LETTER = (
    n / 16 for n in (15, 14, 13, 13, 12, 8, 8)
)
# A misspelling is this much rarer than the word that was meant.
RARER = 30
_ENDINGS = {"", *LISTS["endings"].split()}
_ABBREVIATIONS = set(LISTS["abbreviations"].split())
_HAS_SYNONYM = {word for word, _ in SAME_WORDS}


def align(words: Vocabulary, asked: Ints, known: Ints) -> tuple[Floats, Floats]:
    """For pairs of names, how far each word of one is accounted for by the other."""
    pair, i, j = _cells_worth_comparing(words, asked, known)
    a, k = asked[pair, i], known[pair, j]
    of_asked, of_known = np.zeros(asked.shape, np.float32), np.zeros(known.shape, np.float32)
    # A word that one name repeats has to be repeated in the other.
    equal = np.flatnonzero(a == k)
    of = pair[equal] * MOST_WORDS
    by_known = np.argsort(of + j[equal], stable=True)
    nth_asked = np.empty_like(equal)
    nth_asked[by_known] = rank_in_run((of + j[equal])[by_known])
    equal = equal[nth_asked == rank_in_run(of + i[equal])]
    of_asked[pair[equal], i[equal]] = 1
    of_known[pair[equal], j[equal]] = 1

    free_asked, free_known = of_asked[pair, i] == 0, of_known[pair, j] == 0
    free = np.flatnonzero(free_asked & free_known)
    likeness = _likeness(words, a[free], k[free])
    free, likeness = free[likeness > 0], likeness[likeness > 0]
    np.maximum.at(of_asked, (pair[free], i[free]), likeness)
    np.maximum.at(of_known, (pair[free], j[free]), likeness)

    for one, many, of_one, of_many, at_one, at_many, is_free in (
        (a, known, of_asked, of_known, i, j, free_asked),
        (k, asked, of_known, of_asked, j, i, free_known),
    ):
        cell = np.flatnonzero(
            (is_free | (a != k) & (words.length[one] > 2)) & (at_many < MOST_WORDS - 1)
        )
        span, credit = _spans(words, one[cell], many, of_many, pair[cell], at_many[cell])
        cell, span, credit = cell[span > 0], span[span > 0], credit[span > 0]
        # People shorten a name to two letters, but seldom spell out what the IRS has as two.
        credit[(credit < 1) & (words.length[one[cell]] == 2) & (many is asked)] = NEAR_MISS
        covered = np.repeat(np.arange(len(cell)), span)
        columns = at_many[cell][covered] + rank_in_run(covered)
        np.maximum.at(of_one, (pair[cell], at_one[cell]), credit)
        np.maximum.at(of_many, (pair[cell][covered], columns), credit[covered])
    return of_asked, of_known


def _cells_worth_comparing(words: Vocabulary, asked: Ints, known: Ints) -> tuple[Ints, Ints, Ints]:
    """The pair and both positions of words that begin or end alike, or that have synonyms."""
    pair, i = np.nonzero(asked)
    word = asked[pair, i]
    first, ending = words.first_eight.astype(np.uint8), words.ending
    has_synonym = np.fromiter(map(_HAS_SYNONYM.__contains__, words.text), bool)
    alike = first[known].take(pair, axis=0) == first[word][:, None]
    alike |= ending[known].take(pair, axis=0) == ending[word][:, None]
    some = np.flatnonzero(has_synonym[word])
    alike[some] |= has_synonym[known[pair[some]]]
    cell, j = np.divmod(np.flatnonzero(alike), MOST_WORDS)
    return pair[cell], i[cell], j


def _likeness(words: Vocabulary, asked: Ints, known: Ints) -> Floats:
    """How surely each word of a query stands for a different word of a record, from 0 to 1."""
    pairs, back = np.unique((asked.astype(np.int64) << 32) + known, return_inverse=True)
    asked, known = pairs >> 32, pairs & 0xFFFFFFFF
    is_shorter = words.length[asked] <= words.length[known]
    short, long = np.where(is_shorter, asked, known), np.where(is_shorter, known, asked)
    texts = words.text[short].tolist(), words.text[long].tolist()
    edits, prefix, in_order = (
        cpdist(*texts, scorer=scorer, dtype=np.int32)
        for scorer in (OSA.distance, Prefix.similarity, LCSseq.similarity)
    )
    size, longer = words.length[short], words.length[long]
    uses = words.n_uses[asked], words.n_uses[known]
    # One common word is not a slip for another.
    may_differ = ~(words.is_common[asked] & words.is_common[known])
    # Nor is a long word's misspelling a word of its own, though many have made it.
    may_differ |= (
        (size >= 8) & (10 * RARER * np.minimum(*uses) < np.maximum(*uses)) & (np.minimum(*uses) > 0)
    )
    is_strange = (uses[0] == 0) | (RARER * np.minimum(*uses) < np.maximum(*uses))
    is_close = (edits <= 1 + (size >= 7) + (size >= 11)) & (longer >= 4) & may_differ
    is_skeleton = (in_order == size) & (prefix > 0) & (size > 1) & (size <= 0.75 * longer)
    is_whole = words.is_surely_whole[short] | (words.is_common[short] & (size >= 5))
    may_be_short = ~is_whole | _each(_ABBREVIATIONS.__contains__, prefix == size, texts[0])
    is_opening = (prefix == size) & may_be_short

    likeness = np.zeros(len(pairs), np.float32)
    likeness[is_opening | ((size == 1) & (prefix == 1))] = ONE_LETTER
    likeness[(is_close & (size >= 5)) | (may_differ & (prefix >= 5) & (prefix >= 0.6 * size))] = (
        NEAR_MISS
    )
    likeness[is_skeleton & ~is_whole & ((size <= 3) | is_strange)] = SAME_ROOT
    likeness[
        _each(_have_one_root, (prefix >= 4) & (size - prefix <= 5), *texts, prefix.tolist())
    ] = SAME_ROOT
    likeness[is_opening & (size >= 3)] = SHORTENED
    likeness[is_close & is_strange] = SLIP
    kinds = words.kinds[asked], words.kinds[known]
    likeness[(kinds[0] | kinds[1]) & Kind.NUMBER.value > 0] = 0
    likeness[(kinds[0] & kinds[1] & EXCLUSIVE.value > 0) & (likeness != SAME_ROOT)] = 0
    likeness[np.array([pair in SAME_WORDS for pair in zip(*texts, strict=True)], bool)] = SAME
    return likeness[back]


def _each(test: Callable[..., bool], where: Flags, *columns: Sequence[object]) -> Flags:
    """Put a test of text to the few rows that can pass it."""
    passed = np.zeros(len(where), bool)
    rows = np.flatnonzero(where).tolist()
    passed[rows] = [test(*(column[row] for column in columns)) for row in rows]
    return passed


def _have_one_root(short: str, long: str, prefix: int) -> bool:
    return any(
        short[cut:] in _ENDINGS and long[cut:] in _ENDINGS
        for cut in range(max(prefix - 3, 4), prefix + 1)
    )


def _spans(
    words: Vocabulary, word: Ints, names: Ints, found: Floats, row: Ints, start: Ints
) -> tuple[Ints, Floats]:
    """How many words of a name, from `start` on, one word stands for: glued, or as initials."""
    size, head, second = words.length[word], names[row, start], names[row, start + 1]
    span, credit = np.zeros(len(word), np.int64), np.zeros(len(word), np.float32)
    is_open = (second > 0) & ~words.has(Kind.NUMBER)[word]

    two = words.initials[head] + (words.initials[second] << 8 * words.n_initials[head])
    may_fit = ((two ^ words.first_eight[word]) & 0xFFFF == 0) | (words.n_initials[second] == 0)
    tried = np.flatnonzero(is_open & may_fit & (size >= 2) & (size <= 8))
    columns = start[tried, None] + np.arange(8)
    following = names[row[tried, None], columns % MOST_WORDS] * (columns < MOST_WORDS)
    letters, count = words.initials_of(following)
    fits = (letters == words.first_eight[word[tried], None]) & (count <= 8) & (following > 0)
    fits[:, 0] = False
    # A name may give its initials beside its words, but not some of them in place of others.
    n_found = np.cumsum(found[row[tried, None], columns % MOST_WORDS] == 1, axis=1)
    fits &= (n_found == 0) | ((n_found == np.arange(1, 9)) & (count >= 3))
    span[tried] = (fits * np.arange(1, 9)).max(axis=1, initial=0)
    credit[tried] = INITIALS

    # The first of two glued words may have lost a plural S.
    third = names[row, np.minimum(start + 2, MOST_WORDS - 1)]
    for n_words, last in ((2, second), (3, third)):
        spare = (
            size - words.length[head] - words.length[second] - (n_words - 2) * words.length[last]
        )
        tried = np.flatnonzero(is_open & (last > 0) & (spare >= 0) & (spare <= 1))
        glued = words.bytes[word[tried]]
        fits = np.strings.startswith(glued, words.bytes[head[tried]])
        fits &= np.strings.endswith(glued, words.bytes[last[tried]])
        fits &= np.strings.find(glued, words.bytes[second[tried]]) >= 0
        span[tried[fits]], credit[tried[fits]] = n_words, 1
    return span, credit
