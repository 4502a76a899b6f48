"""Decide whether a partition is stale, and bring it up to date."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import duckdb

from matchdb_assets import normalizer
from matchdb_assets.core import engine, text
from matchdb_assets.core.cost import measured
from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.core.fingerprint import code_fingerprint, fingerprint
from matchdb_assets.store import compute
from matchdb_assets.store.checks import accepted_reason, checks_of, run_check
from matchdb_assets.store.objects import Files, Objects
from matchdb_assets.store.ranges import KeyRange
from matchdb_assets.store.records import (
    CheckResult,
    Record,
    digest,
    read_record,
    record_path,
    write_record,
)
from matchdb_assets.store.table import Check, Input, Table, as_inputs
from matchdb_assets.store.task import Task
from matchdb_assets.workspace import Workspace

# The code that has a hand in every table.
_COMMON_CODE = (
    text.MACROS,
    *(Path(inspect.getfile(each)) for each in (text, engine, compute, Task, KeyRange)),
)


@dataclass(frozen=True)
class Outcome:
    record: Record
    is_computed: bool
    # The checks that ran this time.
    checked: list[CheckResult]

    @property
    def blockers(self) -> list[CheckResult]:
        return [c for c in self.record.checks.values() if c.is_blocking and not c.passed]


class Builder:
    """Reads each record once, so make a new one to see what another process has built."""

    def __init__(self, workspace: Workspace, run: str = "") -> None:
        self.workspace = workspace
        self.objects = Objects(workspace)
        self._run = run
        self._records: dict[tuple[Table, str], Record | None] = {}
        self.partitions = cache(lambda table: table.partitions(workspace))

    def record(self, table: Table, partition: str) -> Record | None:
        if (table, partition) not in self._records:
            self._records[table, partition] = read_record(self._record_path(table, partition))
        return self._records[table, partition]

    def parents(self, table: Table, partition: str) -> Iterator[tuple[Table, str]]:
        """The partitions that this one, or one of its checks, reads."""
        for item in all_inputs(table):
            yield from self._sources(item, table, partition)

    def why_stale(self, table: Table, partition: str) -> str | None:
        """Why the partition must be computed, taking its inputs as they are stored now."""
        record = self.record(table, partition)
        if record is None:
            return "never built"
        for part, value in self._recipe(table, partition).items():
            if record.recipe.get(part) != value:
                return f"its {part} changed"
        for item, files in self._inputs(own_inputs(table), table, partition).items():
            if record.inputs.get(item.name) != files:
                return f"its input {item.name} changed"
        if not self._are_intact(record.files):
            return "a stored file is missing or damaged"
        return None

    def due_checks(self, table: Table, partition: str) -> dict[Check, str]:
        """The checks that have not passed on a built partition, with their fingerprints."""
        record = self._built(table, partition)
        due = {}
        for check in checks_of(table):
            identity = self._identity(check, table, partition, digest(record.files))
            last = record.checks.get(check.name)
            if not last or last.fingerprint != identity or (last.is_blocking and not last.passed):
                due[check] = identity
        return due

    def _identity(self, check: Check, table: Table, partition: str, judged: str) -> str:
        inputs = self._inputs(check.inputs, table, partition)
        return fingerprint(
            [check.name, check.is_blocking, check.can_be_accepted],
            _code(check.test, *check.code),
            check.settings(self.workspace, partition),
            [judged, *map(digest, inputs.values())],
        )

    def build(self, table: Table, partition: str) -> Outcome:
        """Compute the partition if it is stale, then run the checks that it has yet to pass."""
        is_stale = self.why_stale(table, partition) is not None
        checked = []
        if is_stale:
            with ExitStack() as resources:
                self._save(table, partition, self._compute(table, partition, resources))
        record = self._built(table, partition)
        if due := self.due_checks(table, partition):
            with ExitStack() as resources, measured() as cost:
                task = Task(self.workspace, table, partition, resources)
                checked = [self._check(task, check, identity) for check, identity in due.items()]
            record.cost["check_seconds"] = cost["seconds"]
            record.checks |= {result.name: result for result in checked}
            record.reported_to = ""
        declared = {check.name for check in checks_of(table)}
        if checked or record.checks.keys() - declared:
            record.checks = {name: c for name, c in record.checks.items() if name in declared}
            self._save(table, partition, record)
        return Outcome(record, is_stale, checked)

    def mark_reported(self, table: Table, partition: str, listener: str) -> None:
        self._save(table, partition, replace(self._built(table, partition), reported_to=listener))

    def _compute(self, table: Table, partition: str, resources: ExitStack) -> Record:
        recipe, last = self._recipe(table, partition), self.record(table, partition)
        settings = table.settings(self.workspace, partition)
        inputs = self._inputs(own_inputs(table), table, partition)
        task = Task(self.workspace, table, partition, resources, settings, inputs)
        if last and _same_code(last.recipe, recipe) and self._are_intact(last.files):
            task.previous = last
        record = Record(recipe, {item.name: files for item, files in inputs.items()}, {})
        with measured() as record.cost:
            if last and (changes := self._changes(task, recipe)):
                record.changed = compute.update(task, last, changes)
                record.replaced = digest(last.files)
            else:
                compute.compute(task)
        record.files, record.figures = dict(sorted(task.files.items())), task.figures
        record.run, record.checks = self._run, last.checks if last else {}
        return record

    def _changes(self, task: Task, recipe: dict[str, str]) -> dict[Input, list[str]] | None:
        """Per changed input, queries that give the touched keys; None if all must be computed."""
        last = task.previous
        if not (last and task.table.query and last.recipe == recipe):
            return None
        changes = {}
        for item, files in task.inputs.items():
            old = last.inputs.get(item.name, {})
            if old == files:
                continue
            queries = self._changed_keys(task, item, old) if task.is_sliced(item) else None
            if queries is None:
                return None
            changes[item] = queries
        return changes

    def _changed_keys(self, task: Task, item: Input, old: Files) -> list[str] | None:
        gone, come, queries = dict(old), dict(task.inputs[item]), []
        for table, partition in self._sources(item, task.table, task.partition):
            # A parent that was itself updated from the files we last read has listed its changes.
            record, folder = self._built(table, partition), f"{table.name}/{partition}/"
            was = {k.removeprefix(folder): blob for k, blob in old.items() if k.startswith(folder)}
            is_listed = table.local == task.table.local and record.replaced == digest(was)
            if is_listed and record.changed and self.objects.is_intact(record.changed):
                queries.append(compute.keys_in(self.objects.path(record.changed)))
                gone, come = (
                    {label: blob for label, blob in files.items() if not label.startswith(folder)}
                    for files in (gone, come)
                )
        gone, come = dict(gone.items() - come.items()), dict(come.items() - gone.items())
        if not self._are_intact(gone):
            return None
        if gone or come:
            paths = [list(self.objects.paths(files).values()) for files in (gone, come)]
            queries.append(item.changed_rows(*paths))
        return queries

    def _check(self, task: Task, check: Check, identity: str) -> CheckResult:
        table, partition = task.table, task.partition
        task.only = self._unjudged(check, table, partition)
        task.settings = check.settings(self.workspace, partition)
        task.inputs = self._inputs([table, *check.inputs], table, partition)
        finding = run_check(check, task)
        may_accept = check.can_be_accepted and not finding.passed
        reason = accepted_reason(self.workspace, identity) if may_accept else None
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

    def _unjudged(self, check: Check, table: Table, partition: str) -> str | None:
        """The keys that an update changed, if a local check had passed on all the others."""
        record = self._built(table, partition)
        last = record.checks.get(check.name)
        if not (check.is_local and record.replaced and record.changed and last and last.passed):
            return None
        if last.fingerprint != self._identity(check, table, partition, record.replaced):
            return None
        is_here = self.objects.is_intact(record.changed)
        return f"({compute.keys_in(self.objects.path(record.changed))})" if is_here else None

    def _recipe(self, table: Table, partition: str) -> dict[str, str]:
        return {
            "code": table_code(table),
            "engine": duckdb.__version__,
            "normalizer": _signature(table),
            "settings": fingerprint(table.settings(self.workspace, partition)),
        }

    def _sources(self, item: Input, table: Table, partition: str) -> Iterator[tuple[Table, str]]:
        for parent in item.tables:
            keys: Sequence[str] = self.partitions(parent)
            if item is _earlier(table):
                keys = keys[: keys.index(partition)]
            elif is_aligned(item, parent, table):
                keys = [partition] if partition in keys else []
            yield from ((parent, key) for key in keys)

    def _inputs(
        self, items: Iterable[Table | Input], table: Table, partition: str
    ) -> dict[Input, Files]:
        return {
            item: {
                f"{parent.name}/{key}/{label}": blob
                for parent, key in self._sources(item, table, partition)
                for label, blob in self._built(parent, key).files.items()
                if label.startswith(item.prefix)
            }
            for item in as_inputs(items)
        }

    def _built(self, table: Table, partition: str) -> Record:
        if record := self.record(table, partition):
            return record
        raise MatchdbError(f"{table.name} [{partition}] is not built yet. Run `matchdb release`.")

    def _are_intact(self, files: Files) -> bool:
        return all(map(self.objects.is_intact, files.values()))

    def _record_path(self, table: Table, partition: str) -> Path:
        return record_path(self.workspace, table.name, partition, _signature(table))

    def _save(self, table: Table, partition: str, record: Record) -> None:
        write_record(self._record_path(table, partition), record)
        self._records[table, partition] = record


def is_aligned(item: Input, parent: Table, table: Table) -> bool:
    """Whether a partition of `table` reads only the same partition of `parent`."""
    return item.reach == "local" and parent.partitioning is table.partitioning


@cache
def _earlier(table: Table) -> Input:
    return Input("earlier", (table,), columns=())


@cache
def own_inputs(table: Table) -> list[Input]:
    """A cumulative table also reads its own earlier partitions, as the input `earlier`."""
    earlier = [_earlier(table)] if table.partitioning.is_cumulative and table.inputs else []
    return [*as_inputs(table.inputs), *earlier]


@cache
def all_inputs(table: Table) -> list[Input]:
    return [*own_inputs(table), *(i for check in table.checks for i in as_inputs(check.inputs))]


@cache
def table_code(table: Table) -> str:
    """The hash of all that shapes a table's files, which its descriptions do not."""
    return fingerprint(
        _code(table.query or table.write, *table.code),
        code_fingerprint(*_COMMON_CODE),
        [(column.name, column.type) for column in table.stored_columns],
        [(item.name, item.reach, item.prefix, _code(item.select)) for item in own_inputs(table)],
        [table.key, table.split_by, table.local, table.local_as_stored, table.group_rows],
        table.partitioning.bucket,
    )


def _code(
    main: str | Path | tuple[Path, ...] | Callable[..., object] | None, *further: Path
) -> str:
    """Hash SQL text, files, or the module that defines a function."""
    main = Path(inspect.getfile(main)) if callable(main) else main
    if isinstance(main, Path | tuple):
        return code_fingerprint(*(main if isinstance(main, tuple) else [main]), *further)
    return fingerprint(main, code_fingerprint(*further))


def _signature(table: Table) -> str:
    return "+".join(getattr(normalizer.signatures(), part) for part in table.signatures)


def _same_code(one: dict[str, str], other: dict[str, str]) -> bool:
    return one | {"settings": ""} == other | {"settings": ""}
