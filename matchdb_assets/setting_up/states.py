"""The states that a workspace holds. They only grow, so that no organization seems to leave."""

import logging
import re
from collections.abc import Sequence

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.core.text import light_key
from matchdb_assets.normalizer import RULES
from matchdb_assets.normalizer.rulebook import read_rules

logger = logging.getLogger(__name__)

ALL = "all"


def state_codes(typed: str | Sequence[str]) -> tuple[str, ...]:
    """The codes of states that are given by code or by name. None means the nation."""
    codes = read_rules(RULES, "addresses").tables["states"]
    found = set[str]()
    for part in re.split("[,;]", typed if isinstance(typed, str) else ",".join(typed)):
        if (words := light_key(part).split()) == [ALL.upper()]:
            return ()
        spellings = ["_".join(words)] if "_".join(words) in codes else words
        if not codes.keys() >= set(spellings):
            valid = ", ".join(sorted(set(codes.values())))
            raise MatchdbError(
                f"There is no state {part.strip()!r}. Choose from: {valid}, or {ALL}."
            )
        found.update(codes[spelling] for spelling in spellings)
    if not found:
        raise MatchdbError(f"Name some states, as in VT,NH, or say {ALL}.")
    return tuple(sorted(found))


def state_names() -> dict[str, str]:
    """By code, in the order of the names. The military's post offices are no place to choose."""
    names: dict[str, str] = {}
    for spelling, code in read_rules(RULES, "addresses").tables["states"].items():
        if spelling != code and not spelling.startswith("ARMED"):
            names.setdefault(code, spelling.replace("_", " ").title().replace(" Of ", " of "))
    return dict(sorted(names.items(), key=lambda each: each[1]))


def widened(held: tuple[str, ...], asked: tuple[str, ...]) -> tuple[str, ...]:
    both = tuple(sorted({*held, *asked})) if held and asked else ()
    if both != asked:
        logger.warning(
            f"This workspace has {in_words(held)} already, and keeps that. "
            f"For {in_words(asked)} alone, name another workspace with --data."
        )
    return both


def in_words(states: Sequence[str]) -> str:
    return ", ".join(states) or "the whole nation"
