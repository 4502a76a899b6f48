"""A release's files, and its tables as views."""

import re
import shlex
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from functools import cache
from pathlib import Path

from matchdb_assets import normalizer
from matchdb_assets.core import engine, text
from matchdb_assets.core.engine import Connection, identifier, script, set_variables
from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.ledger.tables import SKIPPED, facts
from matchdb_assets.release.catalog import all_tables, all_views
from matchdb_assets.release.manifest import (
    Entry,
    current_build,
    last_remote,
    read_local_files,
    read_manifest,
)
from matchdb_assets.sources import all_sources
from matchdb_assets.store.compute import ONLY_FILE
from matchdb_assets.store.objects import Objects
from matchdb_assets.store.partitioning import BY_EIN
from matchdb_assets.store.ranges import KeyRange
from matchdb_assets.store.table import Input, Table, View
from matchdb_assets.tables.vocabulary import tag_bits
from matchdb_assets.workspace import Workspace

_NAMED = r"\b(main|stored|whole|ledger)\.(\w+)"

# The columns that a release of the first format stored under another name.
_RENAMED = {"phase1_baseline": '".ein" AS ein'}


class NotHereError(MatchdbError):
    """The release has the table, and this workspace lacks its files."""


@cache
def queryable() -> dict[str, Table | View]:
    """What users may name in SQL: the database's tables and views, and not the bundles."""
    tables = [t for t in all_tables().values() if t.query and t.group != "references"]
    return {**{table.name: table for table in tables}, **all_views()}


@cache
def _ledger() -> dict[str, Input]:
    stated = {fact for source in all_sources().values() for fact in source.facts}
    return {item.name: item for item in [SKIPPED, *map(facts, stated)]}


@cache
def stored_tables_of(name: str) -> frozenset[str]:
    """The stored tables from whose files users' table `name` is read."""
    if name not in queryable():
        raise MatchdbError(
            f"There is no table {name}. The tables: {', '.join(sorted(queryable()))}."
        )
    view, found = queryable()[name].view, set[str]()
    for schema, read in re.findall(_NAMED, script(view)) if view else [("stored", name)]:
        if schema == "main":
            found |= stored_tables_of(read)
        else:
            found |= {t.name for t in _ledger()[read].tables} if schema == "ledger" else {read}
    return frozenset(found)


class Release:
    """The workspace's current release, or the build named."""

    def __init__(self, workspace: Workspace, build: str | None = None) -> None:
        if not (build := build or current_build(workspace)):
            raise MatchdbError(
                f"{workspace.root} has no release. Get one with `matchdb fetch --remote REMOTE`, "
                "or build one with `matchdb release`."
            )
        self.workspace, self.build = workspace, build
        self.manifest = read_manifest(workspace, build)
        self._local = read_local_files(workspace, build)
        self.was_built_here = bool(self._local)
        self._objects = Objects(workspace)

    def entries(self, table: str, partition: str | None = None) -> list[Entry]:
        return [
            entry
            for entry in (*self.manifest.files, *self._local)
            if entry.table == table and partition in (None, entry.partition)
        ]

    @property
    def is_of_first_format(self) -> bool:
        """Such a release has each edition's reference as one numbered file."""
        return any(entry.label == ONLY_FILE for entry in self.entries("reference"))

    def is_here(self, entry: Entry) -> bool:
        return self._objects.is_intact(entry.blob)

    def path(self, entry: Entry) -> Path:
        if self.is_here(entry):
            return self._objects.path(entry.blob)
        remote = shlex.quote(last_remote(self.workspace) or "REMOTE")
        is_edition = entry.partition in self.manifest.references
        part = f"--reference {entry.partition}" if is_edition else "--tranches"
        origin = self.manifest.rekeyed_from
        fetch = f"matchdb fetch --remote {remote} --build {origin or self.build} {part}"
        fetch += " && matchdb rekey" if origin else ""
        cure = "matchdb release" if self.was_built_here else fetch
        raise NotHereError(f"{entry.path} of {self.build} is missing or damaged. Run `{cure}`.")

    def files(self, table: str, partition: str) -> dict[str, Path]:
        """A partition's files by label, each found whole."""
        entries = self.entries(table, partition)
        if self.manifest.rekeyed_from and partition in self.manifest.references and not entries:
            raise NotHereError(
                f"{partition} was not here when {self.build} was rekeyed. "
                f"Run `matchdb fetch --reference {partition} && matchdb rekey`."
            )
        return {entry.label: self.path(entry) for entry in entries}

    def require_installed_normalizer(self) -> None:
        """Keys made by other rules would fail to match, with no error to show for it."""
        stored, installed = self.manifest.signatures, asdict(normalizer.signatures())
        if stored != installed:
            cure = "matchdb normalizer adopt" if self.was_built_here else "matchdb rekey"
            raise MatchdbError(
                f"{self.build} was keyed by the normalizer {' '.join(stored.values())}, and the "
                f"installed one is {' '.join(installed.values())}. Run `{cure}`."
            )

    @contextmanager
    def connect(self, *names: str) -> Iterator["Session"]:
        """An engine in which the tables `names` can be queried."""
        with engine.connect() as con:
            session = Session(self, con)
            session.expose(names)
            yield session


