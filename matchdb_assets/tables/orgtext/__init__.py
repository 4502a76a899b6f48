"""Missions and programs. The text is bulky, so it is kept by tax year, as it arrives."""

from pathlib import Path

from matchdb_assets.ledger.tables import facts, source_partitioning
from matchdb_assets.sources.facts import EIN, NARRATIVE
from matchdb_assets.sources.registry.efile_orgtext import EFILE_ORGTEXT
from matchdb_assets.store.table import Column, Table

ORGTEXT = Table(
    name="orgtext",
    group="rollups",
    grain="One row per answer on an organization's latest return for a tax year.",
    key=("ein", "tax_year", "kind", "line"),
    columns=(
        EIN,
        Column("tax_year", "INTEGER", "The year in which the fiscal year began."),
        Column("kind", "VARCHAR", "mission, program_1 to program_3, or program_ez."),
        Column("line", "INTEGER", "Counts a return's answers of one kind, from 1."),
        Column("text", "VARCHAR", "The answer as filed."),
        Column("object_id", "VARCHAR", "The return."),
    ),
    partitioning=source_partitioning(EFILE_ORGTEXT),
    inputs=(facts(NARRATIVE, where=lambda source: source is EFILE_ORGTEXT),),
    query=Path(__file__).with_name("orgtext.sql"),
)
