"""The matcher's word lists, and the SQL macros made from them."""

import tomllib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from string import Template

from matchdb_assets import normalizer
from matchdb_assets.core.engine import Connection, literal, sql_beside
from matchdb_assets.normalizer.rulebook import read_rules, rules_folder
from matchdb_assets.references.spec import EDITION_BITS, EDITIONS, Spec

MOST_WORDS = 16
EIN_NUMBER = "replace(ein[5:], '-', '')::INTEGER"

_LISTS = tomllib.loads(Path(__file__).with_name("words.toml").read_text(encoding="utf-8"))
KINDS: dict[str, list[str]] = {kind: words.split() for kind, words in _LISTS["kinds"].items()}
MISSPELLED: dict[str, list[str]] = {
    kind: words.split() for kind, words in _LISTS["misspelled"].items()
}
SAME_WORDS: list[list[str]] = [words.split() for words in _LISTS["same"]]


def state_spellings() -> dict[str, list[str]]:
    """The words of each state's name, by its code."""
    spellings = read_rules(rules_folder(), "addresses").tables["states"]
    return {code: name.split("_") for name, code in reversed(spellings.items()) if name != code}


@cache
def state_names() -> dict[str, list[str]]:
    """The same, as the index would hold them: KANSAS is KANSA."""
    return {
        code: [word.removesuffix("S") for word in name if word != "OF"]
        for code, name in state_spellings().items()
    }


def install(con: Connection) -> None:
    """Create the normalizer's macros and the matcher's."""
    normalizer.install(con)
    con.execute(render("macros.sql"))


def render(file: str, **values: str) -> str:
    """The SQL file's text, with the word lists and `values` written in."""
    return Template(sql_beside(__file__, file)).safe_substitute(_constants(), **values)


@cache
def _constants() -> dict[str, str]:
    numbers = {
        word: str(number)
        for words in _LISTS["numbers"].values()
        for number, word in enumerate(words.split(), 1)
    }
    patterns = {name: literal(text.replace("\n", "")) for name, text in _LISTS["patterns"].items()}
    states = "|".join(
        f"{r'[.]?'.join(code)}|{' '.join(name)}" for code, name in sorted(state_spellings().items())
    )
    return patterns | {
        "trailing_state": literal(rf"(?:^|[ ,]+)({states})\.?$"),
        "forms": str(tuple(KINDS["form"])),
        "connectors": str(KINDS["connector"]),
        "most_words": str(MOST_WORDS),
        "spelled_number": literal("|".join(numbers)),
        "numbers": f"map({list(numbers)}, {list(numbers.values())})",
        "states": str(sorted(state_spellings())),
        "ein_number": EIN_NUMBER,
        "all_tiers": _tier_mask(lambda spec: True),
        "observed_tiers": _tier_mask(lambda spec: "observed" in spec.names),
        "unified_tiers": _tier_mask(lambda spec: "bmf_inactive" in spec.layers),
    }


def _tier_mask(is_meant: Callable[[Spec], bool]) -> str:
    return str(sum(EDITION_BITS[label] for label, spec in EDITIONS.items() if is_meant(spec)))
