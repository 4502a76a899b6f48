"""Names and addresses merged across sources, one row per match key."""

from pathlib import Path

from matchdb_assets.sources.facts import EIN
from matchdb_assets.store.partitioning import BY_EIN
from matchdb_assets.store.table import Column, Table, supplied
from matchdb_assets.tables.derived import ADDRESS_DERIVED, NAME_DERIVED
from matchdb_assets.tables.guards import NAME_GUARD
from matchdb_assets.tables.rollups import ADDRESS, NAME
from matchdb_assets.tables.vocabulary import N_CORROBORATORS, tag_bits

HERE = Path(__file__).parent

# Views of the rows that may be matched on, with their keys; and what each view reads.
USABLE_NAME = HERE / "usable_name.sql"
USABLE_NAME_INPUTS = (NAME, NAME_DERIVED, NAME_GUARD)
USABLE_ADDRESS = HERE / "usable_address.sql"
USABLE_ADDRESS_INPUTS = (ADDRESS, ADDRESS_DERIVED, NAME_GUARD)
COMPACT_NAMES = HERE / "name_compact.sql"

_MERGED = (
    Column("n_obs", "INTEGER", "The summed support of its rows."),
    N_CORROBORATORS,
    Column("n_contributing_rows", "INTEGER", "The rollup rows merged into it."),
    Column("source_mask", "INTEGER", "The sum of the bits of its sources' tags."),
    Column("open_mask", "INTEGER", "The same, for the sources whose newest snapshot holds it."),
    supplied("guard_any", "BOOLEAN", "False: guarded rows are left out."),
)

NAME_COMPACT = Table(
    name="name_compact",
    group="compact",
    grain="One row per EIN and name key, without in-care-of and guarded names.",
    key=("ein", "name_key"),
    columns=(
        EIN,
        Column("name_key", "VARCHAR", "The normalizer's blocking key."),
        Column("name_raw", "VARCHAR", "The current or commonest spelling in its best class."),
        Column("name_id", "BIGINT", "A row of `name` with that spelling."),
        Column("variant_class", "VARCHAR", "The best of legal, dba, division, observed, former."),
        Column("variant_rank", "INTEGER", "That class's place in the list, from 1."),
        Column("is_former", "BOOLEAN", "Whether some source has it as a former name."),
        Column("first_year", "INTEGER", "The first year on record."),
        Column("last_year", "INTEGER", "The last one. The stored value leaves open rows out."),
        *_MERGED,
        supplied("n_eins_sharing", "INTEGER", "The EINs that have this key."),
    ),
    partitioning=BY_EIN,
    inputs=USABLE_NAME_INPUTS,
    query=(USABLE_NAME, COMPACT_NAMES),
    settings=tag_bits,
    local=("ein",),
    view=HERE / "name_compact.view.sql",
)

ADDRESS_COMPACT = Table(
    name="address_compact",
    group="compact",
    grain="One row per EIN and address, whatever its class.",
    key=("ein", "street_key", "city_key", "state", "zip5"),
    columns=(
        EIN,
        Column("street_key", "VARCHAR", "The street without its unit. Blanks are stored as ''."),
        Column("city_key", "VARCHAR", "The city's light key."),
        Column("state", "VARCHAR", "The state, in capitals."),
        Column("zip5", "VARCHAR", "The five-digit ZIP."),
        Column("first_vintage_year", "INTEGER", "The first year on record."),
        Column("last_vintage_year", "INTEGER", "The last. The stored value leaves open rows out."),
        *_MERGED,
    ),
    partitioning=BY_EIN,
    inputs=USABLE_ADDRESS_INPUTS,
    query=(USABLE_ADDRESS, HERE / "address_compact.sql"),
    settings=tag_bits,
    local=("ein",),
    view=HERE / "address_compact.view.sql",
)
