"""Getting a published release or a reference of it, and keeping a workspace in order."""

import logging
import os
from collections.abc import Collection
from pathlib import Path
from typing import Any

from matchdb_assets import databases
from matchdb_assets.api.reading import open_release
from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.manifests import current_build, last_remote
from matchdb_assets.manifests.log import logged, read_log
from matchdb_assets.query.bundles import export_bundle
from matchdb_assets.query.compiling import MAX_ROWS, compile_into
from matchdb_assets.references.spec import Spec, edition
from matchdb_assets.release.reading import Release
from matchdb_assets.releasing import pruning
from matchdb_assets.remote import fetching
from matchdb_assets.remote.reading import Address, Remote
from matchdb_assets.workspace import Folder, Workspace

logger = logging.getLogger(__name__)


def _remote_to_read(workspace: Workspace, remote: Address | None) -> Remote:
    if address := remote or os.environ.get("MATCHDB_REMOTE") or last_remote(workspace):
        return Remote(address)
    raise MatchdbError("Name the remote with --remote: an https:// or s3:// URL, or a folder.")


def fetch(
    remote: Address | None = None,
    *,
    reference: str | Collection[str] = (),
    tranches: bool = False,
    spec: Spec | str | None = None,
    tables: str | Collection[str] = (),
    database: str | None = None,
    build: str | None = None,
    patch: bool = True,
    dry_run: bool = False,
    data: Folder = None,
) -> fetching.Fetched:
    """Fetch the remote's current release, or `build`, and make it the current one here.

    By default that is the default reference and every tranche, less grants that were never asked
    for. Or else choose: some references, all `tranches`, those that a `spec` or some `tables`
    need, or the slim or full `database`.
    With `patch`, a changed file is written from the old one and its changed rows where it can be.
    """
    workspace = Workspace(data)
    source = _remote_to_read(workspace, remote)
    specs = [edition(spec) if isinstance(spec, str) else spec] if spec else []
    wanted = fetching.Wanted(_listed(reference), tranches, specs, _listed(tables), database)
    manifest = source.manifest(build)
    if dry_run:
        return fetching.fetch(workspace, source, manifest, wanted, may_patch=patch, dry_run=True)
    with workspace.locked(), logged(workspace, "fetch") as row:
        fetched = fetching.fetch(workspace, source, manifest, wanted, may_patch=patch)
        row |= vars(fetched) | {"note": f"{fetched.downloaded} files from {source}"}
    try:
        Release(workspace).require_installed_normalizer()
    except MatchdbError as error:
        logger.warning(f"Warning: it cannot be matched against or compiled yet. {error}")
    return fetched


def _listed(values: str | Collection[str]) -> Collection[str]:
    return [values] if isinstance(values, str) else values


def compile_reference(
    spec: Spec | str,
    folder: str | os.PathLike[str],
    *,
    max_rows: int = MAX_ROWS,
    data: Folder = None,
) -> dict[str, Any]:
    """Compile a spec, or an edition by its label, into `folder`. Return its report."""
    chosen = edition(spec) if isinstance(spec, str) else spec
    release = open_release(data, families=True).release
    with logged(release.workspace, "compile") as row:
        row |= {
            "build": release.build,
            "spec_hash": chosen.hash,
            "note": f"{chosen.hash} to {folder}",
        }
        return compile_into(release, chosen, Path(folder), max_rows)


def bundle(label: str, folder: str | os.PathLike[str], *, data: Folder = None) -> list[Path]:
    """Copy a reference and its side tables into `folder`, as files named for their tables."""
    return export_bundle(Release(Workspace(data)), label, Path(folder))


def database(kind: str = "slim", *, build: str | None = None, data: Folder = None) -> Path:
    """Write the release as one DuckDB file, unless it is there. `full` needs the ledger."""
    release, workspace = open_release(data, build=build, families=True).release, Workspace(data)
    with workspace.locked(), logged(workspace, "database") as row:
        row |= {"build": release.build, "note": kind}
        databases.build_database(release, kind)
    return databases.path_of(workspace, release.build, kind)


def prune(keep: int = 1, *, dry_run: bool = False, data: Folder = None) -> pruning.Pruned:
    """Delete what only older releases need, keeping the current one and `keep - 1` others."""
    workspace = Workspace(data)
    if not current_build(workspace):
        Workspace.existing(data)
    if dry_run:
        return pruning.prune(workspace, keep, dry_run=True)
    with workspace.locked(), logged(workspace, "prune") as row:
        pruned = pruning.prune(workspace, keep)
        row |= vars(pruned) | {"build": current_build(workspace), "note": f"{pruned.files} files"}
    return pruned


def log(kind: str | None = None, *, data: Folder = None) -> list[dict[str, Any]]:
    """What has been done in the workspace, oldest first."""
    return [row for row in read_log(Workspace(data)) if kind in (None, row["kind"])]
