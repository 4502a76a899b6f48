"""Each organization's figures year by year, and how to apply to a foundation."""

from pathlib import Path

from matchdb_assets.ledger.tables import facts
from matchdb_assets.sources.facts import EIN, LATEST_RETURN
from matchdb_assets.sources.grant_facts import (
    APPLYING,
    GRANT_PROGRAM,
    IS_PRESELECTED,
    LINES,
    RETURN_LINES,
    TERMS_OF_GRANTS,
)
from matchdb_assets.store.partitioning import BY_EIN
from matchdb_assets.store.table import Column, Table
from matchdb_assets.tables.returns import OBJECT_ID, TAX_RETURN, TAX_YEAR
from matchdb_assets.tables.vintages import HORIZON, SPELL_ENDS

HERE = Path(__file__).parent

FINANCIAL_YEAR = Table(
    name="financial_year",
    group="rollups",
    grain="One row per EIN and tax period for which a return or a month of the BMF has figures.",
    key=("ein", "tax_period"),
    columns=(
        EIN,
        Column("tax_period", "VARCHAR", "The period's last month, as YYYY-MM."),
        Column("source", "VARCHAR", "return if the return itself is here, else bmf."),
        Column("revenue", "BIGINT", "Total revenue, in dollars. The BMF has none for a 990-PF."),
        Column("assets", "BIGINT", "Total assets at the period's end, in dollars."),
        Column("income", "BIGINT", "Gross receipts, in dollars. Only the BMF gives them."),
        Column("expenses", "BIGINT", "Total expenses. This and what follows are from a return."),
        *LINES,
        Column("form", "VARCHAR", "990, 990EZ or 990PF."),
        OBJECT_ID,
    ),
    partitioning=BY_EIN,
    inputs=(facts(LATEST_RETURN), HORIZON, TAX_RETURN, facts(RETURN_LINES)),
    query=(SPELL_ENDS, HERE / "financial_year.sql"),
    local=("ein",),
)

HOW_TO_APPLY = Table(
    name="how_to_apply",
    group="rollups",
    grain="One row per program of a private foundation: how to apply, by its latest Form 990-PF.",
    key=("ein", "program"),
    columns=(
        EIN,
        Column("program", "INTEGER", "Its place in the return. A return that names none has 1."),
        TAX_YEAR,
        OBJECT_ID,
        IS_PRESELECTED,
        *APPLYING,
    ),
    partitioning=BY_EIN,
    inputs=(TAX_RETURN, facts(TERMS_OF_GRANTS), facts(GRANT_PROGRAM)),
    query=HERE / "how_to_apply.sql",
    local=("ein",),
    is_enabled=TAX_RETURN.is_enabled,
)
