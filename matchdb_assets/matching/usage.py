"""How people use words, as the fit has learned it from pairs of names."""

from collections.abc import Iterator
from dataclasses import dataclass

MOST_NOISE = 3


@dataclass(frozen=True)
class Usage:
    # What each stands for: HDFC is HOUSING DEVELOPMENT FUND.
    abbreviations: dict[str, str]
    # Words that people add after a name, and that are no part of it: AND SUBSIDIARIES.
    noise: list[str]
    # For a word that only the query has, or only the name on record: how much more often than
    # with most words the two are one body all the same, in halves of the log odds.
    harmless: dict[str, dict[str, int]]

    def rewordings(self, words: str) -> Iterator[tuple[str, bool]]:
        """A name without its noise; and then spelled out, which is only a guess."""
        each = words.split()
        for place in range(max(len(each) - MOST_NOISE, 1), len(each)):
            if each[place] in self.noise:
                del each[place:]
                yield " ".join(each), False
                break
        if not self.abbreviations.keys().isdisjoint(each):
            yield " ".join(map(self.abbreviations.get, each, each)), True
