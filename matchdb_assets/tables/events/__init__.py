"""Revocations, reinstatements and terminations."""

from pathlib import Path

from matchdb_assets.ledger.tables import facts
from matchdb_assets.sources.facts import EIN, NOTICE
from matchdb_assets.store.partitioning import BY_EIN
from matchdb_assets.store.table import Check, Column, Table
from matchdb_assets.tables.vocabulary import SOURCE, in_vocabulary

EVENTS = ("revoked", "revocation_withdrawn", "revocation_posted", "reinstated", "terminated_990n")

ENTITY_EVENT = Table(
    name="entity_event",
    group="rollups",
    grain="One row per event in an organization's standing.",
    key=(),
    columns=(
        EIN,
        Column("event_date", "DATE", "When it took effect, or would have."),
        Column("event", "VARCHAR", f"One of: {', '.join(EVENTS)}."),
        Column("revocation_date", "DATE", "The date of the revocation that it belongs to."),
        SOURCE,
        Column("retracted_in", "VARCHAR", "For a withdrawn revocation, the first pin without it."),
    ),
    partitioning=BY_EIN,
    inputs=(facts(NOTICE),),
    query=Path(__file__).with_name("entity_event.sql"),
    local=("ein",),
    checks=(
        in_vocabulary("entity_event", "event", EVENTS),
        Check(
            "withdrawn_do_not_count",
            "No revocation both stands and is withdrawn.",
            """SELECT ein, revocation_date FROM entity_event GROUP BY ALL
               HAVING bool_or(event = 'revocation_withdrawn') AND count(*) > 1""",
            is_local=True,
        ),
    ),
)
