"""From a grid of text cells, as a sheet shows it, to a table."""

from collections.abc import Sequence
from functools import reduce

import pyarrow as pa
import pyarrow.compute as pc

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.lists import limits
from matchdb_assets.lists.headers import distinct_names


def to_table(
    headers: Sequence[str], columns: Sequence[pa.ChunkedArray], first_row: int
) -> pa.Table:
    """Name the columns, and skip blank rows, repeats of the header row and unused columns.

    Empty cells are null. `first_row` is the number that the user sees beside the first data row.
    """
    headers = [" ".join(header.split()) for header in headers]
    table = pa.table(list(columns), names=distinct_names(headers))
    _refuse_long_cells(table, first_row)
    used = [
        index
        for index, (header, column) in enumerate(zip(headers, columns, strict=True))
        if header or not pc.all(_is_blank(column), min_count=0).as_py()
    ]
    blank = reduce(pc.and_, map(_is_blank, columns))
    if len(used) > 1:
        repeats = (pc.equal(columns[index], headers[index]) for index in used if headers[index])
        blank = pc.or_(blank, reduce(pc.and_kleene, repeats).fill_null(False))
    table = table.select(used)
    return table.filter(pc.invert(blank)) if pc.any(blank).as_py() else table


def _is_blank(column: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.utf8_is_space(column).fill_null(True)


def _refuse_long_cells(table: pa.Table, first_row: int) -> None:
    for name, column in zip(table.column_names, table.columns, strict=True):
        too_long = pc.greater(pc.utf8_length(column), limits.CELL_CHARACTERS)
        if pc.any(too_long).as_py():
            raise MatchdbError(
                f"row {first_row + pc.index(too_long, True).as_py()}, column {name!r} holds more "
                f"than {limits.CELL_CHARACTERS:,} characters. Shorten the cell."
            )
