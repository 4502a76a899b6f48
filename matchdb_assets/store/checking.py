"""Which of a partition's checks are due, and running them."""

from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import replace

from matchdb_assets.core.fingerprint import fingerprint
from matchdb_assets.store import compute
from matchdb_assets.store.changes import touched_keys
from matchdb_assets.store.checks import accepted_reason, checks_of, run_check
from matchdb_assets.store.fingerprints import check_code
from matchdb_assets.store.objects import Files
from matchdb_assets.store.records import CheckResult, digest
from matchdb_assets.store.stored import Stored
from matchdb_assets.store.table import Check, Finding, Input, Table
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
    task.settings = check.settings(stored.workspace, partition)
    task.inputs = stored.inputs([table, *check.inputs], table, partition)
    record = stored.built(table, partition)
    read = {item.name: files for item, files in task.inputs.items()}
    finding = _passed_on_changes(stored, task, check) or run_check(check, task)
    if check.is_local and finding.passed:
        record.judged[check.name] = read
    else:
        record.judged.pop(check.name, None)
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


def _passed_on_changes(stored: Stored, task: Task, check: Check) -> Finding | None:
    """A failure is left to be found on all rows, so that it reads the same as on a rerun."""
    if not (changes := _unjudged(stored, task, check)):
        return None
    with ExitStack() as resources:
        narrowed = replace(task, resources=resources)
        compute.narrow_to_touched(narrowed, changes)
        finding = run_check(check, narrowed)
    return finding if finding.passed else None


def _unjudged(stored: Stored, task: Task, check: Check) -> dict[Input, list[str]] | None:
    """Queries for the keys that have changed, if a local check had passed on all the others."""
    table, record = task.table, stored.built(task.table, task.partition)
    last, before = record.checks.get(check.name), record.judged.get(check.name)
    if not (check.is_local and last and before):
        return None
    if last.fingerprint != _identity(stored, check, table, task.partition, before.values()):
        return None
    # Of a table that was computed whole, judging every row costs less than finding the changes.
    if not record.files_before and before[table.name] != task.files_of(table.name):
        return None
    return touched_keys(stored, task, before)
