"""Immutable files, named by their content."""

import os
import uuid
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from matchdb_assets.core.engine import GROUP_ROWS, Connection, parquet_options, write_parquet
from matchdb_assets.core.files import file_digest, replace
from matchdb_assets.workspace import Workspace


@dataclass(frozen=True)
class Blob:
    """A stored file. `name` is its SHA-256 and its ending."""

    name: str
    rows: int
    bytes: int

    @property
    def sha256(self) -> str:
        return self.name.partition(".")[0]


# A partition's files by label, or an input's by `<table>/<partition>/<label>`.
Files = dict[str, Blob]


class InputPath(NamedTuple):
    table: str
    partition: str
    label: str


def origin_of(path: str) -> InputPath:
    """Where a file of an input comes from. A label may have slashes of its own."""
    return InputPath(*path.split("/", 2))


class Objects:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def path(self, blob: Blob) -> Path:
        return self._workspace.objects / blob.name

    def paths(self, files: Files) -> dict[str, Path]:
        return {label: self.path(blob) for label, blob in files.items()}

    def keep(self, path: Path, rows: int = 0) -> Blob:
        """Move a finished file from the workspace's scratch space into the store."""
        blob = Blob(file_digest(path) + path.suffix, rows, path.stat().st_size)
        if self.is_intact(blob):
            path.unlink()
            return blob
        with path.open("rb+") as file:
            os.fsync(file.fileno())
        self._workspace.objects.mkdir(exist_ok=True)
        replace(path, self.path(blob))
        self._seal(blob)
        return blob

    def write(self, con: Connection, query: str, group_rows: int = GROUP_ROWS) -> Blob:
        """Store a query's rows. Give it a total order, or equal rows may get other bytes."""
        aside = self._workspace.scratch / f"{uuid.uuid4().hex}.parquet"
        try:
            return self.keep(aside, write_parquet(con, query, aside, parquet_options(group_rows)))
        finally:
            aside.unlink(missing_ok=True)

    def is_intact(self, blob: Blob) -> bool:
        """Whether the file has its content. It is read only if touched since last found whole."""
        if not self.path(blob).exists():
            return False
        seal = self._seal_path(blob)
        if seal.exists() and seal.read_bytes() == self._state(blob):
            return True
        if file_digest(self.path(blob)) != blob.sha256:
            return False
        # A seal only saves time, and a reader may have no right to write one.
        with suppress(OSError):
            self._seal(blob)
        return True

    def _state(self, blob: Blob) -> bytes:
        stat = self.path(blob).stat()
        return f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}".encode()

    def _seal_path(self, blob: Blob) -> Path:
        return self._workspace.records / "seals" / blob.sha256

    def _seal(self, blob: Blob) -> None:
        self._seal_path(blob).parent.mkdir(parents=True, exist_ok=True)
        self._seal_path(blob).write_bytes(self._state(blob))
