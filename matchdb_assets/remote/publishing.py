"""Upload, rollback and fetch-back as whole actions, each with its lock and its row in the log."""

from collections.abc import Collection
from dataclasses import asdict

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.release.log import logged
from matchdb_assets.release.reading import Release
from matchdb_assets.remote.fetch_back import FetchedBack, fetch_back
from matchdb_assets.remote.reading import Address, Remote
from matchdb_assets.remote.upload_gate import require_no_stopped_release
from matchdb_assets.remote.uploading import Published, Publisher
from matchdb_assets.workspace import Workspace


def upload(
    workspace: Workspace,
    remote: Address | None = None,
    build: str | None = None,
    databases: Collection[str] = (),
    public_url: Address | None = None,
    check: bool = True,
) -> Published:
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


def roll_back(workspace: Workspace, build: str, remote: Address | None = None) -> Published:
    target, _ = _remotes(workspace, remote)
    with logged(workspace, "rollback") as row:
        published = Publisher(workspace, target).roll_back(build)
        note = f"{target} from {published.previous}"
        row |= {"build": build, "remote": published.remote, "note": note}
    return published


def check_published(
    workspace: Workspace, remote: Address | None = None, build: str | None = None
) -> FetchedBack:
    target, reader = _remotes(workspace, remote)
    with logged(workspace, "fetch_back") as row:
        checked = fetch_back(workspace, reader, build)
        row |= asdict(checked) | {"note": str(reader)}
        # With no build named, this has seen what the remote serves.
        row |= {} if build else {"remote": target.address}
    return checked


def _remotes(
    workspace: Workspace, remote: Address | None, public_url: Address | None = None
) -> tuple[Remote, Remote]:
    """Where to write, and where users read that: as given, else as the settings have it."""
    if not remote and workspace.config_path.exists():
        settings = workspace.config.publish
        remote = workspace.address(settings.remote)
        public_url = public_url or workspace.address(settings.public_url)
    if not remote:
        raise MatchdbError(
            f"Name the remote, or set `remote` under [publish] in {workspace.config_path}."
        )
    return Remote(remote), Remote(public_url or remote)
