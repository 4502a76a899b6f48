"""Lines of the IRS's pipe files in which a value holds a `|`."""

import re
from collections.abc import Collection, Sequence

from matchdb_assets.sources.reading.intake import Intake, Positions

# With more such lines, the file is of another kind.
MAX_LINES = 50_000


def mend(intake: Intake, name: str, positions: Positions) -> None:
    """Move the lines that can be read in only one way from `fault` to `raw`."""
    con, pipe_file = intake.con, intake.source.layout.pipe_file
    assert pipe_file
    patterns = [re.compile(pattern) for pattern in pipe_file.fields.values()]
    loaded = intake.find(name, list(pipe_file.fields)).values()
    lines = con.execute(f"SELECT line, text FROM fault WHERE is_too_wide LIMIT {MAX_LINES + 1}")
    lines_found = lines.fetchall()
    mended = {
        line: cells
        for line, text in (lines_found if len(lines_found) <= MAX_LINES else [])
        if (cells := only_reading(text, patterns, loaded))
    }
    if mended:
        intake.insert_cells(name, positions, dict(enumerate(zip(*mended.values(), strict=True))))
        con.execute("DELETE FROM fault WHERE line IN (SELECT unnest(?))", [list(mended)])


def only_reading(
    line: str, patterns: Sequence[re.Pattern[str]], loaded: Collection[int]
) -> list[str] | None:
    """The line's fields, if each way to join its extra pieces agrees on the `loaded` ones.

    A value that is whole in one reading and goes on past a `|` in another is kept up to there.
    """
    pieces = line.split("|")
    if re.fullmatch(r'"?\d{5,9}"?', pieces[1]):  # An EIN, so the piece before it is a row number.
        return None
    span = len(pieces) - len(patterns) + 1
    readings = [
        [*pieces[:n], "|".join(pieces[n : n + span]), *pieces[n + span :]]
        for n in range(len(patterns))
        if pieces[n].strip() and pieces[n + span - 1].strip()
    ]
    fitting = [cells for cells in readings if all(map(re.Pattern.fullmatch, patterns, cells))]
    if not fitting:
        return None
    shortest = [min(values, key=len) for values in zip(*fitting, strict=True)]
    agree = all(f"{cells[n]}|".startswith(f"{shortest[n]}|") for cells in fitting for n in loaded)
    return shortest if agree else None
