"""Workbooks. Rows are taken in batches, and only the wanted cells become text."""

from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook

from matchdb_assets.core.engine import literal
from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.lists.headers import HEAD_ROWS, find_header
from matchdb_assets.lists.workbook import batches_below, shown
from matchdb_assets.sources.reading.intake import Intake


def read_workbook(intake: Intake, name: str, path: Path) -> None:
    """Read the first sheet that has the source's headers."""
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            for sheet in book.sheet_names:
                cells = book.get_sheet_by_name(sheet, load_merged_cells=False)
                head = [list(map(shown, row)) for row in cells.to_python(nrows=HEAD_ROWS)]
                if (header := find_header(head, intake.spellings)) and header.known_names:
                    break
            else:
                raise MatchdbError(
                    f"{name} has no sheet with the columns of {intake.source.name}, such as "
                    f"{intake.spellings[0]}. Check that it is a file of this source."
                )
    except CalamineError as error:
        raise MatchdbError(
            f"{name} is not a whole workbook ({error}). Download it again."
        ) from error
    positions = intake.positions(name, head[header.row])
    wanted = [n for n in positions if n is not None]
    for rows in batches_below(cells, header.row):
        batch = [[shown(row[n]) for n in wanted] for row in rows]
        intake.insert_cells(literal(name), positions, batch)
