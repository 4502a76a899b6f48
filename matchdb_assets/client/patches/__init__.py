"""A file as the rows in which it differs from last release's.

A month touches a few rows of every BMF file. Equal rows give equal bytes, so a user who has the old
file can write the new one. It is kept only if it has the published hash; else it is downloaded.
"""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import duckdb

from matchdb_assets.catalog import all_tables
from matchdb_assets.core import engine
from matchdb_assets.core.engine import Connection, identifier, read_parquet, sql_beside
from matchdb_assets.core.files import file_digest
from matchdb_assets.release.manifest import Manifest
from matchdb_assets.store.objects import Blob, Objects
from matchdb_assets.workspace import Workspace

FORMAT = "matchdb-patches/1"
DOCUMENT = "patches.json"
MIN_FILE_BYTES = 64_000
MAX_SHARE = 0.5
# A reference numbers its rows, so one new row would otherwise change all that follow.
COUNTER = ".id"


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
    # A table that writes its own files, such as the match index, packs them in its own way.
    queried = {name for name, table in all_tables().items() if table.query}
    changed = [e for e in new.files if e.table in queried and e.name not in held]
    bases = {e.blob: before[e.path] for e in changed if e.path in before}
    with engine.connect(spill=workspace.scratch) as con, workspace.scratch_folder() as folder:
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


def gives(con: Connection, base: Path, patch: Path, wanted: Blob, target: Path) -> bool:
    """Write `target` from `base` and `patch`, and say whether it is the file wanted."""
    order = "ORDER BY place, is_kept, number"
    with suppress(duckdb.Error):
        columns = ", ".join(
            f"(row_number() OVER ({order}))::{kind} AS {identifier(name)}"
            if name == COUNTER
            else f"content.{identifier(name)}"
            for name, kind in _read(con, "old", base)
        )
        con.execute(f"CREATE OR REPLACE VIEW patch AS FROM {read_parquet([patch])}")
        rows = sql_beside(__file__, "apply.sql")
        engine.write_parquet(con, f"SELECT {columns} FROM ({rows}) {order}", target)
        return file_digest(target) == wanted.sha256
    return False


def _read(con: Connection, view: str, path: Path) -> list[tuple[str, str]]:
    """Show a file as each row's `number` and `content`. Return its columns and their types."""
    file = read_parquet([path])
    columns = [(name, kind) for name, kind, *_ in con.execute(f"DESCRIBE FROM {file}").fetchall()]
    content = ", ".join(identifier(name) for name, _ in columns if name != COUNTER)
    con.execute(f"""
        CREATE OR REPLACE VIEW {view} AS
        SELECT file_row_number AS number, struct_pack({content}) AS content FROM {file}
    """)
    return columns
