"""What differs between two releases: in files, in rows, and in organizations."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from matchdb_assets.core.engine import Connection, records, sql_beside
from matchdb_assets.diffing.organizations import CHANGED, COMPARED, RowsNotHereError, side_by_side
from matchdb_assets.manifests import Entry, Manifest
from matchdb_assets.manifests.changes import Changes, compare
from matchdb_assets.tables.changes import CHANGES
from matchdb_assets.workspace import Workspace

N_EXAMPLES = 3
# These are reported even when there are none.
ALWAYS_COUNTED = ("added", "gone", "renamed", "moved")


@dataclass(frozen=True)
class Count:
    table: str
    # The source and class of a name or an address. An entity's class is its layer.
    source: str | None
    variant_class: str | None
    rows_old: int
    rows_new: int


@dataclass(frozen=True)
class Overlap:
    """The share of each side's rows whose EIN, source and light key the other side has too."""

    table: str
    source: str
    rows_old: int
    rows_new: int
    share_old: float | None
    share_new: float | None


@dataclass(frozen=True)
class Diff:
    old: str | None
    new: str
    summary: str
    files: Changes
    rows: list[Count]
    # These three are empty if there is no old release, or if its rows are not here.
    matched: list[Overlap] = field(default_factory=list)
    organizations: dict[str, int] = field(default_factory=dict)
    examples: list[dict[str, Any]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def diff(
    workspace: Workspace, old: Manifest | None, new: Manifest, *, is_brief: bool = False
) -> Diff:
    """A brief one leaves `matched` empty."""
    files, rows = compare(old, new), _counts(old.files if old else [], new.files)
    if not old:
        n_eins = sum(count.rows_new for count in rows if count.table == "entity")
        return Diff(None, new.build, f"The first release: {n_eins:,} organizations.", files, rows)
    try:
        with side_by_side(workspace, old, new) as con:
            matched = [] if is_brief else list(_matched(con, rows))
            found = dict(con.execute("SELECT change, count(*) FROM changed GROUP BY 1").fetchall())
            first = f"row_number() OVER (PARTITION BY change ORDER BY ein) <= {N_EXAMPLES}"
            examples = records(con, CHANGED.replace("ORDER BY", f"QUALIFY {first} ORDER BY"))
    except RowsNotHereError as error:
        summary = f"Tables that differ: {len(files.tables)}."
        return Diff(old.build, new.build, summary, files, rows, notes=[str(error)])
    organizations = {
        change: found.get(change, 0) for change in (*ALWAYS_COUNTED, *filter(found.get, CHANGES))
    }
    words = ", ".join(f"{n:,} {change}" for change, n in organizations.items())
    summary = f"Organizations: {words}." if files.tables else "Their files are the same."
    return Diff(old.build, new.build, summary, files, rows, matched, organizations, examples)


def _counts(old: list[Entry], new: list[Entry]) -> list[Count]:
    """Files are cut by source and class, so manifests hold these counts."""
    before, after = Counter[tuple[str, str, str]](), Counter[tuple[str, str, str]]()
    for counts, entries in ((before, old), (after, new)):
        for entry in entries:
            source, _, variant_class = (entry.label * (entry.table in COMPARED)).rpartition(".")
            counts[entry.table, source, variant_class] += entry.rows
    return [
        Count(key[0], key[1] or None, key[2] or None, before[key], after[key])
        for key in sorted(before.keys() | after.keys())
    ]


def _matched(con: Connection, rows: list[Count]) -> Iterator[Overlap]:
    unmatched = records(con, sql_beside(__file__, "unmatched.sql"))
    alone = Counter({(row["table"], row["source"], row["side"]): row["n"] for row in unmatched})
    for table, source in dict.fromkeys((c.table, c.source) for c in rows if c.source):
        counts = [count for count in rows if (count.table, count.source) == (table, source)]
        n_old, n_new = sum(c.rows_old for c in counts), sum(c.rows_new for c in counts)
        share_old = 1 - alone[table, source, "old"] / n_old if n_old else None
        share_new = 1 - alone[table, source, "new"] / n_new if n_new else None
        yield Overlap(table, source, n_old, n_new, share_old, share_new)
