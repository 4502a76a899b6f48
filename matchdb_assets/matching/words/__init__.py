"""The words that names are compared on, and the kinds of word."""

import re
import tomllib
from collections.abc import Sequence
from enum import IntFlag, auto
from functools import lru_cache
from pathlib import Path

from matchdb_assets.normalizer import RULES, full_names
from matchdb_assets.normalizer.rulebook import read_rules

MOST_WORDS = 16
LISTS = tomllib.loads(Path(__file__).with_name("words.toml").read_text(encoding="utf-8"))


class Kind(IntFlag):
    """words.toml lists and explains those up to FAITH, and NUMBER."""

    FORM = auto()
    WRAPPER = auto()
    FILLER = auto()
    NATION = auto()
    COMPANION = auto()
    BRANCH = auto()
    UNIT = auto()
    CAMPUS = auto()
    INSTITUTION = auto()
    DEPARTMENT = auto()
    CARE = auto()
    CONGREGATION = auto()
    GREEK = auto()
    COMPASS = auto()
    SEX = auto()
    SPORT = auto()
    LEVEL = auto()
    FAITH = auto()
    STATE = auto()
    NUMBER = auto()
    LETTER = auto()
    # Any word but those of a form or a wrapper.
    MEANINGFUL = auto()
    # Any of those but a filler, a nation, a unit or a letter.
    PLAIN = auto()


SLIGHT = Kind.FORM | Kind.WRAPPER
EXCLUSIVE = Kind.COMPASS | Kind.SEX | Kind.SPORT | Kind.LEVEL | Kind.FAITH | Kind.STATE
# A name with one of these is another body's than the name without it.
TELLING = Kind.COMPANION | Kind.BRANCH | Kind.COMPASS | Kind.SEX | Kind.SPORT | Kind.LEVEL

# Each state's code by its spellings, and its name by its code.
STATE_CODES = {
    spelling.replace("_", " "): code
    for spelling, code in read_rules(RULES, "addresses").tables["states"].items()
}
STATE_NAMES = {code: name for name, code in reversed(STATE_CODES.items()) if name != code}


def singular(word: str) -> str:
    if len(word) < 4 or word[-1] != "S" or word[-2] == "S":
        return word
    return f"{word[:-3]}Y" if len(word) > 5 and word.endswith("IES") else word[:-1]


# A state is one word, so that WEST VIRGINIA holds no compass word, and is not VIRGINIA.
STATE_WORDS = {code: singular(name.replace(" ", "")) for code, name in STATE_NAMES.items()}
STATE_WORDS["DC"] = "DC"
_CLOSING = LISTS["closing_states"].split()
_UNCLEAR = [*LISTS["unclear_states"].split(), *_CLOSING]
_SPELLINGS = (
    {name: STATE_WORDS[code] for code, name in STATE_NAMES.items() if " " in name}
    | {code: word for code, word in STATE_WORDS.items() if code not in _UNCLEAR}
    | {spelling: words for words, each in LISTS["spellings"].items() for spelling in each}
)
PHRASES = sorted((spelling for spelling in _SPELLINGS if " " in spelling), reverse=True)
_PHRASE = re.compile(rf"\b(?:{'|'.join(PHRASES)})\b")
_OPENS_PHRASE = {phrase.split()[0] for phrase in PHRASES}
_DROPPED, _SERIES = set(LISTS["dropped"].split()), set(LISTS["series"].split())

# What a word adds to a name's initials, where that is more than its first letter.
INITIALS = {word: code for code, word in STATE_WORDS.items() if " " in STATE_NAMES[code]}
INITIALS |= {word: word for word in ("US", "YMCA", "YWCA", "VFW", "PTA", "PTO", "SPCA")}
SAME_WORDS = {
    pair
    for first, *others in (
        *map(str.split, LISTS["same"]),
        *((code, STATE_WORDS[code]) for code in _UNCLEAR if code in STATE_WORDS),
    )
    for other in others
    for pair in ((first, other), (other, first))
}

