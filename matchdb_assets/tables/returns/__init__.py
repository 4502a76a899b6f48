"""Each organization's e-filed returns, with their totals."""

from pathlib import Path

from matchdb_assets.ledger.tables import facts
from matchdb_assets.sources.facts import EIN
from matchdb_assets.sources.grant_facts import FILED_RETURN, TAX_PERIOD, TOTALS
from matchdb_assets.store.partitioning import BY_EIN
from matchdb_assets.store.table import Column, Table
from matchdb_assets.workspace import Workspace

HERE = Path(__file__).parent
# Defines counted(), which picks the returns that count.
COUNTED = HERE / "counted.sql"
RETURNS = facts(FILED_RETURN)

TAX_YEAR = Column("tax_year", "INTEGER", "The year in which the return's fiscal year began.")
OBJECT_ID = Column("object_id", "VARCHAR", "The return, by the IRS's id.")


def _has_returns(workspace: Workspace) -> bool:
    return any(ledger.partitions(workspace) for ledger in RETURNS.tables)


TAX_RETURN = Table(
    name="tax_return",
    group="rollups",
    grain="One row per return in the IRS's zips that no later return has replaced.",
    key=("ein", "tax_year", "object_id"),
    columns=(
        EIN,
        TAX_YEAR,
        OBJECT_ID,
        Column("form", "VARCHAR", "990, 990EZ or 990PF."),
        *TAX_PERIOD,
        *TOTALS,
        Column("is_amended", "BOOLEAN", "Whether it is marked as amended."),
        Column("is_group_return", "BOOLEAN", "Whether it was filed for a group's subordinates."),
        Column("filed_at", "TIMESTAMP", "When it was filed, in UTC."),
    ),
    partitioning=BY_EIN,
    inputs=(RETURNS,),
    query=(COUNTED, HERE / "tax_return.sql"),
    local=("ein",),
    is_enabled=_has_returns,
)
