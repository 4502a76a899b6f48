"""A file as the rows in which it differs from last release's.

A month touches a few rows of every BMF file. A user who has the old file can write the new one. It
is kept only if it has the published hash; else it is downloaded.
"""

import logging
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import duckdb

from matchdb_assets.core.engine import Connection, identifier, read_parquet
from matchdb_assets.core.files import file_digest
from matchdb_assets.release.manifest import Entry, Manifest
from matchdb_assets.remote.patches.rows import Layout, apply_patch, columns_of, write_patch
from matchdb_assets.store.objects import Blob, Objects
from matchdb_assets.workspace import Workspace

logger = logging.getLogger(__name__)

FORMAT = "matchdb-patches/2"
DOCUMENT = "patches.json"
MIN_FILE_BYTES = 64_000
MAX_SHARE = 0.75


@dataclass(frozen=True)
class Patch:
    bases: list[Blob]
    file: Blob
    layout: Layout


@dataclass(frozen=True)
class Patches:
    # By the name of the file that each gives.
    patches: dict[str, Patch]


def make_patches(workspace: Workspace, old: Manifest, new: Manifest) -> Patches:
    """Store a patch for each changed file whose old rows are here, if it is small and it works."""
    objects, found = Objects(workspace), {}
    before, now = _by_partition(old), _by_partition(new)
    held = {entry.name for entry in old.files}
    changed = {e.name: e for e in new.files if e.name not in held and e.name.endswith(".parquet")}
    with workspace.plain_engine(workspace.scratch) as con, workspace.scratch_folder() as folder:
        for entry in (entry for entry in changed.values() if entry.bytes >= MIN_FILE_BYTES):
            part, path = (entry.table, entry.partition), folder / "patch.parquet"
            is_recut = bool(before[part].keys() - now[part].keys())
            if not (bases := _bases(con, objects, entry, before[part], is_recut)):
                continue
            paths, target = list(map(objects.path, bases)), objects.path(entry.blob)
            n_rows = write_patch(con, paths, target, path)
            if path.stat().st_size >= entry.bytes * MAX_SHARE:
                continue
            layout = Layout.of(con, target)
            if gives(con, paths, path, layout, entry.blob, folder / "trial.parquet"):
                found[entry.name] = Patch(bases, objects.keep(path, n_rows), layout)
            else:
                logger.warning(f"No patch gives the bytes of {entry.path}. It will be sent whole.")
    return Patches(found)


def gives(
    con: Connection, bases: Sequence[Path], patch: Path, layout: Layout, wanted: Blob, target: Path
) -> bool:
    """Write `target` from `bases` and `patch`, and say whether it is the file wanted."""
    with suppress(duckdb.Error):
        apply_patch(con, bases, patch, layout, target)
        return file_digest(target) == wanted.sha256
    return False


def _by_partition(manifest: Manifest) -> dict[tuple[str, str], dict[str, Blob]]:
    files = defaultdict[tuple[str, str], dict[str, Blob]](dict)
    for entry in manifest.files:
        files[entry.table, entry.partition][entry.label] = entry.blob
    return files


def _bases(
    con: Connection, objects: Objects, entry: Entry, before: dict[str, Blob], is_recut: bool
) -> list[Blob]:
    """The old file of the same label.

    Files that are ranges of one sorted list, as the search index's are, get other labels when they
    are cut elsewhere. The bases are then the old files of that kind whose range overlaps.
    """
    kind, _, _ = entry.label.partition(".")
    new = objects.path(entry.blob)
    columns = columns_of(con, new)

    def has_its_rows(label: str, blob: Blob) -> bool:
        if not (label == entry.label or (is_recut and label.startswith(f"{kind}."))):
            return False
        if not objects.is_intact(blob) or columns_of(con, objects.path(blob)) != columns:
            return False
        return label == entry.label or _overlap(con, columns[0][0], new, objects.path(blob))

    return [blob for label, blob in before.items() if has_its_rows(label, blob)]


def _overlap(con: Connection, column: str, *files: Path) -> bool:
    key = identifier(column)
    ranges = (
        f"SELECT min({key}) AS low, max({key}) AS high FROM {read_parquet([f])}" for f in files
    )
    query = f"SELECT max(low) <= min(high) FROM ({' UNION ALL '.join(ranges)})"
    return con.execute(query).fetchall() == [(True,)]