_VALUES = [*range(1, 20), *range(20, 101, 10), 1000]
_NUMBERS = {
    word: value
    for words in LISTS["numbers"].values()
    for word, value in zip(words.split(), _VALUES, strict=True)
}
_NUMERALS = {
    tens + ones: str(10 * n_tens + n_ones)
    for n_tens, tens in enumerate(["", "X", "XX", "XXX", "XL", "L", "LX", "LXX", "LXXX", "XC"])
    for n_ones, ones in enumerate(["", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"])
    if tens + ones not in ("", "L", "XC")
}
_COUNTING = {*_NUMBERS, *_NUMERALS, "NO", "NUMBER", "A"}
_DIGITS = re.compile(r"(?:^NO)?0*([0-9]+)(?:(?:ST|ND|RD|TH)$)?")


def _listed_kinds() -> dict[str, int]:
    lists = {Kind[name.upper()]: words.split() for name, words in LISTS["kinds"].items()}
    lists |= {Kind.STATE: [*STATE_WORDS.values()], Kind.LETTER: [*"ABCDEFGHIJKLMNOPQRSTUVWXYZ"]}
    kinds: dict[str, Kind] = {}
    for kind, words in lists.items():
        for word in words:
            kinds[word] = kinds.get(word, Kind(0)) | kind
    light = SLIGHT | Kind.FILLER | Kind.NATION | Kind.UNIT | Kind.LETTER
    return {
        word: kind.value
        | (0 if kind & SLIGHT else Kind.MEANINGFUL.value)
        | (0 if kind & light else Kind.PLAIN.value)
        for word, kind in kinds.items()
    }


KINDS = _listed_kinds()
_UNLISTED = (Kind.MEANINGFUL | Kind.PLAIN).value
_NUMBER = (Kind.MEANINGFUL | Kind.NUMBER).value


def kind_of(word: str) -> int:
    return KINDS.get(word) or (_NUMBER if word.isdigit() else _UNLISTED)


def name_words(names: Sequence[str]) -> list[str]:
    """Each name as the words that the index holds."""
    return [words_of(name) for name in full_names(names)]


def words_of(name_full: str) -> str:
    """A normalized name as singular words, with each number in digits however it was written."""
    words = name_full.split()
    if not _OPENS_PHRASE.isdisjoint(words):
        words = _PHRASE.sub(lambda found: _SPELLINGS[found[0]], name_full).split()
    words = [word for word in words if word not in _DROPPED] or words
    if len(words) > 2 and words[-1] in _CLOSING:
        words[-1] = STATE_WORDS[words[-1]]
    if not _COUNTING.isdisjoint(words):
        words = _counted(words)
    text = " ".join(map(_spelled, words))
    return (
        text if len(text) < 2 * MOST_WORDS else " ".join(text.split(" ", MOST_WORDS)[:MOST_WORDS])
    )


@lru_cache(maxsize=2**16)
def _spelled(word: str) -> str:
    """21ST is 21, and 7HILLS is 7 HILL."""
    if (word := _SPELLINGS.get(word, word)).isalpha():
        return singular(word)
    return " ".join(map(singular, _DIGITS.sub(r" \1 ", word).split()))


def _counted(words: list[str]) -> list[str]:
    counted: list[str] = []
    for place, word in enumerate(words):
        before = words[place - 1] if place else ""
        # I, V and X are also initials, and LI and LV are also places.
        is_numeral = word in _NUMERALS and place > 0
        if is_numeral and (len(word) == 1 or word in ("LI", "LV")):
            is_numeral = place == len(words) - 1 or before in _SERIES
        if word in _NUMBERS and before in _NUMBERS and (value := _joined(counted[-1], word)):
            counted[-1] = str(value)
        elif word in _NUMBERS:
            counted.append(str(_NUMBERS[word]))
        elif word != "A" or place > 0 or len(words) == 1:
            counted.append(_NUMERALS[word] if is_numeral else word)
    return [
        word
        for word, after in zip(counted, [*counted[1:], ""], strict=True)
        if word not in ("NO", "NUMBER") or not after[:1].isdigit()
    ]


def _joined(digits: str, word: str) -> int | None:
    """TWENTY FIRST and ONE HUNDRED are one number each. ONE TWO is two."""
    so_far, value = int(digits), _NUMBERS[word]
    if value >= 100 and so_far < 100:
        return so_far * value
    room = 100 if so_far % 100 == 0 else 10 if so_far % 10 == 0 and so_far % 100 >= 20 else 0
    return so_far + value if value < room else None
