"""A reviewer's verdicts. Each is tied to what a row says, so it survives sorting and new rows."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.core.formats import parse_stamped
from matchdb_assets.matching.engine import FIELDS

FORMAT = "matchdb-verdicts/1"
NONE = "none"
SEPARATOR = "\x1f"
MOST_BYTES = 2**28


@dataclass(frozen=True)
class Verdict:
    # The row's fields that are not blank.
    query: dict[str, str]
    # The EIN chosen, or NONE.
    ein: str
    by: str = ""
    at: str = ""


def read_verdicts(path: Path) -> list[Verdict]:
    again = "Save it again from the review page."
    if not path.is_file():
        raise MatchdbError(f"{path}: there is no such file. The review page saves it.")
    if path.stat().st_size > MOST_BYTES:
        raise MatchdbError(f"{path} is over {MOST_BYTES:,} bytes. Name the file of verdicts.")
    entries = parse_stamped(path.read_bytes(), FORMAT, path, dict, again).get("verdicts")
    if not isinstance(entries, list):
        raise MatchdbError(f"{path} has no list of verdicts. {again}")
    verdicts = []
    for number, entry in enumerate(entries, 1):
        try:
            verdict = Verdict(**entry)
            if not all(isinstance(text, str) for text in verdict.query.values()):
                raise ValueError("a field of its query is not text")
            "".join(verdict.query.values()).encode()
            if not re.fullmatch(rf"{NONE}|EIN-\d\d-\d{{7}}", verdict.ein):
                raise ValueError(
                    f"{json.dumps(verdict.ein)} is neither an EIN, as EIN-12-3456789, nor {NONE!r}"
                )
        except (TypeError, ValueError, AttributeError) as error:
            raise MatchdbError(f"{path}, verdict {number}: {error}. {again}") from error
        verdicts.append(verdict)
    return verdicts


def verdict_column(queries: pa.Table, verdicts: list[Verdict]) -> pa.Array:
    """The verdict on each query, or null. Of two verdicts on one query, the later holds."""
    if not verdicts:
        return pa.nulls(len(queries), pa.string())
    latest_first = verdicts[::-1]
    judged = pa.table({f: [each.query.get(f, "") for each in latest_first] for f in FIELDS})
    found = pc.index_in(query_keys(queries), query_keys(judged))
    return pa.array([each.ein for each in latest_first]).take(found)


def query_keys(queries: pa.Table) -> pa.ChunkedArray:
    """What each query says, apart from what changes when a spreadsheet saves the list again."""
    fields = [_said(queries[name], name) if name in queries.column_names else "" for name in FIELDS]
    return pc.binary_join_element_wise(*fields, SEPARATOR)


def _said(cells: pa.ChunkedArray, field: str) -> pa.ChunkedArray:
    spaced = pc.replace_substring_regex(cells.fill_null(""), r"[\s\x{A0}]+", " ")
    text = pc.utf8_lower(pc.utf8_trim_whitespace(spaced))
    if field in ("zip", "ein"):
        return pc.utf8_ltrim(pc.replace_substring_regex(text, r"-|\.0+$", ""), "0")
    return text
