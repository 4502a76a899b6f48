"""The one name and address by which to show an organization."""

from pathlib import Path

from matchdb_assets.sources.facts import EIN
from matchdb_assets.store.partitioning import BY_EIN
from matchdb_assets.store.table import Column, Table
from matchdb_assets.tables.rollups import ADDRESS, NAME

PROFILE = Table(
    name="profile",
    group="rollups",
    grain="One row per EIN: as the newest BMF has it, else as its own latest record does.",
    key=("ein",),
    columns=(
        EIN,
        Column("name", "VARCHAR", "Its legal name."),
        Column("second_name", "VARCHAR", "The trade or chapter name that the same source gives."),
        Column("street", "VARCHAR", "Its mailing address's street or box, with any second line."),
        Column("city", "VARCHAR", "The city. Abroad, the BMF gives the country here."),
        Column("state", "VARCHAR", "The state."),
        Column("zip5", "VARCHAR", "The five-digit ZIP, or a foreign postcode."),
    ),
    partitioning=BY_EIN,
    inputs=(NAME, ADDRESS),
    query=Path(__file__).with_name("profile.sql"),
    local=("ein",),
)
