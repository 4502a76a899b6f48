"""Each source's pin and ledger assets, made from its declaration."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Literal

from matchdb_assets.ledger import applying, listing
from matchdb_assets.ledger.log import FactInput, log_columns, log_name
from matchdb_assets.pins.index import applied_pins
from matchdb_assets.sources import all_sources
from matchdb_assets.sources.facts import Fact
from matchdb_assets.sources.source import Source
from matchdb_assets.store.partitioning import Partitioning
from matchdb_assets.store.table import Check, Column, Input, Table
from matchdb_assets.workspace import Workspace

HERE = Path(__file__).parent


@cache
def source_partitioning(source: Source) -> Partitioning:
    """By tax year or by zip if the source comes in such parts, else by version."""

    def keys(workspace: Workspace) -> list[str]:
        found = list(dict.fromkeys(map(applying.partition_of, applied_pins(workspace, source))))
        return sorted(found) if source.has_parts else found

    return Partitioning(source.name, keys, is_cumulative=not source.has_parts)


@cache
def pin_table(source: Source) -> Table:
    def settings(workspace: Workspace, partition: str) -> Mapping[str, object]:
        pins = applying.chain(workspace, source, partition)
        own = [pin.identity for pin in pins if applying.partition_of(pin) == partition]
        return {"source": source.name, "pins": own}

    def lost(workspace: Workspace, partition: str) -> Mapping[str, object]:
        return {"lost": listing.lost_files(workspace, source, partition)}

    return Table(
        name=f"{source.name}_pin",
        group="pins",
        grain=f"One row per pinned file. {source.description} From: {source.publisher}.",
        key=(),
        columns=(
            Column("version", "VARCHAR", "The version, with +2, +3... for a rewritten file."),
            Column("part", "VARCHAR", "The year or the zip, for a source that comes in parts."),
            Column("name", "VARCHAR", "The file's name."),
            Column("url", "VARCHAR", "Where it was read."),
            Column("modified", "VARCHAR", "When upstream last wrote it."),
            Column("etag", "VARCHAR", "Upstream's ETag."),
            Column("size", "BIGINT", "Its bytes."),
            Column("md5", "VARCHAR", "Its checksum."),
        ),
        partitioning=source_partitioning(source),
        write=listing.list_pins,
        settings=settings,
        checks=(
            Check(
                "files_present",
                "Each pinned file is in the workspace, at its size.",
                listing.files_are_present,
                settings=lost,
            ),
        ),
        is_published=False,
    )


@cache
def ledger_table(source: Source) -> Table:
    return Table(
        name=f"{source.name}_ledger",
        group="ledger",
        grain=f"One row per statement that a pin of {source.name} opened, closed or revived.",
        key=(),
        columns=log_columns(source.facts[0]),
        partitioning=source_partitioning(source),
        inputs=(Input("pins", (pin_table(source),), columns=()),),
        write=partial(applying.apply_pins, source),
        checks=(
            Check(
                "malformed_rows",
                "At most 0.1% of the file's rows, or of a zip's members, could not be read.",
                listing.few_rows_are_malformed,
                can_be_accepted=True,
            ),
        ),
        is_published=False,
    )


LEDGERS = tuple(map(ledger_table, all_sources().values()))
PINS = tuple(map(pin_table, all_sources().values()))


def facts(
    fact: Fact,
    reach: Literal["local", "whole"] = "local",
    *,
    where: Callable[[Source], bool] = lambda source: True,
) -> FactInput:
    """A fact as an input: its rows from every source that states it, with the log's columns."""
    stating = [
        (source, log_name(fact, None if each is source else each))
        for source in all_sources().values()
        for each in source.with_carried
        if fact in each.facts and where(each)
    ]
    tables = tuple(dict.fromkeys(ledger_table(source) for source, _ in stating))
    prefixes = tuple(sorted({f"{name}/" for _, name in stating}))
    return FactInput(fact.name, tables, log_columns(fact), reach, prefix=prefixes)


def pinned_sources(source: Source) -> list[Source]:
    """The sources whose pins give this one's rows: itself, and the archives that carry it."""
    return [each for each in all_sources().values() if source in each.with_carried]


def is_given(source: Source, workspace: Workspace) -> bool:
    return any(each.name in workspace.config.sources for each in pinned_sources(source))


@cache
def parts_with(source: Source) -> Partitioning:
    """By each year of a source, and by each archive that carries it."""
    united = tuple(map(source_partitioning, pinned_sources(source)))

    def keys(workspace: Workspace) -> list[str]:
        return [key for each in united for key in each.keys_in(workspace)]

    return Partitioning("_and_".join(each.name for each in united), keys, unites=united)


SUMMARIES = Input("summary", LEDGERS, columns=(), reach="whole", prefix="summary/")
PRIVATE_LEDGERS = tuple(ledger_table(each) for each in all_sources().values() if each.is_private)
PUBLIC_SUMMARIES = replace(SUMMARIES, tables=tuple(t for t in LEDGERS if t not in PRIVATE_LEDGERS))
SKIPPED = Input(
    "skipped",
    LEDGERS,
    columns=(
        Column("source", "VARCHAR", "The source."),
        Column("release_id", "VARCHAR", "The pin."),
        Column("rule", "VARCHAR", "Why the row was not loaded."),
        Column("file", "VARCHAR", "The pinned file."),
        Column("line", "BIGINT", "The line, for a malformed row."),
        Column("detail", "VARCHAR", "The row's loaded columns, or what is malformed about it."),
    ),
    reach="whole",
    prefix="skipped/",
)
