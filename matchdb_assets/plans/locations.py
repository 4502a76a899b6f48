"""Locations: where a source's rows come from."""

import sys
from abc import abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from matchdb_assets.lists import read_list
from matchdb_assets.plans.errors import PlanError
from matchdb_assets.plans.frames import BATCH_ROWS, spool, to_arrow
from matchdb_assets.plans.methods import FromResources, Method, register


class Location(Method):
    """It needs no `version`: the rows that it returns are themselves fingerprinted."""

    @abstractmethod
    def read(self) -> Any:
        """The rows: an Arrow, pandas or Polars frame, or an iterator of them."""


class DataFrame(Location):
    df: FromResources[Any]

    def read(self) -> pa.Table:
        table = to_arrow(self.df)
        # A table made from another kind of frame may share memory that its owner can still edit.
        return table if isinstance(self.df, pa.Table) else spool([table])


class RelationalDB(Location):
    sql: str
    client: FromResources[Any] = None

    def read(self) -> Iterator[object]:
        # A library that the program never imported cannot have made the client.
        alchemy = sys.modules.get("sqlalchemy")
        if isinstance(self.client, duckdb.DuckDBPyConnection):
            if (rows := self.client.sql(self.sql)) is not None:
                yield from rows.to_arrow_reader(BATCH_ROWS)
        elif hasattr(self.client, "adbc_get_info"):
            with self.client.cursor() as cursor:
                cursor.execute(self.sql)
                yield from cursor.fetch_record_batch()
        elif alchemy and isinstance(self.client, alchemy.Engine):
            with self.client.connect() as connection:
                yield from self._from_alchemy(connection)
        elif alchemy and isinstance(self.client, alchemy.Connection):
            yield from self._from_alchemy(self.client)
        else:
            raise PlanError(
                f"its client is {self.client!r}. Pass a DuckDB connection, a SQLAlchemy engine "
                "or an ADBC connection."
            )

    def _from_alchemy(self, connection: Any) -> Iterator[pa.Table]:
        options = {"stream_results": True, "no_parameters": True}
        result = connection.exec_driver_sql(self.sql, execution_options=options)
        names = list(result.keys())
        for rows in result.partitions(BATCH_ROWS):
            yield pa.table(list(map(_column, names, zip(*rows, strict=True))), names)


def _column(name: str, values: tuple[object, ...]) -> pa.Array:
    try:
        return pa.array(values)
    except (pa.ArrowException, OverflowError) as error:
        raise PlanError(f"{name!r} holds mixed types ({error}). Cast it in the query.") from error


class ListFile(Location):
    """A CSV, xlsx or Parquet file. `row_key` names a column to add that numbers its rows."""

    path: Path
    sheet: str | None = None
    encoding: str | None = None
    row_key: str | None = None

    def read(self) -> pa.Table:
        table = read_list(self.path, sheet=self.sheet, encoding=self.encoding)
        if self.row_key is None:
            return table
        if self.row_key in (name.lower() for name in table.column_names):
            raise PlanError(f"{self.path} has a column {self.row_key!r}. Name its key_field.")
        return table.append_column(self.row_key, pa.arange(1, len(table) + 1))


def add_location_class(location_class: type[Location]) -> None:
    register("location", location_class, Location)


for _class in (DataFrame, RelationalDB, ListFile):
    add_location_class(_class)
