"""DuckDB, set up the same way for every step."""

import os
import re
import tempfile
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import duckdb

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.core.files import read_code

Connection = duckdb.DuckDBPyConnection

# The row group size is fixed because it shapes the bytes, and files are named by their bytes.
# A thread reads a whole row group, so small ones let a small file use every core.
GROUP_ROWS = 40960
# The memory limit when none is set. The process takes up to a fifth more than DuckDB counts.
MOST_MEMORY = 6_500_000_000
SHARE_OF_DUCKDB_DEFAULT = 0.65
# The same for a command that only reads.
READER_MEMORY = "3GB"
_NEW_VIEW = re.compile(r"^(CREATE [A-Z ]*VIEW [A-Z ]*\w+) AS\b", re.MULTILINE)


def parquet_options(group_rows: int) -> str:
    """Sorted files need no Bloom filters, and a large dictionary costs more than it saves."""
    return (
        "FORMAT parquet, PARQUET_VERSION v2, COMPRESSION zstd, COMPRESSION_LEVEL 1, "
        f"ROW_GROUP_SIZE {group_rows}, DICTIONARY_SIZE_LIMIT 2048, WRITE_BLOOM_FILTER false"
    )


PARQUET = parquet_options(GROUP_ROWS)


@contextmanager
def connect(
    threads: int | None = None, memory_limit: str = READER_MEMORY, spill: Path | None = None
) -> Iterator[Connection]:
    """An in-memory database that spills past its memory limit and downloads nothing."""
    # DuckDB's own folder would be open to other users, and what spills may be a user's list.
    with (
        nullcontext(spill) if spill else tempfile.TemporaryDirectory(prefix="matchdb-") as folder,
        start(threads, memory_limit, Path(folder)) as con,
        explained(),
    ):
        begin_session(con)
        yield con


@contextmanager
def explained(advice: str = "") -> Iterator[None]:
    """A lack of memory or of disk, or a Ctrl-C, is no bug, and needs no traceback."""
    try:
        yield
    except duckdb.OutOfMemoryException as error:
        cause = str(error).partition("\n")[0]
        raise MatchdbError(f"{cause}. Check that the disk has room. {advice}".strip()) from error
    except duckdb.IOException as error:
        raise MatchdbError(str(error)) from error
    except RuntimeError as error:
        raise_if_interrupted(error)
        raise


def raise_if_interrupted(error: BaseException) -> None:
    """DuckDB reports a Ctrl-C during a query as an error of its own."""
    if str(error) == "Query interrupted":
        raise KeyboardInterrupt from None


def start(threads: int | None, memory_limit: str | None, spill: Path) -> Connection:
    config: dict[str, Any] = {
        "autoinstall_known_extensions": False,
        # DuckDB makes this folder when it first spills, and removes it on closing.
        "temp_directory": str(spill / f"spill-{uuid.uuid4().hex}"),
    }
    config |= {k: v for k, v in {"threads": threads, "memory_limit": memory_limit}.items() if v}
    con = duckdb.connect(":memory:", config=config)
    if not memory_limit:
        # DuckDB's default is 80% of the machine's memory, or of the container's.
        fitting = min(MOST_MEMORY, int(memory_limit_of(con) * SHARE_OF_DUCKDB_DEFAULT))
        con.execute(f"SET memory_limit = '{fitting}B'")
    return con


def memory_limit_of(con: Connection) -> int:
    return int(scalar(con, "SELECT parse_formatted_bytes(current_setting('memory_limit'))"))


def keep_join_sides(con: Connection) -> None:
    """Our joins have the smaller side on the right. The planner, which guesses a few rows for
    millions once they have been joined or unnested, would turn them round."""
    con.execute("SET disabled_optimizers = 'build_side_probe_side'")


def begin_session(con: Connection) -> None:
    con.execute("SET TimeZone = 'UTC'")
    # In a notebook without widgets the bar is off already, and setting it is an error.
    if scalar(con, "SELECT current_setting('enable_progress_bar')"):
        con.execute("SET enable_progress_bar = false")


def literal(value: str | os.PathLike[str]) -> str:
    """Quote text for the statements that take no bound values, such as CREATE VIEW."""
    return "'" + os.fspath(value).replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def escaped_path(path: Path) -> str:
    """DuckDB takes every path that it reads for a glob."""
    return "".join(f"[{char}]" if char in "*?[" else char for char in str(path))


def path_literal(path: Path) -> str:
    """Quote a file to be read."""
    return literal(escaped_path(path))


def database_literal(path: str | os.PathLike[str]) -> str:
    """Quote a database file to be written. DuckDB cuts the path of its log at a question mark."""
    if "?" in os.fspath(path):
        raise MatchdbError(
            f"{path} has a '?' in its path, where DuckDB cannot write a database. "
            "Rename the folder or file."
        )
    return literal(path)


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
    return script(Path(module_file).parent / name)


def script(files: Path | Iterable[Path]) -> str:
    """The text of SQL files, to be run in turn."""
    paths = [files] if isinstance(files, Path) else files
    sql = "\n".join(read_code(path).decode() for path in paths)
    # DuckDB binds a view at each use, so binding it when it is made is work done twice.
    return _NEW_VIEW.sub(r"\1 WITH (DEFER_BINDING) AS", sql)


def final_select(con: Connection, sql: str) -> str:
    """Run a script's leading statements, and return its last, ready to be nested."""
    *leading, last = con.extract_statements(sql)
    for statement in leading:
        con.execute(statement)
    return last.query.strip().rstrip(";") + "\n"


def set_variables(con: Connection, values: Mapping[str, object]) -> None:
    """Bind values that SQL reads with getvariable()."""
    for name, value in values.items():
        con.execute(f"SET VARIABLE {identifier(name)} = ?", [value])


def records(con: Connection, query: str, parameters: object = None) -> list[dict[str, Any]]:
    """A small result as plain values, without the cost of importing Arrow."""
    result = con.execute(query, parameters)
    names = [column[0] for column in result.description]
    return [dict(zip(names, row, strict=True)) for row in result.fetchall()]


def write_parquet(con: Connection, query: str, path: Path, options: str = PARQUET) -> int:
    """Write a sorted query so that equal rows give equal bytes. Return the number of rows."""
    # DuckDB marks a column NOT NULL if its planner can prove it, which depends on where the rows
    # came from. A row of NULLs that never comes hides that from it.
    never = "SELECT 0 AS never WHERE random() < 0"
    rows = f"SELECT * EXCLUDE (never) FROM (({query}\n) UNION ALL BY NAME {never})"
    return int(scalar(con, f"COPY ({rows}) TO {literal(path)} ({options})"))
