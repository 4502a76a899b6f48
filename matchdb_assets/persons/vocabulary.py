"""What is known about words: our own lists, the lexicon's names, and nicknames."""

import math
import re
import tomllib
from collections import defaultdict
from functools import lru_cache
from pathlib import Path
from statistics import fmean

import nicknames
import pyarrow as pa
import pyarrow.compute as pc

from matchdb_assets.persons import lexicon

WORDS = tomllib.loads(Path(__file__).with_name("words.toml").read_text(encoding="utf-8"))


def words(name: str) -> frozenset[str]:
    """One of the lists of `words.toml`. An underscore there is a space inside an entry."""
    return frozenset(entry.replace("_", " ") for entry in WORDS["names"][name].split())


def _names(table: pa.Table, flag: str) -> frozenset[str]:
    """The names for which a column is neither null nor false."""
    return frozenset(table["name"].filter(table[flag].cast(pa.bool_())).to_pylist())


def _nicknames() -> dict[str, frozenset[str]]:
    wrong = {frozenset(pair.split(":")) for pair in WORDS["nicknames"]["wrong"].split()}
    related = defaultdict(set)
    for formal, familiar in nicknames.NickNamer().nickname_lookup.items():
        for a, b in ((formal.upper(), name.upper()) for name in familiar):
            if {a, b} not in wrong:
                related[a].add(b)
                related[b].add(a)
    return {name: frozenset(others) for name, others in sorted(related.items())}


def _percents(table: pa.Table) -> dict[str, float]:
    counted = table.filter(table["percent"].is_valid())
    return dict(zip(counted["name"].to_pylist(), counted["percent"].to_pylist(), strict=True))


HONORIFICS = words("honorifics")
SUFFIXES: dict[str, str] = WORDS["suffixes"]
CREDENTIALS = words("credentials")
PARTICLES = words("particles")
OFFICES = words("offices")
REMARKS = words("remarks") | OFFICES
INSTITUTIONS = words("institutions")

_GIVEN, _LAST = lexicon.given_names(), lexicon.surnames()
_BOYS, _GIRLS = (_GIVEN.filter(pc.equal(_GIVEN["sex"], sex)) for sex in "MF")
_MALE, _FEMALE = _names(_BOYS, "is_listed"), _names(_GIRLS, "is_listed")

GENDER = dict.fromkeys(sorted(_MALE - _FEMALE), "M") | dict.fromkeys(sorted(_FEMALE - _MALE), "F")
GIVEN_NAMES = _MALE | _FEMALE
COMMON_GIVEN_NAMES = _names(_GIVEN, "n_if_common")
COMMON_SURNAMES = _names(_LAST, "n_if_common")
NICKNAMES = _nicknames()

_MEN, _WOMEN, _FAMILIES = _percents(_BOYS), _percents(_GIRLS), _percents(_LAST)
SURNAMES = frozenset(_FAMILIES) - words("not_names") | words("other_surnames")
SPANISH_SURNAMES = _names(_LAST, "is_spanish")
_LISTED_GIVEN_NAMES = GIVEN_NAMES.union(_MEN, _WOMEN, NICKNAMES) - words("not_names")
# A Chinese, Korean or Vietnamese syllable, which may be any part of a name.
_SYLLABLE = re.compile(
    r"([CKNPSTZ]H|NG|TR|TS|[B-DF-HJ-NP-TV-Z])?Y?"
    r"(A[IOU]?|E[EIOU]?|I(AO?|EU?|[OU])?|O[AIOU]?|U(A?I?|E|O|YE?))(N[GH]?)?|[BKS]UK"
)


def is_syllable(word: str) -> bool:
    return bool(_SYLLABLE.fullmatch(word))


def is_known(word: str) -> bool:
    return word in SURNAMES or word in _LISTED_GIVEN_NAMES


def is_given(word: str) -> bool:
    """Whether the word is seldom anything but a given name: ANN is, and THOMAS is not."""
    return leaning(word) > 2.5


@lru_cache(maxsize=1 << 18)
def leaning(word: str) -> float:
    """The log of how much commoner a word is as a given name than as a surname."""
    if "-" in word:
        return fmean(-3 if part in PARTICLES else leaning(part) for part in word.split("-"))
    # The census rounds rare names to nothing, and any name is now and then used as the other kind.
    given = (_MEN.get(word, 0) + _WOMEN.get(word, 0)) / 2
    given = max(given, 0.01 * (word in COMMON_GIVEN_NAMES), 0.001 * (word in _LISTED_GIVEN_NAMES))
    surname = max(_FAMILIES.get(word, 0), 0.0003 * (word in SURNAMES))
    return math.log((given + 0.003 * surname + 0.00007) / (surname + 0.0005 * given + 0.0001))
