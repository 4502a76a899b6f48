"""What a table's or a check's code is handed: an engine with its inputs as views."""

import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from matchdb_assets.core import sessions
from matchdb_assets.core.engine import Connection, identifier, set_variables
from matchdb_assets.store.objects import Files, Objects
from matchdb_assets.store.partitioning import N_BUCKETS
from matchdb_assets.store.ranges import KeyRange, key_ranges
from matchdb_assets.store.records import Record
from matchdb_assets.store.table import Input, Table
from matchdb_assets.workspace import Workspace


@dataclass
class Task:
    workspace: Workspace
    table: Table
    partition: str
    # Closes the engine and removes the scratch folder when the task ends.
    resources: ExitStack
    add_macros: Callable[[Connection], None] | None = None
    settings: Mapping[str, object] = field(default_factory=dict)
    inputs: Mapping[Input, Files] = field(default_factory=dict)
    # The last output of the same code, if it is still whole.
    previous: Record | None = None
    files: Files = field(default_factory=dict)
    # Counts worth showing beside the asset.
    figures: dict[str, int | float] = field(default_factory=dict)
    # Of the local inputs, the task sees only the keys in this relation and in this range.
    only: str | None = None
    keys: KeyRange = field(default_factory=KeyRange)
    # The task of which this one is a slice.
    whole: "Task | None" = None

    @cached_property
    def objects(self) -> Objects:
        return Objects(self.workspace)

    @cached_property
    def con(self) -> Connection:
        opened = sessions.beside(self.whole.con) if self.whole else self.workspace.connect()
        con = self.resources.enter_context(opened)
        if self.add_macros:
            self.add_macros(con)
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
        """Whether the task sees only the input's rows for its own keys."""
        local = set(self.table.local)
        return item.reach == "local" and bool(local) and local <= {c.name for c in item.columns}

    def ranges(
        self, column: str, most_rows: int | None = None, rows_per_range: int | None = None
    ) -> list[KeyRange]:
        """Ranges of `column` that each hold a bearable share of the largest input."""
        sizes = {item: self._n_rows(item) for item in self.inputs if _is_ranged(item, column)}
        if not sizes:
            return [KeyRange(column)]
        largest = max(sizes, key=sizes.__getitem__)
        n_rows = sizes[largest] if most_rows is None else min(sizes[largest], most_rows)
        return key_ranges(self.con, self._paths(largest), column, n_rows, rows_per_range)

    def slices(self, ranges: Sequence[KeyRange]) -> Iterator["Task"]:
        """The task again for each range, bound. They share the tables that are not TEMP."""
        for keys in ranges:
            with ExitStack() as resources:
                part = replace(self, resources=resources, keys=keys, whole=self)
                part.bind()
                yield part

    def bind(self) -> None:
        """Make the settings variables, and the inputs views."""
        set_variables(self.con, {"partition": self.partition, **self.settings})
        for item in (item for item in self.inputs if item.columns):
            conditions = ["true"]
            if _is_ranged(item, self.keys.column):
                conditions.append(self.keys.holds())
            if self.is_sliced(item):
                conditions.append(self.in_partition(item) or "true")
                if self.only:
                    # The planner would put off a SEMI JOIN until it had joined every row.
                    local = column_list(self.table.local)
                    conditions.append(f"(({local}) IN (SELECT {local} FROM {self.only})) IS TRUE")
            self.con.execute(f"""
                CREATE OR REPLACE TEMP VIEW {identifier(item.name)} WITH (DEFER_BINDING) AS
                FROM ({item.select(self._paths(item))}) WHERE {" AND ".join(conditions)}
            """)

    def _paths(self, item: Input) -> list[Path]:
        blobs = self.inputs[item].values()
        return [self.objects.path(blob) for blob in blobs if blob.name.endswith(".parquet")]

    def _n_rows(self, item: Input) -> int:
        n_rows = sum(blob.rows for blob in self.inputs[item].values())
        return n_rows // N_BUCKETS if self.in_partition(item) else n_rows

    def in_partition(self, item: Input) -> str | None:
        """SQL that keeps the input's rows of this bucket, unless its files are the bucket's."""
        partitioning = self.table.partitioning
        if not partitioning.bucket or all(t.partitioning is partitioning for t in item.tables):
            return None
        return f"{item.bucket(partitioning)} = {int(self.partition)}"

    def write(self, label: str, query: str) -> None:
        """Store a fully ordered query as one of the partition's files."""
        self.files[label] = self.objects.write(self.con, query, self.table.group_rows)

    def keep(self, label: str, path: Path, rows: int = 0) -> None:
        """Store a file that was written in `folder`."""
        self.files[label] = self.objects.keep(path, rows)


def _is_ranged(item: Input, column: str) -> bool:
    return item.reach == "local" and any(each.name == column for each in item.columns)


def column_list(names: Sequence[str]) -> str:
    return ", ".join(map(identifier, names))
