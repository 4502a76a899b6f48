"""Where addresses are."""

from pathlib import Path

from matchdb_assets.ledger.tables import facts
from matchdb_assets.sources.facts import EIN, GEOGRAPHY, LOCATION
from matchdb_assets.store.partitioning import BY_EIN
from matchdb_assets.store.table import Check, Column, Table
from matchdb_assets.tables.rollups import ADDRESS
from matchdb_assets.tables.vocabulary import SOURCE

GEOCODE = Table(
    name="geocode",
    group="rollups",
    grain="One row per row of `address` that a source has located.",
    key=("ein", "address_id"),
    columns=(
        EIN,
        Column("address_id", "BIGINT", "The address."),
        SOURCE,
        *GEOGRAPHY,
        Column("geo_source", "VARCHAR", "The source of the coordinates."),
    ),
    partitioning=BY_EIN,
    inputs=(ADDRESS, facts(LOCATION)),
    query=Path(__file__).with_name("geocode.sql"),
    local=("ein",),
    split_by=("source",),
    checks=(
        Check(
            "on_the_globe",
            "Coordinates come in pairs, and within their ranges.",
            """FROM geocode
               WHERE (lat IS NULL) <> (lon IS NULL) OR abs(lat) > 90 OR abs(lon) > 180""",
            is_local=True,
        ),
    ),
)
