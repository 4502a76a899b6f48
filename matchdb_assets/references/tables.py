"""The tables of a bundle. Each is partitioned by edition."""

from collections.abc import Mapping
from pathlib import Path

from matchdb_assets.references import compiling, editions
from matchdb_assets.references.report import write_report
from matchdb_assets.references.side_tables import write_side_tables
from matchdb_assets.references.spec import BY_EDITION, EDITIONS
from matchdb_assets.sources.facts import EIN
from matchdb_assets.store.partitioning import BY_EIN
from matchdb_assets.store.table import Check, Column, Table, supplied
from matchdb_assets.tables.derived import ADDRESS_KEYS, NAME_KEYS
from matchdb_assets.tables.entity import ENTITY
from matchdb_assets.tables.families.clusters import FAMILY
from matchdb_assets.tables.families.places import PLACE
from matchdb_assets.tables.vocabulary import tag_bits
from matchdb_assets.workspace import Workspace

HERE = Path(__file__).parent


def edition_settings(workspace: Workspace, partition: str) -> Mapping[str, object]:
    return {"spec_hash": EDITIONS[partition].hash, **tag_bits()}


def widest_settings(workspace: Workspace, partition: str) -> Mapping[str, object]:
    """For what all the editions share."""
    return {"spec_hashes": [spec.hash for spec in EDITIONS.values()], **tag_bits()}


REFERENCE_FIELDS = (
    Column("name", "VARCHAR", "The name as written."),
    Column("dba", "VARCHAR", "On a legal name's rows, the best trade name."),
    Column("division", "VARCHAR", "Always blank; matchers expect the column."),
    Column("street", "VARCHAR", "The first address line."),
    Column("unit", "VARCHAR", "The second address line."),
    Column("city", "VARCHAR", "The city."),
    Column("county", "VARCHAR", "The county, where the address is geocoded."),
    Column("state", "VARCHAR", "The state as written."),
    Column("zip_plus4", "VARCHAR", "The ZIP's last four digits."),
    Column("active", "BOOLEAN", "Whether the newest Business Master File lists the EIN."),
    Column("variant_class", "VARCHAR", "The name's class."),
    Column("address_class", "VARCHAR", "The address's class; NULL if there is none."),
    Column("layer", "VARCHAR", "The EIN's layer."),
    *NAME_KEYS,
    Column("dba_key", "VARCHAR", "The name_key of `dba`."),
    Column("division_key", "VARCHAR", "Always blank."),
    *ADDRESS_KEYS,
)

REFERENCE_ROW = Table(
    name="reference_row",
    group="references",
    grain="One row per name and address of an EIN that any edition has.",
    key=("ein", "position"),
    columns=(
        EIN,
        Column("position", "INTEGER", "The row's place among the EIN's."),
        Column("audience", "VARCHAR", "The editions that have it: legal, observed or both."),
        *REFERENCE_FIELDS,
    ),
    partitioning=BY_EIN,
    inputs=compiling.INPUTS,
    query=editions.compile_widest,
    settings=widest_settings,
    # For the keys of a blank address.
    signatures=("address",),
    local=("ein",),
    split_by=("layer", "audience"),
    checks=(
        Check(
            "keys_reproduced",
            "Rows normalized afresh, as queries are, get the keys that are stored.",
            editions.keys_are_reproduced,
            is_local=True,
        ),
    ),
    is_published=False,
)

REFERENCE = Table(
    name="reference",
    group="references",
    grain="One row per name and address of each EIN in the edition. `bundle` and `compile` write "
    "`.id` and `.ein` in place of `ein`, `position` and `audience`.",
    key=("ein", "position"),
    columns=(
        supplied(".id", "INTEGER", "The row's number."),
        supplied(".ein", "VARCHAR", "The organization."),
        *REFERENCE_ROW.columns,
    ),
    partitioning=BY_EDITION,
    inputs=(REFERENCE_ROW,),
    write=editions.choose_files,
    settings=edition_settings,
    checks=(
        Check(
            "fits_spec",
            "Each row is of a layer, a name class and an address class that the spec has.",
            editions.rows_fit_the_spec,
            settings=edition_settings,
        ),
    ),
)

NAME_FREQ = Table(
    name="name_freq",
    group="references",
    grain="One row per name key of the edition.",
    key=("name_key",),
    columns=(
        Column("name_key", "VARCHAR", "The normalizer's blocking key."),
        Column("n", "INTEGER", "The reference's rows that have it."),
    ),
    partitioning=BY_EDITION,
    inputs=(REFERENCE,),
    query=HERE / "name_freq.sql",
)

TOKEN_IDF = Table(
    name="token_idf",
    group="references",
    grain="One row per word of the edition's names.",
    key=("token",),
    columns=(
        Column("token", "VARCHAR", "A word of a name key, other than a stop word."),
        Column("idf", "DOUBLE", "ln(rows / rows that hold it)."),
    ),
    partitioning=BY_EDITION,
    inputs=(NAME_FREQ,),
    query=HERE / "token_idf.sql",
    signatures=("statistics",),
)

ADDR_FREQ = Table(
    name="addr_freq",
    group="references",
    grain="One row per street address of the edition, and per unit of one.",
    key=("kind", "key"),
    columns=(
        Column("kind", "VARCHAR", "addr or addr_unit."),
        Column("key", "VARCHAR", "The street key and ZIP, then `|` and the unit's id."),
        Column("n", "INTEGER", "The reference's rows there."),
        Column("units", "INTEGER", "Their distinct units."),
        Column("unit_coverage", "DOUBLE", "The share of them that has a unit."),
        Column("n_names", "INTEGER", "Their distinct name keys."),
        Column("top_name_share", "DOUBLE", "The share that has the commonest."),
        Column("class", "VARCHAR", "single, cluster, federated, building or shared."),
    ),
    partitioning=BY_EDITION,
    inputs=(REFERENCE,),
    query=HERE / "addr_freq.sql",
    signatures=("statistics",),
)

SIDE_TABLES = Table(
    name="side_tables",
    group="references",
    grain="Four files per edition: `place`, `place_layer` and `place_unit` for its addresses, and "
    "`clusters`, with a row per cluster and member that it holds.",
    key=(),
    columns=(),
    partitioning=BY_EDITION,
    inputs=(REFERENCE, ADDR_FREQ, PLACE, FAMILY),
    write=write_side_tables,
)

REPORT = Table(
    name="report",
    group="references",
    grain="One JSON document per edition: its spec, and its rows by class and per EIN.",
    key=(),
    columns=(),
    partitioning=BY_EDITION,
    inputs=(REFERENCE, ENTITY, FAMILY),
    write=write_report,
    settings=edition_settings,
)

TRANCHES = Table(
    name="tranches",
    group="references",
    grain="One JSON document per edition: the database's files from which it can be compiled.",
    key=(),
    columns=(),
    partitioning=BY_EDITION,
    inputs=compiling.NEEDED,
    write=editions.list_tranches,
    settings=edition_settings,
    checks=(
        Check(
            "equal_bundle",
            "The edition compiled from only these files equals its bundle; a large one, in a range "
            "of EINs.",
            editions.tranches_give_the_bundle,
            inputs=(REFERENCE, *compiling.INPUTS),
        ),
    ),
    is_published=False,
)
