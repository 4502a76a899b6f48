"""The candidate: what is built now, as a manifest."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import cast
from urllib.parse import urlsplit

from matchdb_assets import manifests
from matchdb_assets.catalog import all_tables, installed_schema
from matchdb_assets.manifests import Entry, ListedCheck, ListedPin, Manifest
from matchdb_assets.pins.index import Pin, applied_pins, enabled_sources
from matchdb_assets.references.spec import EDITIONS
from matchdb_assets.sources import source_named
from matchdb_assets.store import graph
from matchdb_assets.store.builder import Builder
from matchdb_assets.store.records import Record, digest
from matchdb_assets.store.table import Table
from matchdb_assets.workspace import Workspace


def built(builder: Builder) -> Iterator[tuple[Table, str, Record]]:
    """The candidate: each partition that has been built, in pipeline order."""
    for table, partition in graph.partitions_of(builder, all_tables().values()):
        if record := builder.record(table, partition):
            yield table, partition, record


def entries(builder: Builder, *, published: bool) -> list[Entry]:
    found = [
        Entry(table.name, partition, label, **vars(blob))
        for table, partition, record in built(builder)
        for label, blob in record.files.items()
        if table.is_published == published
    ]
    return sorted(found, key=lambda entry: entry.path)


def check_results(builder: Builder) -> list[ListedCheck]:
    """Each check's last result, with the digest of the files that it judged."""
    return [
        {
            **cast(ListedCheck, vars(result)),
            "name": f"{table.name}.{result.name}",
            "asset": table.name,
            "partition": partition,
            "digest": digest(record.files),
        }
        for table, partition, record in built(builder)
        for result in record.checks.values()
    ]


def listed_pins(workspace: Workspace) -> list[ListedPin]:
    sources = enabled_sources(workspace)
    return [_listed(pin) for source in sources for pin in applied_pins(workspace, source)]


def _listed(pin: Pin) -> ListedPin:
    """A pin without the addresses that are the maintainer's own: paths, mirrors, signed links."""
    home, fields = urlsplit(source_named(pin.source).upstream.url), asdict(pin)
    del fields["posting"]
    for file in fields["files"]:
        url = urlsplit(file["url"])
        if (url.scheme, url.netloc, url.query) != (home.scheme, home.netloc, ""):
            file["url"] = None
    return cast(ListedPin, fields | {"files": list(fields["files"])})


def candidate(builder: Builder) -> Manifest:
    """The manifest of what is built now, whether or not it may be released."""
    workspace = builder.workspace
    left = [
        table.name
        for table in all_tables().values()
        if len(builder.partitions(table)) < len(table.partitions(workspace))
    ]
    unidentified = Manifest(
        is_sample=workspace.config.is_sample,
        signatures=manifests.installed_signatures(),
        references={label: spec.hash for label, spec in EDITIONS.items() if not left},
        pins=listed_pins(workspace),
        checks=check_results(builder),
        files=entries(builder, published=True),
        schema=installed_schema(),
        left_for_later=sorted(left),
    )
    return manifests.identified(unidentified, previous=_previous(workspace, unidentified))


def _previous(workspace: Workspace, new: Manifest) -> str | None:
    """A release that only adds what `setup` left takes its place, so `diff` still shows a month."""
    current = manifests.read_current(workspace)
    if (
        current
        and current.pins == new.pins
        and set(new.left_for_later) < set(current.left_for_later)
    ):
        return current.previous
    return current.build if current else None
