"""Publishing a release, checking what is published, and taking it back."""

from collections.abc import Collection
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.release.log import logged
from matchdb_assets.release.reading import Release
from matchdb_assets.remote.reading import Address, Remote
from matchdb_assets.workspace import Folder, Workspace

if TYPE_CHECKING:
    from matchdb_assets.remote.fetch_back import FetchedBack
    from matchdb_assets.remote.uploading import Published


def upload(
    remote: Address | None = None,
    *,
    build: str | None = None,
    databases: Collection[str] = (),
    public_url: Address | None = None,
    check: bool = True,
    data: Folder = None,
) -> "Published":
    """Publish the current release, or `build`, to an `s3://` prefix or a folder.

    `databases` may name the `slim` and the `full` DuckDB file. With `check`, the release is fetched
    back, from `public_url` if users read it there, before the pointer moves.
    """
    from matchdb_assets.remote.upload_gate import require_no_stopped_release
    from matchdb_assets.remote.uploading import Publisher

    workspace = Workspace(data)
    target, reader = _remotes(workspace, remote, public_url)
    with workspace.locked(), logged(workspace, "upload") as row:
        if not build:
            require_no_stopped_release(workspace)
        release = Release(workspace, build)
        published = Publisher(workspace, target).upload(
            release, databases, reader if check else None
        )
        row |= asdict(published) | {"note": f"{published.sent} files to {target}"}
    return published


def rollback(build: str, remote: Address | None = None, *, data: Folder = None) -> "Published":
    """Point a remote at a build that it has published before. No file is touched."""
    from matchdb_assets.remote.uploading import Publisher

    workspace = Workspace(data)
    target, _ = _remotes(workspace, remote)
    with logged(workspace, "rollback") as row:
        published = Publisher(workspace, target).roll_back(build)
        row |= {"build": build, "note": f"{target} from {published.previous}"}
    return published


def fetch_back(
    remote: Address | None = None, *, build: str | None = None, data: Folder = None
) -> "FetchedBack":
    """Fetch a published release afresh: check every checksum, and each tier against its bundle."""
    from matchdb_assets.remote.fetch_back import fetch_back

    workspace = Workspace(data)
    _, reader = _remotes(workspace, remote)
    with logged(workspace, "fetch_back") as row:
        checked = fetch_back(workspace, reader, build)
        row |= asdict(checked) | {"note": str(reader)}
    return checked


def _remotes(
    workspace: Workspace, remote: Address | None, public_url: Address | None = None
) -> tuple[Remote, Remote]:
    """Where to write, and where users read that: as given, else as the settings have it."""
    if not remote and workspace.config_path.exists():
        settings = workspace.config.publish
        remote, public_url = settings.remote, public_url or settings.public_url
        if remote and "://" not in remote:
            remote = workspace.root / Path(remote).expanduser()
    if not remote:
        raise MatchdbError(
            f"Name the remote, or set `remote` under [publish] in {workspace.config_path}."
        )
    return Remote(remote), Remote(public_url or remote)
