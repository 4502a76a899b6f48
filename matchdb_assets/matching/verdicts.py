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
    entries = parse_stamped(path.read_bytes(), FORMAT, path).get("verdicts")
    if not isinstance(entries, list):
        raise MatchdbError(f"{path} has no list of verdicts. {again}")
    verdicts = []
    for number, entry in enumerate(entries, 1):
        try:
            verdict = Verdict(**entry)
            _key(verdict)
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
    eins = {_key(verdict): verdict.ein for verdict in verdicts}
    found = pc.index_in(query_keys(queries), pa.array(eins, pa.string()))
    return pa.array(eins.values(), pa.string()).take(found)


def query_keys(queries: pa.Table) -> pa.ChunkedArray:
    fields = [
        queries[name].fill_null("") if name in queries.column_names else "" for name in FIELDS
    ]
    return pc.binary_join_element_wise(*fields, SEPARATOR)


def _key(verdict: Verdict) -> str:
    return SEPARATOR.join(verdict.query.get(name, "") for name in FIELDS)
