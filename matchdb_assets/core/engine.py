"""DuckDB, set up the same way for every step."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb

Connection = duckdb.DuckDBPyConnection

# The row group size is fixed because it shapes the bytes, and files are named by their bytes.
PARQUET = "FORMAT parquet, COMPRESSION zstd, COMPRESSION_LEVEL 1, ROW_GROUP_SIZE 122880"


@contextmanager
def connect(
    threads: int | None = None, memory_limit: str = "3GB", spill: Path | None = None
) -> Iterator[Connection]:
    """An in-memory database that spills past its memory limit and downloads nothing."""
    with tempfile.TemporaryDirectory(prefix="spill-", dir=spill) as folder:
        config: dict[str, Any] = {
            "autoinstall_known_extensions": False,
            "memory_limit": memory_limit,
            "temp_directory": folder,
        }
        if threads:
            config["threads"] = threads
        with duckdb.connect(":memory:", config=config) as con:
            con.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
            yield con


def literal(value: str | os.PathLike[str]) -> str:
    """Quote text for the statements that take no bound values, such as CREATE VIEW."""
    return "'" + os.fspath(value).replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def path_literal(path: Path) -> str:
    """Quote a file to be read. DuckDB takes every path for a glob, so wildcards are escaped."""
    return literal("".join(f"[{char}]" if char in "*?[" else char for char in str(path)))


def read_parquet(paths: Iterable[Path]) -> str:
    """A FROM clause over Parquet files that share a schema."""
    files = ", ".join(map(path_literal, paths))
    return f"read_parquet([{files}], hive_partitioning = false)"


def scalar(con: Connection, query: str, parameters: object = None) -> Any:
    """The one value that a query returns."""
    [(value,)] = con.execute(query, parameters).fetchall()
    return value


def sql_beside(module_file: str, name: str) -> str:
    """The text of the SQL file `name` in a module's folder."""
    return (Path(module_file).parent / name).read_text(encoding="utf-8")
