"""Judging the pins. What the current release has was judged then, and is not raised again."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from matchdb_assets.core.engine import path_literal, records
from matchdb_assets.gates.census.findings import MIN_ROWS, Finding, verdict
from matchdb_assets.gates.current import candidate_pins, current_release
from matchdb_assets.sources import source_named
from matchdb_assets.store.step import Step
from matchdb_assets.store.table import Verdict, no_rows

# A version is short if it keeps less than this share of the last one's rows, and loses this many.
LEAST_KEPT_SHARE = 0.6
MIN_ROWS_LOST = 20


@dataclass(frozen=True)
class Counted:
    source: str
    part: str | None
    seq: int
    version: str
    n_rows: int
    n_kept: int
    filled: dict[str, int]

    @property
    def label(self) -> str:
        return " ".join(filter(None, [self.source, self.version, self.part]))

    def share(self, column: str) -> float:
        return self.filled.get(column, 0) / self.n_rows


def from_summaries(step: Step) -> str:
    paths = step.objects.paths(step.files_of("summary")).values()
    if not paths:
        return no_rows(step.table.columns)
    columns = {column.name: column.type for column in step.table.columns} | {"n_skipped": "BIGINT"}
    return f"""
        SELECT * REPLACE (n_rows - n_skipped AS n_kept)
        FROM read_json(
            [{", ".join(map(path_literal, paths))}], columns = {columns}, hive_partitioning = false
        )
    """


def chains(step: Step) -> list[list[Counted]]:
    """The versions of each source and year, oldest first."""
    found = defaultdict(list)
    for row in records(step.con, "FROM pin_census ORDER BY source, part, seq"):
        found[row["source"], row["part"]].append(Counted(**row))
    return list(found.values())


def _keys(pins: Iterable[Mapping[str, Any]]) -> set[tuple[str, str, str | None]]:
    return {(pin["source"], pin["version"], pin["part"]) for pin in pins}


def _released(step: Step) -> list[dict[str, Any]]:
    release = current_release(step.workspace)
    return release.pins if release else []


def _new_versions(step: Step) -> Iterator[tuple[Counted | None, Counted]]:
    """Each unreleased newest version, after the released one, or else the one before it."""
    step.bind()
    released = _keys(_released(step))
    for *earlier, newest in chains(step):
        if not _keys([vars(newest)]) <= released:
            known = [pin for pin in earlier if _keys([vars(pin)]) <= released] or earlier
            yield known[-1] if known else None, newest


def all_are_loaded(step: Step) -> Verdict:
    step.bind()
    loaded = _keys(records(step.con, "SELECT source, version, part FROM source_vintage"))
    return verdict(
        {"pin": " ".join(filter(None, key)), "is": "not enabled" if key in loaded else "not loaded"}
        for key in sorted(loaded ^ _keys(candidate_pins(step.workspace)), key=str)
    )


def sources_are_pinned(step: Step) -> Verdict:
    unpinned = [name for name, version in step.workspace.config.sources.items() if not version]
    advice = f"The release lacks {', '.join(unpinned)}. Run `matchdb update`."
    return verdict(({"source": name} for name in unpinned), advice)


def years_are_unbroken(step: Step) -> Verdict:
    gaps = _gaps(candidate_pins(step.workspace)) - _gaps(_released(step))
    findings = [{"source": source, "missing_year": year} for source, year in sorted(gaps)]
    return verdict(findings, "Pin each with `matchdb pin SOURCE VERSION --part YEAR`.")


def _gaps(pins: Iterable[Mapping[str, Any]]) -> set[tuple[str, int]]:
    years = defaultdict(set)
    for pin in pins:
        if pin["part"]:
            years[pin["source"]].add(int(pin["part"]))
    return {
        (source, year)
        for source, had in years.items()
        for year in range(min(had), max(had))
        if year not in had
    }


def none_has_shrunk(step: Step) -> Verdict:
    """A snapshot is spared: it is held against its last month when it is pinned."""
    findings = [
        {"pin": new.label, "rows": new.n_kept, "last_version": old.version, "had": old.n_kept}
        for old, new in _new_versions(step)
        if old
        and source_named(new.source).kind != "snapshot"
        and new.n_kept < LEAST_KEPT_SHARE * old.n_kept
        and old.n_kept - new.n_kept >= MIN_ROWS_LOST
    ]
    return verdict(findings, "If a file is incomplete, `matchdb unpin` it.")


def columns_are_filled(step: Step) -> Verdict:
    findings = [found for old, new in _new_versions(step) for found in _sparse_columns(old, new)]
    return verdict(findings, "A column may have been renamed or emptied upstream.")


def _sparse_columns(old: Counted | None, new: Counted) -> Iterator[Finding]:
    if new.n_rows < MIN_ROWS:
        return
    source = source_named(new.source)
    for column, headers in source.layout.columns.items():
        least = source.fill.get(column, 0)
        if old and old.filled.get(column, 0) >= MIN_ROWS:
            least = max(least, old.share(column) / 2)
        if new.share(column) < least:
            shares = {"filled": f"{new.share(column):.1%}", "at_least": f"{least:.1%}"}
            yield {"pin": new.label, "column": headers[0], **shares}
