"""Matching lists of organizations to EINs."""

from typing import TYPE_CHECKING

from matchdb_assets.matching.indexing import INDEX_FILES, build_index

if TYPE_CHECKING:
    from matchdb_assets.matching.engine import Matcher

__all__ = ["INDEX_FILES", "Matcher", "build_index"]


def __getattr__(name: str) -> object:
    """Every command imports this package for its table, and only `match` should pay for numpy."""
    if name != "Matcher":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from matchdb_assets.matching.engine import Matcher

    return Matcher
