"""The terms of a search: each word that was typed, and all that it may stand for."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from matchdb_assets.core.arrays import Floats, Ints
from matchdb_assets.core.text import light_key
from matchdb_assets.matching.gazetteer import MOST_TOWN_WORDS, Gazetteer
from matchdb_assets.matching.index.reading import MatchIndex
from matchdb_assets.matching.index.terms import Mark, NameParts, hash_of, term_of
from matchdb_assets.matching.model import Model
from matchdb_assets.matching.places import LAST_ZIP, STATE_NUMBERS, ZIP_BITS
from matchdb_assets.matching.vocabulary import Lexicon, Vocabulary
from matchdb_assets.matching.words import (
    KINDS,
    MOST_WORDS,
    PHRASES,
    SAME_WORDS,
    SLIGHT,
    STATE_WORDS,
    name_words,
    singular,
    words_of,
)

# The share of its weight that a term keeps, by how it is found.
JOINED, BEGUN, SAME, ACRONYM, SLIP, PLACE, SHORTENED = 0.97, 0.9, 0.85, 0.85, 0.85, 0.8, 0.7
# The share of its weight that is left to noise, such as AND SUBSIDIARIES. It may be meant.
NOISE = 0.25
# A word that this many names have is not taken for a slip.
USUAL = 30
# A term weighs the log of its rarity. Among few names, every word would seem common.
FEWEST_NAMES = 50_000
MOST_WEIGHT, UNKNOWN_WEIGHT, UNFINISHED_WEIGHT = 10, 5, 3
# All the words of a closing place. They must not outweigh the name: mail may go to another town.
MOST_PLACE_WEIGHT = 5
# Of the words that start with what was typed, so many of the commonest are looked up.
MOST_BEGUN = 200
SLIGHT_WORDS = sorted(word for word, kind in KINDS.items() if kind & SLIGHT)
_GAP = re.compile(r"\W+")
_SMALL_WORDS = ("OF", "AND", "FOR", "TO", "IN", "ON", "AT")
_STATES = {words: code for code, words in STATE_WORDS.items()} | {c: c for c in STATE_WORDS}
# The phrases that the index holds as one word, such as NEW YORK, each with that word.
_PHRASES = [
    ([singular(word) for word in phrase.split() if word not in ("OF", "FOR", "THE")], one)
    for phrase in PHRASES
    if " " not in (one := words_of(phrase))
]


class Sense(NamedTuple):
    """One way to find a term in a name."""

    # SQL on a row of `ranking`'s names.
    test: str
    credit: float
    # How many words of the name it accounts for.
    n_words: float
    # What such names are posted under. With nothing, it only ranks names that were found anyway.
    posted: tuple[str, ...] = ()
    mark: Mark = Mark.WORD
    # The first and last of the index's places that it names.
    places: tuple[tuple[int, int], ...] = ()


@dataclass
class Term:
    word: str
    weight: float
    senses: list[Sense] = field(default_factory=list)
    # It is of the town or state that closes the text, which a name need not have.
    is_where: bool = False
    # A name that lacks it fits no less well.
    is_noise: bool = False

    @property
    def spellings(self) -> list[str]:
        """The word, and what it is known to be short for."""
        return [self.word, *filter(None, [Model.shipped().usage.abbreviations.get(self.word)])]

    @property
    def may_be_slight(self) -> bool:
        return any(word in SLIGHT_WORDS for sense in self.senses for word in sense.posted)

    @property
    def keys(self) -> dict[int, float]:
        """The index's terms to look up, each with its credit."""
        phrases = [each for each in self.spellings if " " in each]
        return dict.fromkeys(name_keys(phrases).tolist(), SAME) | {
            key: sense.credit
            for sense in sorted(self.senses, key=lambda sense: sense.credit)
            if sense.posted
            for key in term_of(hash_of(np.array(sense.posted)), sense.mark).tolist()
        }

    @property
    def places(self) -> list[tuple[int, int]]:
        return [each for sense in self.senses for each in sense.places]

    def credit_at(self, places: Ints) -> Floats:
        is_there = [(first <= places) & (places <= last) for first, last in self.places]
        return np.asarray(PLACE * np.any(is_there, axis=0))


