"""Each organization's e-filed returns: which of them count, and their totals."""

from pathlib import Path

from matchdb_assets.ledger.tables import facts
from matchdb_assets.sources.facts import EIN
from matchdb_assets.sources.grant_facts import FILED_RETURN, TAX_PERIOD, TOTALS
from matchdb_assets.sources.registry.irs_xml import IRS_XML
from matchdb_assets.store.partitioning import BY_EIN
from matchdb_assets.store.table import Column, Table

HERE = Path(__file__).parent
# Defines replaced(), which finds the returns that no longer count.
RULE = HERE / "rule.sql"
_RETURNS = facts(FILED_RETURN)
_IN_ZIPS = facts(FILED_RETURN, where=lambda source: source is IRS_XML)

TAX_YEAR = Column("tax_year", "INTEGER", "The year in which the return's fiscal year began.")
OBJECT_ID = Column("object_id", "VARCHAR", "The return, by the IRS's id.")


REPLACED_RETURN = Table(
    name="replaced_return",
    group="rollups",
    grain="One row per return that a later one has replaced. `skipped` lists them.",
    key=("ein", "record_key"),
    columns=(
        EIN,
        Column("record_key", "VARCHAR", "The replaced return."),
        Column("replaced_by", "VARCHAR", "The later return, which may be replaced in its turn."),
        Column("source", "VARCHAR", "A source that holds the replaced return."),
        Column("part", "VARCHAR", "The year or the zip that holds it."),
        Column("release_id", "VARCHAR", "That pin."),
    ),
    partitioning=BY_EIN,
    inputs=(_RETURNS,),
    query=(RULE, HERE / "replaced_return.sql"),
    local=("ein",),
    is_published=False,
    is_enabled=_RETURNS.is_fed,
)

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
    inputs=(_IN_ZIPS, REPLACED_RETURN),
    query=HERE / "tax_return.sql",
    local=("ein",),
    is_enabled=_IN_ZIPS.is_fed,
)
