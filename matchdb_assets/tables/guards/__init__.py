"""Guards: flags on the names that filers wrote beside an EIN to which they do not belong.

Comparing a name with its EIN's own is local. Only a verdict that rests on one shared word needs
the whole nation, to know whether the word is common, so that is a second, narrow step.
"""

from collections.abc import Mapping
from pathlib import Path

from matchdb_assets.sources.facts import EIN
from matchdb_assets.store.partitioning import BY_EIN, WHOLE
from matchdb_assets.store.table import Check, Column, Table
from matchdb_assets.tables.derived import NAME_DERIVED
from matchdb_assets.tables.entity import ENTITY
from matchdb_assets.tables.rollups import MENTIONS, NAME
from matchdb_assets.tables.vocabulary import NAME_FLAGS, SOURCE, word_lists
from matchdb_assets.workspace import Workspace

HERE = Path(__file__).parent
# A word is common if it is on the own names of more EINs than this.
COMMON_ABOVE = 2000

_NAME_ID = Column("name_id", "BIGINT", "The row of `name`.")
_LOCAL_FLAGS = ("flag_placeholder_ein", "flag_group_central")


def _words(workspace: Workspace, partition: str) -> Mapping[str, object]:
    return word_lists(HERE / "words.toml")


NAME_DOUBT = Table(
    name="name_doubt",
    group="guards",
    grain="One row per observed name that is not plainly its EIN's.",
    key=("ein", "name_id"),
    columns=(
        EIN,
        _NAME_ID,
        SOURCE,
        Column("name_core", "VARCHAR", "The name without connectors or corporate forms."),
        Column("name_placeholder", "BOOLEAN", "Whether the text names nobody."),
        Column("filer_eins", "VARCHAR[]", "The filers who wrote it."),
        Column("n_shared_words", "INTEGER", "Words shared with the EIN's own names, if any."),
        Column("only_shared_word", "VARCHAR", "The shared word, if there is just one."),
        *(column for column in NAME_FLAGS if column.name in _LOCAL_FLAGS),
    ),
    partitioning=BY_EIN,
    inputs=(NAME, NAME_DERIVED, ENTITY),
    query=(HERE / "own_name.sql", HERE / "name_doubt.sql"),
    settings=_words,
    local=("ein",),
    is_published=False,
    is_enabled=MENTIONS.is_fed,
)

NAME_GUARD = Table(
    name="name_guard",
    group="guards",
    grain="One row per observed name that is flagged, or is not known to fit its EIN.",
    key=("ein", "name_id"),
    columns=(EIN, _NAME_ID, *NAME_FLAGS),
    partitioning=WHOLE,
    inputs=(NAME_DOUBT, NAME_DERIVED),
    query=(HERE / "own_name.sql", HERE / "name_guard.sql"),
    settings=lambda workspace, partition: {"common_above": COMMON_ABOVE},
    checks=(
        Check(
            "only_observed",
            "No guard touches a name that the organization or the IRS gave.",
            """SELECT ein, name_id FROM name_guard
               ANTI JOIN (FROM name_derived WHERE variant_class = 'observed') USING (name_id)""",
            inputs=(NAME_DERIVED,),
        ),
    ),
    is_enabled=MENTIONS.is_fed,
)
