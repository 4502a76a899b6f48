"""CSV files. The dialect is stated, because sniffing goes wrong on files where quotes are rare."""

import csv
from pathlib import Path

import duckdb

from matchdb_assets.core.engine import Connection, literal, path_literal
from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.sources.reading.binding import projection
from matchdb_assets.sources.source import Source

MAX_HEADER_CHARACTERS = 100_000


def read(con: Connection, source: Source, name: str, path: Path) -> None:
    headers = _headers(name, path)
    types = ", ".join(f"c{n}: 'VARCHAR'" for n in range(len(headers)))
    try:
        con.execute(f"""
            INSERT INTO raw SELECT {literal(name)}, {projection(source, name, headers)}
            FROM read_csv(
                {path_literal(path)}, columns = {{{types}}}, header = true, auto_detect = false,
                delim = ',', quote = '"', escape = '"', compression = 'none',
                hive_partitioning = false, store_rejects = true
            )
        """)
    except duckdb.InvalidInputException as error:
        cause = str(error).splitlines()[0]
        raise MatchdbError(f"{name} cannot be read as CSV ({cause}). Download it again.") from error
    # Only the line and the fault are kept: the text may hold columns that must not be loaded.
    faults = con.execute(f"""
        INSERT INTO malformed
        SELECT {literal(name)}, line, arg_min(error_message, column_idx)
        FROM reject_errors GROUP BY line;
        SELECT max(line), max(line_byte_position + strlen(csv_line)) FROM reject_errors
    """).fetchall()
    con.execute("DROP TABLE reject_errors; DROP TABLE reject_scans")
    [(line, end)] = faults
    if line and end >= path.stat().st_size - 1 and not _ends_a_line(path):
        raise MatchdbError(f"{name} is cut off in the middle of line {line:,}. Download it again.")


def _headers(name: str, path: Path) -> list[str]:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        start = file.read(MAX_HEADER_CHARACTERS)
    if not start.strip():
        raise MatchdbError(f"{name} is empty. Download it again.")
    if start.lstrip().startswith("<"):
        raise MatchdbError(f"{name} is an HTML or XML page, not data. Download it again.")
    return next(csv.reader([start.partition("\n")[0]]))


def _ends_a_line(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(-1, 2)
        return file.read() in b"\r\n"
