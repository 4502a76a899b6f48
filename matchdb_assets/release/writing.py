"""The last step of a release."""

from matchdb_assets.release.assembly import make_current
from matchdb_assets.release.documents import DOCUMENTS
from matchdb_assets.release.log import logged
from matchdb_assets.release.reading import Release
from matchdb_assets.workspace import Workspace


def write_release(workspace: Workspace) -> str:
    """Confirm that nothing is left stale or unchecked, and move the pointer. Return the build."""
    with logged(workspace, "release") as row:
        build = row["build"] = make_current(workspace).build
        for write in DOCUMENTS.values():
            write(Release(workspace))
    return build
