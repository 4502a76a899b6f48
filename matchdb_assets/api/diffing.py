"""Comparing releases."""

from dataclasses import replace
from typing import TYPE_CHECKING

from matchdb_assets.api.building import stale
from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.release import diffing
from matchdb_assets.release.diffing.sides import CANDIDATE, Side, sides
from matchdb_assets.release.manifest import Manifest, current_build
from matchdb_assets.remote.reading import Address, Remote
from matchdb_assets.workspace import Folder, Workspace

if TYPE_CHECKING:
    import pyarrow as pa


def diff(
    old: Side = None, new: Side = None, *, remote: Address | None = None, data: Folder = None
) -> diffing.Diff:
    """Compare two of: a build id, "current", "previous", and the unreleased "candidate".

    `new` is by default the candidate if there is one, else the current release; `old` is the
    release before `new`. With `remote`, `new` is a build there, and only its manifest is read.
    """
    workspace = Workspace(data)
    if remote:
        published = new if isinstance(new, Manifest) else Remote(remote).manifest(new)
        if not (old or current_build(workspace)):
            return diffing.diff(workspace, None, published)
        return diffing.diff(workspace, *sides(workspace, old or "current", published))
    found = diffing.diff(workspace, *sides(workspace, old, new))
    is_building = workspace.config_path.exists() and any(workspace.config.sources.values())
    if is_building and new in (None, CANDIDATE) and (left := stale(data)):
        note = (
            "The candidate is unfinished, so these figures may leave changes out. "
            f"`matchdb release` has yet to build {len(left):,} partitions, starting with "
            f"{left[0].asset} [{left[0].partition}]: {left[0].reason}."
        )
        return replace(found, notes=[*found.notes, note])
    return found


def changed_organizations(old: Side = None, new: Side = None, *, data: Folder = None) -> "pa.Table":
    """Each organization that `diff` counts: change, ein, name, was, now."""
    workspace = Workspace(data)
    before, after = sides(workspace, old, new)
    if not before:
        raise MatchdbError(f"{workspace.root} has no release from before {after.build}.")
    with diffing.side_by_side(workspace, before, after) as con:
        return con.sql(diffing.CHANGED).to_arrow_table()
