"""Which of a partition's checks are due, and running them."""

from collections.abc import Iterable
from contextlib import ExitStack

from matchdb_assets.core.fingerprint import fingerprint
from matchdb_assets.store import compute
from matchdb_assets.store.changes import touched_keys
from matchdb_assets.store.checks import accepted_reason, checks_of, run_check
from matchdb_assets.store.fingerprints import check_code
from matchdb_assets.store.objects import Files
from matchdb_assets.store.records import CheckResult, Record, digest
from matchdb_assets.store.stored import Stored
from matchdb_assets.store.table import Check, Input, Table
from matchdb_assets.store.task import Task


def due_checks(stored: Stored, table: Table, partition: str) -> dict[Check, str]:
    """The checks that have not passed on a built partition, with their fingerprints."""
    record, due = stored.built(table, partition), {}
    for check in checks_of(table):
        read = stored.inputs([table, *check.inputs], table, partition)
        identity = _identity(stored, check, table, partition, read.values())
        last = record.checks.get(check.name)
        if not last or last.fingerprint != identity or (last.is_blocking and not last.passed):
            due[check] = identity
    return due


def run_checks(
    stored: Stored, table: Table, partition: str, due: dict[Check, str]
) -> list[CheckResult]:
    with ExitStack() as resources:
        task = Task(stored.workspace, table, partition, resources)
        return [_result(stored, task, check, identity) for check, identity in due.items()]


def _identity(
    stored: Stored, check: Check, table: Table, partition: str, read: Iterable[Files]
) -> str:
    settings = check.settings(stored.workspace, partition)
    return fingerprint(check_code(table, check), settings, list(map(digest, read)))


def _result(stored: Stored, task: Task, check: Check, identity: str) -> CheckResult:
    table, partition = task.table, task.partition
    task.only, task.settings = None, check.settings(stored.workspace, partition)
    task.inputs = stored.inputs([table, *check.inputs], table, partition)
    record = stored.built(table, partition)
    read = {item.name: files for item, files in task.inputs.items()}
    if changes := _unjudged(stored, task, check, record):
        compute.narrow_to_touched(task, changes)
    record.judged.pop(check.name, None)
    finding = run_check(check, task)
    if check.is_local and finding.passed:
        record.judged[check.name] = read
    may_accept = check.can_be_accepted and not finding.passed
    reason = accepted_reason(stored.workspace, identity) if may_accept else None
    return CheckResult(
        name=check.name,
        fingerprint=identity,
        passed=finding.passed or reason is not None,
        is_blocking=check.is_blocking,
        note=finding.note,
        figures=dict(finding.figures),
        rows=[dict(row) for row in finding.rows],
        accepted=reason,
    )


def _unjudged(
    stored: Stored, task: Task, check: Check, record: Record
) -> dict[Input, list[str]] | None:
    """Queries for the keys that have changed, if a local check had passed on all the others."""
    table, last, before = task.table, record.checks.get(check.name), record.judged.get(check.name)
    if not (check.is_local and last and before):
        return None
    if last.fingerprint != _identity(stored, check, table, task.partition, before.values()):
        return None
    # Of a table that was computed whole, judging every row costs less than finding the changes.
    if not record.files_before and before[table.name] != task.files_of(table.name):
        return None
    return touched_keys(stored, task, before)
