"""Deriving a fetched release's keys again, by the installed normalizer."""

import logging
from collections import defaultdict
from contextlib import ExitStack
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache, cached_property
from typing import TYPE_CHECKING

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.ledger.tables import LEDGERS, PINS
from matchdb_assets.release import manifest as manifests
from matchdb_assets.release.adoption import installed
from matchdb_assets.release.catalog import all_tables
from matchdb_assets.release.manifest import Entry, Manifest
from matchdb_assets.release.reading import Release
from matchdb_assets.remote.downloading import download
from matchdb_assets.remote.reading import Remote
from matchdb_assets.store import compute, graph
from matchdb_assets.store.inputs import is_aligned, own_inputs
from matchdb_assets.store.objects import Files, Objects
from matchdb_assets.store.table import Input, Table
from matchdb_assets.store.task import Task
from matchdb_assets.workspace import Workspace

if TYPE_CHECKING:
    from matchdb_assets.workspace.config import Config

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Rekeyed:
    build: str
    # The published build that it was made from.
    origin: str
    signatures: dict[str, str]
    references: list[str]
    # The published tables that were made again.
    tables: list[str]


class _Copy(Workspace):
    """Steps ask their workspace for its settings, and a fetched copy need have none."""

    @cached_property
    def config(self) -> "Config":
        from matchdb_assets.workspace.config import Config

        return Workspace(self.root).config if self.config_path.exists() else Config()


def rekey(release: Release) -> Rekeyed:
    """Make again, by the maintainer's own steps, all that the moved signatures reach.

    The result becomes the current release, under a new id. The caller holds the lock.
    """
    workspace, old, new = release.workspace, release.manifest, installed()
    origin = old.rekeyed_from or old.build
    moved = frozenset(part for part in new if old.signatures.get(part) != new[part])
    editions = [label for label in old.references if _has_bundle(release, label)]
    if not moved:
        return Rekeyed(old.build, origin, new, editions, [])
    if release.was_built_here:
        raise MatchdbError(f"{old.build} was built here. Run `matchdb normalizer adopt`.")
    if release.is_of_first_format:
        # Today's steps read a reference in pieces, so it is compiled again as for a new name rule.
        moved |= {"name"}
    kept = [e for e in old.files if e.partition in editions or e.partition not in old.references]
    files: dict[str, dict[str, Files]] = defaultdict(lambda: defaultdict(dict))
    for entry in kept:
        files[entry.table][entry.partition][entry.label] = entry.blob
    rekeyed = [t for t in all_tables().values() if t.name in files and _is_reached(t, moved)]
    steps = _steps(rekeyed)
    read = {parent.name for table in steps for parent in _parents(table)}
    _bring(release, origin, [e for e in kept if e.table in read - {t.name for t in steps}])
    copy = _Copy(workspace.root)
    for table in steps:
        logger.info(f"Deriving {table.name}")
        keys = files[table.name] if table.is_published else table.partitioning.keys_in(copy)
        files[table.name] = {key: _computed(copy, table, key, files) for key in list(keys)}
    entries = [
        Entry(name, partition, label, **vars(blob))
        for name in {entry.table for entry in kept}
        for partition, found in files[name].items()
        for label, blob in found.items()
    ]
    manifest = _manifest(old, sorted(entries, key=lambda entry: entry.path), origin)
    manifests.write_manifest(workspace, manifest)
    manifests.point_at(workspace, manifest.build)
    return Rekeyed(manifest.build, origin, new, editions, sorted(table.name for table in rekeyed))


def _has_bundle(release: Release, label: str) -> bool:
    """Editions may share files, so one that was never fetched can have some."""
    entries = [entry for entry in release.manifest.files if entry.partition == label]
    return bool(entries) and all(map(release.is_here, entries))


def _parents(table: Table) -> list[Table]:
    return [p for item in own_inputs(table) for p in item.tables]


@cache
def _can_be_made(table: Table) -> bool:
    is_ledger = table in LEDGERS or table in PINS
    return not is_ledger and all(p.is_published or _can_be_made(p) for p in _parents(table))


@cache
def _is_reached(table: Table, moved: frozenset[str]) -> bool:
    return _can_be_made(table) and (
        not moved.isdisjoint(table.signatures)
        or any(_is_reached(parent, moved) for parent in _parents(table))
    )


def _steps(rekeyed: list[Table]) -> list[Table]:
    """The tables, and the unpublished ones that they read, each after its parents."""
    found, waiting = set(), list(rekeyed)
    while waiting:
        found.add(table := waiting.pop())
        waiting += [parent for parent in _parents(table) if not parent.is_published]
    return [table for stage in graph.stages(list(found)) for table in stage]


def _bring(release: Release, origin: str, entries: list[Entry]) -> None:
    """A bundle lacks some of the text that its keys are made from, which the tranches have."""
    workspace = release.workspace
    missing = manifests.distinct(entry for entry in entries if not release.is_here(entry))
    if missing and (remote := manifests.last_remote(workspace)):
        logger.info(f"Keys are derived from the tranches of {origin}, and some are not here yet.")
        download(workspace, Remote(remote), missing, Objects(workspace).keep)
    for entry in entries:
        release.path(entry)


def _computed(
    workspace: Workspace, table: Table, partition: str, files: dict[str, dict[str, Files]]
) -> Files:
    def files_of(item: Input) -> Files:
        return {
            f"{parent.name}/{key}/{label}": blob
            for parent in item.tables
            for key, found in files[parent.name].items()
            if key == partition or not is_aligned(item, parent, table)
            for label, blob in found.items()
            if label.startswith(item.prefix)
        }

    inputs = {item: files_of(item) for item in own_inputs(table)}
    with ExitStack() as resources:
        settings = table.settings(workspace, partition)
        task = Task(workspace, table, partition, resources, settings, inputs)
        compute.compute(task)
    return task.files


def _manifest(old: Manifest, files: list[Entry], origin: str) -> Manifest:
    """The checks stay behind, since they judged other files."""
    now, content_hash = datetime.now(UTC), manifests.content_hash(files, installed(), old.is_sample)
    return replace(
        old,
        build=f"{now:%Y-%m-%d}-{content_hash[:8]}",
        content_hash=content_hash,
        built_at=now.isoformat(timespec="seconds"),
        versions=manifests.installed_versions(),
        signatures=installed(),
        checks=[],
        files=files,
        previous=old.build,
        rekeyed_from=origin,
    )
