"""Matching a list to EINs."""

import logging
import os
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from matchdb_assets.core.files import typed_path
from matchdb_assets.query.opened import OpenRelease
from matchdb_assets.references.spec import DEFAULT_EDITION
from matchdb_assets.release.reading import Release
from matchdb_assets.workspace import Folder, Workspace

if TYPE_CHECKING:
    import pyarrow as pa

    from matchdb_assets.matching import Matcher
    from matchdb_assets.matching.listing import Listing, Matched

AnyPath = str | os.PathLike[str]

logger = logging.getLogger(__name__)


def match(
    source: object,
    *,
    columns: Mapping[str, str] | None = None,
    reference: str = DEFAULT_EDITION,
    report: AnyPath | None = None,
    verdicts: AnyPath | Sequence[AnyPath] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    build: str | None = None,
    data: Folder = None,
) -> "pa.Table":
    """Match a file, or an Arrow, pandas or Polars frame: its rows, with `ein`, `tier` and more.

    `columns` gives the header of any field that is not found unasked: name, dba, street, unit,
    city, state, zip or ein. `report` is where to write the review page, and `verdicts` is a file
    saved from one, or several.
    """
    from matchdb_assets.matching.listing import read_listing

    listing = read_listing(source, columns, sheet=sheet, encoding=encoding)
    matcher = open_matcher(reference, build=build, data=data)
    files = [verdicts] if isinstance(verdicts, str | os.PathLike) else verdicts or []
    return match_and_report(source, listing, matcher, reference, report, files, data).table


def open_matcher(
    reference: str = DEFAULT_EDITION, *, build: str | None = None, data: Folder = None
) -> "Matcher":
    """The engine on one reference of the current release, for matching batch after batch."""
    return OpenRelease(data, build).matcher(reference)


def match_and_report(
    source: object,
    listing: "Listing",
    matcher: "Matcher",
    reference: str,
    report: AnyPath | None,
    verdicts: Sequence[AnyPath],
    data: Folder,
) -> "Matched":
    from matchdb_assets.lists import check_output
    from matchdb_assets.matching.listing import match_listing
    from matchdb_assets.matching.review.cases import review_of
    from matchdb_assets.matching.review.page import write_page
    from matchdb_assets.matching.verdicts import read_verdicts
    from matchdb_assets.query.cards import cards

    page = typed_path(report) if report else None
    if page:
        inputs = [each for each in (source, *verdicts) if isinstance(each, str | os.PathLike)]
        check_output(page, inputs, endings=(".html", ".htm"))
    decided = [verdict for path in verdicts for verdict in read_verdicts(typed_path(path))]
    matched = match_listing(listing, matcher, decided)
    for unapplied in matched.verdicts.unapplied(matched.results):
        logger.warning("%s", unapplied)
    if page:
        title = Path(source).name if isinstance(source, str | os.PathLike) else "a list"
        cards_of = partial(cards, Release(Workspace(data), matcher.build))
        review = review_of(matched, matcher, cards_of, title=title, reference=reference)
        write_page(review, matched.verdicts.all, page)
    return matched
