"""The EINs of a list: a column of them, with or without a header, or an output of `match`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import pyarrow as pa

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.core.text import to_ein
from matchdb_assets.lists import ListReader, quoted
from matchdb_assets.matching.headers import SPELLINGS, find_fields

# A spreadsheet drops leading zeros and adds `.0`. Any other text is no EIN, whatever its digits.
_EIN = re.compile(r"\W*(?:ein\W*)?(?:\d\d\W?\d{7}|\d{1,9}(?:\.0+)?)\W*", re.IGNORECASE)
_HEADER_EIN = re.compile(r"(?:ein\W*)?\d\d?\W?\d{7}(?:\.0)?|0\d{8}", re.IGNORECASE)
N_SHOWN = 5


@dataclass(frozen=True)
class WatchList:
    eins: list[str]
    # A sentence for each kind of row that gave no EIN.
    notes: list[str]


def read_watch_list(
    source: object, column: str | None = None, sheet: str | None = None
) -> WatchList:
    """`source` is a file, a frame, or a list of EINs. `column` is the header of its EINs."""
    if isinstance(source, list | tuple | set):
        source = pa.table({"ein": pa.array(map(str, source), pa.string())})
    expect = [column or "ein", *SPELLINGS["ein"], *SPELLINGS["name"]]
    reader = ListReader(source, sheet=sheet, expect=expect)
    rows = reader.table()
    try:
        cells, notes = _cells(rows, {"ein": column} if column else {})
    except MatchdbError as error:
        raise MatchdbError(f"{reader.name}: {error}") from error
    filled = [cell for cell in cells if cell]
    eins = [ein for cell in filled if _EIN.fullmatch(cell) and (ein := to_ein(cell))]
    if not eins:
        raise MatchdbError(f"{reader.name} has no EINs. `matchdb match` finds them from names.")
    if n_blank := len(cells) - len(filled):
        notes.append(f"Rows with no EIN, which were left out: {n_blank:,}.")
    if unread := [cell for cell in filled if not _EIN.fullmatch(cell)]:
        notes.append(
            f"Cells that are not EINs: {len(unread):,}, such as {quoted(unread[:N_SHOWN])}."
        )
    return WatchList(list(dict.fromkeys(eins)), notes)


def _cells(rows: pa.Table, given: Mapping[str, str]) -> tuple[list[str], list[str]]:
    headers = rows.column_names
    if not given and (results := _results(headers)):
        return _of_match(rows, *results)
    if not given and (bare := [h for h in headers if _HEADER_EIN.fullmatch(h.strip())]):
        # It has no header, so its first EIN was taken for one.
        return [bare[0], *_texts(rows, bare[0])], []
    found, doubts = find_fields(rows, given)
    if header := found.get("ein") or (headers[0] if len(headers) == 1 else None):
        return _texts(rows, header), []
    doubt = next((doubt for doubt in doubts if "hold ein" in doubt), None)
    raise MatchdbError(
        f"{doubt or f'There is no column of EINs among {quoted(headers)}.'} Name it with "
        "--column, or find the EINs with `matchdb match`."
    )


def _results(headers: list[str]) -> tuple[str, str] | None:
    """The headers of the EIN and the tier that `match` added last, if it wrote this list."""
    added = [
        max((h for h in headers if re.fullmatch(f"(?:match_)*{name}", h)), key=len, default="")
        for name in ("ein", "tier", "matched_name")
    ]
    return (added[0], added[1]) if all(added) else None


def _of_match(rows: pa.Table, ein: str, tier: str) -> tuple[list[str], list[str]]:
    """The EIN beside a MAYBE is a guess, so such a row counts only if the list gave its own."""
    own = find_fields(rows.select(range(rows.column_names.index(ein))), {})[0].get("ein")
    stated = _texts(rows, own) if own else [""] * len(rows)
    tiers = _texts(rows, tier)
    cells = [
        found if row_tier == "YES" else given
        for found, row_tier, given in zip(_texts(rows, ein), tiers, stated, strict=True)
    ]
    n_open = sum(
        row_tier == "MAYBE" and not cell for row_tier, cell in zip(tiers, cells, strict=True)
    )
    return cells, [f"Rows that are still a MAYBE, and so have no EIN yet: {n_open:,}."] * bool(
        n_open
    )


def _texts(rows: pa.Table, header: str) -> list[str]:
    return ["" if cell is None else str(cell).strip() for cell in rows[header].to_pylist()]
