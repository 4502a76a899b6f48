"""Finding organizations by a name, a part of one, or its first letters."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from matchdb_assets.core.engine import Connection, explained, path_literal, read_parquet, scalar
from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.core.formats import require_format
from matchdb_assets.core.text import canon, to_ein
from matchdb_assets.matching.search_index import FORMAT
from matchdb_assets.query.search import ranking
from matchdb_assets.query.search.filters import Filters
from matchdb_assets.query.search.terms import Key, Place, Term, read_terms
from matchdb_assets.query.search.vocabulary import END, Vocabulary

__all__ = ["Filters", "Hit", "Searcher"]

MOST_CHARACTERS = 500
MOST_HITS = 10_000
# Text whose every word is in more names than this is first tried on the likeliest names alone.
BROAD = 80_000

_EIN = re.compile(r"(?i)(?:F?EIN\W*)?([0-9]{1,2}\W?[0-9]{7})(?:\.0)?")

# An EIN as a number, the slot of one of its names, and its score.
Ranked = tuple[int, int, float]


@dataclass(frozen=True)
class Hit:
    ein: str
    name: str
    second_name: str | None
    # The name that fitted, if it is neither of those: a former one, or another source's.
    matched_name: str | None
    city: str | None
    state: str | None
    exempt_status: str | None
    org_type: str | None
    is_deductible: bool | None
    ntee_code: str | None
    revenue: int | None
    # Higher is better. It compares the hits of one search, and is no probability.
    score: float


class Searcher:
    """Reads the index in `files` through cursors of `database`, from any number of threads."""

    def __init__(self, files: Mapping[str, Path], n_names: int, database: Connection) -> None:
        self._files, self._n_names, self._database = files, n_names, database
        self._postings = sorted(self._starts("postings."))
        self._names = sorted(map(int, self._starts("names.")))
        with database.cursor() as con:
            stamp = f"SELECT max(value) FROM parquet_kv_metadata({path_literal(files['words'])})"
            require_format((scalar(con, stamp) or b"").decode(), FORMAT, files["words"])
            self._vocabulary = Vocabulary(con.execute(f"FROM {self._read('words')}").fetchall())

    def search(self, text: str, filters: Filters, limit: int, offset: int) -> list[Hit]:
        if len(text := canon(text).encode(errors="replace").decode()) > MOST_CHARACTERS:
            raise MatchdbError(f"Search for at most {MOST_CHARACTERS} characters.")
        if min(limit, offset) < 0 or limit + offset > MOST_HITS:
            raise MatchdbError(
                f"The limit and the offset must be 0 or more, and add up to {MOST_HITS:,} at most. "
                "For more rows, use `matchdb sql`."
            )
        condition = filters.condition(self._vocabulary)
        with self._database.cursor() as con, explained():
            if ein := _EIN.fullmatch(text):
                number = int(re.sub("[^0-9]", "", ein[1]))
                return self._hits(con, [(number, 1, 0.0)][offset : offset + limit])
            terms, place = read_terms(text, self._vocabulary, self._n_names)
            return self._hits(con, self._best(con, terms, place, condition, offset + limit)[offset:])

    def _best(
        self, con: Connection, terms: list[Term], place: Place | None, condition: str, n: int
    ) -> list[Ranked]:
        def best_of(postings: str, count: int) -> list[Ranked]:
            return con.execute(f"{ranking.ranked(terms, postings)} LIMIT {count}").fetchall()

        if not (keys := ranking.keys_to_read(terms, place)):
            return []
        first: list[Ranked] = []
        if min(term.n_postings for term in terms if term.keys) > BROAD:
            condition += "".join(f" AND ({term.test})" for term in terms if term.keys)
            first = best_of(f"FROM {self._read('prominent')} WHERE {condition}", n)
            condition += f" AND prior < {self._least_prominent}"
        if len(first) == n:
            return first
        postings = " UNION ALL ".join(self._scans(keys))
        return first + best_of(f"FROM ({postings}) WHERE {condition}", n - len(first))

    @cached_property
    def _least_prominent(self) -> int:
        with self._database.cursor() as con:
            return int(scalar(con, f"SELECT min(prior) FROM {self._read('prominent')}"))

    def _scans(self, keys: Mapping[Key, str]) -> Iterator[str]:
        for key, condition in keys.items():
            last = key.word + END * key.is_start
            low, high = (bisect_right(self._postings, word) for word in (key.word, last))
            files = self._read(*(f"postings.{start}" for start in self._postings[low - 1 : high]))
            yield f"FROM {files} WHERE word BETWEEN '{key.word}' AND '{last}' AND ({condition})"

    def _hits(self, con: Connection, ranked: Sequence[Ranked]) -> list[Hit]:
        by_file = defaultdict(list)
        for ein, _, _ in ranked:
            by_file[self._names[bisect_right(self._names, ein) - 1]].append(ein)
        rows = " UNION ALL ".join(
            f"FROM {self._read(f'names.{start}')} WHERE ein IN {tuple(eins)}"
            for start, eins in by_file.items()
        )
        shown = {row[:2]: row[2:] for row in con.execute(rows).fetchall()} if rows else {}
        return [
            Hit(str(to_ein(ein)), *shown[ein, slot], score=score)
            for ein, slot, score in ranked
            if (ein, slot) in shown
        ]

    def _starts(self, kind: str) -> list[str]:
        return [label.removeprefix(kind) for label in self._files if label.startswith(kind)]

    def _read(self, *labels: str) -> str:
        return read_parquet(self._files[label] for label in labels)
