"""A release's tables as the views that its manifest describes.

A fetched release's SQL is a stranger's. So it runs in an engine that can open the release's own
files, any that the caller names, and nothing else.
"""

import os
import threading
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Self

import duckdb

from matchdb_assets import normalizer
from matchdb_assets.core import engine, text
from matchdb_assets.core.engine import Connection, identifier, literal, set_variables
from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.ledger.log import FactInput
from matchdb_assets.manifests import Entry
from matchdb_assets.manifests.schema import NAMED
from matchdb_assets.release.reading import NotHereError, Release
from matchdb_assets.store.partitioning import N_BUCKETS, bucket_of
from matchdb_assets.store.table import Input, Signature

# Each database has its own views. Those of the first have every EIN, and those of the next two only
# the few or the many that a session lists. Each further database has one bucket's.
ALL_EINS, FEW_EINS, MANY_EINS = "memory", "few", "many"
# Up to this many EINs are constants, which let the scans skip all other row groups.
FEW = 200
# The table that lists more.
LISTED = "temp.main.listed_eins"
# A few rows that most views read. They are kept as tables, so that no query plans them again.
HELD = {("main", "tag_vintage"), ("stored", "source_vintage"), ("stored", "horizon")}
_BUCKETS = [*map(str, range(N_BUCKETS))]


class Views:
    """One engine, which any number of threads may use, each through a session.

    Views are made on demand, since binding them all would slow every command.
    """

    def __init__(
        self,
        release: Release,
        files: Iterable[str | Path] = (),
        folders: Iterable[Path] = (),
        threads: int | None = None,
    ) -> None:
        self.release = release
        self._lock, self._resources = threading.RLock(), ExitStack()
        self._made: set[tuple[str, ...]] = set()
        self._con = con = self._resources.enter_context(release.workspace.plain_engine())
        con.execute(text.macros())
        if threads:
            con.execute(f"SET threads = {threads}")
        store, own = release.workspace.objects, {entry.name for entry in release.all_entries}
        # DuckDB asks for leave to open a path both with its wildcards escaped and without.
        spellings = {str(store), engine.escaped_path(store)}
        paths = {*map(str, files), *(f"{each}{os.sep}{name}" for each in spellings for name in own)}
        con.execute("SET allowed_paths = ?", [list(paths)])
        con.execute(f"""
            SET GLOBAL TimeZone = 'UTC';
            SET GLOBAL python_enable_replacements = false;
            SET GLOBAL parquet_metadata_cache = true;
            SET allowed_directories = [{", ".join(map(literal, folders))}];
            SET allowed_configs = ['TimeZone', 'enable_progress_bar'];
            SET enable_external_access = false;
            SET lock_configuration = true
        """)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._resources.close()

    def cursor(self) -> Connection:
        """For a quick query that reads no view, and so needs none of a session's settings."""
        with self._lock:
            return self._con.cursor()

    @contextmanager
    def session(self, eins: Collection[str] = ()) -> Iterator["Session"]:
        """A connection of its own. With `eins`, it may be asked only about those."""
        database = _database_for(eins)
        with self._lock:
            con = self._con.cursor()
            if (database,) not in self._made:
                con.execute(f"ATTACH IF NOT EXISTS ':memory:' AS {database}")
                for area in ("stored", "whole", "ledger"):
                    con.execute(f"CREATE SCHEMA {database}.{area}")
                self._made.add((database,))
        with con, self.release.workspace.limits_explained():
            engine.begin_session(con)
            con.execute(f"SET search_path = '{database}.main,{ALL_EINS}.main'")
            set_variables(con, self.release.schema.variables)
            if database == FEW_EINS:
                own = {f"eins_{b}": [e for e in eins if bucket_of(e) == b] for b in _BUCKETS}
                set_variables(con, own)
            elif database == MANY_EINS:
                import pyarrow as pa

                con.register(LISTED.rpartition(".")[2], pa.table({"listed": eins}))
            yield Session(self, con, database)

    def make(self, con: Connection, database: str, area: str, name: str) -> None:
        """Create a view, and those that it reads."""
        with self._lock:
            if (database, area, name) in self._made:
                return
            query = self._main(con, database, name) if area == "main" else None
            query = query or self._files(database, area, name)
            try:
                kind = "TABLE" if (area, name) in HELD else "VIEW"
                view = f"CREATE {kind} {database}.{area}.{identifier(name)} AS {query}"
                [statement] = con.extract_statements(view)
                con.execute(statement)
            except (duckdb.ProgrammingError, duckdb.PermissionException, ValueError) as error:
                raise MatchdbError(
                    f"The view {name} of {self.release.build} is not a query of that release's "
                    f"own files ({str(error).splitlines()[0]}). Tell its publisher."
                ) from error
            self._made.add((database, area, name))

    def _main(self, con: Connection, database: str, name: str) -> str:
        schema = self.release.schema
        if not (schema.is_published(name) or self.release.was_built_here):
            raise NotHereError(f"{name} is not published: only a maintainer's workspace has it.")
        table, rows = schema.tables[name], f"({schema.view_of(name)}\n)"
        for area, read in NAMED.findall(rows):
            self.make(con, database, area, read)
        if table.normalized:
            rows = _with_keys(rows, table.normalized)
        return (
            f"SELECT {', '.join(identifier(column.name) for column in table.columns)} FROM {rows}"
        )

    def _files(self, database: str, area: str, name: str) -> str:
        release = self.release
        if area == "ledger":
            fact = release.schema.ledger[name]
            entries = [e for table in fact.tables for e in release.entries(table)]
            entries = [entry for entry in entries if entry.label.startswith(fact.prefix)]
            item = (FactInput if fact.is_log else Input)(name, (), fact.columns)
        else:
            table = release.schema.tables[name]
            item, entries = Input(name, (), table.stored_columns), release.entries(name)
            if area == "stored" and table.is_by_ein and database != ALL_EINS:
                return self._narrowed(item, entries, database)
        return item.select([release.path(entry) for entry in entries])

    def _narrowed(self, item: Input, entries: list[Entry], database: str) -> str:
        """A condition on a view would be applied only after most of the view's work."""

        def rows(*buckets: str) -> str:
            return item.select([self.release.path(e) for e in entries if e.partition in buckets])

        if database == MANY_EINS:
            return f"FROM ({rows(*_BUCKETS)}) WHERE ein IN (FROM {LISTED})"
        if database == FEW_EINS:
            # Each bucket's files span all EINs, so with one list each would read for all.
            return " UNION ALL ".join(
                f"FROM ({rows(b)}) WHERE list_contains(getvariable('eins_{b}')::VARCHAR[], ein)"
                for b in _BUCKETS
            )
        return rows(database.removeprefix("bucket_"))


