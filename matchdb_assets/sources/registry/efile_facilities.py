"""The e-file tables in which a filer lists what it runs under other names."""

from matchdb_assets.core.engine import Connection
from matchdb_assets.core.prose import Prose
from matchdb_assets.sources.efile import counterparty, efile_source
from matchdb_assets.sources.facts import FACILITY
from matchdb_assets.sources.grant_facts import FILED_RETURN
from matchdb_assets.sources.source import SHARED, Source, Tag


def read_facilities(con: Connection) -> None:
    """Create what shared/facility.sql reads."""
    # Every command imports the sources, and only a build should pay for the lists of names.
    from matchdb_assets.persons.organizations import read_signs
    from matchdb_assets.persons.reading import read_recipients

    # Some software numbers the lines: 12 - ELM CLINIC.
    con.execute(r"CREATE TEMP MACRO unnumbered(name) AS regexp_replace(name, '^\d+ - ', '')")
    lines = "(SELECT * REPLACE (unnumbered(name_1) AS name_1) FROM raw)"
    read_recipients(con, lines)
    read_signs(con)


def _schedule_h(name: str, description: Prose, table: str, prefix: str, evidence: str) -> Source:
    return efile_source(
        name=name,
        description=description,
        tables=(table,),
        kind="mentions",
        tag=Tag("efile_sched_h"),
        columns=counterparty(prefix, with_address=True) | {"ein": (f"{prefix}SUBORD_EIN",)},
        skips={"no_name": "name_1 = '' AND name_2 = ''"},
        before_parser=read_facilities,
        parser=SHARED / "facility.sql",
        settings={"evidence": evidence},
        facts=(FACILITY, FILED_RETURN),
    )


EFILE_HOSPITALS = _schedule_h(
    name="efile_hospitals",
    description="Schedule H Part V: the hospitals that filers run.",
    table="SH-P05-T01-HOSPITAL-FACILITY",
    prefix="SH_05_HOSPITAL_",
    evidence="schedule_h_hospital",
)

EFILE_CLINICS = _schedule_h(
    name="efile_clinics",
    description="Schedule H Part V: filers' clinics, and their other facilities for health care.",
    table="SH-P05-T02-NON-HOSPITAL-FACILITY",
    prefix="SH_05_NON_HOSPITAL_",
    evidence="schedule_h_other",
)
