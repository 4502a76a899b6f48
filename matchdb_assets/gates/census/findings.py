"""A verdict on a few counts."""

from collections.abc import Iterable, Mapping

from matchdb_assets.store.checks import N_ROWS_SHOWN
from matchdb_assets.store.table import Verdict

Finding = Mapping[str, object]
# Below this many rows, a share or an absence says nothing.
MIN_ROWS = 100


def verdict(findings: Iterable[Finding], advice: str = "") -> Verdict:
    rows = [{k: None if v is None else str(v) for k, v in row.items()} for row in findings]
    note = f"Findings: {len(rows):,}. {advice}".strip() if rows else ""
    return Verdict(not rows, note, {"offending_rows": len(rows)}, rows[:N_ROWS_SHOWN])
