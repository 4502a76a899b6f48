"""What Dagster is told about a built partition."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import dagster as dg

from matchdb_assets.ledger.tables import PINS
from matchdb_assets.release.catalog import all_tables
from matchdb_assets.release.manifest import Manifest
from matchdb_assets.store.graph import parents_of
from matchdb_assets.store.records import CheckResult, Record
from matchdb_assets.store.table import Table

UPSTREAM = "upstream"
CURRENT_RELEASE = "current_release"

if TYPE_CHECKING:
    Result = dg.MaterializeResult[Any]
else:
    # Dagster takes only the bare class as the annotation of an asset that has checks.
    Result = dg.MaterializeResult


def parent_names(table: Table) -> list[str]:
    return [UPSTREAM] if table in PINS else [parent.name for parent in parents_of(table)]


def last_tables() -> list[str]:
    """The tables that no other reads."""
    read = {parent for table in all_tables().values() for parent in parents_of(table)}
    return [name for name, table in all_tables().items() if table not in read]


def provenance(
    instance: dg.DagsterInstance, data_version: str, code_version: str, parents: Iterable[str]
) -> dict[str, str]:
    """The tags that an asset's own run would get, without which the UI judges it by the clock.

    A partitioned parent is looked up as of the event pointer; the upstream has no version.
    """
    now = str(instance.event_log_storage.get_maximum_record_id() or 0)
    tags = {"dagster/data_version": data_version, "dagster/code_version": code_version}
    for parent in parents:
        tags[f"dagster/input_data_version/{parent}"] = "INITIAL"
        tags[f"dagster/input_event_pointer/{parent}"] = now
    return tags


def release_fields(manifest: Manifest) -> dict[str, Any]:
    return {
        "build": manifest.build,
        "files": len(manifest.files),
        "bytes": sum(entry.bytes for entry in manifest.files),
    }


def document_fields(path: Path) -> dict[str, Any]:
    shown = {"text": dg.MetadataValue.md(path.read_text("utf-8"))} if path.suffix == ".md" else {}
    return {"path": dg.MetadataValue.path(path), **shown}


def figures(record: Record) -> dict[str, Any]:
    return {
        "dagster/partition_row_count": record.rows,
        "bytes": record.bytes,
        "files": len(record.files),
        "is_update": record.replaced is not None,
        **record.figures,
        **record.cost,
    }


def check_fields(result: CheckResult) -> dict[str, Any]:
    """The fields that a check's result and its evaluation share."""
    metadata: dict[str, Any] = dict(result.figures)
    if result.rows:
        # A table, not Markdown, so that the data stays text.
        metadata["rows"] = dg.MetadataValue.table(
            [dg.TableRecord(dict(row)) for row in result.rows]
        )
    if result.accepted:
        metadata["accepted_because"] = dg.MetadataValue.text(result.accepted)
    return {
        "check_name": result.name,
        "passed": result.passed,
        "metadata": metadata,
        "description": result.note or None,
        "severity": dg.AssetCheckSeverity("ERROR" if result.is_blocking else "WARN"),
    }


def faults(table: Table, partition: str, blockers: Iterable[CheckResult]) -> Iterator[str]:
    """For each check that stops the release: on what rows, and what to do."""
    declared = {check.name: check for check in table.checks}
    for result in blockers:
        name, check = f"{table.name}.{result.name}", declared.get(result.name)
        lines = [f"The check {name} [{partition}] failed. {check.description if check else ''}"]
        lines += [f"  {result.note}"] if result.note else []
        lines += ["  " + ", ".join(f"{k}={v}" for k, v in row.items()) for row in result.rows[:5]]
        if check and check.can_be_accepted:
            lines.append(f"  If this is expected: matchdb accept {name} --reason TEXT")
        yield "\n".join(lines)


def blocked(found: Iterable[str]) -> str:
    return "\n".join([*sorted(found), "The current release is as it was."])
