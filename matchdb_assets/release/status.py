"""Where a workspace stands, found afresh from its disk."""

from dataclasses import asdict
from typing import Any

from matchdb_assets import normalizer
from matchdb_assets.release import databases
from matchdb_assets.release import manifest as manifests
from matchdb_assets.release.log import read_log
from matchdb_assets.release.reading import Release
from matchdb_assets.workspace import Workspace


def status(workspace: Workspace) -> dict[str, Any]:
    build = manifests.current_build(workspace)
    last = [f"{row['kind']} at {row['recorded_at']}" for row in read_log(workspace)[-1:]]
    return {
        "workspace": str(workspace.root),
        "build": build,
        **(_holdings(Release(workspace)) if build else {}),
        "builds": manifests.builds(workspace),
        "remote": manifests.last_remote(workspace),
        "installed": manifests.installed_versions(),
        "last_action": last[0] if last else None,
    }


def _holdings(release: Release) -> dict[str, Any]:
    manifest = release.manifest
    absent = [entry for entry in manifest.files if not release.is_here(entry)]
    paths = [databases.path_of(release.workspace, release.build, kind) for kind in databases.STEMS]
    installed = asdict(normalizer.signatures())
    return {
        "built_at": manifest.built_at,
        "is_sample": manifest.is_sample,
        "signatures": manifest.signatures,
        "has_installed_normalizer": manifest.signatures == installed,
        "n_files": len(manifest.files),
        "n_files_here": len(manifest.files) - len(absent),
        "has_all_tranches": all(entry.partition in manifest.references for entry in absent),
        "references": sorted(manifest.references.keys() - {entry.partition for entry in absent}),
        "databases": [str(path) for path in paths if path.exists()],
    }
