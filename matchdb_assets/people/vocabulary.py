"""What is known about words: our own lists, Faker's name lists and the `nicknames` table."""

import tomllib
from collections import defaultdict
from pathlib import Path

import nicknames
from faker.providers.person import en, en_US

WORDS = tomllib.loads(Path(__file__).with_name("words.toml").read_text(encoding="utf-8"))


def words(name: str) -> frozenset[str]:
    """One of the lists of `words.toml`. An underscore there is a space inside an entry."""
    return frozenset(entry.replace("_", " ") for entry in WORDS["names"][name].split())


def _upper(*lists: object) -> frozenset[str]:
    return frozenset(name.upper().replace("'", "") for names in lists for name in names)  # type: ignore[attr-defined]


def _nicknames() -> dict[str, frozenset[str]]:
    wrong = {frozenset(pair.split(":")) for pair in WORDS["nicknames"]["wrong"].split()}
    related = defaultdict(set)
    for formal, familiar in nicknames.NickNamer().nickname_lookup.items():
        for a, b in ((formal.upper(), name.upper()) for name in familiar):
            if {a, b} not in wrong:
                related[a].add(b)
                related[b].add(a)
    return {name: frozenset(others) for name, others in sorted(related.items())}


_MALE = _upper(en.Provider.first_names_male, en_US.Provider.first_names_male)
_FEMALE = _upper(en.Provider.first_names_female, en_US.Provider.first_names_female)

GENDER = dict.fromkeys(sorted(_MALE - _FEMALE), "M") | dict.fromkeys(sorted(_FEMALE - _MALE), "F")
GIVEN_NAMES = _MALE | _FEMALE
COMMON_GIVEN_NAMES = _upper(en_US.Provider.first_names_male, en_US.Provider.first_names_female)
COMMON_SURNAMES = _upper(en_US.Provider.last_names)
NICKNAMES = _nicknames()
