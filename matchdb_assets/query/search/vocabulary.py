"""The words of all names, with the number of names that have each."""

from bisect import bisect_left
from collections.abc import Iterable
from functools import cache, lru_cache
from string import ascii_uppercase

INITIALS, TOWN = "_", "@"
# Sorts after every character of a word.
END = "~"


class Vocabulary:
    def __init__(self, shelves: Iterable[tuple[str, str, str]]) -> None:
        packed = {letter: (words, counts) for letter, words, counts in shelves}
        self._shelf = cache(
            lambda letter: [text.split(",") for text in packed.get(letter, ("", "0"))]
        )
        self.count_starting = lru_cache(4096)(self._count_starting)

    def count(self, word: str) -> int:
        words, counts = self._shelf(word[:1])
        place = bisect_left(words, word)
        return int(counts[place]) if words[place : place + 1] == [word] else 0

    def _count_starting(self, start: str) -> int:
        words, counts = self._shelf(start[:1])
        return sum(map(int, counts[bisect_left(words, start) : bisect_left(words, start + END)]))

    def towns(self) -> list[str]:
        return [word.removeprefix(TOWN) for word in self._shelf(TOWN)[0]]

    def commonest(self, words: Iterable[str], most: int, fewest: int = 1) -> list[str]:
        counted = sorted((-self.count(word), word) for word in set(words))
        return [word for n, word in counted[:most] if -n >= fewest]


def slips(word: str) -> Iterable[str]:
    """What the word may be if one letter is wrong, missing, extra or out of place."""
    for place in range(1, len(word) + 1):
        head, tail = word[:place], word[place:]
        yield head + tail[1:]
        yield head + tail[1:2] + tail[:1] + tail[2:]
        for letter in ascii_uppercase:
            yield head + letter + tail
            yield head + letter + tail[1:]
