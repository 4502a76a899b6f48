"""What search takes from the matcher's way with words."""

from collections.abc import Sequence

from matchdb_assets import normalizer
from matchdb_assets.matching import words

FORMAT = "matchdb-search-index/1"
SLIGHT = sorted(word for word, kind in words.KINDS.items() if kind & words.SLIGHT)


def name_words(names: Sequence[str]) -> list[str]:
    """Each name as the words that the index holds."""
    return [words.words_of(name) for name in normalizer.full_names(names)]


def phrases() -> list[tuple[list[str], str]]:
    """The phrases that the index holds as one word, such as NEW YORK, each with that word."""
    spelled = [spelling for each in words.LISTS["spellings"].values() for spelling in each]
    return [
        ([words.singular(word) for word in phrase.split() if word not in ("OF", "FOR", "THE")], one)
        for phrase in (*words.STATE_NAMES.values(), *spelled)
        if " " in phrase and " " not in (one := words.words_of(phrase))
    ]
