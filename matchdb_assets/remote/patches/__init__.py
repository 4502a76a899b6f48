"""A file as the rows in which it differs from last release's.

A month touches a few rows of every BMF file. Equal rows give equal bytes, so a user who has the old
file can write the new one. It is kept only if it has the published hash; else it is downloaded.
"""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import duckdb

from matchdb_assets.core import engine
from matchdb_assets.core.engine import Connection, identifier, read_parquet, sql_beside
from matchdb_assets.core.files import file_digest
from matchdb_assets.release.catalog import all_tables
from matchdb_assets.release.manifest import Manifest, read_local_files
from matchdb_assets.store.objects import Blob, Objects
from matchdb_assets.store.table import Table
from matchdb_assets.workspace import Workspace

FORMAT = "matchdb-patches/1"
DOCUMENT = "patches.json"
MIN_FILE_BYTES = 64_000
MAX_SHARE = 0.5


@dataclass(frozen=True)
class Patch:
    base: Blob
    file: Blob


@dataclass(frozen=True)
class Patches:
    # By the name of the file that each gives.
    patches: dict[str, Patch]


def make_patches(workspace: Workspace, old: Manifest, new: Manifest) -> Patches:
    """Store a patch for each changed file whose old form is here, if it is small and it works."""
    objects, found = Objects(workspace), {}
    before, held = {e.path: e.blob for e in old.files}, {entry.name for entry in old.files}
    # A bundle lists files of unpublished tables. Rows that may repeat cannot be told apart.
    tables, entries = all_tables(), [*new.files, *read_local_files(workspace, new.build)]
    sorted_files = {e.name for e in entries if (t := tables.get(e.table)) and _has_plain_rows(t)}
    changed = [e for e in new.files if e.name in sorted_files - held]
    bases = {e.blob: before[e.path] for e in changed if e.path in before}
    with workspace.plain_engine(workspace.scratch) as con, workspace.scratch_folder() as folder:
        for blob, base in bases.items():
            if blob.bytes < MIN_FILE_BYTES or not objects.is_intact(base):
                continue
            path = folder / "patch.parquet"
            if _read(con, "old", objects.path(base)) != _read(con, "new", objects.path(blob)):
                continue
            n_rows = engine.write_parquet(con, sql_beside(__file__, "make.sql"), path)
            is_small = path.stat().st_size < blob.bytes * MAX_SHARE
            if is_small and gives(con, objects.path(base), path, blob, folder / "trial.parquet"):
                found[blob.name] = Patch(base, objects.keep(path, n_rows))
    return Patches(found)


def _has_plain_rows(table: Table) -> bool:
    return bool(table.query and (table.key or table.is_published))


def gives(con: Connection, base: Path, patch: Path, wanted: Blob, target: Path) -> bool:
    """Write `target` from `base` and `patch`, and say whether it is the file wanted."""
    with suppress(duckdb.Error):
        _read(con, "old", base)
        con.execute(f"CREATE OR REPLACE VIEW patch AS FROM {read_parquet([patch])}")
        rows = sql_beside(__file__, "apply.sql")
        rows = f"SELECT content.* FROM ({rows}) ORDER BY place, is_kept, number"
        engine.write_parquet(con, rows, target, engine.parquet_options(_group_rows(con, base)))
        return file_digest(target) == wanted.sha256
    return False


def _group_rows(con: Connection, path: Path) -> int:
    """The size of a file's row groups, as its first shows unless it is also the last."""
    sizes = con.execute(f"""
        SELECT DISTINCT row_group_id, row_group_num_rows
        FROM parquet_metadata({engine.path_literal(path)}) ORDER BY 1 LIMIT 2
    """).fetchall()
    return int(sizes[0][1]) if len(sizes) > 1 else engine.GROUP_ROWS


def _read(con: Connection, view: str, path: Path) -> list[tuple[str, str]]:
    """Show a file as each row's `number` and `content`. Return its columns and their types."""
    file = read_parquet([path])
    columns = [(name, kind) for name, kind, *_ in con.execute(f"DESCRIBE FROM {file}").fetchall()]
    content = ", ".join(identifier(name) for name, _ in columns)
    con.execute(f"""
        CREATE OR REPLACE VIEW {view} AS
        SELECT file_row_number AS number, struct_pack({content}) AS content FROM {file}
    """)
    return columns
