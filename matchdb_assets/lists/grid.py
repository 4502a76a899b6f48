"""From a grid of text cells, as a sheet shows it, to a table."""

from collections.abc import Iterator, Mapping, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.lists import limits
from matchdb_assets.lists.cells import CellTypes
from matchdb_assets.lists.headers import distinct_names


def to_table(
    headers: Sequence[str],
    columns: Sequence[pa.Array | pa.ChunkedArray],
    first_row: int,
    types: Mapping[int, CellTypes] = {},
) -> pa.Table:
    """Name the columns, and skip blank rows, repeats of the header row and unused columns.

    `first_row` is the number that the user sees beside the first data row.
    """
    headers = [" ".join(header.split()) for header in headers]
    fields = [
        pa.field(name, pa.string(), metadata=types[n].metadata if n in types else None)
        for n, name in enumerate(distinct_names(headers))
    ]
    table = pa.table(list(columns), schema=pa.schema(fields))
    _refuse_long_cells(table, first_row)
    used = [
        index
        for index, (header, column) in enumerate(zip(headers, columns, strict=True))
        if header or not pc.all(_is_blank(column), min_count=0).as_py()
    ]
    skipped = _in_all(map(_is_blank, columns))
    if sum(map(bool, headers)) > 1:
        repeats = (pc.equal(columns[i], headers[i]).fill_null(False) for i in used if headers[i])
        skipped = pc.or_(skipped, _in_all(repeats))
    table = table.select(used)
    return table.filter(pc.invert(skipped)) if pc.any(skipped).as_py() else table


def _in_all(masks: Iterator[pa.ChunkedArray]) -> pa.ChunkedArray:
    """The rows that every mask marks. Usually the first mask settles it, and no more are made."""
    rows = next(masks)
    while pc.any(rows).as_py() and (mask := next(masks, None)) is not None:
        rows = pc.and_(rows, mask)
    return rows


def _is_blank(column: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.utf8_is_space(column).fill_null(True)


def _refuse_long_cells(table: pa.Table, first_row: int) -> None:
    for name, column in zip(table.column_names, table.columns, strict=True):
        if (pc.max(pc.binary_length(column)).as_py() or 0) <= limits.CELL_CHARACTERS:
            continue
        too_long = pc.greater(pc.utf8_length(column), limits.CELL_CHARACTERS)
        if pc.any(too_long).as_py():
            raise MatchdbError(
                f"row {first_row + pc.index(too_long, True).as_py()}, column {name!r} holds more "
                f"than {limits.CELL_CHARACTERS:,} characters. Shorten the cell."
            )
