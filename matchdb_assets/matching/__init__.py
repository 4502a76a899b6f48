"""Matching lists of organizations to EINs. `engine` takes a query through these steps:

- read it: queries, readings, gazetteer, words, places;
- shortlist EINs: probes, terms, shortlist, index;
- compare: candidates, nearness, comparison, spelling, vocabulary, differences;
- decide: evidence, features, model, rules, decision;
- report: results, reasons, families.

`tables` declares the index, and `indexing` builds it.
"""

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
