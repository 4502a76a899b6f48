"""Learning words from pairs of names: abbreviations, noise, and what a name can do without."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
import pyarrow as pa

from benchmarks.matching_respell import index_rows
from matchdb_assets.core.engine import connect
from matchdb_assets.matching.evidence import Evidence
from matchdb_assets.matching.readings import Scope, read
from matchdb_assets.matching.usage import Usage
from matchdb_assets.matching.words import KINDS, name_words

# Each pair is of one EIN's names, or of a query and a name of its answer, or of the legal names of
# two EINs at one address.
PAIRS = """
WITH name AS (SELECT ein, position, words FROM {names} WHERE line < 2),
neighbour AS (
    FROM (SELECT DISTINCT ein, place, street_key FROM {addresses} WHERE street_key <> '')
    QUALIFY count(*) OVER (PARTITION BY place, street_key) <= 30
)
SELECT 'own' AS basis, ein, a.words, b.words
FROM name AS a JOIN name AS b USING (ein) WHERE a.position <> b.position
UNION ALL
SELECT DISTINCT 'asked', ein, asked.words, name.words FROM asked JOIN name USING (ein)
UNION ALL
SELECT DISTINCT 'neighbours', a.ein, a.words, b.words
FROM (FROM neighbour JOIN name USING (ein) WHERE position = 1) AS a
JOIN (FROM neighbour JOIN name USING (ein) WHERE position = 1) AS b USING (place, street_key)
WHERE a.words <> b.words
ORDER BY ALL
"""
# So many EINs must bear out what is learned of a word.
FEWEST_EINS = 3
# Of the EINs that show what a word may abbreviate, this share must agree.
AGREED = 0.6
# An abbreviation is explained in this share of the names that have it. A word in its own right
# seldom is.
EXPLAINED = 0.03
NOISY = 0.6
# A word starts as if so many pairs had shown it to be like any other.
PRIOR_PAIRS = 6

Pair = tuple[str, int, list[str], list[str]]


def learn(files: Mapping[str, Path], labelled: pa.Table) -> Usage:
    """The abbreviations and the noise. What is harmless takes the candidates that these find."""
    answered = labelled.filter(labelled["true_ein"].is_valid()).to_pylist()
    asked = {
        "ein": [int(re.sub(r"\D", "", row["true_ein"])) for row in answered],
        "words": name_words([_first_name(row["name"].upper()) for row in answered]),
    }
    tables = {name: index_rows(files, name) for name in ("names", "addresses")}
    with connect() as con:
        con.register("asked", pa.table(asked))
        rows = con.sql(PAIRS.format(**tables)).fetchall()
        uses = dict(con.sql(f"FROM {index_rows(files, 'words')}").fetchall())
    pairs = [(basis, ein, a.split(), b.split()) for basis, ein, a, b in rows]
    abbreviations = _abbreviations(pairs, uses)
    return Usage(abbreviations, _noise(pairs, abbreviations), {})


def _first_name(cell: str) -> str:
    """Without the DBA, the note or the project's number that the matcher can tell by its form."""
    wholes = (text for text, scope in read(cell, lambda _: False) if scope == Scope.WHOLE)
    return min((text for text in wholes if cell.startswith(text)), key=len, default=cell)


def _abbreviations(pairs: list[Pair], uses: Mapping[str, int]) -> dict[str, str]:
    shown: dict[str, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
    for _, ein, ours, theirs in pairs:
        for word in ours:
            if not (3 <= len(word) <= 8 and word.isalpha()) or word in theirs or word in KINDS:
                continue
            if phrase := max(_spelled_out(word, ours, theirs), key=len, default=""):
                shown[word][phrase].add(ein)
    found = {}
    for word, phrases in sorted(shown.items()):
        n_eins, _, phrase = max((len(eins), len(each), each) for each, eins in phrases.items())
        is_agreed = n_eins >= AGREED * len(set().union(*phrases.values()))
        # One EIN can explain initials that only a few have.
        is_rare = " " in phrase and 2 <= uses.get(word, 0) <= 5 * n_eins
        is_explained = is_rare or n_eins >= max(FEWEST_EINS, EXPLAINED * uses.get(word, 0))
        # The shorter of two spellings of one word is no abbreviation.
        is_shorter = len(phrase) >= len(word) + 2 and (
            " " in phrase or uses.get(phrase, 0) > uses.get(word, 0)
        )
        if is_agreed and is_explained and is_shorter:
            found[word] = phrase
    return found


def _spelled_out(word: str, ours: list[str], theirs: list[str]) -> Iterator[str]:
    """The runs of `theirs` that `ours` lacks, each of whose words gives its first letter to the
    word, and perhaps more letters. A closing C may be that of a CORPORATION, which names lose."""
    for start in (n for n, each in enumerate(theirs) if each[0] == word[0]):
        pattern = ""
        for end, each in enumerate(theirs[start : start + len(word)], start + 1):
            if each in ours or not each.isalpha():
                break
            pattern += each[0] + "".join(f"{letter}?" for letter in each[1:])
            if re.fullmatch(pattern + "C?" * (end - start > 2), word):
                yield " ".join(theirs[start:end])


def _noise(pairs: list[Pair], abbreviations: Mapping[str, str]) -> list[str]:
    """Words that mostly come after the whole of the answer's name, when a query has them."""
    used, added = defaultdict(set), defaultdict(set)
    for basis, ein, asked, known in pairs:
        if basis == "asked":
            for word in asked:
                used[word].add(ein)
            if asked[: len(known)] == known:
                for word in set(asked) - set(known):
                    added[word].add(ein)
    return sorted(
        word
        for word, eins in added.items()
        if len(eins) >= max(FEWEST_EINS, NOISY * len(used[word])) and word.isalpha()
        if word not in abbreviations and len(word) > 2
    )


def near_misses(seen: Evidence) -> Iterator[tuple[int, str, str]]:
    """The few words that keep a nearby name from being the query: the candidate, side and word."""
    for name, side in seen.sides.items():
        is_near = (seen.of.likeness >= 0.6) & seen.is_local & (side.is_missing.sum(axis=1) <= 2)
        for row, column in np.argwhere(side.is_missing & (is_near & ~seen.is_vetoed)[:, None]):
            yield row, name, seen.of.words.text[side.words[row, column]]


def harmless(misses: list[tuple[str, str, bool]]) -> dict[str, dict[str, int]]:
    """From each near miss's side and word, and whether its candidate was the answer."""
    counts, found = Counter(misses), {}
    for side in ("asked", "known"):
        usual = np.mean([is_true for its_side, _, is_true in misses if its_side == side])
        found[side] = {}
        for word in sorted({word for its_side, word, _ in counts if its_side == side}):
            right, wrong = counts[side, word, True], counts[side, word, False]
            odds = (right / usual + PRIOR_PAIRS) / (wrong / (1 - usual) + PRIOR_PAIRS)
            if right + wrong >= FEWEST_EINS and (halves := round(2 * math.log(odds))):
                found[side][word] = halves
    return found
