"""The places and clusters of an edition's organizations, as files of its bundle."""

from matchdb_assets.core.engine import script
from matchdb_assets.store.task import Task
from matchdb_assets.tables.families.places import PLACE_LAYER, PLACE_UNIT

VIEWS = {PLACE_LAYER: "place_key, layer", PLACE_UNIT: "place_key, unit_id"}


def write_side_tables(task: Task) -> None:
    task.bind()
    task.con.execute("""
        CREATE SCHEMA stored;
        CREATE TABLE stored.place AS
        FROM place SEMI JOIN (SELECT key AS place_key FROM addr_freq) USING (place_key)
    """)
    task.write(
        "place", "SELECT * EXCLUDE (eins, layers, units) FROM stored.place ORDER BY place_key"
    )
    for view, order in VIEWS.items():
        task.write(view.name, f"FROM ({script(view.view)}) ORDER BY {order}")
    task.write(
        "clusters",
        """SELECT cluster_id, cluster_type, ein, role, size, brand_tokens
           FROM family
           SEMI JOIN reference USING (ein)
           ORDER BY cluster_id, ein""",
    )