def read_terms(text: str, index: MatchIndex) -> list[Term]:
    *before, typed = light_key(text).split() or [""]
    whole, opening = name_words([text, " ".join(before)])
    words, lexicon = whole.split(), index.lexicon
    # THE and CO count for nothing in a name, but they may be the start of THEATER and COLLEGE.
    typed = "" if before and typed == "INC" else typed
    is_unfinished = bool(typed) and whole == opening
    if is_unfinished and not words:
        words, is_unfinished = [typed], False

    terms, everyone = [], max(lexicon.count(""), FEWEST_NAMES)
    plurals = {singular(word): word for word in [*before, typed] if word.endswith("S")}
    n_named = len(words) if is_unfinished else _before_place(words, index.gazetteer)
    if where := words[n_named:]:
        # The name is read on its own, since INC or a project's number is dropped only at its end.
        heads = (
            name_words([text[: gap.start()]])[0].split() for gap in [*_GAP.finditer(text)][::-1]
        )
        name = next((head for head in heads if 0 < len(head) <= n_named), words[:n_named])
        words, n_named = [*name, *where], len(name)
    rewordings = Model.shipped().usage.rewordings(" ".join(words[:n_named]))
    n_meant = next((len(each.split()) for each, is_guess in rewordings if not is_guess), n_named)
    for place, word in enumerate(words):
        is_last = place == len(words) - 1 and not is_unfinished
        senses = [*_senses(word, plurals.get(word, word), typed if is_last else None, lexicon)]
        if (n := lexicon.count(word)) < USUAL:
            n = max(sum(map(lexicon.count, sense.posted)) for sense in senses)
        weight = min(math.log(1 + everyone / n) if n else UNKNOWN_WEIGHT, MOST_WEIGHT)
        is_noise = n_meant <= place < n_named
        if is_where := place >= n_named:
            weight = min(weight, MOST_PLACE_WEIGHT / (len(words) - n_named))
        weight *= NOISE if is_noise else 0.5 if word in SLIGHT_WORDS else 1
        terms.append(Term(word, weight, senses, is_where, is_noise))
    for start, end, sense in _senses_of_runs(words, index):
        for term in terms[start:end]:
            term.senses.append(sense)
    for start, sense in _senses_of_ending(words, "" if is_unfinished else typed, lexicon):
        for term in terms[start:]:
            term.senses.append(sense)
    letters = typed if len(words) == 1 else plurals.get(words[0], words[0]) if words else ""
    if n_named == 1 and 3 <= len(letters) <= 7 and letters.isalpha():
        terms[0].senses.append(_as_initials(letters))
    if is_unfinished:
        terms.append(Term(typed, UNFINISHED_WEIGHT, [Sense(_has(typed, ""), 1, 1)], is_noise=True))
    return terms


def wordings(terms: Sequence[Term]) -> list[str]:
    """The names that the text may be: all of it, or without its place, its noise or both."""
    named = " ".join(term.word for term in terms if not term.is_where)
    texts = dict.fromkeys([" ".join(term.word for term in terms), named])
    usage = Model.shipped().usage
    return [*texts, *(other for text in texts for other, _ in usage.rewordings(text))]


def name_keys(names: Sequence[str]) -> Ints:
    """By turns, the index's terms for each name and for the names that open with it."""
    if not names:
        return np.zeros(0, np.int64)
    words = Vocabulary([texts := pa.array(names)], {})
    whole = NameParts(words, words.grids[0], texts).whole.hash
    return term_of(whole.repeat(2), np.tile([Mark.NAME, Mark.FIRST_WORDS], len(names)))


def _before_place(words: list[str], gazetteer: Gazetteer) -> int:
    """How many words stand before a closing town, state, or town and its state."""
    end, state = len(words), None
    if end > 1 and words[-1] in _STATES:
        end, state = end - 1, STATE_NUMBERS[_STATES[words[-1]]]
    for start in range(max(end - MOST_TOWN_WORDS, 1), end):
        spellings = gazetteer.spellings(" ".join(words[start:end]))
        if any(state in (None, town.state) for towns in spellings.values() for town in towns):
            return start
    return end


def _has(words: str, ending: str = " ") -> str:
    return f"contains(words, ' {words}{ending}')"


def _spelled_out(initials: str) -> str:
    pattern = "".join(rf" {letter}\w*" for letter in initials)
    return f"regexp_matches(words, '{pattern}')"


def _as_initials(typed: str) -> Sense:
    """The whole name of a body that files, with its small words or without: MOMA and MMA."""
    between = rf"\W+(?:(?:THE|{'|'.join(_SMALL_WORDS)})\W+)*"
    name = between.join(rf"{letter}[\w'']*" for letter in typed)
    test = rf"files AND regexp_full_match(name_raw, '(?i)(?:THE )?{name}(?:\W+(?:INC\w*|THE))?\W*')"
    # The index's initials leave small words out.
    small = [n for n, letter in enumerate(typed[:-1]) if n and letter in "OAFTI"]
    left_out = (each for size in range(len(small) + 1) for each in combinations(small, size))
    posted = ("".join(c for n, c in enumerate(typed) if n not in each) for each in left_out)
    return Sense(test, ACRONYM, MOST_WORDS, tuple(map(singular, posted)), Mark.INITIALS)


