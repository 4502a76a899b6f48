"""The words that other programs write for a missing value."""

from collections import Counter
from typing import TYPE_CHECKING

from matchdb_assets.core.engine import identifier, literal, records

if TYPE_CHECKING:
    from matchdb_assets.sources.reading.intake import Intake

# How R, pandas, spreadsheets and databases write a missing value.
MARKERS = ", ".join(map(literal, ["NA", "<NA>", "#N/A", "nan", "NaN", "None", "NULL", "\\N"]))


def blank_markers(intake: "Intake") -> None:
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
