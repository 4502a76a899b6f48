"""Publishing a release, checking what is published, and taking it back."""

from collections.abc import Collection
from typing import TYPE_CHECKING

from matchdb_assets.remote.reading import Address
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
    from matchdb_assets.remote import publishing

    return publishing.upload(Workspace(data), remote, build, databases, public_url, check)


def rollback(build: str, remote: Address | None = None, *, data: Folder = None) -> "Published":
    """Point a remote at a build that it has published before. No file is touched."""
    from matchdb_assets.remote import publishing

    return publishing.roll_back(Workspace(data), build, remote)


def fetch_back(
    remote: Address | None = None, *, build: str | None = None, data: Folder = None
) -> "FetchedBack":
    """Fetch a published release afresh: check every checksum, and each edition's bundle."""
    from matchdb_assets.remote import publishing

    return publishing.check_published(Workspace(data), remote, build)
