"""What the IRS says of each organization now: worked out here, and read by every interface."""

import tomllib
from collections.abc import Mapping
from pathlib import Path

from matchdb_assets.ledger.tables import facts
from matchdb_assets.sources.facts import (
    DEDUCTIBILITY,
    EIN,
    FIGURES,
    LATEST_RETURN,
    TAX_TERMS,
    TERMS,
)
from matchdb_assets.store.partitioning import BY_EIN, WHOLE
from matchdb_assets.store.table import Column, Table, supplied
from matchdb_assets.tables.entity import ENTITY
from matchdb_assets.tables.events import ENTITY_EVENT
from matchdb_assets.tables.profile import PROFILE
from matchdb_assets.tables.vintages import HORIZON, SPELL_ENDS
from matchdb_assets.tables.vocabulary import EXEMPT_STATUSES
from matchdb_assets.workspace import Workspace

HERE = Path(__file__).parent
# Defines org_type_of().
ORG_TYPES = HERE / "org_type.sql"

_FROM_ENTITY = {
    "active",
    "ruling_date",
    "status_code",
    "subsection",
    "foundation_code",
    "ntee_code",
    "deductibility_codes",
}


def ntee_labels() -> dict[str, str]:
    """The name of each major group of the NTEE, by its letter."""
    return tomllib.loads((HERE / "ntee.toml").read_text(encoding="utf-8"))


def _labels(workspace: Workspace, partition: str) -> Mapping[str, object]:
    labels = ntee_labels()
    return {"ntee_letters": list(labels), "ntee_labels": list(labels.values())}


FINANCES = Table(
    name="finances",
    group="rollups",
    grain="One row per EIN of which the BMF, when it last listed it, gave a return.",
    key=("ein",),
    columns=(EIN, *FIGURES),
    partitioning=BY_EIN,
    inputs=(facts(LATEST_RETURN), HORIZON),
    query=(SPELL_ENDS, HERE / "finances.sql"),
    local=("ein",),
)

STANDING = Table(
    name="standing",
    group="rollups",
    grain="One row per EIN, with the IRS's latest word on it. What is unknown is NULL.",
    key=("ein",),
    columns=(
        EIN,
        supplied("exempt_status", "VARCHAR", f"One of: {', '.join(EXEMPT_STATUSES)}."),
        supplied("status_source", "VARCHAR", "The file that decides: bmf, revocations or pub78."),
        supplied(
            "status_date",
            "VARCHAR",
            "The day or month of the revocation, the new recognition or the last listing.",
        ),
        Column("org_type", "VARCHAR", "public charity, private foundation, 501(c)(4)..."),
        supplied("is_deductible", "BOOLEAN", "Whether a donor may deduct a gift to it."),
        supplied("deductible_source", "VARCHAR", "The file that decides that."),
        supplied("deductible_date", "VARCHAR", "That file's month, or the day of the revocation."),
        supplied("as_of", "VARCHAR", "The month of the newest file of `status_source`."),
        Column("ntee_label", "VARCHAR", "Its field of work: the major group of `ntee_code`."),
        *(supplied(column.name, column.type, column.meaning) for column in FIGURES),
        *(column for column in ENTITY.columns if column.name in _FROM_ENTITY),
        *TERMS,
        Column("left_bmf_after", "VARCHAR", "The last month in the BMF, if it has left."),
        Column("left_pub78_after", "VARCHAR", "The last month in Pub 78, if it has left."),
        Column("revocation_date", "DATE", "When its latest revocation took effect."),
        Column("revocation_posted_date", "DATE", "When the IRS announced that revocation."),
        Column("reinstatement_date", "DATE", "From when the revocation list says it is undone."),
        Column("termination_date", "DATE", "When it closed, by its own Form 990-N."),
    ),
    partitioning=BY_EIN,
    inputs=(ENTITY, ENTITY_EVENT, facts(TAX_TERMS), facts(DEDUCTIBILITY), HORIZON),
    query=(SPELL_ENDS, ORG_TYPES, HERE / "standing.sql"),
    settings=_labels,
    local=("ein",),
    view=HERE / "standing.view.sql",
)

MISSING_FROM_BMF = Table(
    name="missing_from_bmf",
    group="rollups",
    grain="One row per EIN that was reinstated or is in Pub 78, and that no BMF on record lists "
    "although the newest covers its state.",
    key=("ein",),
    columns=(EIN,),
    partitioning=WHOLE,
    inputs=(STANDING, PROFILE),
    query=HERE / "missing_from_bmf.sql",
)
