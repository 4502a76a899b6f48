"""Ranges of keys, so that work which is local to a key takes bounded memory at any size."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from matchdb_assets.core.engine import Connection, identifier, literal, path_literal

# Of the largest input. So many take about a gigabyte in the hungriest query.
ROWS_PER_RANGE = 1_500_000


@dataclass(frozen=True)
class KeyRange:
    column: str = ""
    start: str | None = None
    stop: str | None = None

    def holds(self, column: str | None = None) -> str:
        """SQL that is true of the range's rows. Files are sorted, so it skips most of each."""
        key = identifier(column or self.column)
        tests = [(">=", self.start), ("<", self.stop)]
        return " AND ".join(f"{key} {op} {literal(at)}" for op, at in tests if at) or "true"


def key_ranges(
    con: Connection, paths: Sequence[Path], column: str, n_rows: int, per_range: int | None = None
) -> list[KeyRange]:
    """Ranges that cover every key, in order, and share `n_rows` as the files' rows are spread."""
    n_ranges = -(-n_rows // (per_range or ROWS_PER_RANGE))
    if n_ranges < 2:
        return [KeyRange(column)]
    # Half of a row group's rows are counted at each of its ends. Statistics are text, so the
    # length comes first, by which numbers sort too.
    starts = con.execute(
        f"""WITH ends AS (
                SELECT unnest([stats_min_value, stats_max_value]) AS key, row_group_num_rows AS n
                FROM parquet_metadata([{", ".join(map(path_literal, paths))}])
                WHERE path_in_schema = $column
            ),
            placed AS (
                SELECT key, sum(n) OVER by_key * $n_ranges // (sum(n) OVER () + 1) AS place
                FROM ends WHERE key IS NOT NULL
                WINDOW by_key AS (ORDER BY strlen(key), key)
            )
            SELECT DISTINCT ON (place) key FROM placed WHERE place > 0
            ORDER BY place, strlen(key), key""",
        {"n_ranges": n_ranges, "column": column},
    ).fetchall()
    bounds = [None, *(start for (start,) in starts), None]
    return [KeyRange(column, start, stop) for start, stop in pairwise(bounds)]
