"""Finding an organization's relatives."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from matchdb_assets.query.families import MAX_MEMBERS
from matchdb_assets.query.opened import OpenRelease
from matchdb_assets.workspace import Folder

if TYPE_CHECKING:
    import pyarrow as pa


def cluster(
    *wanted: str | int,
    types: str | Sequence[str] = (),
    max_members: int | None = MAX_MEMBERS,
    data: Folder = None,
) -> dict[str, "pa.Table"]:
    """The `clusters` of some EINs, or with some ids, and up to `max_members` `members` of each."""
    with OpenRelease(data) as release:
        return release.cluster(wanted, types=types, max_members=max_members)
