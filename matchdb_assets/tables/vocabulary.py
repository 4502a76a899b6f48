"""The database's closed lists, and the columns that many tables share."""

import tomllib
from collections.abc import Mapping
from pathlib import Path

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
IN_FORCE = ("exempt", "recognized again")
EXEMPT_STATUSES = (*IN_FORCE, "revoked", "no longer listed")

BY_LAYER = Partitioning("layer", LAYERS)

SOURCE = Column("source", "VARCHAR", "The tag of the sources that state it, such as bmf.")
N_OBS = Column("n_obs", "INTEGER", "Its support: years filed, mentions or spells, by the source.")
N_CORROBORATORS = Column(
    "n_corroborators", "INTEGER", "Filers who wrote it on their latest return; NULL if none."
)

NAME_FLAGS = tuple(
    Column(name, "BOOLEAN", meaning)
    for name, meaning in {
        "name_ein_consistent": "Whether an observed name resembles the EIN's own, if it has any.",
        "flag_placeholder_ein": "The EIN looks made up, and neither the IRS nor a filer owns it.",
        "flag_placeholder_name": "The text names nobody, like SEE ATTACHED.",
        "flag_own_ein": "The filer wrote its own EIN beside another organization's name.",
        "flag_group_central": "A group's parent EIN, written beside what may be a member's name.",
        "flag_multi_name": "One of five or more unrelated names that funders gave this EIN.",
        "guard_any": "Whether any flag is set, which keeps the name out of references.",
    }.items()
)


def word_lists(path: Path) -> dict[str, list[str]]:
    """The lists of a TOML file. An underscore there is a space within a phrase."""
    lists = tomllib.loads(path.read_text(encoding="utf-8"))
    return {name: [w.replace("_", " ") for w in text.split()] for name, text in lists.items()}


def tag_bits(workspace: Workspace | None = None, partition: str = "") -> Mapping[str, object]:
    """Settings: the tags, and each one's bit in a name's and an address's `source_mask`."""
    tags = sorted({source.tag for source in all_sources().values()}, key=lambda tag: tag.name)
    return {
        "tags": [tag.name for tag in tags],
        "name_bits": [tag.name_bit for tag in tags],
        "address_bits": [tag.address_bit for tag in tags],
        "carried_tags": [
            f"{source.name} {carried.tag.name}"
            for source in all_sources().values()
            for carried in source.with_carried[1:]
        ],
    }


def in_vocabulary(table: str, column: str, values: tuple[str, ...]) -> Check:
    return Check(
        f"{column}_known",
        f"{column} is one of: {', '.join(values)}.",
        f"FROM {table} WHERE {column} IS NULL OR {column} NOT IN {values}",
        is_local=True,
    )
