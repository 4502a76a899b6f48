"""The normalizer's columns, for each row of the rollups."""

from collections.abc import Mapping

from matchdb_assets import normalizer
from matchdb_assets.sources.facts import EIN
from matchdb_assets.store.partitioning import BY_EIN
from matchdb_assets.store.table import Check, Column, Table
from matchdb_assets.tables.derived import normalizing
from matchdb_assets.tables.rollups import ADDRESS, NAME
from matchdb_assets.tables.vocabulary import SOURCE


def _columns(declared: Mapping[str, tuple[str, str]]) -> tuple[Column, ...]:
    return tuple(Column(name, type, meaning) for name, (type, meaning) in declared.items())


NAME_KEYS = _columns(normalizer.NAME_COLUMNS)
ADDRESS_KEYS = _columns(normalizer.ADDRESS_COLUMNS)

_CLASS = Column("variant_class", "VARCHAR", "The row's class.")


def _is_complete(rollup: Table) -> Check:
    description = f"Every {rollup.name} has its derived row."
    return Check("no_gap", description, normalizing.has_no_gap, inputs=(rollup,))


NAME_DERIVED = Table(
    name="name_derived",
    group="derived",
    grain="One row per row of `name`, with its match keys.",
    key=("ein", "name_id"),
    columns=(EIN, Column("name_id", "BIGINT", "The row of `name`."), SOURCE, _CLASS, *NAME_KEYS),
    partitioning=BY_EIN,
    inputs=(NAME,),
    query=normalizing.normalized_names,
    signatures=("name",),
    local=("ein",),
    split_by=NAME.split_by,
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
    inputs=(ADDRESS,),
    query=normalizing.normalized_addresses,
    signatures=("address",),
    local=("ein",),
    split_by=ADDRESS.split_by,
    checks=(_is_complete(ADDRESS),),
)
