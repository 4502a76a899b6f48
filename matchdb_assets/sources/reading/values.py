"""What a file's values show: the word it has for a missing one, and those that cannot be read."""

from collections import Counter
from typing import NamedTuple

from matchdb_assets.core.engine import identifier, literal, records
from matchdb_assets.sources.reading.intake import Intake

# How R, pandas, spreadsheets and databases write a missing value.
MARKERS = ", ".join(map(literal, ["NA", "<NA>", "#N/A", "nan", "NaN", "None", "NULL", "\\N"]))


class Unreadable(NamedTuple):
    """The first cell of a column that its macro cannot read, and how many there are."""

    file: str
    row: int
    header: str
    value: str
    macro: str
    n_cells: int
    n_rows: int


def blank_markers(intake: Intake) -> None:
    """Blank the word by which a file marks a missing value.

    It is a marker where the file has more of it than blanks, where it fills most of a column that
    has no blank, and among numbers and dates. Elsewhere it is text: a group may be named NA.
    """
    con, layout = intake.con, intake.source.layout
    columns = [
        name for name in intake.text_columns if name not in (*layout.never_blank, *intake.untidied)
    ]
    if not columns:
        return
    listed = ", ".join(map(identifier, columns))
    has_one = " OR ".join(f"{identifier(name)} IN ({MARKERS})" for name in columns)
    found: dict[tuple[str, str], Counter[str]] = {}
    for file, word, column, n in con.execute(f"""
        SELECT file, cell, field, count(*)
        FROM (FROM raw WHERE {has_one}) UNPIVOT (cell FOR field IN ({listed}))
        WHERE cell IN ({MARKERS}) GROUP BY ALL
    """).fetchall():
        found.setdefault((file, word), Counter())[column] = n
    counts = ", ".join(
        f"count_if({identifier(name)} = '') AS {identifier(name)}" for name in columns
    )
    query = f"SELECT file, count(*) AS n_rows, {counts} FROM raw GROUP BY file"
    blanks = {row["file"]: row for row in records(con, query)} if found else {}
    for (file, word), n_marked in found.items():
        n_blank, half = blanks[file], max(blanks[file]["n_rows"] / 2, 1)
        present = [
            name for name in columns if name.removesuffix("_as_filed") in intake.headers[file]
        ]
        is_usual = n_marked.total() > sum(n_blank[name] for name in present)
        changes = ", ".join(
            f"{identifier(name)} = if({identifier(name)} = $word, '', {identifier(name)})"
            for name, n in n_marked.items()
            if is_usual or name in layout.read_by or (n > half and not n_blank[name])
        )
        if changes:
            con.execute(
                f"UPDATE raw SET {changes} WHERE file = $file", {"word": word, "file": file}
            )


def unreadable(intake: Intake) -> list[Unreadable]:
    """A value of nothing but zeros is the IRS's way to give none."""
    layout = intake.source.layout
    read_by = {name: macro for name, macro in layout.read_by.items() if name in intake.wanted}
    if not read_by:
        return []
    # A footer, or a header that is repeated on each page, has no EIN.
    ein = next((name for name in ("filer_ein", "ein") if name in intake.wanted), "true")
    distinct = " UNION ALL ".join(
        f"SELECT DISTINCT {literal(name)} AS field, {identifier(name)} AS cell FROM raw"
        for name in read_by
    )
    cases = " ".join(
        f"WHEN field IN ({', '.join(literal(n) for n in read_by if read_by[n] == macro)}) "
        f"THEN {macro}(tidy) IS NULL"
        for macro in sorted(set(read_by.values()))
    )
    intake.con.execute(f"""
        CREATE TEMP TABLE unreadable AS
        FROM (SELECT *, canon(cell) AS tidy FROM ({distinct}))
        WHERE CASE {cases} END
            AND NOT regexp_full_match(tidy, '[0 ./-]*') AND tidy NOT IN ({MARKERS})
    """)
    fields = intake.con.execute("SELECT DISTINCT field FROM unreadable ORDER BY ALL").fetchall()
    return [
        Unreadable(
            file, intake.first_rows[file] + n, intake.headers[file][name], cell, read_by[name], *ns
        )
        for (name,) in fields
        for file, n, cell, *ns in intake.con.execute(f"""
            SELECT
                file,
                min(rowid) FILTER (is_bad) - min(rowid),
                arg_min(cell, rowid) FILTER (is_bad),
                count_if(is_bad) AS n_cells,
                count(*)
            FROM (
                SELECT rowid, file, {identifier(name)} AS cell, {ein} IS NOT NULL AND cell IN (
                    SELECT cell FROM unreadable WHERE field = {literal(name)}
                ) AS is_bad
                FROM raw
            )
            GROUP BY file HAVING n_cells > 0 ORDER BY file
        """).fetchall()
    ]
