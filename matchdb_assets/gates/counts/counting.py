"""The rows of each table, and whether they are those that the enabled sources should give."""

from collections import Counter
from collections.abc import Iterable, Iterator

from matchdb_assets.core.engine import literal, records
from matchdb_assets.gates.counts.faults import MIN_ROWS, Fault, finding
from matchdb_assets.gates.counts.pins import chains
from matchdb_assets.manifests import FAMILY_TABLES
from matchdb_assets.sources import source_named
from matchdb_assets.sources.facts import (
    DISCLOSURE,
    NARRATIVE,
    NOTICE,
    OBS,
    REGISTRATION,
    WEB_ADDRESS,
)
from matchdb_assets.sources.source import Source
from matchdb_assets.store.objects import origin_of
from matchdb_assets.store.table import Finding
from matchdb_assets.store.task import Task

Counts = Counter[tuple[str, str]]

# The tables that have rows whenever a source states the fact.
FED_BY = {
    OBS: (
        "entity",
        "name",
        "name_derived",
        "name_compact",
        "address",
        "address_derived",
        "address_compact",
        "source_vintage",
    ),
    DISCLOSURE: ("filed_relation",),
    NARRATIVE: ("orgtext",),
    NOTICE: ("entity_event",),
}
# A few organizations need have no relatives. So many must.
N_ORGANIZATIONS_WITH_KIN = 100_000
KIN_TABLES = ("group_relation", "entity_group", "shared_key", "family")
# A year of fewer rows may have none with a name.
MIN_ROWS_A_YEAR = 10


def counted(files: Iterable[tuple[str, str, int]]) -> Counts:
    """Rows by table and split, from each file's table, label and rows."""
    counts = Counts()
    for table, label, n_rows in files:
        counts[table, label.partition("/")[0]] += n_rows
    return counts


def from_files(task: Task) -> str:
    files = task.files_of("database") | task.files_of("logs")
    origins = {origin_of(path): blob for path, blob in files.items()}
    counts = counted((origin.table, origin.label, blob.rows) for origin, blob in origins.items())
    rows = [f"({literal(table)}, {literal(split)}, {n})" for (table, split), n in counts.items()]
    return f"FROM (VALUES {', '.join(rows)}) AS census (table_name, cut, n_rows)"


def candidate_counts(task: Task) -> Counts:
    task.bind()
    return counted(task.con.execute("FROM census").fetchall())


def totals(counts: Counts) -> Counter[str]:
    found = Counter[str]()
    for (table, _), n_rows in counts.items():
        found[table] += n_rows
    return found


def tables_are_filled(task: Task) -> Finding:
    return finding(_unfilled(task, candidate_counts(task)))


def _unfilled(task: Task, counts: Counts) -> Iterator[Fault]:
    n_rows, n_kept = totals(counts), Counter[Source]()
    for *_, newest in chains(task):
        n_kept[source_named(newest.source)] += newest.n_kept
    # A table that is not split has a file even when it is empty.
    left = () if "shared_key" in n_rows else FAMILY_TABLES
    with_sites = {row["source"] for row in records(task.con, "SELECT DISTINCT source FROM website")}
    for source, n in n_kept.items():
        stated = [
            f for f in source.facts if min(n, counts[f"{source.name}_ledger", f.name]) >= MIN_ROWS
        ]
        for fact in stated:
            # Without a layer, a source speaks only of the organizations that another one lists.
            if fact is not OBS or lists_organizations(source):
                empty = [t for t in FED_BY.get(fact, ()) if not n_rows[t] and t not in left]
                yield from ({"empty": table, "fed_by": source.name} for table in empty)
        if WEB_ADDRESS in stated and source.tag.name not in with_sites:
            yield {"empty": f"website, for {source.tag.name}", "fed_by": source.name}
    if counts["entity", "bmf_active"] >= N_ORGANIZATIONS_WITH_KIN:
        empty = [table for table in KIN_TABLES if not n_rows[table] and table not in left]
        yield from ({"empty": table, "fed_by": "the BMF"} for table in empty)


def lists_organizations(source: Source) -> bool:
    return bool(source.layer) or REGISTRATION in source.facts


def years_are_covered(task: Task) -> Finding:
    task.bind()
    spans = task.con.execute("""
        SELECT DISTINCT 'name', source, first_year, last_year FROM name WHERE last_year > 0
        UNION ALL
        SELECT DISTINCT 'filed_relation', source, first_year, last_year
        FROM filed_relation WHERE last_year > 0
    """).fetchall()
    covered = {(t, tag, year) for t, tag, first, last in spans for year in range(first, last + 1)}
    return finding(
        {"table": table, "source": tag, "lacks": newest.part, "pin": newest.label}
        for *_, newest in chains(task)
        if newest.part and newest.part.isdigit() and newest.n_kept >= MIN_ROWS_A_YEAR
        for table, tag in _dated_rows(source_named(newest.source))
        if (table, tag, int(newest.part)) not in covered
    )


def _dated_rows(source: Source) -> Iterator[tuple[str, str]]:
    """The tables in which each year of a source must show, with its tag there."""
    if OBS in source.facts and source.layer:
        yield "name", source.tag.name
    if source.settings.get("relation") == "group_member":
        yield "filed_relation", source.settings["edge_tag"]
