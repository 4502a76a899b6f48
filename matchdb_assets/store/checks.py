"""Running checks, and the maintainer's acceptance of a failed one."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from functools import cache, partial

from matchdb_assets.core.engine import Connection, final_select, identifier, records, scalar, script
from matchdb_assets.core.formats import read_stamped, write_stamped
from matchdb_assets.store.table import Check, Finding, Table
from matchdb_assets.store.task import Task, column_list
from matchdb_assets.workspace import Workspace

ACCEPTED_FORMAT = "matchdb-accepted/1"
N_ROWS_SHOWN = 10
NO_OFFENDER = Finding(passed=True, figures={"offending_rows": 0})


@cache
def checks_of(table: Table) -> tuple[Check, ...]:
    return (*_key_check(table), *table.checks)


def _key_check(table: Table) -> Iterator[Check]:
    if table.key and table.query:
        yield Check(
            "key",
            f"Each row has its own ({', '.join(table.key)}), with no part missing.",
            partial(_is_key, table.key),
            is_local=set(table.local) <= set(table.key),
        )


def _is_key(columns: Sequence[str], task: Task) -> Finding:
    task.bind()
    name, key = identifier(task.table.name), column_list(columns)
    blank = " OR ".join(f"{identifier(part)} IS NULL" for part in columns)
    # Counting hashes is far cheaper than counting keys, and nearly always settles it.
    is_sound = f"SELECT count(*) = count(DISTINCT if({blank}, NULL, hash({key}))) FROM {name}"
    if scalar(task.con, is_sound):
        return NO_OFFENDER
    counted = f"SELECT {key}, count(*) AS n_rows FROM {name} GROUP BY ALL"
    return offending_rows(task.con, f"{counted} HAVING count(*) > 1 OR {blank}")


def offending_rows(con: Connection, query: str) -> Finding:
    """Pass if `query` selects nothing; else count its rows and show the first few."""
    n_offending = scalar(con, f"CREATE OR REPLACE TEMP TABLE offending AS {query}")
    if not n_offending:
        return NO_OFFENDER
    shown = f"SELECT COLUMNS(*)::VARCHAR FROM (FROM offending ORDER BY ALL LIMIT {N_ROWS_SHOWN})"
    figures = {"offending_rows": n_offending}
    return Finding(False, f"Offending rows: {n_offending:,}.", figures, records(con, shown))


def run_check(check: Check, task: Task) -> Finding:
    if callable(check.test):
        return check.test(task)
    task.bind()
    sql = check.test if isinstance(check.test, str) else script(check.test)
    return offending_rows(task.con, final_select(task.con, sql))


@dataclass(frozen=True)
class Acceptance:
    check: str
    reason: str
    accepted_at: str


@dataclass(frozen=True)
class Acceptances:
    # By the fingerprint of the check and its inputs.
    checks: dict[str, Acceptance]


def _acceptances(workspace: Workspace) -> dict[str, Acceptance]:
    advice = "Mend it, or delete it and accept again any check that then fails."
    stored = read_stamped(workspace.root / "accepted.json", ACCEPTED_FORMAT, Acceptances, advice)
    return stored.checks if stored else {}


def accepted_reason(workspace: Workspace, fingerprint: str) -> str | None:
    found = _acceptances(workspace).get(fingerprint)
    return found.reason if found else None


def record_acceptance(workspace: Workspace, name: str, fingerprint: str, reason: str) -> None:
    """Accept a check's failure on the exact inputs that `fingerprint` stands for."""
    entry = Acceptance(name, reason, datetime.now(UTC).isoformat())
    stored = Acceptances(_acceptances(workspace) | {fingerprint: entry})
    write_stamped(workspace.root / "accepted.json", ACCEPTED_FORMAT, asdict(stored))
