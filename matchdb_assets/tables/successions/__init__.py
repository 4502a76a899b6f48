"""Who took over from an organization that dissolved or merged."""

from pathlib import Path

from matchdb_assets.ledger.tables import facts
from matchdb_assets.sources.facts import FINAL_RETURN, SUCCESSOR, TRANSFER
from matchdb_assets.store.partitioning import WHOLE
from matchdb_assets.store.table import Check, Column, Table
from matchdb_assets.tables.returns import OBJECT_ID, REPLACED_RETURN, TAX_YEAR

_TRANSFERS = facts(TRANSFER)

SUCCESSION = Table(
    name="succession",
    group="rollups",
    grain="One row per organization that wound up, and organization that got some of its assets.",
    key=("ein", "rank"),
    columns=(
        Column("ein", "VARCHAR", "The organization that wound up."),
        Column("rank", "INTEGER", "1 for the recipient that got most."),
        *SUCCESSOR,
        Column("amount", "BIGINT", "The value that it got, in dollars, if given."),
        Column("share", "DOUBLE", "That, as a part of all that the EIN's returns list, 0 to 1."),
        Column("basis", "VARCHAR", "liquidation (Schedule N Part I), or disposition (Part II)."),
        Column("is_final_return", "BOOLEAN", "Whether the return is known to be marked final."),
        TAX_YEAR,
        OBJECT_ID,
        Column("source", "VARCHAR", "The source that holds the return."),
    ),
    partitioning=WHOLE,
    inputs=(_TRANSFERS, facts(FINAL_RETURN), REPLACED_RETURN),
    query=Path(__file__).with_name("succession.sql"),
    checks=(
        Check(
            "names_another",
            "Each row names a successor, which is not the organization itself.",
            "FROM succession WHERE successor_name IS NULL OR successor_ein = ein",
        ),
    ),
    is_enabled=_TRANSFERS.is_fed,
)
