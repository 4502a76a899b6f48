"""The match index: the tables that the editions share, and each edition's part of its bundle."""

from dataclasses import replace
from pathlib import Path

from matchdb_assets.core.engine import Connection, scalar, script
from matchdb_assets.matching.index.layout import GROUP_ROWS, Body
from matchdb_assets.references import compiling
from matchdb_assets.references.spec import BY_EDITION, EDITIONS, WIDEST_EDITION, Spec
from matchdb_assets.references.tables import widest_settings
from matchdb_assets.sources.facts import EIN
from matchdb_assets.store.objects import origin_of
from matchdb_assets.store.partitioning import BY_EIN, WHOLE
from matchdb_assets.store.table import Column, Table
from matchdb_assets.store.task import Task
from matchdb_assets.tables.compact import (
    NAME_COMPACT,
    USABLE_NAME_INPUTS,
)
from matchdb_assets.tables.entity import ENTITY
from matchdb_assets.tables.facilities import FACILITY
from matchdb_assets.tables.families.clusters import FAMILY
from matchdb_assets.tables.guards import NAME_GUARD
from matchdb_assets.tables.rollups import ADDRESS, NAME
from matchdb_assets.tables.standing import FINANCES
from matchdb_assets.tables.vocabulary import LAYERS
from matchdb_assets.tables.websites import WEBSITE, hosts

HERE = Path(__file__).parent
# A body, its foundation and its auxiliary may well share a site.
MOST_SHARING_A_SITE = 3

_EIN = Column("ein", "INTEGER", "The EIN, as a number.")
_EDITIONS = Column("editions", "UTINYINT", "A bit for each edition that holds the row.")
_AS_NUMBER = "ein_number(ein) AS ein"
# For each file that is made from the database, the SQL that chooses its rows.
CHOICES = {
    "entities": HERE / "entity_inputs.sql",
    "names": HERE / "name_inputs.sql",
    "addresses": HERE / "address_inputs.sql",
}


def indexed_spec() -> Spec:
    """The widest edition, and with it the EINs that the BMF never listed."""
    return replace(EDITIONS[WIDEST_EDITION], layers=LAYERS)


def choose_for_index(con: Connection, spec: Spec) -> None:
    """Create the views that the index is made from, but for match_cluster."""
    con.execute(f"CREATE TEMP TABLE index_mentions AS {_mentions(con, spec)}")
    con.execute(script(CHOICES.values()))


def _mentions(con: Connection, spec: Spec) -> str:
    compiling.choose_entities(con, spec)
    compiling.choose_names(con, spec)
    return script(HERE / "mentions.sql")


def _rows(task: Task) -> str:
    # Every command imports these tables, and only a build should pay for numpy.
    from matchdb_assets.matching.index import building

    name = task.table.name.removeprefix("index_")
    if name in CHOICES:
        compiling.choose_entities(task.con, indexed_spec())
        task.con.execute(script(CHOICES[name]))
    return building.rows_of(task.con, name)


INDEX_MENTIONS = Table(
    name="index_mentions",
    group="references",
    grain="One row per EIN that other filers name.",
    key=("ein",),
    columns=(
        EIN,
        Column("n_filers", "INTEGER", "The most filers that agree on one name."),
        Column("name_ids", "BIGINT[]", "The rows of `name` by them that the index holds."),
    ),
    partitioning=BY_EIN,
    inputs=(ENTITY, NAME_COMPACT, *USABLE_NAME_INPUTS),
    query=lambda task: _mentions(task.con, indexed_spec()),
    settings=widest_settings,
    local=("ein",),
    is_published=False,
    is_enabled=NAME_GUARD.is_enabled,
)

INDEX_SITES = Table(
    name="index_sites",
    group="references",
    grain="One row per EIN and website that is its own, and so may name it.",
    key=("ein", "site_key"),
    columns=(EIN, Column("site_key", "VARCHAR", "The host without www.")),
    partitioning=WHOLE,
    inputs=(WEBSITE,),
    query=HERE / "sites.sql",
    settings=lambda workspace, partition: {
        "no_site": hosts(workspace, partition)["no_site"],
        "most_sharing": MOST_SHARING_A_SITE,
    },
    is_published=False,
)

INDEX_ENTITIES = Table(
    name="index_entities",
    group="references",
    grain="One row per EIN: what kind of body it is, and how likely people are to mean it.",
    key=("ein",),
    columns=(
        _EIN,
        Column("layer", "TINYINT", "Its layer's place in the list of layers, from 1."),
        Column("size", "TINYINT", "0 to 12, by its revenue or a tenth of its assets; or NULL."),
        Column("body", "TINYINT", ", ".join(f"{b.value} {b.name.lower()}" for b in Body) + "."),
        Column("is_subordinate", "BOOLEAN", "Whether a parent's ruling covers it."),
        Column("is_central", "BOOLEAN", "Whether its ruling covers others."),
        Column("prominence", "TINYINT", "Its size, or more if many filers write about it."),
    ),
    partitioning=BY_EIN,
    inputs=(ENTITY, FINANCES, INDEX_MENTIONS),
    query=_rows,
    settings=widest_settings,
    local=("ein",),
    local_as_stored=_AS_NUMBER,
    group_rows=GROUP_ROWS["entities"],
    is_published=False,
)

