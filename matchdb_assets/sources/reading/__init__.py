"""From a source's files to its rows: each one kept, or skipped by a named rule."""

from collections.abc import Callable, Mapping
from pathlib import Path

from matchdb_assets.core.engine import Connection, identifier, literal, scalar, sql_beside
from matchdb_assets.sources.reading import delimited, parquet
from matchdb_assets.sources.reading.binding import loaded_columns
from matchdb_assets.sources.source import Source

FOLDER = Path(__file__).parent
MALFORMED = "malformed"

# A reader inserts a file's rows into `raw`, and what it cannot split into `malformed`.
Reader = Callable[[Connection, Source, str, Path], None]
READERS: Mapping[str, Reader] = {".parquet": parquet.read}


def load(con: Connection, source: Source, files: Mapping[str, Path]) -> int:
    """Create the views `kept` and `skipped` from files given by name; return the number of rows."""
    con.execute(sql_beside(__file__, "macros.sql"))
    columns = [identifier(name) for name in loaded_columns(source.layout)]
    con.execute(f"""
        CREATE TEMP TABLE raw (file VARCHAR, {", ".join(f"{name} VARCHAR" for name in columns)});
        CREATE TEMP TABLE malformed (file VARCHAR, line BIGINT, detail VARCHAR)
    """)
    for name, path in files.items():
        READERS.get(path.suffix.lower(), delimited.read)(con, source, name, path)
    rules = " ".join(f"WHEN {test} THEN {literal(rule)}" for rule, test in source.skips.items())
    rule = f"CASE {rules} END" if rules else "NULL::VARCHAR"
    con.execute(f"""
        CREATE TEMP VIEW kept AS FROM raw WHERE {rule} IS NULL;
        CREATE TEMP VIEW skipped AS
        SELECT {rule} AS rule, file, NULL AS line, concat_ws(' | ', {", ".join(columns)}) AS detail
        FROM raw WHERE {rule} IS NOT NULL
        UNION ALL
        SELECT '{MALFORMED}', file, line, detail FROM malformed
    """)
    return int(scalar(con, "SELECT (SELECT count(*) FROM raw) + (SELECT count(*) FROM malformed)"))
