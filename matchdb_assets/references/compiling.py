"""Compile a spec. Releases and users run this same code, over views of the stored tables."""

from dataclasses import asdict
from pathlib import Path

from matchdb_assets import normalizer
from matchdb_assets.core.engine import Connection, final_select, script, set_variables
from matchdb_assets.references.spec import Spec
from matchdb_assets.tables.compact import (
    COMPACT_NAMES,
    NAME_COMPACT,
    USABLE_ADDRESS,
    USABLE_ADDRESS_INPUTS,
    USABLE_NAME,
    USABLE_NAME_INPUTS,
)
from matchdb_assets.tables.entity import ENTITY
from matchdb_assets.tables.families.clusters import FAMILY
from matchdb_assets.tables.geocodes import GEOCODE
from matchdb_assets.tables.vocabulary import ADDRESS_CLASSES, tag_bits

HERE = Path(__file__).parent

# What a compile reads, and the files that decide what it does.
INPUTS = tuple(
    dict.fromkeys([ENTITY, NAME_COMPACT, *USABLE_NAME_INPUTS, *USABLE_ADDRESS_INPUTS, GEOCODE])
)
# With what its report reads.
NEEDED = (*INPUTS, FAMILY)


def needs(spec: Spec, table: str, label: str) -> bool:
    """Whether compiling `spec` reads the tranche `label` of `table`."""
    source, _, variant_class = label.rpartition(".")
    if table == "entity":
        return label in spec.layers
    if table in ("name", "name_derived"):
        return variant_class != "in_care_of" and source in (spec.sources or [source])
    if table in ("address", "address_derived"):
        return variant_class in spec.addresses and source in (spec.sources or [source])
    return table in {each.name for each in NEEDED}


def choose_entities(con: Connection, spec: Spec) -> None:
    """Make the spec's fields variables, and create `chosen_entity`."""
    caps = {"capped_classes": list(spec.max_names), "caps": list(spec.max_names.values())}
    fields = {name: list(v) if type(v) is tuple else v for name, v in asdict(spec).items()}
    fields |= {"sources": list(spec.sources) or None, "max_names": None}
    set_variables(con, {**fields, **caps, **tag_bits(), "address_ranks": list(ADDRESS_CLASSES)})
    con.execute(script(HERE / "chosen_entity.sql"))


def choose_names(con: Connection, spec: Spec) -> None:
    """Create `chosen_name`, of the chosen entities."""
    con.execute(script(USABLE_NAME))
    # The stored compact names merge every source, so a choice of sources is merged afresh.
    chosen = "WITH usable_name AS (FROM usable_name SEMI JOIN chosen_entity USING (ein))"
    merged = f"{chosen} FROM ({script(COMPACT_NAMES)})" if spec.sources else "FROM name_compact"
    con.execute(f"CREATE TEMP VIEW merged_name AS {merged}")
    con.execute(script(HERE / "chosen_name.sql"))


def reference_query(con: Connection, spec: Spec) -> str:
    """The reference's rows, unordered: `ein` and `position` give their order."""
    return f"FROM ({rows_of_all_audiences(con, spec)}) WHERE audience <> 'legal'"


def rows_of_all_audiences(con: Connection, spec: Spec) -> str:
    """With the few more that the spec would have without its observed names and addresses.

    The table `numbered` then has the same rows, narrow.
    """
    choose_entities(con, spec)
    choose_names(con, spec)
    con.execute(script([USABLE_ADDRESS, HERE / "chosen_address.sql", HERE / "pairs.sql"]))
    normalizer.install(con)
    blank = "(SELECT '' street_raw, '' unit_raw, '' state_raw, '' zip_raw, '' zip_plus4_raw)"
    con.execute(f"CREATE TEMP TABLE blank_address AS {normalizer.addresses_sql(blank)}")
    return final_select(con, script(HERE / "reference.sql"))
