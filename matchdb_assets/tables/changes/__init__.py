"""What has happened to each organization, over all the months on record."""

from pathlib import Path
from string import Template

from matchdb_assets import normalizer
from matchdb_assets.core.engine import script
from matchdb_assets.ledger.tables import facts
from matchdb_assets.sources.facts import EIN, NOTICE, REGISTRATION, TAX_TERMS
from matchdb_assets.store.partitioning import BY_EIN
from matchdb_assets.store.table import Column, Table
from matchdb_assets.store.task import Task
from matchdb_assets.tables.rollups import ADDRESS, NAME
from matchdb_assets.tables.standing import ORG_TYPES
from matchdb_assets.tables.vintages import HORIZON, SPELL_ENDS
from matchdb_assets.tables.vocabulary import in_vocabulary

HERE = Path(__file__).parent
# Defines what counts as a move or a new name, here and between two releases.
REAL_CHANGES = HERE / "real_changes.sql"

CHANGES = (
    "added",
    "gone",
    "revoked",
    "reinstated",
    "changed type",
    "changed deductibility",
    "renamed",
    "moved",
)


def _changes(task: Task) -> str:
    """Few organizations have had two names or addresses, so only theirs are keyed."""
    sql = Template(script([SPELL_ENDS, ORG_TYPES, REAL_CHANGES, HERE / "entity_change.sql"]))
    names, addresses = normalizer.names_sql("renamed"), normalizer.addresses_sql("moved")
    return sql.safe_substitute(keyed_names=names, keyed_addresses=addresses)


ENTITY_CHANGE = Table(
    name="entity_change",
    group="derived",
    grain="One row per change that the BMF's months, or the revocation list, show in an EIN.",
    key=(),
    columns=(
        EIN,
        Column("month", "VARCHAR", "The first month on record that shows it."),
        Column("change", "VARCHAR", f"One of: {', '.join(CHANGES)}."),
        Column("was", "VARCHAR", "The value before."),
        Column("now", "VARCHAR", "The value after."),
        Column("month_before", "VARCHAR", "The last month on record that has the value before."),
        Column("effective_date", "DATE", "When a revocation or a reinstatement took effect."),
    ),
    partitioning=BY_EIN,
    inputs=(
        *(facts(REGISTRATION), facts(TAX_TERMS), facts(NOTICE), HORIZON),
        *(table.input(prefix="bmf.") for table in (NAME, ADDRESS)),
    ),
    query=_changes,
    signatures=("name", "address"),
    local=("ein",),
    checks=(in_vocabulary("entity_change", "change", CHANGES),),
    view=HERE / "entity_change.view.sql",
)
