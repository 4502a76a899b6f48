"""Matching a person's own list: its rows come back with the decisions beside them."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.lists import find_columns, read_list
from matchdb_assets.matching.decision import TIERS
from matchdb_assets.matching.engine import Matcher
from matchdb_assets.matching.headers import SPELLINGS
from matchdb_assets.matching.verdicts import NONE, Verdict, verdict_column


@dataclass(frozen=True)
class Listing:
    """A list as it was read, and the header of each field that it has."""

    rows: pa.Table
    columns: dict[str, str]

    @property
    def queries(self) -> pa.Table:
        return pa.table({field: self._text(header) for field, header in self.columns.items()})

    def _text(self, header: str) -> pa.ChunkedArray:
        try:
            return self.rows[header].cast(pa.string())
        except pa.ArrowException as error:
            raise MatchdbError(f"The column {header!r} does not hold text ({error}).") from error


@dataclass(frozen=True)
class Matched:
    listing: Listing
    # What the matcher gave for each row.
    results: pa.Table
    verdicts: list[Verdict]
    n_reviewed: int

    @property
    def renamed(self) -> dict[str, str]:
        """The headers of results that the list has already, and what they become.

        Case does not count, because it does not to Excel's tables or to SQL.
        """
        own, names = set(map(str.lower, self.listing.rows.column_names)), {}
        for name in own.intersection(self.results.column_names) - {"candidates"}:
            names[name] = name
            while names[name] in own:
                names[name] = f"match_{names[name]}"
        return dict(sorted(names.items()))

    @property
    def table(self) -> pa.Table:
        """The list's own columns, then the results."""
        rows, results = self.listing.rows, self.results.drop_columns("candidates")
        names = [self.renamed.get(name, name) for name in results.column_names]
        return pa.table([*rows.columns, *results.columns], [*rows.column_names, *names])

    def counts(self, column: str = "tier") -> dict[str, int]:
        found = pc.value_counts(self.results[column].drop_null()).to_pylist()
        counts = dict(sorted((each["values"], each["counts"]) for each in found))
        return {tier: counts.get(tier, 0) for tier in TIERS[::-1]} if column == "tier" else counts


def read_listing(
    source: object,
    columns: Mapping[str, str] | None = None,
    *,
    sheet: str | None = None,
    encoding: str | None = None,
) -> Listing:
    """Read a file or a frame. `columns` names the headers of some fields; "" means "has none"."""
    given = dict(columns or {})
    wanted = {field: words for field, words in SPELLINGS.items() if given.get(field) != ""}
    given = {field: header for field, header in given.items() if header or field not in SPELLINGS}
    expect = [*given.values(), *(word for words in SPELLINGS.values() for word in words)]
    rows = read_list(source, sheet=sheet, encoding=encoding, expect=expect)
    origin = Path(source) if isinstance(source, str | os.PathLike) else "The list"
    earlier = _earlier_results(rows.column_names) - set(given.values())
    headers = [header for header in rows.column_names if header not in earlier]
    try:
        found = find_columns(headers, wanted, given=given, required=["name"])
    except MatchdbError as error:
        raise MatchdbError(f"{origin}: {error} The option is --column FIELD=HEADER.") from error
    if "name" not in found:
        raise MatchdbError("A list needs a name column. Give it as --column name=HEADER.")
    if not len(rows) and isinstance(origin, Path):
        raise MatchdbError(f"{origin} has headers and no rows. Add one organization on each row.")
    return Listing(rows, found)


def _earlier_results(headers: list[str]) -> set[str]:
    """In an output that is matched again, the results that read like fields.

    Taken for the list's own, the EIN guessed for a MAYBE would make it a YES.
    """
    if not {"tier", "matched_name"} <= set(headers):
        return set()
    return {name for name in ("ein", "legal_name") if f"match_{name}" not in headers}


def match_listing(listing: Listing, matcher: Matcher, verdicts: list[Verdict]) -> Matched:
    queries = listing.queries
    verdict = verdict_column(queries, verdicts)
    results = matcher.match(queries.append_column("verdict", verdict))
    # A verdict on an EIN that this reference lacks decides nothing.
    is_applied = pc.equal(verdict, results["ein"].fill_null(NONE))
    return Matched(listing, results, verdicts, pc.sum(is_applied, min_count=0).as_py())
