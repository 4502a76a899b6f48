"""Parquet files."""

from pathlib import Path

import duckdb

from matchdb_assets.core.engine import Connection, literal, read_parquet
from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.sources.reading.binding import projection
from matchdb_assets.sources.source import Source


def read(con: Connection, source: Source, name: str, path: Path) -> None:
    try:
        headers = con.sql(f"FROM {read_parquet([path])}").columns
        con.execute(f"""
            INSERT INTO raw SELECT {literal(name)}, {projection(source, name, headers)}
            FROM {read_parquet([path])} AS file({", ".join(f"c{n}" for n in range(len(headers)))})
        """)
    except duckdb.InvalidInputException as error:
        raise MatchdbError(f"{name} is not a whole Parquet file. Download it again.") from error
