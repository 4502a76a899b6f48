"""The database's closed lists, and the columns that many tables share."""

from collections.abc import Mapping

from matchdb_assets.sources import all_sources
from matchdb_assets.store.partitioning import Partitioning
from matchdb_assets.store.table import Check, Column
from matchdb_assets.workspace import Workspace

# An EIN is in the first that applies.
LAYERS = (
    "bmf_active",
    "bmf_inactive",
    "approved_only",
    "filer_only",
    "postcard_only",
    "revoked_only",
)
# Best first.
NAME_CLASSES = ("legal", "dba", "division", "observed", "former", "in_care_of")
ADDRESS_CLASSES = ("mailing", "principal", "historical", "observed")

BY_LAYER = Partitioning("layer", LAYERS)

SOURCE = Column("source", "VARCHAR", "The tag of the sources that state it, such as bmf.")
N_OBS = Column("n_obs", "INTEGER", "Its support: years filed, mentions or spells, by the source.")
N_CORROBORATORS = Column(
    "n_corroborators", "INTEGER", "Filers who wrote it on their latest return; NULL if none."
)


def tag_bits(workspace: Workspace | None = None, partition: str = "") -> Mapping[str, object]:
    """Settings: the tags, and each one's bit in a name's and an address's `source_mask`."""
    tags = sorted({source.tag for source in all_sources().values()}, key=lambda tag: tag.name)
    return {
        "tags": [tag.name for tag in tags],
        "name_bits": [tag.name_bit for tag in tags],
        "address_bits": [tag.address_bit for tag in tags],
    }


def in_vocabulary(table: str, column: str, values: tuple[str, ...]) -> Check:
    return Check(
        f"{column}_known",
        f"{column} is one of: {', '.join(values)}.",
        f"FROM {table} WHERE {column} IS NULL OR {column} NOT IN {values}",
    )
