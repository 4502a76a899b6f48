"""Users' SQL on a release."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import duckdb

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.release.reading import NotHereError, Release, queryable


@contextmanager
def queried(release: Release, sql: str) -> Iterator[duckdb.DuckDBPyRelation]:
    """Yield the result of `sql`. A statement that has none, such as COPY, gives no rows."""
    words = set(re.findall(r"\w+", sql.lower()))
    lists_tables = bool(words & {"show", "information_schema", "duckdb_views"})
    absent = {}
    with release.connect() as session:
        # Or a missing table would be looked for among this function's variables.
        session.con.execute("SET python_enable_replacements = false")
        for name in queryable():
            try:
                session.expose([name] if lists_tables or name in words else [])
            except NotHereError as error:
                # The word may only be a column's name, so it matters only if the query fails.
                absent[name] = error
        try:
            result: duckdb.DuckDBPyRelation | None = session.con.sql(sql)
            yield session.con.sql("SELECT 1 AS done LIMIT 0") if result is None else result
        except duckdb.Error as error:
            missing = re.search(r"Table with name \"?(\w+)\"? does not exist", str(error))
            if missing and missing[1].lower() in absent:
                raise absent[missing[1].lower()] from error
            if missing:
                tables = ", ".join(sorted(queryable()))
                raise MatchdbError(
                    f"There is no table {missing[1]}. The tables: {tables}."
                ) from error
            raise MatchdbError(str(error)) from error
