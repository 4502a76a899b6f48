"""Matching lists of organizations to EINs."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matchdb_assets.matching.engine import Matcher

__all__ = ["Matcher"]


def __getattr__(name: str) -> object:
    """Every command imports this package for its table, and only `match` should pay for numpy."""
    if name != "Matcher":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from matchdb_assets.matching.engine import Matcher

    return Matcher
