"""The normalizer's columns: computed once per distinct string, then copied onto the rollups."""

from collections.abc import Mapping
from pathlib import Path

from matchdb_assets import normalizer
from matchdb_assets.ledger.tables import facts
from matchdb_assets.sources.facts import ADDRESS_TEXT, EIN, NAME_TEXT, OBS
from matchdb_assets.store.partitioning import BY_EIN, N_BUCKETS, buckets
from matchdb_assets.store.table import Check, Column, Table, supplied
from matchdb_assets.tables.derived.normalizing import normalized_addresses, normalized_names
from matchdb_assets.tables.rollups import ADDRESS, NAME
from matchdb_assets.tables.vocabulary import SOURCE

HERE = Path(__file__).parent

BY_NAME = buckets("name_bucket", f"(hash(name_raw) % {N_BUCKETS})")
BY_STREET = buckets("street_bucket", f"(hash(street_raw) % {N_BUCKETS})")


def _columns(declared: Mapping[str, tuple[str, str]]) -> tuple[Column, ...]:
    return tuple(Column(name, type, meaning) for name, (type, meaning) in declared.items())


NAME_KEYS = _columns(normalizer.NAME_COLUMNS)
ADDRESS_KEYS = _columns(normalizer.ADDRESS_COLUMNS)

_ADDRESS_TEXT_KEY = tuple(column.name for column in ADDRESS_TEXT)
_NAME_TEXT_ID = supplied("name_text_id", "VARCHAR", "The id of the text.")
_ADDRESS_TEXT_ID = supplied("address_text_id", "VARCHAR", "The id of the six fields.")
_SIGNATURE = supplied("normalize_signature", "VARCHAR", "The rules that made these columns.")
_CLASS = Column("variant_class", "VARCHAR", "The row's class.")

NAME_TEXT_TABLE = Table(
    name="name_text",
    group="derived",
    grain="One row per distinct name in the ledger.",
    key=("name_raw",),
    columns=(_NAME_TEXT_ID, *NAME_TEXT),
    partitioning=BY_NAME,
    inputs=(facts(OBS),),
    query=HERE / "name_text.sql",
    local=("name_raw",),
    view=HERE / "name_text.view.sql",
    is_published=False,
)

ADDRESS_TEXT_TABLE = Table(
    name="address_text",
    group="derived",
    grain="One row per distinct address in the ledger.",
    key=_ADDRESS_TEXT_KEY,
    columns=(
        _ADDRESS_TEXT_ID,
        *ADDRESS_TEXT,
        supplied("state", "VARCHAR", "The same as state_raw."),
        supplied("zip5", "VARCHAR", "The same as zip_raw."),
        supplied("zip_plus4", "VARCHAR", "The same as zip_plus4_raw."),
    ),
    partitioning=BY_STREET,
    inputs=(facts(OBS),),
    query=HERE / "address_text.sql",
    local=_ADDRESS_TEXT_KEY,
    view=HERE / "address_text.view.sql",
    is_published=False,
)

NAME_TEXT_DERIVED = Table(
    name="name_text_derived",
    group="derived",
    grain="One row per distinct name, normalized. An update normalizes only the new ones.",
    key=("name_raw",),
    columns=(_NAME_TEXT_ID, _SIGNATURE, *NAME_TEXT, *NAME_KEYS),
    partitioning=BY_NAME,
    inputs=(NAME_TEXT_TABLE,),
    query=normalized_names,
    signatures=("name",),
    local=("name_raw",),
    view=HERE / "name_text_derived.view.sql",
    is_published=False,
)

ADDRESS_TEXT_DERIVED = Table(
    name="address_text_derived",
    group="derived",
    grain="One row per distinct address, normalized. An update normalizes only the new ones.",
    key=_ADDRESS_TEXT_KEY,
    columns=(_ADDRESS_TEXT_ID, _SIGNATURE, *ADDRESS_TEXT, *ADDRESS_KEYS),
    partitioning=BY_STREET,
    inputs=(ADDRESS_TEXT_TABLE,),
    query=normalized_addresses,
    signatures=("address",),
    local=_ADDRESS_TEXT_KEY,
    view=HERE / "address_text_derived.view.sql",
    is_published=False,
)


def _is_complete(rollup: Table) -> Check:
    name = rollup.name
    return Check(
        "no_gap",
        f"Every {name} has its derived row.",
        f"SELECT ein, {name}_id FROM {name} ANTI JOIN {name}_derived USING ({name}_id)",
        inputs=(rollup,),
    )


NAME_DERIVED = Table(
    name="name_derived",
    group="derived",
    grain="One row per row of `name`, with its match keys.",
    key=("ein", "name_id"),
    columns=(EIN, Column("name_id", "BIGINT", "The row of `name`."), SOURCE, _CLASS, *NAME_KEYS),
    partitioning=BY_EIN,
    inputs=(NAME, NAME_TEXT_DERIVED.input("memo")),
    query=HERE / "name_derived.sql",
    local=("ein",),
    cut=NAME.cut,
    checks=(_is_complete(NAME),),
)

ADDRESS_DERIVED = Table(
    name="address_derived",
    group="derived",
    grain="One row per row of `address`, with its match keys.",
    key=("ein", "address_id"),
    columns=(
        EIN,
        Column("address_id", "BIGINT", "The row of `address`."),
        SOURCE,
        _CLASS,
        *ADDRESS_KEYS,
    ),
    partitioning=BY_EIN,
    inputs=(ADDRESS, ADDRESS_TEXT_DERIVED.input("memo")),
    query=HERE / "address_derived.sql",
    local=("ein",),
    cut=ADDRESS.cut,
    checks=(_is_complete(ADDRESS),),
)
