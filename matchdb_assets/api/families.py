"""Finding an organization's relatives."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from matchdb_assets.query.families import MAX_MEMBERS, sections
from matchdb_assets.release.reading import Release
from matchdb_assets.workspace import Folder, Workspace

if TYPE_CHECKING:
    import pyarrow as pa


def cluster(
    *wanted: str | int,
    types: str | Sequence[str] = (),
    max_members: int | None = MAX_MEMBERS,
    data: Folder = None,
) -> dict[str, "pa.Table"]:
    """The `clusters` of some EINs, or with some ids, and up to `max_members` `members` of each."""
    with Release(Workspace(data)).connect() as session:
        return {
            name: session.con.sql(query).to_arrow_table()
            for name, query in sections(session, wanted, types, max_members)
        }
