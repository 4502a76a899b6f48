"""The ledger's distinct strings, raw and normalized. No table reads them, so none is stored."""

from pathlib import Path

from matchdb_assets.sources.facts import ADDRESS_TEXT, NAME_TEXT
from matchdb_assets.store.table import Column, View
from matchdb_assets.tables.derived import ADDRESS_KEYS, NAME_KEYS

HERE = Path(__file__).parent

_NAME_TEXT_ID = Column("name_text_id", "VARCHAR", "The id of the text.")
_ADDRESS_TEXT_ID = Column("address_text_id", "VARCHAR", "The id of the six fields.")
_SIGNATURE = Column("normalize_signature", "VARCHAR", "The rules that made these columns.")


NAME_TEXT_VIEW = View(
    name="name_text",
    grain="One row per distinct name in the ledger.",
    columns=(_NAME_TEXT_ID, *NAME_TEXT),
    view=HERE / "name_text.view.sql",
)

ADDRESS_TEXT_VIEW = View(
    name="address_text",
    grain="One row per distinct address in the ledger.",
    columns=(
        _ADDRESS_TEXT_ID,
        *ADDRESS_TEXT,
        Column("state", "VARCHAR", "The same as state_raw."),
        Column("zip5", "VARCHAR", "The same as zip_raw."),
        Column("zip_plus4", "VARCHAR", "The same as zip_plus4_raw."),
    ),
    view=HERE / "address_text.view.sql",
)

NAME_TEXT_DERIVED = View(
    name="name_text_derived",
    grain="One row per distinct name, by the installed normalizer.",
    columns=(_NAME_TEXT_ID, _SIGNATURE, *NAME_TEXT, *NAME_KEYS),
    view=HERE / "name_text_derived.view.sql",
    normalized="name",
)

ADDRESS_TEXT_DERIVED = View(
    name="address_text_derived",
    grain="One row per distinct address, by the installed normalizer.",
    columns=(_ADDRESS_TEXT_ID, _SIGNATURE, *ADDRESS_TEXT, *ADDRESS_KEYS),
    view=HERE / "address_text_derived.view.sql",
    normalized="address",
)
