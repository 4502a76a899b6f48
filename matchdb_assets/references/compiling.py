"""Compile a spec. Releases and users run this same code, over views of the stored tables."""

from dataclasses import asdict
from pathlib import Path

from matchdb_assets import normalizer
from matchdb_assets.core.engine import Connection, final_select, script, set_variables
from matchdb_assets.core.errors import MatchdbError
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
MAX_ROWS = 20_000_000

# What a compile reads, and the files that decide what it does.
INPUTS = tuple(
    dict.fromkeys([ENTITY, NAME_COMPACT, *USABLE_NAME_INPUTS, *USABLE_ADDRESS_INPUTS, GEOCODE])
)
# With what its report reads.
NEEDED = (*INPUTS, FAMILY)
SELECTION_CODE = (Path(__file__), USABLE_NAME, USABLE_ADDRESS, COMPACT_NAMES, HERE / "chosen.sql")
CODE = (*SELECTION_CODE, HERE / "pairs.sql", HERE / "reference.sql")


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


def choose(con: Connection, spec: Spec) -> None:
    """Create `chosen_entity`, `chosen_name` and `chosen_address`: what the spec selects."""
    caps = {"capped_classes": list(spec.max_names), "caps": list(spec.max_names.values())}
    fields = {name: list(v) if type(v) is tuple else v for name, v in asdict(spec).items()}
    fields |= {"sources": list(spec.sources) or None, "max_names": None}
    set_variables(con, {**fields, **caps, **tag_bits(), "address_ranks": list(ADDRESS_CLASSES)})
    con.execute(script([USABLE_NAME, USABLE_ADDRESS]))
    # The stored compact names merge every source, so a choice of sources is merged afresh.
    merged = script(COMPACT_NAMES) if spec.sources else "FROM name_compact"
    con.execute(f"CREATE TEMP VIEW merged_name AS {merged}")
    con.execute(script(HERE / "chosen.sql"))


def reference_query(con: Connection, spec: Spec, max_rows: int = MAX_ROWS) -> str:
    """The reference's rows, unordered: `.id` gives their order."""
    choose(con, spec)
    con.execute(script(HERE / "pairs.sql"))
    counts = con.execute(
        "SELECT variant_class, count(*) FROM pair GROUP BY 1 ORDER BY 1"
    ).fetchall()
    if (total := sum(n for _, n in counts)) > max_rows:
        raise MatchdbError(
            f"This spec gives {total:,} rows ({', '.join(f'{c} {n:,}' for c, n in counts)}), over "
            f"the limit of {max_rows:,}. Set max_names or max_addresses, or raise max_rows."
        )
    normalizer.install(con)
    blank = "(SELECT '' street_raw, '' unit_raw, '' state_raw, '' zip_raw, '' zip_plus4_raw)"
    con.execute(f"CREATE TEMP TABLE blank_address AS {normalizer.addresses_sql(blank)}")
    return final_select(con, script(HERE / "reference.sql"))
