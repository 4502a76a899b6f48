"""Places: street addresses that several organizations share, and what kind of sharing it is."""

from collections.abc import Mapping
from pathlib import Path

from matchdb_assets import normalizer
from matchdb_assets.store.partitioning import WHOLE
from matchdb_assets.store.table import Check, Column, Table, View
from matchdb_assets.tables.derived import ADDRESS_DERIVED, NAME_DERIVED
from matchdb_assets.tables.entity import ENTITY
from matchdb_assets.tables.families.common import LEGAL_NAMES, word_patterns
from matchdb_assets.tables.families.groups import ENTITY_GROUP
from matchdb_assets.tables.geocodes import GEOCODE
from matchdb_assets.tables.rollups import ADDRESS, NAME
from matchdb_assets.tables.vintages import HORIZON, SOURCE_VINTAGE
from matchdb_assets.workspace import Workspace

HERE = Path(__file__).parent

_KEY = Column("place_key", "VARCHAR", "The street key, a space and the ZIP.")
_N_EINS = Column("n_eins", "INTEGER", "The occupants: EINs whose current address it is.")
_N_NAMES = Column("n_name_keys", "INTEGER", "Their distinct legal names.")
_LAYER = (Column("layer", "VARCHAR", "The occupants' layer."), _N_EINS)
_UNIT = (
    Column("unit_id", "VARCHAR", "The unit's id, without designator or separators."),
    _N_EINS,
    _N_NAMES,
    Column("is_pmb", "BOOLEAN", "Whether it is a private mailbox."),
)


def _list_of(fields: tuple[Column, ...]) -> str:
    return f"STRUCT({', '.join(f'{field.name} {field.type}' for field in fields)})[]"


def _settings(workspace: Workspace, partition: str) -> Mapping[str, object]:
    return {**word_patterns(), "address_signature": normalizer.signatures().address}


PLACE = Table(
    name="place",
    group="families",
    grain="One row per street address that is the current one of two or more EINs.",
    key=("place_key",),
    columns=(
        _KEY,
        Column("street_key", "VARCHAR", "The street without its unit."),
        Column("zip5", "VARCHAR", "The five-digit ZIP."),
        _N_EINS,
        _N_NAMES,
        Column("top_name_share", "DOUBLE", "The share of occupants with the commonest name."),
        Column("n_units", "INTEGER", "Their distinct units."),
        Column("max_eins_per_unit", "INTEGER", "The occupants of the fullest unit."),
        Column("n_eins_with_unit", "INTEGER", "The occupants that give a unit."),
        Column("unit_coverage", "DOUBLE", "Their share."),
        Column("n_pmb_units", "INTEGER", "The units that are private mailboxes."),
        Column("pmb_share", "DOUBLE", "Of occupants with a unit, the share in a private mailbox."),
        Column("n_group_exemptions", "INTEGER", "The occupants' distinct group numbers."),
        Column("share_in_largest_group", "DOUBLE", "The share with the commonest."),
        Column("has_group_central", "BOOLEAN", "Whether an occupant heads a group."),
        Column("n_care_of_agents", "INTEGER", "The firms and banks that they are in care of."),
        Column("care_of_agent_share", "DOUBLE", "The share in care of a firm or a bank."),
        Column("bank_trust_share", "DOUBLE", "The share in care of a bank."),
        Column("n_eins_ever", "INTEGER", "The EINs that have ever had the address."),
        Column("first_year", "INTEGER", "The first year that one did."),
        Column("last_year", "INTEGER", "The last such year."),
        Column("churn", "DOUBLE", "The share of those that have moved away."),
        Column("building_id", "VARCHAR", "The id of its commonest rooftop geocode, if it has one."),
        Column("n_place_keys_in_building", "INTEGER", "The places with that building_id."),
        Column("place_class", "VARCHAR", "cluster, federated, building or shared."),
        Column("flag_cmra", "BOOLEAN", "A mailbox shop: half of those with a unit have a PMB."),
        Column("flag_care_of", "BOOLEAN", "Half are in care of a firm, or the street says C/O."),
        Column("flag_bank_trust", "BOOLEAN", "Half are in care of a bank, or it is a mail code."),
        Column("flag_group_confirmed", "BOOLEAN", "Half have one group number."),
        Column("flag_agent_churn", "BOOLEAN", "Ten or more have been here, and half have left."),
        Column("flag_military_or_gd", "BOOLEAN", "The city or state is a military post office."),
        Column("place_flags", "VARCHAR", "The flags that are set, joined by commas."),
        Column("class_rule", "VARCHAR", "The thresholds of place_class."),
        Column("normalize_signature", "VARCHAR", "The rules that made the key."),
        Column("eins", "VARCHAR[]", "The occupants."),
        Column("layers", _list_of(_LAYER), "Its rows of place_layer."),
        Column("units", _list_of(_UNIT), "Its rows of place_unit."),
    ),
    partitioning=WHOLE,
    inputs=(
        *(ENTITY, NAME, NAME_DERIVED, ADDRESS, ADDRESS_DERIVED),
        *(ENTITY_GROUP, GEOCODE, SOURCE_VINTAGE, HORIZON),
    ),
    query=(LEGAL_NAMES, HERE / "occupants.sql", HERE / "place.sql"),
    settings=_settings,
    signatures=("statistics",),
    checks=(
        Check(
            "counts_agree",
            "A place has two or more occupants, its layers sum to them, and no part exceeds them.",
            """SELECT place_key, n_eins, n_eins_ever, layers FROM place
               WHERE n_eins < 2 OR n_eins <> list_sum([part.n_eins FOR part IN layers])
                   OR n_eins < greatest(n_name_keys, max_eins_per_unit) OR n_eins > n_eins_ever""",
        ),
    ),
)

PLACE_LAYER = View(
    name="place_layer",
    grain="One row per place and layer of its occupants.",
    columns=(_KEY, *_LAYER),
    view=HERE / "place_layer.view.sql",
)

PLACE_UNIT = View(
    name="place_unit",
    grain="One row per unit of a place that two or more EINs share.",
    columns=(_KEY, *_UNIT),
    view=HERE / "place_unit.view.sql",
)
