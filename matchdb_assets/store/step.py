"""What a table's or a check's code is handed: an engine with its inputs as views."""

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from matchdb_assets import normalizer
from matchdb_assets.core.engine import Connection, identifier, set_variables
from matchdb_assets.store.objects import Files, Objects
from matchdb_assets.store.records import Record
from matchdb_assets.store.table import Input, Table
from matchdb_assets.workspace import Workspace


@dataclass
class Step:
    workspace: Workspace
    table: Table
    partition: str
    # Closes the engine and removes the scratch folder when the step ends.
    resources: ExitStack
    settings: Mapping[str, object] = field(default_factory=dict)
    inputs: Mapping[Input, Files] = field(default_factory=dict)
    # The last output of the same code, if it is still whole.
    previous: Record | None = None
    files: Files = field(default_factory=dict)
    # Counts worth showing beside the asset.
    figures: dict[str, int | float] = field(default_factory=dict)

    @cached_property
    def objects(self) -> Objects:
        return Objects(self.workspace)

    @cached_property
    def con(self) -> Connection:
        con = self.resources.enter_context(self.workspace.connect())
        if self.table.signatures:
            normalizer.install(con)
        return con

    @cached_property
    def folder(self) -> Path:
        """A scratch folder, from which `keep` takes files."""
        folder = tempfile.TemporaryDirectory(dir=self.workspace.scratch)
        return Path(self.resources.enter_context(folder))

    def files_of(self, name: str) -> Files:
        """The files of the input `name`, by `<table>/<partition>/<label>`."""
        [files] = [files for item, files in self.inputs.items() if item.name == name]
        return files

    def is_sliced(self, item: Input) -> bool:
        """Whether the step sees only the input's rows for its own keys."""
        local = set(self.table.local)
        return item.reach == "local" and bool(local) and local <= {c.name for c in item.columns}

    def bind(self, only: str | None = None) -> None:
        """Make the settings variables, and the inputs views: of the keys in `only`, if given."""
        set_variables(self.con, {"partition": self.partition, **self.settings})
        for item, files in self.inputs.items():
            paths = [self.objects.path(b) for b in files.values() if b.name.endswith(".parquet")]
            if item.columns:
                query = " ".join([f"FROM ({item.select(paths)})", *self._slices(item, only)])
                self.con.execute(f"CREATE OR REPLACE TEMP VIEW {identifier(item.name)} AS {query}")

    def _slices(self, item: Input, only: str | None) -> Iterator[str]:
        if not self.is_sliced(item):
            return
        if only:
            yield f"SEMI JOIN {only} USING ({column_list(self.table.local)})"
        if condition := self.in_partition(item):
            yield f"WHERE {condition}"

    def in_partition(self, item: Input) -> str | None:
        """SQL that keeps the input's rows of this bucket, unless its files are the bucket's."""
        partitioning = self.table.partitioning
        if not partitioning.bucket or all(t.partitioning is partitioning for t in item.tables):
            return None
        return f"{item.bucket(partitioning)} = {int(self.partition)}"

    def write(self, label: str, query: str) -> None:
        """Store a fully ordered query as one of the partition's files."""
        self.files[label] = self.objects.write(self.con, query)

    def keep(self, label: str, path: Path, rows: int = 0) -> None:
        """Store a file that was written in `folder`."""
        self.files[label] = self.objects.keep(path, rows)


def column_list(names: Sequence[str]) -> str:
    return ", ".join(map(identifier, names))