class Session:
    """Makes views on demand, since binding them all would slow every command."""

    def __init__(self, release: Release, con: Connection) -> None:
        self.release, self.con = release, con
        self._made: set[tuple[str, str]] = set()
        # `stored` has only these buckets of a table that is divided by EIN. `whole` has all.
        self.buckets: Collection[str] = BY_EIN.keys_in(release.workspace)
        con.execute(text.macros())
        con.execute("CREATE SCHEMA stored; CREATE SCHEMA whole; CREATE SCHEMA ledger")
        set_variables(con, tag_bits())

    def expose(self, names: Iterable[str]) -> None:
        for name in names:
            self._make("main", name)

    def prepare(self, sql: str) -> str:
        """Make the views that SQL of ours names as `<schema>.<table>`."""
        for schema, name in re.findall(_NAMED, sql):
            self._make(schema, name)
        return sql

    def expose_stored(self, table: Table, keep: Callable[[Entry], bool], keys: KeyRange) -> None:
        """Show a table as a build step sees it: its stored columns, under its bare name."""
        paths = [self.release.path(e) for e in self.release.entries(table.name) if keep(e)]
        rows = f"FROM ({table.input().select(paths)}) WHERE {keys.holds()}"
        self.con.execute(f"CREATE VIEW {identifier(table.name)} AS {rows}")

    def _make(self, schema: str, name: str) -> None:
        if (schema, name) in self._made:
            return
        if schema == "main":
            declared = queryable()[name]
            rows = self.prepare(script(declared.view) if declared.view else f"FROM stored.{name}")
            if isinstance(declared, View) and declared.normalized:
                normalizer.install(self.con)
                rows = declared.normalized(f"({rows}\n)")
            columns = ", ".join(identifier(column.name) for column in declared.columns)
            query = f"SELECT {columns} FROM ({rows}\n)"
        else:
            item = _ledger()[name] if schema == "ledger" else all_tables()[name].input()
            is_narrowed = schema == "stored" and item.tables[0].partitioning is BY_EIN
            query = self._select(item, self.buckets if is_narrowed else None)
            if name in _RENAMED and self.release.is_of_first_format:
                query = f"SELECT * RENAME ({_RENAMED[name]}) FROM ({query})"
        self.con.execute(f"CREATE VIEW {schema}.{identifier(name)} AS {query}")
        self._made.add((schema, name))

    def _select(self, item: Input, partitions: Collection[str] | None) -> str:
        if not self.release.was_built_here and not all(t.is_published for t in item.tables):
            raise NotHereError(
                f"{item.name} is not published: only a maintainer's workspace has it."
            )
        entries = [entry for table in item.tables for entry in self.release.entries(table.name)]
        entries = [e for e in entries if partitions is None or e.partition in partitions]
        return item.select(
            [self.release.path(e) for e in entries if e.label.startswith(item.prefix)]
        )
