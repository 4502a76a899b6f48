"""What Dagster is told about a built partition."""

from collections.abc import Iterable
from typing import Any

import dagster as dg

from matchdb_assets.store.records import CheckResult, Record
from matchdb_assets.store.table import Table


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


def blocked(table: Table, partition: str, blockers: Iterable[CheckResult]) -> str:
    """Say which checks stop the release, on what rows, and what to do."""
    declared = {check.name: check for check in table.checks}
    lines = []
    for result in blockers:
        name, check = f"{table.name}.{result.name}", declared.get(result.name)
        lines.append(f"The check {name} [{partition}] failed. {check.description if check else ''}")
        lines += [f"  {result.note}"] if result.note else []
        lines += ["  " + ", ".join(f"{k}={v}" for k, v in row.items()) for row in result.rows[:5]]
        if check and check.can_be_accepted:
            lines.append(f"  If this is expected: matchdb accept {name} --reason TEXT")
    return "\n".join([*lines, "The current release is as it was."])