class Session:
    def __init__(self, views: Views, con: Connection, database: str) -> None:
        self.release, self.con = views.release, con
        self._views, self._database = views, database

    def expose(self, names: Iterable[str]) -> None:
        """Make the users' tables `names` ready to be queried."""
        for name in names:
            if lack := self.release.why_lacking(self.release.schema.stored_tables_of(name)):
                raise NotHereError(lack)
            if (table := self.release.schema.tables.get(name)) and table.normalized:
                normalizer.install(self.con)
            self._views.make(self.con, self._database, "main", name)

    def prepare(self, sql: str) -> str:
        """Make the views that SQL of ours names, such as `main.name` or `stored.name`."""
        for area, name in dict.fromkeys(NAMED.findall(sql)):
            self._views.make(self.con, self._database, area, name)
        return sql


def _database_for(eins: Collection[str]) -> str:
    if len(eins) > FEW:
        return MANY_EINS
    buckets = set(map(bucket_of, eins))
    return FEW_EINS if len(buckets) > 1 else f"bucket_{min(buckets)}" if buckets else ALL_EINS


def _with_keys(rows: str, part: Signature) -> str:
    keyed = normalizer.names_sql(rows) if part == "name" else normalizer.addresses_sql(rows)
    signature = literal(getattr(normalizer.signatures(), part))
    return f"(SELECT *, {signature} AS normalize_signature FROM ({keyed}))"
