"""From a source's files to its rows: each one kept, or skipped by a named rule."""

import tempfile
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb

from matchdb_assets.core import sessions
from matchdb_assets.core.engine import Connection, literal, records, scalar, script, set_variables
from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.sources.reading.missing import MARKERS as MARKERS
from matchdb_assets.sources.reading.missing import blank_markers
from matchdb_assets.sources.source import Source

if TYPE_CHECKING:
    from matchdb_assets.sources.reading.intake import Intake

FOLDER = Path(__file__).parent
MALFORMED = "malformed"


def scan(
    con: Connection,
    source: Source,
    files: Mapping[str, Path],
    scratch: Path,
    only: Collection[str] | None = None,
    checked: Collection[str] = (),
) -> "Intake":
    """Create `raw`, the rows of files given by name, and `malformed`, the lines that are no row.

    `only` limits the columns, and `checked` adds some whose values will only be checked.
    """
    # The readers are slow to load, and most commands read no pin.
    from matchdb_assets.sources.reading.formats import read_files
    from matchdb_assets.sources.reading.intake import Intake

    _install_macros(con)
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        used = set(source.layout.columns if only is None else only)
        wanted = [name for name in source.layout.columns if name in used or name in checked]
        intake = Intake(con, source, wanted, Path(folder), set(checked) - used)
        intake.create_tables()
        read_files(intake, files)
    blank_markers(intake)
    return intake


def unpack(
    con: Connection, source: Source, files: Mapping[str, Path], folder: Path
) -> Mapping[Source, Mapping[str, Path]]:
    """The files to parse, by the source that reads them: a pin's own, unless it is an archive."""
    if not source.archive:
        return {source: files}
    [(name, path)] = files.items()
    return source.archive.unpack(source, name, path, folder, sessions.n_cores(con))


def parse(
    con: Connection, source: Source, files: Mapping[str, Path], scratch: Path, part: str | None
) -> int:
    """Create the view `skipped`, and one for each of the source's facts. Count the files' rows."""
    stored = scan(con, source, files, scratch).stored_columns
    columns = ", ".join(name for name in stored if name.strip('"') not in source.layout.private)
    rules = " ".join(f"WHEN {test} THEN {literal(rule)}" for rule, test in source.skips.items())
    rule = f"CASE {rules} END" if rules else "NULL::VARCHAR"
    set_variables(con, {"part": part, **source.settings})
    if source.before_parser:
        source.before_parser(con)
    con.execute(f"""
        CREATE TEMP VIEW kept AS FROM raw WHERE {rule} IS NULL;
        CREATE TEMP VIEW skipped AS
        SELECT
            {rule} AS rule, file, NULL AS line, rtrim(concat_ws(' | ', {columns}), ' |') AS detail
        FROM raw WHERE {rule} IS NOT NULL
        UNION ALL
        SELECT '{MALFORMED}', file, line, detail FROM malformed;
        {script(source.parser)}
    """)
    _refuse_stray_columns(con, source)
    return int(scalar(con, "SELECT (SELECT count(*) FROM raw) + (SELECT count(*) FROM malformed)"))


def commonest_values(con: Connection) -> dict[str, dict[str, object]]:
    """After `parse`: for some columns, a short `value` and the large `share` that it fills."""
    return {row.pop("field"): row for row in records(con, script(FOLDER / "commonest.sql"))}


def _refuse_stray_columns(con: Connection, source: Source) -> None:
    """A parser may leave a column out, so a misspelled one would be lost unnoticed."""
    for fact in source.facts:
        known = [column.name for column in fact.columns]
        if strays := [name for name in con.sql(f"FROM {fact.name}").columns if name not in known]:
            raise MatchdbError(
                f"The parser of {source.name} gives {', '.join(strays)}, which {fact.name} does "
                f"not have. Choose from: {', '.join(known)}."
            )


def _install_macros(con: Connection) -> None:
    """Defining them costs more than a small file does, so all of an engine's steps share them."""
    with sessions.SHARED:
        try:
            con.execute("SELECT whole_number('')")
        except duckdb.CatalogException:
            with con.cursor() as shared:
                shared.execute(script(FOLDER / "macros.sql"))