def _senses(word: str, plural: str, typed: str | None, lexicon: Lexicon) -> Iterator[Sense]:
    """`typed` is the word as it was typed, if it is the last and so may be unfinished.
    `plural` has any S that it lost, since COTS is not the start of COTTAGE."""

    def whole(other: str, credit: float, is_posted: bool = True) -> Sense:
        return Sense(_has(other), credit, other not in SLIGHT_WORDS, (other,) * is_posted)

    n = lexicon.count(word)
    yield whole(word, 1)
    yield from (whole(other, SAME, False) for one, other in sorted(SAME_WORDS) if one == word)
    if meant := Model.shipped().usage.abbreviations.get(word):
        is_phrase = " " in meant
        yield Sense(_has(meant), SAME, meant.count(" ") + 1) if is_phrase else whole(meant, SAME)
    for start in dict.fromkeys([plural, typed or plural]):
        may_go_on = typed or (len(start) > 2 and start.isalpha())
        begun = lexicon.commonest_starting(start, MOST_BEGUN) if may_go_on else ()
        if begun not in ((), (start,)):
            yield Sense(_has(start, ""), BEGUN if typed or n < USUAL else SHORTENED, 1, begun)
    if not word.isalpha():
        return
    # The IRS cuts words short to fit its lines.
    for stem in _commonest((word[:end] for end in range(3, len(word))), lexicon, 2, 2):
        yield whole(stem, SHORTENED, n < USUAL and len(stem) >= len(word) - 2)
    if n < USUAL and len(word) > 3:
        for other in _commonest(_slips(word), lexicon, 3, 3 * n + 1):
            yield whole(other, SLIP)
    if 3 <= len(word) <= 6:
        yield Sense(_spelled_out(word), ACRONYM, len(word))
    for cut in range(2, len(word) - 2):
        halves = word[:cut], word[cut:]
        if lexicon.count(rarer := min(halves, key=lexicon.count)) > n / 20:
            yield Sense(_has(" ".join(halves)), JOINED, 2, (rarer,) * (cut > 2))


def _senses_of_runs(words: list[str], index: MatchIndex) -> Iterator[tuple[int, int, Sense]]:
    """Words that a name writes as one or as initials, and words that say where it is."""
    for start in range(len(words)):
        for end in range(start + 1, min(start + 6, len(words)) + 1):
            run = words[start:end]
            joined, initials = "".join(run), "".join(word[0] for word in run)
            if 1 < len(run) < 4 and index.lexicon.count(joined):
                yield start, end, Sense(_has(joined), JOINED, 1 / len(run), (joined,))
            n = index.lexicon.count(initials)
            if len(run) > 2 and n >= (USUAL if len(run) == 3 else 1):
                posted = (initials,) * (n < USUAL)
                yield start, end, Sense(_has(initials), ACRONYM, 1 / len(run), posted)
            if len(run) < len(words):
                for sense in _senses_of_place(" ".join(run), index.gazetteer):
                    yield start, end, sense


def _senses_of_ending(
    words: list[str], typed: str, lexicon: Lexicon
) -> Iterator[tuple[int, Sense]]:
    """Closing words that are the start of one word: FOOD BA, or NEW HAMP."""
    start = words[-2] + typed if len(words) > 1 and typed else ""
    if start and (begun := lexicon.commonest_starting(start, MOST_BEGUN)):
        yield len(words) - 2, Sense(_has(start, ""), BEGUN, 0.5, begun)
    for phrase, word in _PHRASES:
        for size in range(2, min(len(phrase), len(words)) + 1):
            is_begun = phrase[size - 1].startswith((words[-1], typed or words[-1]))
            if is_begun and words[-size:-1] == phrase[: size - 1]:
                yield len(words) - size, Sense(_has(word), BEGUN, 1 / size, (word,))


def _senses_of_place(words: str, gazetteer: Gazetteer) -> Iterator[Sense]:
    for name, towns in gazetteer.spellings(words).items():
        places = tuple((town.first, town.last) for town in towns)
        yield Sense(f"list_contains(towns, '{name}')", PLACE, 0, places=places)
    if words in _STATES:
        first = (number := STATE_NUMBERS[_STATES[words]]) << ZIP_BITS
        places = ((first, first + LAST_ZIP),)
        yield Sense(f"list_contains(states, {number})", PLACE, 0, places=places)


def _commonest(words: Iterable[str], lexicon: Lexicon, most: int, fewest: int) -> list[str]:
    known = sorted(word for word in set(words) if lexicon.count(word) >= fewest)
    return sorted(known, key=lexicon.count, reverse=True)[:most]


def _slips(word: str) -> Iterable[str]:
    """What the word may be if one letter is wrong, missing, extra or out of place."""
    for place in range(1, len(word) + 1):
        head, tail = word[:place], word[place:]
        yield head + tail[1:]
        yield head + tail[1:2] + tail[:1] + tail[2:]
        for letter in ascii_uppercase:
            yield head + letter + tail
            yield head + letter + tail[1:]
