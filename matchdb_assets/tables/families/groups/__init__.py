"""Groups: the organizations that one parent's exemption covers."""

from pathlib import Path

from matchdb_assets.core.engine import script
from matchdb_assets.sources.facts import EIN
from matchdb_assets.store.partitioning import WHOLE
from matchdb_assets.store.table import Check, Column, Table
from matchdb_assets.store.task import Task
from matchdb_assets.tables.compact import NAME_COMPACT
from matchdb_assets.tables.families.common import PLACEHOLDERS
from matchdb_assets.tables.relations import EIN_RELATION

HERE = Path(__file__).parent
# The nation's largest group has about 18,000 members, and its largest brand 25,000.
MAX_SIZE = 50_000


def _connect(task: Task) -> str:
    from matchdb_assets.core.components import connected_components

    task.con.execute(script([PLACEHOLDERS, HERE / "edges.sql"]))
    edges = task.con.sql("FROM edge").to_arrow_table()
    task.con.register("component", connected_components(edges))
    return script(HERE / "entity_group.sql")


ENTITY_GROUP = Table(
    name="entity_group",
    group="families",
    grain="One row per EIN that is a parent or a member of a group exemption.",
    key=("ein",),
    columns=(
        EIN,
        Column("group_id", "VARCHAR", "The group's smallest EIN, with GRP- for EIN-."),
        Column("group_size", "INTEGER", "The group's EINs."),
        Column("role", "VARCHAR", "parent, member or both."),
        Column("n_parents", "INTEGER", "Its direct parents."),
        Column("group_central_ein", "VARCHAR", "The group's EIN with the most direct members."),
    ),
    partitioning=WHOLE,
    inputs=(EIN_RELATION, NAME_COMPACT),
    query=_connect,
    checks=(
        Check(
            "size_plausible",
            f"No group has {MAX_SIZE:,} EINs, which would mean that bad edges joined several.",
            f"SELECT DISTINCT group_id FROM entity_group WHERE group_size >= {MAX_SIZE}",
            can_be_accepted=True,
        ),
    ),
)
