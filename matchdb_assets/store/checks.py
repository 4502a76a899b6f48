"""Running checks, and the maintainer's acceptance of a failed one."""

from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from matchdb_assets.core.engine import Connection, final_select, identifier, records, scalar, script
from matchdb_assets.core.formats import read_stamped, write_stamped
from matchdb_assets.store.step import Step, column_list
from matchdb_assets.store.table import Check, Table, Verdict
from matchdb_assets.workspace import Workspace

ACCEPTED_FORMAT = "matchdb-accepted/1"
N_ROWS_SHOWN = 10


def checks_of(table: Table) -> Iterator[Check]:
    if table.key and table.query:
        key = column_list(table.key)
        blank = " OR ".join(f"{identifier(name)} IS NULL" for name in table.key)
        yield Check(
            "key",
            f"Each row has its own ({', '.join(table.key)}), with no part missing.",
            f"""SELECT {key}, count(*) AS n_rows FROM {identifier(table.name)}
                GROUP BY ALL HAVING count(*) > 1 OR {blank}""",
        )
    yield from table.checks


def offending_rows(con: Connection, query: str) -> Verdict:
    """Pass if `query` selects nothing; else count its rows and show the first few."""
    n_offending = scalar(con, f"CREATE OR REPLACE TEMP TABLE offending AS {query}")
    if not n_offending:
        return Verdict(passed=True, figures={"offending_rows": 0})
    shown = f"SELECT COLUMNS(*)::VARCHAR FROM (FROM offending ORDER BY ALL LIMIT {N_ROWS_SHOWN})"
    figures = {"offending_rows": n_offending}
    return Verdict(False, f"Offending rows: {n_offending:,}.", figures, records(con, shown))


def run_check(check: Check, step: Step) -> Verdict:
    if callable(check.test):
        return check.test(step)
    step.bind()
    sql = script(check.test) if isinstance(check.test, Path) else check.test
    return offending_rows(step.con, final_select(step.con, sql))


def _acceptances(workspace: Workspace) -> dict[str, dict[str, str]]:
    stored = read_stamped(workspace.root / "accepted.json", ACCEPTED_FORMAT)
    return dict(stored["checks"]) if stored else {}


def accepted_reason(workspace: Workspace, fingerprint: str) -> str | None:
    return _acceptances(workspace).get(fingerprint, {}).get("reason")


def record_acceptance(workspace: Workspace, name: str, fingerprint: str, reason: str) -> None:
    """Accept a check's failure on the exact inputs that `fingerprint` stands for."""
    entry = {"check": name, "reason": reason, "accepted_at": datetime.now(UTC).isoformat()}
    checks = _acceptances(workspace) | {fingerprint: entry}
    write_stamped(workspace.root / "accepted.json", ACCEPTED_FORMAT, {"checks": checks})
