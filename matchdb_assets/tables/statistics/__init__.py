"""Counts of names and words, in cells that add up to those of any choice of layers and classes."""

from pathlib import Path

from matchdb_assets.store.table import Column, Table
from matchdb_assets.tables.compact import NAME_COMPACT
from matchdb_assets.tables.entity import ENTITY
from matchdb_assets.tables.vocabulary import BY_LAYER

HERE = Path(__file__).parent

_CELL = (
    Column("layer", "VARCHAR", "The EINs' layer."),
    Column("variant_class", "VARCHAR", "The names' class."),
    Column(
        "band", "VARCHAR", "first_party, or by the filers of an observed name: 1, 2-4, 5-19, 20+."
    ),
)
_CELL_KEY = tuple(column.name for column in _CELL)

STAT_NAME_CELL = Table(
    name="stat_name_cell",
    group="statistics",
    grain="One row per cell and name key.",
    key=(*_CELL_KEY, "name_key"),
    columns=(
        *_CELL,
        Column("name_key", "VARCHAR", "The normalizer's blocking key."),
        Column("n_eins", "INTEGER", "The EINs that have it in this cell."),
    ),
    partitioning=BY_LAYER,
    inputs=(NAME_COMPACT, ENTITY),
    query=HERE / "stat_name_cell.sql",
)

STAT_CELL = Table(
    name="stat_cell",
    group="statistics",
    grain="One row per cell: a layer, a name class and a band.",
    key=_CELL_KEY,
    columns=(*_CELL, Column("n_rows", "INTEGER", "Its rows of name_compact.")),
    partitioning=BY_LAYER,
    inputs=(STAT_NAME_CELL,),
    query=HERE / "stat_cell.sql",
)

STAT_TOKEN_CELL = Table(
    name="stat_token_cell",
    group="statistics",
    grain="One row per cell and word.",
    key=(*_CELL_KEY, "token"),
    columns=(
        *_CELL,
        Column("token", "VARCHAR", "A word of a name key, other than a stop word."),
        Column("n_rows", "INTEGER", "The cell's names that hold it."),
    ),
    partitioning=BY_LAYER,
    inputs=(STAT_NAME_CELL,),
    query=HERE / "stat_token_cell.sql",
    signatures=("statistics",),
)
