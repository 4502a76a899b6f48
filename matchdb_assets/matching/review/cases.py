"""What a review shows: each distinct row, its candidates, and what tells those apart."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import TypedDict

import numpy as np
import pyarrow as pa

from matchdb_assets.matching.engine import Matcher
from matchdb_assets.matching.listing import Matched
from matchdb_assets.matching.verdicts import Verdict, keys_of, query_keys

# A browser holds all of a review in memory. Every MAYBE is shown, even past this.
MOST_CASES = 100_000
SHOWN = ["tier", "reason", "family_id", "candidates"]


class Candidate(TypedDict):
    ein: str
    score: float
    # The name on record that fits best, and which kind of name it is.
    name: str
    variant: str
    legal_name: str | None
    address: str | None
    is_active: bool
    reason: str


@dataclass(frozen=True)
class Case:
    """All the rows that say the same, and what the matcher made of them before any verdict."""

    key: str
    # Counting from 1.
    rows: list[int]
    query: dict[str, str]
    tier: str
    reason: str
    family_id: str | None
    candidates: list[Candidate]


@dataclass(frozen=True)
class Review:
    title: str
    reference: str
    build: str
    n_rows: int
    n_left_out: int
    cases: list[Case]
    # By EIN, the card of each candidate and of each organization that a verdict names.
    organizations: Mapping[str, object]


def review_of(
    matched: Matched,
    matcher: Matcher,
    cards: Callable[[Collection[str]], Mapping[str, object]],
    *,
    title: str,
    reference: str,
) -> Review:
    queries = matched.listing.queries
    cases = _cases(queries, _before_verdicts(matched, matcher))
    eins = {candidate["ein"] for case in cases for candidate in case.candidates}
    eins |= {verdict.ein for verdict in matched.verdicts.all if verdict.ein.startswith("EIN-")}
    n_left_out = len(queries) - sum(len(case.rows) for case in cases)
    return Review(title, reference, matcher.build, len(queries), n_left_out, cases, cards(eins))


def _before_verdicts(matched: Matched, matcher: Matcher) -> pa.Table:
    """The results with each verdict taken off again, so that it can be revised."""
    results = matched.results.select(SHOWN)
    if not len(judged := np.flatnonzero(matched.verdicts.column().is_valid())):
        return results
    again = matcher.match(matched.listing.queries.take(judged)).select(SHOWN)
    rows = np.arange(len(results))
    rows[judged] = np.arange(len(again)) + len(results)
    return pa.concat_tables([results, again]).take(rows)


def _cases(queries: pa.Table, results: pa.Table) -> list[Case]:
    numbered = pa.table({"key": query_keys(queries), "row": pa.arange(1, len(queries) + 1)})
    groups = numbered.group_by("key", use_threads=False).aggregate(
        [("row", "list"), ("row", "min")]
    )
    first = groups["row_min"].to_numpy() - 1
    is_maybe = results["tier"].take(first).to_numpy() == "MAYBE"
    kept = np.lexsort((first, ~is_maybe))[: max(MOST_CASES, is_maybe.sum())]
    kept = kept[first[kept].argsort()]
    shown = results.take(first[kept])
    return [
        Case(
            key=group["key"],
            rows=group["row_list"],
            query={field: text for field, text in query.items() if text},
            **result | {"candidates": result["candidates"] or []},
        )
        for group, query, result in zip(
            groups.take(kept).to_pylist(),
            queries.take(first[kept]).to_pylist(),
            shown.to_pylist(),
            strict=True,
        )
    ]


def keyed(verdicts: Sequence[Verdict]) -> list[dict[str, object]]:
    """Verdicts as a page takes them, each with the key of its case."""
    pairs = zip(keys_of(verdicts), verdicts, strict=True)
    return [{"key": key, **vars(verdict)} for key, verdict in pairs]
