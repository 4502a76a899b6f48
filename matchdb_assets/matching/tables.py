"""The match index: four tables that the tiers share, and each tier's part of its bundle."""

from pathlib import Path

from matchdb_assets.core.engine import Connection, scalar, script, set_variables
from matchdb_assets.matching import indexing, words
from matchdb_assets.references import compiling
from matchdb_assets.references.spec import BY_EDITION, EDITIONS, WIDEST_EDITION, Spec
from matchdb_assets.references.tables import widest_settings
from matchdb_assets.store.objects import origin_of
from matchdb_assets.store.partitioning import BY_EIN, WHOLE
from matchdb_assets.store.table import Column, Table
from matchdb_assets.store.task import Task
from matchdb_assets.tables.compact import (
    NAME_COMPACT,
    USABLE_ADDRESS,
    USABLE_ADDRESS_INPUTS,
    USABLE_NAME_INPUTS,
)
from matchdb_assets.tables.entity import ENTITY
from matchdb_assets.tables.families.clusters import FAMILY

HERE = Path(__file__).parent
FILES = HERE / "index_files"

_EIN = Column("ein", "INTEGER", "The EIN, as a number.")
_TIERS = Column("tiers", "UTINYINT", "A bit for each tier that holds the row.")
_AS_NUMBER = f"{words.EIN_NUMBER} AS ein"


def choose_for_index(con: Connection, spec: Spec) -> None:
    """Create the views that the index is made from, but for match_cluster."""
    compiling.choose_entities(con, spec)
    _choose_names(con, spec)
    _choose_addresses(con, spec)


def _choose_names(con: Connection, spec: Spec) -> None:
    compiling.choose_names(con, spec)
    con.execute(script(FILES / "name_inputs.sql"))


def _choose_addresses(con: Connection, spec: Spec) -> None:
    set_variables(con, {"match_address_classes": [*spec.addresses, "historical"]})
    con.execute(script([USABLE_ADDRESS, FILES / "address_inputs.sql"]))


def _rows(task: Task) -> str:
    name, spec = task.table.name.removeprefix("index_"), EDITIONS[WIDEST_EDITION]
    words.install(task.con)
    if choose := {"names": _choose_names, "addresses": _choose_addresses}.get(name):
        compiling.choose_entities(task.con, spec)
        choose(task.con, spec)
    return indexing.rows_of(name)


INDEX_NAMES = Table(
    name="index_names",
    group="references",
    grain="One row per EIN and distinct list of words, former names included.",
    key=("ein", "variant_rank", "is_second_line", "words"),
    columns=(
        _EIN,
        Column("variant_rank", "TINYINT", "1 legal, 2 dba, 3 former, 4 observed."),
        Column("is_second_line", "BOOLEAN", "Whether it was written as a trade name."),
        Column("words", "VARCHAR", "The words that it is compared on."),
        Column("name_raw", "VARCHAR", "The name as written."),
        Column("n_corroborators", "INTEGER", "The filers who wrote it."),
        Column("is_active", "BOOLEAN", "Whether the newest BMF lists the EIN."),
        Column("is_subordinate", "BOOLEAN", "Whether a parent's ruling covers it."),
        Column("is_charity", "BOOLEAN", "Whether it may be a 501(c)(3)."),
        Column("is_school", "BOOLEAN", "Whether its NTEE code is a school's."),
        _TIERS,
    ),
    partitioning=BY_EIN,
    inputs=(ENTITY, NAME_COMPACT, *USABLE_NAME_INPUTS),
    query=_rows,
    settings=widest_settings,
    signatures=("name",),
    local=("ein",),
    local_as_stored=_AS_NUMBER,
    group_rows=indexing.GROUP_ROWS["names"],
    is_published=False,
)

INDEX_ADDRESSES = Table(
    name="index_addresses",
    group="references",
    grain="One row per EIN and distinct street and place, past ones included.",
    key=("ein", "place", "town", "street_key"),
    columns=(
        _EIN,
        Column("place", "INTEGER", "The state and the ZIP code, as one number."),
        Column("town", "VARCHAR", "The city, in a standard spelling."),
        Column("street_key", "VARCHAR", "The street without its unit."),
        Column("class_rank", "TINYINT", "1 mailing, 2 historical, 3 observed."),
        _TIERS,
    ),
    partitioning=BY_EIN,
    inputs=(ENTITY, *USABLE_ADDRESS_INPUTS),
    query=_rows,
    settings=widest_settings,
    signatures=("name", "address"),
    local=("ein",),
    local_as_stored=_AS_NUMBER,
    group_rows=indexing.GROUP_ROWS["addresses"],
    is_published=False,
)

INDEX_POSTINGS = Table(
    name="index_postings",
    group="references",
    grain="One row per term, place and EIN that can be looked up by them.",
    key=(),
    columns=(Column("key", "BIGINT", "The term, then 24 bits of place."), _EIN, _TIERS),
    partitioning=WHOLE,
    inputs=(INDEX_NAMES, INDEX_ADDRESSES),
    query=_rows,
    local=("ein",),
    group_rows=indexing.GROUP_ROWS["postings"],
    is_published=False,
)

INDEX_FAMILIES = Table(
    name="index_families",
    group="references",
    grain="One row per EIN and cluster.",
    key=("ein", "cluster_id"),
    columns=(
        _EIN,
        Column("cluster_id", "VARCHAR", "The cluster."),
        Column("cluster_type", "VARCHAR", "Its type."),
        Column("size", "INTEGER", "Its members."),
        Column("brand", "VARCHAR", "The first long word that half of them use."),
    ),
    partitioning=WHOLE,
    inputs=(FAMILY.input(name="match_cluster"),),
    query=_rows,
    group_rows=indexing.GROUP_ROWS["families"],
    is_published=False,
)


def _write_index(task: Task) -> None:
    task.bind()
    for name, path in indexing.write_own(task.con, task.folder, task.partition).items():
        task.keep(name, path, scalar(task.con, f"SELECT count(*) FROM index_{name}"))
    for files in task.inputs.values():
        for listed, blob in files.items():
            table, partition, _ = origin_of(listed)
            task.files[f"{table.removeprefix('index_')}.{partition}"] = blob


MATCH_INDEX = Table(
    name="match_index",
    group="references",
    grain="The files that `matchdb match` searches: the names, addresses, postings and families "
    "that the tiers share, and the tier's own counts of words, towns and namesakes.",
    key=(),
    columns=(),
    partitioning=BY_EDITION,
    inputs=(INDEX_NAMES, INDEX_ADDRESSES, INDEX_POSTINGS, INDEX_FAMILIES),
    write=_write_index,
)
