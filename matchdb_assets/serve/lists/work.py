"""The slow steps of a list. Each runs in a worker process, so that it holds up no request."""

import gzip
import json
import signal
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import TypeVar

import pyarrow as pa

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.core.files import written_aside
from matchdb_assets.lists import find_sheets, format_of, naming, output_beside
from matchdb_assets.matching.headers import SPELLINGS
from matchdb_assets.matching.listing import Listing, Matched, read_listing
from matchdb_assets.matching.verdicts import Verdict, Verdicts, keys_of, query_keys
from matchdb_assets.query.finishing import finish
from matchdb_assets.query.opened import OpenRelease
from matchdb_assets.query.reviewing import review_of
from matchdb_assets.serve import limits
from matchdb_assets.serve.lists.shelf import About, Kept, Shelf
from matchdb_assets.workspace import Workspace

T = TypeVar("T")

REVIEW_FORMAT = "matchdb-review/1"
ROWS_SHOWN, CHARACTERS_SHOWN = 6, 120
ROWS_PER_STEP = 5_000
FACT_TABLES = ("standing", "finances", "profile")


@dataclass(frozen=True)
class Output:
    # The name for the user's copy.
    name: str
    unapplied: list[str]


def run(step: Callable[[Kept], T], kept: Kept) -> T:
    # Ctrl-C reaches this process too. The server ends it, and takes the step up again later.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        return step(kept)
    except MatchdbError as error:
        raise MatchdbError(str(error).replace(str(kept.given), kept.about.name)) from None


def read(kept: Kept, sheet: str | None = None, encoding: str | None = None) -> About:
    """Read the file, and guess its columns for the user to confirm."""
    with naming(kept.given):
        found = format_of(kept.given)
        sheets = find_sheets(kept.given, ()) if found == "workbook" else []
        if sheets and not sheet:
            expect = [word for words in SPELLINGS.values() for word in words]
            sheet = find_sheets(kept.given, expect)[0].cells.name
    listing = read_listing(kept.given, sheet=sheet, encoding=encoding, allow_doubt=True)
    if len(listing.rows) > limits.LIST_ROWS:
        raise MatchdbError(
            f"{kept.given} has {len(listing.rows):,} rows, and the web app takes "
            f"{limits.LIST_ROWS:,}. Split it, or use the command `matchdb match`."
        )
    first_rows = [
        ["" if cell is None else str(cell)[:CHARACTERS_SHOWN] for cell in row.values()]
        for row in listing.rows[:ROWS_SHOWN].to_pylist()
    ]
    return kept.update(
        stage="columns",
        problem=None,
        is_text=found in ("text", "gzip"),
        sheets=[each.cells.name for each in sheets],
        sheet=sheet,
        encoding=encoding,
        read_as=listing.read_as,
        n_rows=len(listing.rows),
        headers=listing.rows.column_names,
        first_rows=first_rows,
        columns=listing.columns,
    )


def match(kept: Kept, reference: str) -> None:
    """Match the list against the current release, and store its review."""
    listing, results = _listing(kept), []
    with OpenRelease(kept.workspace) as opened:
        for start in range(0, len(listing.rows), ROWS_PER_STEP):
            part = replace(listing, rows=listing.rows.slice(start, ROWS_PER_STEP))
            results.append(finish(opened, part, reference=reference).matched.results)
            kept.update(n_matched=start + len(part.rows))
        matched = Matched(listing, pa.concat_tables(results), Verdicts([], listing.queries))
        review = review_of(opened, matched, reference, kept.about.name)
    kept.add_verdicts(_made_on_other_lists(kept, listing))
    with written_aside(kept.review) as aside:
        document = json.dumps({"format": REVIEW_FORMAT, **vars(review)}, default=vars)
        aside.write_bytes(gzip.compress(document.encode(), 3))
    kept.update(stage="matched", build=review.build, reference=reference, tiers=matched.counts())


def _made_on_other_lists(kept: Kept, listing: Listing) -> list[Verdict]:
    """Those on rows that this list has too. They are copied, so each list can be deleted alone."""
    verdicts = []
    for other in Shelf(Workspace(kept.workspace)).all():
        with suppress(MatchdbError):
            verdicts += other.verdicts
    own = set(query_keys(listing.queries).to_pylist())
    return [each for each, key in zip(verdicts, keys_of(verdicts), strict=True) if key in own]


def write_output(kept: Kept) -> Output:
    """What `matchdb match` writes, given the verdicts and the release that was reviewed."""
    about, path = kept.about, output_beside(kept.given, "matched")
    with OpenRelease(kept.workspace, about.build) as opened:
        # Without its facts, a pruned release might still match, and would leave them blank.
        read = opened.release.entries("match_index", about.reference)
        read += [entry for table in FACT_TABLES for entry in opened.release.entries(table)]
        if not opened.is_current and not all(map(opened.release.is_here, read)):
            raise MatchdbError(
                f"{about.build}, which this list was matched against, has been pruned. "
                "Match the list again: its verdicts are kept."
            )
        finished = finish(
            opened, _listing(kept), verdicts=kept.verdicts, reference=str(about.reference)
        )
    finished.written_to(path)
    stem = PurePosixPath(about.name.removesuffix(".gz")).stem
    return Output(
        f"{stem}-matched{path.suffix}", list(map(str, finished.summary.unapplied_verdicts))
    )


def _listing(kept: Kept) -> Listing:
    """The rows as the user saw them, with the columns that the user confirmed."""
    about = kept.about
    listing = read_listing(kept.given, sheet=about.sheet, encoding=about.encoding, allow_doubt=True)
    return replace(listing, columns=about.columns)
