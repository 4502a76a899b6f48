"""The facts of each row's EIN, from the `standing` and `profile` views."""

import logging
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from matchdb_assets.core.engine import identifier, literal, script
from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.core.text import to_ein
from matchdb_assets.matching.listing import Matched
from matchdb_assets.query.opened import OpenRelease
from matchdb_assets.release.reading import NotHereError
from matchdb_assets.tables.profile import PROFILE
from matchdb_assets.tables.standing import STANDING

logger = logging.getLogger(__name__)

USUAL = (
    "exempt_status",
    "org_type",
    "is_deductible",
    "as_of",
    "ntee_label",
    "revenue",
    "assets",
    "tax_period",
    "current_address",
)
# The results have these already, as ein, legal_name and is_active.
_HAD = ("ein", "name", "active")
FURTHER = tuple(
    column.name
    for table in (STANDING, PROFILE)
    for column in table.columns
    if column.name not in (*USUAL, *_HAD)
)
FEW_ROWS, NO_EIN = 100, "EIN-00-0000000"
# The results that the facts may change.
DECISION = ("ein", "tier", "score", "reason", "legal_name", "is_active", "ein_check", "ein_owner")


def chosen_columns(add: str | Sequence[str]) -> list[str]:
    """The usual facts and those named. `none` leaves the usual ones out, and `all` names all."""
    typed = ",".join([add] if isinstance(add, str) else add).lower().replace(",", " ").split()
    if unknown := [name for name in typed if name not in ("none", "all", *USUAL, *FURTHER)]:
        raise MatchdbError(
            f"There is no column {unknown[0]!r} to add. "
            f"Choose from: none, all, {', '.join((*USUAL, *FURTHER))}."
        )
    names = [*USUAL * ("none" not in typed), *typed, *FURTHER * ("all" in typed)]
    return [name for name in dict.fromkeys(names) if name not in ("none", "all")]


def facts_of(opened: OpenRelease, matched: Matched, names: Sequence[str]) -> pa.Table:
    """For each row, the DECISION in the light of the facts, and the facts `names`."""
    results, queries = matched.results, matched.listing.queries
    n_rows = len(results)
    given = {
        "row": pa.arange(0, n_rows),
        "given": queries["ein"] if "ein" in queries.column_names else pa.nulls(n_rows, pa.string()),
        "verdict": matched.verdicts.column(),
        "has_names": pa.repeat("name" in matched.listing.columns, n_rows),
    }
    columns = ", ".join(map(identifier, dict.fromkeys([*DECISION, *names])))
    eins = _few_eins(results["ein"], given["given"])
    among = ", ".join(map(literal, eins)) or "SELECT key FROM wanted"
    with opened.session(eins) as session:
        try:
            query = session.prepare(
                script(Path(__file__).with_suffix(".sql")).replace("$eins", among)
            )
        except NotHereError as error:
            logger.warning(f"The status and the other facts are left blank: {error}")
            blank = {name: pa.nulls(n_rows) for name in names}
            return pa.table({name: results[name] for name in DECISION} | blank)
        session.con.register(
            "decided", pa.table({name: results[name] for name in DECISION} | given)
        )
        return session.con.sql(f"SELECT {columns} FROM ({query})").to_arrow_table()


def _few_eins(*columns: pa.ChunkedArray) -> list[str]:
    """A short list's EINs. Named in the SQL, they spare it most of each file; a join does not."""
    if len(columns[0]) > FEW_ROWS:
        return []
    eins = {to_ein(value) for column in columns for value in column.to_pylist()}
    return sorted(filter(None, eins)) or [NO_EIN]
