"""Reclaiming what no kept release and no current record needs. Pins and the ledger always stay."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from matchdb_assets import databases, manifests
from matchdb_assets.catalog import all_tables
from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.core.files import remove
from matchdb_assets.ledger.tables import LEDGERS, PINS
from matchdb_assets.manifests import Manifest
from matchdb_assets.store.builder import Builder
from matchdb_assets.store.records import is_record, read_record
from matchdb_assets.workspace import Workspace
from matchdb_assets.workspace.folder import IN_USE, is_held

# Even in its own folders, matchdb deletes only what is named as it names things.
SCRATCH_PATTERN = r"tmp\w{8}|spill-[0-9a-f]{32}|[0-9a-f]{32}\.parquet"


@dataclass(frozen=True)
class Pruned:
    # The builds whose files stay. Every manifest stays, so that `diff` and `log` still read.
    kept: list[str]
    files: int
    bytes: int


@dataclass(frozen=True)
class Dropped:
    signatures: list[str]
    files: int
    bytes: int


def prune(workspace: Workspace, keep: int, dry_run: bool = False) -> Pruned:
    """Keep the current release, the one before it and the newest others, as far as `keep` goes.

    The caller holds the lock.
    """
    if keep < 1:
        raise MatchdbError("The current release is always kept, so keep at least 1.")
    current = manifests.read_current(workspace)
    first = (current.build, current.previous) if current else ()
    found = _releases(workspace)
    found.sort(key=lambda each: ([each.build == b for b in first], each.built_at), reverse=True)
    return _prune_all_but(workspace, found[:keep], dry_run)


def prune_set_up(workspace: Workspace) -> None:
    """Drop the releases that `setup` made and that nothing reads any more.

    `diff` and a running server read the one before the current one, and a list in the web app
    reads the one that it was matched against.
    """
    found = _releases(workspace)
    [current] = [each for each in found if each.build == manifests.current_build(workspace)]
    read = {current.build, current.previous}
    for path in workspace.root.glob("lists/*/list.json"):
        with suppress(OSError, ValueError):
            read.add(json.loads(path.read_bytes()).get("build"))
    _prune_all_but(workspace, [m for m in found if m.build in read or not m.left_for_later])


def drop_old(workspace: Workspace, published: Mapping[str, Manifest]) -> Dropped:
    """Delete what was derived under signatures that are no longer installed.

    `published` has the current release of each remote. The caller holds the lock.
    """
    kept = set(manifests.installed_signatures().values())
    signed = {path: _signatures(path) - kept for path in workspace.records.glob("tables/*/*.json")}
    old = {signature for found in signed.values() for signature in found}
    current = manifests.read_current(workspace)
    if current and manifests.other_normalizer(current):
        raise _named_by(current, "the current release", "Run `matchdb normalizer adopt`")
    for remote, manifest in published.items():
        if old & set(manifest.signatures.values()):
            raise _named_by(manifest, f"which {remote} publishes", "Upload the new release")
    # Earlier releases keep their published files, which are for `prune` to delete.
    needed = [entry for manifest in _releases(workspace) for entry in manifest.files]
    needed += manifests.read_local_files(workspace, current.build) if current else []
    records = [path for path, found in signed.items() if found]
    needless = _made_by(records) - _made_by(signed.keys() - records) - {e.name for e in needed}
    _delete(records)
    paths = [path for name in needless if (path := workspace.objects / name).exists()]
    return Dropped(sorted(old), *_delete(paths))


def _named_by(manifest: Manifest, which: str, cure: str) -> MatchdbError:
    return MatchdbError(
        f"The editions of {manifest.build}, {which}, still name the normalizer "
        f"{manifests.spelled(manifest.signatures)}. {cure} first."
    )


def _prune_all_but(workspace: Workspace, kept: list[Manifest], dry_run: bool = False) -> Pruned:
    builds = [manifest.build for manifest in kept]
    dropped = [build for build in manifests.builds(workspace) if build not in builds]
    # In this order, a prune that is cut short leaves nothing that names a deleted file.
    needless = [
        *(path for build in dropped for path in _beside(workspace, build)),
        *_in_store(workspace, kept),
        *filter(_is_abandoned, workspace.scratch.glob("*")),
        *filter(_is_object, workspace.scratch.glob("downloads/*")),
    ]
    return Pruned(builds, *_delete(needless, dry_run))


def _releases(workspace: Workspace) -> list[Manifest]:
    return [manifests.read_manifest(workspace, build) for build in manifests.builds(workspace)]


def _delete(needless: list[Path], dry_run: bool = False) -> tuple[int, int]:
    """Return the files and the bytes that are freed."""
    files = [file for path in needless for file in (path, *path.rglob("*")) if file.is_file()]
    n_bytes = sum(file.stat().st_size for file in files)
    for path in [] if dry_run else needless:
        remove(path)
    return len(files), n_bytes


def _beside(workspace: Workspace, build: str) -> Iterator[Path]:
    yield from manifests.manifest_path(workspace, build).parent.glob("local.json")
    for kind in databases.STEMS:
        path = databases.path_of(workspace, build, kind)
        if databases.is_intact(path, databases.described(path)):
            yield from (path, path.with_suffix(".json"))


def _in_store(workspace: Workspace, kept: list[Manifest]) -> Iterator[Path]:
    needed = {
        entry.name
        for manifest in kept
        for entry in (*manifest.files, *manifests.read_local_files(workspace, manifest.build))
    }
    builder = Builder(workspace)
    signatures = {*manifests.installed_signatures().values()}
    signatures |= {signature for manifest in kept for signature in manifest.signatures.values()}
    for path in filter(is_record, workspace.records.glob("tables/*/*.json")):
        if record := _is_in_use(builder, path, signatures) and read_record(path):
            # A stale partition's old inputs let its next update find what changed.
            for files in (record.files, *record.inputs.values()):
                needed |= {blob.name for blob in files.values()}
            needed |= {record.changed.name} if record.changed else set()
        else:
            yield path
    for path in workspace.objects.glob("*"):
        if path.name not in needed and _is_object(path):
            yield path
    sealed = {name.partition(".")[0] for name in needed}
    seals = workspace.records.glob("seals/" + "[0-9a-f]" * 64)
    yield from (path for path in seals if path.name not in sealed)


def _is_object(path: Path) -> bool:
    return re.fullmatch(manifests.OBJECT_PATTERN, path.name) is not None


def _is_in_use(builder: Builder, record: Path, signatures: set[str]) -> bool:
    if not (table := all_tables().get(record.parent.name)):
        return False
    if table in (*PINS, *LEDGERS):
        return True
    partition = unquote(record.stem.partition("@")[0])
    has_settings = builder.workspace.config_path.exists()
    if has_settings and partition not in builder.partitions(table):
        return False
    return _signatures(record) <= signatures


def _signatures(record: Path) -> set[str]:
    return set(filter(None, record.stem.partition("@")[2].split("+")))


def _made_by(records: Iterable[Path]) -> set[str]:
    found = filter(None, map(read_record, records))
    return {blob.name for record in found for blob in record.files.values()}


def _is_abandoned(path: Path) -> bool:
    is_ours = re.fullmatch(SCRATCH_PATTERN, path.name) is not None
    return is_ours and not ((path / IN_USE).exists() and is_held(path / IN_USE))