INDEX_NAMES = Table(
    name="index_names",
    group="references",
    grain="One row per EIN and distinct list of words, former names included.",
    key=("ein", "position"),
    columns=(
        _EIN,
        Column("position", "INTEGER", "Its place among the EIN's names. The legal one is first."),
        Column("variant", "TINYINT", "1 legal, 2 dba, 3 former, 4 observed, 5 facility, 6 site."),
        Column("line", "TINYINT", "0 a first name line, 1 a second, 2 both joined."),
        Column("words", "VARCHAR", "The words that it is compared on."),
        Column("name_raw", "VARCHAR", "The name as written."),
        _EDITIONS,
        Column("places", "INTEGER[]", "Where a facility of that name is."),
    ),
    partitioning=BY_EIN,
    inputs=(ENTITY, NAME, INDEX_MENTIONS, FACILITY, INDEX_SITES),
    query=_rows,
    settings=widest_settings,
    signatures=("name",),
    local=("ein",),
    local_as_stored=_AS_NUMBER,
    group_rows=GROUP_ROWS["names"],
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
        Column("class_rank", "TINYINT", "1 mailing, 2 historical, 3 observed, 4 a facility's."),
        Column("is_listed", "BOOLEAN", "Whether the newest BMF gives it."),
        _EDITIONS,
    ),
    partitioning=BY_EIN,
    inputs=(ENTITY, ADDRESS, NAME_GUARD, FACILITY),
    query=_rows,
    settings=widest_settings,
    signatures=("name", "address"),
    local=("ein",),
    local_as_stored=_AS_NUMBER,
    group_rows=GROUP_ROWS["addresses"],
    is_published=False,
)

INDEX_POSTINGS = Table(
    name="index_postings",
    group="references",
    grain="One row per term, place and EIN that can be looked up by them.",
    key=(),
    columns=(
        Column("key", "BIGINT", "The term, 24 bits of place and 4 of prominence."),
        _EIN,
        _EDITIONS,
    ),
    partitioning=WHOLE,
    inputs=(INDEX_ENTITIES, INDEX_NAMES, INDEX_ADDRESSES),
    query=_rows,
    local=("ein",),
    group_rows=GROUP_ROWS["postings"],
    is_slow=True,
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
    group_rows=GROUP_ROWS["families"],
    is_published=False,
)

INDEX_WORDS = Table(
    name="index_words",
    group="references",
    grain="One row per word of the index's names. The empty word counts every EIN.",
    key=("word",),
    columns=(
        Column("word", "VARCHAR", "The word."),
        Column("n_eins", "INTEGER", "The EINs that use it."),
    ),
    partitioning=WHOLE,
    inputs=(INDEX_NAMES,),
    query=_rows,
    group_rows=GROUP_ROWS["words"],
    is_published=False,
)

INDEX_TOWNS = Table(
    name="index_towns",
    group="references",
    grain="One row per town and state.",
    key=("town", "rank"),
    columns=(
        Column("town", "VARCHAR", "The city, in a standard spelling."),
        Column("rank", "INTEGER", "1 for the town of that name with most addresses."),
        Column("first", "INTEGER", "Its first place."),
        Column("last", "INTEGER", "Its last place."),
    ),
    partitioning=WHOLE,
    inputs=(INDEX_ADDRESSES,),
    query=_rows,
    group_rows=GROUP_ROWS["towns"],
    is_published=False,
)


def _write_index(task: Task) -> None:
    from matchdb_assets.matching.index import building

    task.bind()
    for name, path in building.write_own(task.con, task.folder, task.partition).items():
        task.keep(name, path, scalar(task.con, f"SELECT count(*) FROM index_{name}"))
    for files in task.inputs.values():
        for listed, blob in files.items():
            table, partition, _ = origin_of(listed)
            task.files[f"{table.removeprefix('index_')}.{partition}"] = blob


MATCH_INDEX = Table(
    name="match_index",
    group="references",
    grain="The files that `match` and `search` read: those that the editions share, and a small "
    "one of the edition's own, which says what states the release holds.",
    key=(),
    columns=(),
    partitioning=BY_EDITION,
    inputs=(
        INDEX_ENTITIES,
        INDEX_NAMES,
        INDEX_ADDRESSES,
        INDEX_POSTINGS,
        INDEX_FAMILIES,
        INDEX_WORDS,
        INDEX_TOWNS,
    ),
    write=_write_index,
)
