"""Clusters: six kinds of family. An EIN may be in many, and they never merge."""

from collections.abc import Mapping
from pathlib import Path

from matchdb_assets.sources.facts import EIN
from matchdb_assets.store.partitioning import Partitioning
from matchdb_assets.store.table import Check, Column, Table, View
from matchdb_assets.tables.compact import NAME_COMPACT
from matchdb_assets.tables.derived import NAME_DERIVED
from matchdb_assets.tables.entity import ENTITY
from matchdb_assets.tables.families.clusters.finding import find_clusters
from matchdb_assets.tables.families.common import word_patterns
from matchdb_assets.tables.families.groups import ENTITY_GROUP, MAX_SIZE
from matchdb_assets.tables.families.places import PLACE
from matchdb_assets.tables.relations import EIN_RELATION
from matchdb_assets.tables.rollups import ADDRESS, NAME
from matchdb_assets.tables.statistics import STAT_NAME_CELL, STAT_TOKEN_CELL
from matchdb_assets.tables.websites import WEBSITE
from matchdb_assets.workspace import Workspace

HERE = Path(__file__).parent

CLUSTER_TYPES = (
    "group_exemption",
    "related_system",
    "care_of_network",
    "shared_website",
    "brand",
    "co_tenant",
)
# Strongest first.
ROLES = ("central", "parent", "intermediate", "member")
# With this many EINs, edges or websites to read, a type that finds nothing is broken.
PLENTY = 100_000

_ID = Column(
    "cluster_id", "VARCHAR", "GRP-, SYS- or ICO- and an EIN; WEB-, BRD- or CTN- and a key."
)
_MEMBER = (
    EIN,
    Column("role", "VARCHAR", f"The strongest of: {', '.join(ROLES)}."),
    Column("evidence", "VARCHAR", "What makes it a member, joined by semicolons."),
)
_CLUSTER = (
    Column("cluster_type", "VARCHAR", f"One of: {', '.join(CLUSTER_TYPES)}."),
    Column("central_ein", "VARCHAR", "The member at its head, for the types that have one."),
    Column("size", "INTEGER", "Its members."),
    Column("label", "VARCHAR", "The head's legal name, else the shared key or word."),
    Column("brand_tokens", "VARCHAR", "With three or more members, the words that half use."),
)
_STATE = Column("state", "VARCHAR", "The state that the EIN's addresses give most support.")


def _settings(workspace: Workspace, partition: str) -> Mapping[str, object]:
    if partition != "care_of_network":
        return {"roles": list(ROLES)}
    return {"roles": list(ROLES), **word_patterns()}


FAMILY = Table(
    name="family",
    group="families",
    grain="One row per cluster and member, with the cluster's own columns.",
    key=("ein", "cluster_id"),
    columns=(_ID, *_MEMBER, *_CLUSTER),
    partitioning=Partitioning("cluster_type", CLUSTER_TYPES),
    inputs=(
        *(ENTITY, NAME, NAME_DERIVED, NAME_COMPACT, ADDRESS, STAT_NAME_CELL, STAT_TOKEN_CELL),
        *(EIN_RELATION, ENTITY_GROUP, PLACE, WEBSITE),
    ),
    query=find_clusters,
    settings=_settings,
    checks=(
        Check(
            "members_in_entity",
            "Every member is in entity.",
            "SELECT cluster_id, ein FROM family ANTI JOIN entity USING (ein)",
            inputs=(ENTITY,),
        ),
        Check(
            "size_is_count",
            "A cluster's size is two or more, and is the number of its members.",
            """SELECT cluster_id, size, count(*) AS n_members FROM family
               GROUP BY ALL HAVING size < 2 OR size <> n_members""",
        ),
        Check(
            "size_plausible",
            f"No cluster has {MAX_SIZE:,} members, as an everyday word taken for a brand would.",
            f"SELECT DISTINCT cluster_id, size FROM family WHERE size >= {MAX_SIZE}",
            can_be_accepted=True,
        ),
        Check(
            "is_present",
            f"A type has clusters if the enabled sources give it {PLENTY:,} rows to read.",
            HERE / "is_present.sql",
            inputs=(ENTITY, EIN_RELATION, WEBSITE),
            settings=lambda workspace, partition: {"plenty": PLENTY},
            can_be_accepted=True,
        ),
    ),
)

CLUSTER = View(
    name="cluster",
    grain="One row per cluster: a family of two or more EINs.",
    columns=(_ID, *_CLUSTER),
    view=HERE / "cluster.view.sql",
)

CLUSTER_MEMBER = View(
    name="cluster_member",
    grain="One row per cluster and member.",
    columns=(_ID, *_MEMBER),
    view=HERE / "cluster_member.view.sql",
)

EIN_STATE = View(
    name="ein_state",
    grain="One row per EIN that has an address with a state.",
    columns=(EIN, _STATE),
    view=HERE / "ein_state.view.sql",
)

CLUSTER_FOOTPRINT = View(
    name="cluster_footprint",
    grain="One row per cluster, layer and state.",
    columns=(
        _ID,
        Column("layer", "VARCHAR", "The members' layer."),
        _STATE,
        Column("n_eins", "INTEGER", "The members there."),
    ),
    view=HERE / "cluster_footprint.view.sql",
)
