"""The hashes by which a stored partition, or a check's result, is known to be up to date."""

import importlib
from collections.abc import Iterable
from functools import cache, partial

import duckdb

from matchdb_assets import normalizer
from matchdb_assets.core import sessions
from matchdb_assets.core.fingerprint import fingerprint
from matchdb_assets.store import compute
from matchdb_assets.store.code.memo import remembered
from matchdb_assets.store.code.reach import Code, code_of, members
from matchdb_assets.store.inputs import own_inputs
from matchdb_assets.store.table import Check, Input, Table, as_inputs
from matchdb_assets.store.task import Task
from matchdb_assets.workspace import Workspace


def recipe(workspace: Workspace, table: Table, partition: str) -> dict[str, str]:
    """All that shapes a partition's files, apart from its inputs."""
    return {
        "code": table_code(table),
        "engine": duckdb.__version__,
        "normalizer": normalizer_signature(table),
        "settings": fingerprint(table.settings(workspace, partition)),
    }


def normalizer_signature(table: Table) -> str:
    return "+".join(getattr(normalizer.signatures(), part) for part in table.signatures)


def table_code(table: Table) -> str:
    return remembered(table.name, lambda: _with_store(_own_code(table)))


def check_code(table: Table, check: Check) -> str:
    return remembered(f"{table.name}.{check.name}", lambda: _with_store(_check_code(check)))


def _with_store(code: Code) -> str:
    return fingerprint(_store_code().digest, code.digest)


def import_code(tables: Iterable[Table]) -> None:
    """Import all that the tables and their checks would import as they run.

    Two threads that import at once can be handed a module that is only half run.
    """
    for table in set(tables):
        for module in remembered(f"{table.name} imports", partial(_late_imports, table)).split():
            importlib.import_module(module)


def _late_imports(table: Table) -> str:
    codes = (_store_code(), _own_code(table), *map(_check_code, table.checks))
    return " ".join(module for code in codes for module in sorted(code.late_imports))


@cache
def _store_code() -> Code:
    """What has a hand in every table. The normalizer has one only where it is used."""
    return code_of(
        *(compute.compute, compute.update, members(Task), Table, sessions.fresh_database),
        leaving_out=[normalizer.install],
    )


@cache
def _own_code(table: Table) -> Code:
    return code_of(
        [table.name, table.query, table.write, table.stored_columns, table.key, table.split_by],
        [table.local, table.local_as_stored, table.group_rows, table.partitioning.bucket],
        normalizer.install if table.signatures else None,
        [_reading_of(item) for item in own_inputs(table)],
    )


@cache
def _check_code(check: Check) -> Code:
    return code_of(
        [check.name, check.test, check.is_blocking, check.can_be_accepted],
        [_reading_of(item) for item in as_inputs(check.inputs)],
    )


def _reading_of(item: Input) -> list[object]:
    """How an input is read. How it was made shows in its content."""
    return [item.name, item.columns, item.reach, item.prefix, members(type(item))]
