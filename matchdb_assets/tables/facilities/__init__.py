"""What organizations run under other names: hospitals, clinics and disregarded entities."""

from collections.abc import Mapping
from pathlib import Path

from matchdb_assets.ledger.tables import facts
from matchdb_assets.sources.facts import FACILITY as FACILITY_FILED
from matchdb_assets.store.partitioning import WHOLE
from matchdb_assets.store.table import Column, Table
from matchdb_assets.tables.entity import ENTITY
from matchdb_assets.tables.returns import REPLACED_RETURN
from matchdb_assets.tables.vocabulary import in_vocabulary, word_lists
from matchdb_assets.workspace import Workspace

HERE = Path(__file__).parent
EVIDENCE = ("schedule_h_hospital", "schedule_h_other", "schedule_r_part1")
_FILED = facts(FACILITY_FILED)


def _words(workspace: Workspace, partition: str) -> Mapping[str, object]:
    return word_lists(HERE.parents[1] / "persons" / "facility_words.toml")


FACILITY = Table(
    name="facility",
    group="rollups",
    grain="One row per host, part of the form, name and ZIP code.",
    key=("ein", "evidence", "name_raw", "zip5"),
    columns=(
        Column("ein", "VARCHAR", "The host: the filer, or the member that a group return names."),
        Column("evidence", "VARCHAR", f"One of: {', '.join(EVIDENCE)}."),
        Column("name_raw", "VARCHAR", "The name as last written, less the number of its line."),
        Column("zip5", "VARCHAR", "The five-digit ZIP. An address abroad is left blank."),
        Column("street_raw", "VARCHAR", "The first address line, as last written."),
        Column("city_raw", "VARCHAR", "The city."),
        Column("state", "VARCHAR", "The state."),
        Column("own_ein", "VARCHAR", "A disregarded entity's own EIN, if it has one."),
        Column("guard", "VARCHAR", "Why it is kept out of matching: generic, listed; or NULL."),
        Column("first_year", "INTEGER", "The first tax year in which it was written."),
        Column("last_year", "INTEGER", "The last such year."),
        Column("object_id", "VARCHAR", "The last return that has it, by the IRS's id."),
        Column("source", "VARCHAR", "A source that holds that return."),
    ),
    partitioning=WHOLE,
    inputs=(_FILED, REPLACED_RETURN, ENTITY),
    query=HERE / "facility.sql",
    settings=_words,
    checks=(in_vocabulary("facility", "evidence", EVIDENCE),),
    is_enabled=_FILED.is_fed,
)
