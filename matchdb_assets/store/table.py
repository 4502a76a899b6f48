"""The one declaration of a table, from which its asset, checks and dictionary entry come."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from matchdb_assets.core.engine import GROUP_ROWS, identifier, read_parquet
from matchdb_assets.core.prose import Prose
from matchdb_assets.store.partitioning import Partitioning
from matchdb_assets.workspace import Workspace

Signature = Literal["name", "address", "statistics"]
Settings = Callable[[Workspace, str], Mapping[str, object]]


def no_settings(workspace: Workspace, partition: str) -> Mapping[str, object]:
    return {}


def always(workspace: Workspace) -> bool:
    return True


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    meaning: Prose
    # False for a column that the table's view supplies, because it churns or is cheap to derive.
    is_stored: bool = True


def supplied(name: str, type: str, meaning: Prose) -> Column:
    return Column(name, type, meaning, is_stored=False)


def no_rows(columns: Iterable[Column]) -> str:
    nulls = ", ".join(f"NULL::{c.type} AS {identifier(c.name)}" for c in columns)
    return f"SELECT {nulls} WHERE false"


def differing_rows(old: str, new: str) -> str:
    """The rows that `new` has `n_more` times than `old`. EXCEPT ALL is many times slower."""
    both = f"SELECT *, -1 AS side FROM ({old}) UNION ALL SELECT *, 1 FROM ({new})"
    counted = f"SELECT * EXCLUDE (side), sum(side) AS n_more FROM ({both}) GROUP BY ALL"
    return f"{counted} HAVING n_more <> 0"


@dataclass(frozen=True, eq=False)
class Input:
    """Stored files that a task reads as one view, called `name`.

    `reach` says how much of it one output row may depend on:

    - `local`: the rows with its own key, where the input has the key's columns;
    - `whole`: any row, in any partition.
    """

    name: str
    tables: tuple["Table", ...]
    columns: tuple[Column, ...]
    reach: Literal["local", "whole"] = "local"
    # Read only the files whose label starts so, such as one source's.
    prefix: str | tuple[str, ...] = ""

    def select(self, paths: Sequence[Path]) -> str:
        return f"FROM {read_parquet(paths)}" if paths else no_rows(self.columns)

    def is_fed(self, workspace: Workspace) -> bool:
        """Whether any of its tables has a partition there."""
        return any(table.partitions(workspace) for table in self.tables)

    def partitions_read(self, parent: "Table", keys: Sequence[str], reader: str) -> Sequence[str]:
        """Of the partitions of one of its tables, those that the partition `reader` reads."""
        return keys

    def bucket(self, partitioning: Partitioning) -> str | None:
        return partitioning.bucket

    def changed_rows(self, gone: Sequence[Path], come: Sequence[Path]) -> str:
        """A query with at least the rows that differ once the files `gone` give way to `come`."""
        return differing_rows(self.select(gone), self.select(come))


@dataclass(frozen=True)
class Finding:
    passed: bool
    note: Prose = ""
    figures: Mapping[str, int | float] = field(default_factory=dict)
    # A few offending rows, as text.
    rows: Sequence[Mapping[str, str | None]] = ()


@dataclass(frozen=True, eq=False)
class Check:
    """A test of one partition: SQL that selects the offending rows, or a function of a `Task`.

    It reads the partition under the table's own name, and its `inputs` under theirs. A pass is
    remembered for these exact files; a failure is tried again on every release.
    """

    name: str
    description: Prose
    test: str | Path | tuple[Path, ...] | Callable[..., Finding]
    inputs: tuple["Table | Input", ...] = ()
    settings: Settings = no_settings
    is_blocking: bool = True
    # Whether it reads only the table, and judges each value of `local` alone. After an update it
    # then sees only the rows that changed.
    is_local: bool = False
    # Whether a maintainer may accept a failure with a reason: a judgement, not an invariant.
    can_be_accepted: bool = False


@dataclass(frozen=True, eq=False, kw_only=True)
class Table:
    name: str
    group: str
    grain: Prose
    key: tuple[str, ...]
    columns: tuple[Column, ...]
    partitioning: Partitioning
    inputs: tuple["Table | Input", ...] = ()
    # The rows: SQL files that, run in turn, end in a SELECT. Or a function that is given the
    # `Task`, and returns such SQL.
    query: Path | tuple[Path, ...] | Callable[..., str] | None = None
    # Or else a function that is given the `Task`, and writes the partition's files itself.
    write: Callable[..., None] | None = None
    # JSON values, which SQL reads with getvariable(). `partition` is always set.
    settings: Settings = no_settings
    signatures: tuple[Signature, ...] = ()
    # The columns to which the work is local. An update then recomputes only the touched values.
    local: tuple[str, ...] = ()
    # SQL that gives those columns as they are stored, where the inputs spell them otherwise.
    local_as_stored: str = "*"
    # Columns whose values get a file each, so that an update leaves most files alone.
    split_by: tuple[str, ...] = ()
    group_rows: int = GROUP_ROWS
    checks: tuple[Check, ...] = ()
    # What users query: a SELECT over `stored.<table>` that adds the supplied columns.
    view: Path | None = None
    is_published: bool = True
    # Whether a partition keeps one core long, so that it should start as early as it can.
    is_slow: bool = False
    is_enabled: Callable[[Workspace], bool] = always

    def __repr__(self) -> str:
        return f"Table({self.name})"

    @property
    def stored_columns(self) -> tuple[Column, ...]:
        return tuple(column for column in self.columns if column.is_stored)

    def partitions(self, workspace: Workspace) -> Sequence[str]:
        return self.partitioning.keys_in(workspace) if self.is_enabled(workspace) else ()

    def input(
        self,
        reach: Literal["local", "whole"] = "local",
        *,
        prefix: str | tuple[str, ...] = "",
        name: str | None = None,
    ) -> Input:
        return Input(name or self.name, (self,), self.stored_columns, reach, prefix)


class Partition(NamedTuple):
    table: Table
    key: str

    def __str__(self) -> str:
        return f"{self.table.name} [{self.key}]"


@dataclass(frozen=True, eq=False, kw_only=True)
class View:
    """A table that users query and that is not stored: a SELECT over `stored` and `ledger`."""

    name: str
    grain: Prose
    columns: tuple[Column, ...]
    view: Path
    # The keys that the reader's normalizer adds, with `normalize_signature`.
    normalized: Signature | None = None


def as_inputs(items: Iterable[Table | Input]) -> list[Input]:
    return [item.input() if isinstance(item, Table) else item for item in items]
