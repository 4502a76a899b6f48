"""The e-file tables in which a filer says who got its assets."""

from pathlib import Path

from matchdb_assets.core.engine import Connection
from matchdb_assets.core.prose import Prose
from matchdb_assets.sources.efile import efile_source, prefixed
from matchdb_assets.sources.facts import TRANSFER
from matchdb_assets.sources.grant_facts import FILED_RETURN
from matchdb_assets.sources.source import Source, Tag

# A row may name a person, and give that person's own number for an EIN.
_PRIVATE = {
    "ein": "RECIP_EIN",
    "name_1": "RECIP_NAME_ORG_L1",
    "name_2": "RECIP_NAME_ORG_L2",
    "person_name": "RECIP_NAME_PERS",
    "status": "RECIP_IRC_SECTION",
    "city": "RECIP_ADDR_CITY",
    "state": "RECIP_ADDR_STATE",
}


def _read_recipients(con: Connection) -> None:
    # Every command imports the sources, and only a build should pay for the lists of names.
    from matchdb_assets.persons.organizations import read_signs
    from matchdb_assets.persons.reading import read_recipients

    lines = "(SELECT if(name_1 = '', person_name, name_1) AS name_1, name_2 FROM raw)"
    read_recipients(con, lines, "''")
    read_signs(con)


def _schedule_n(name: str, description: Prose, table: str, prefix: str, basis: str) -> Source:
    return efile_source(
        name=name,
        description=description,
        tables=(table,),
        kind="mentions",
        tag=Tag("efile_sched_n"),
        columns=prefixed(prefix, _PRIVATE | {"amount": "ASSET_DIST_FMV"}),
        private=(*_PRIVATE, "ein_as_filed"),
        skips={"no_recipient": "concat(name_1, person_name, amount) = ''"},
        before_parser=_read_recipients,
        parser=Path(__file__).with_suffix(".sql"),
        settings={"basis": basis},
        facts=(TRANSFER, FILED_RETURN),
    )


EFILE_LIQUIDATIONS = _schedule_n(
    name="efile_liquidations",
    description="Schedule N Part I: who got the assets of a filer that dissolved or merged.",
    table="SN-P01-T01-LIQUIDATION-TERMINATION-DISSOLUTION",
    prefix="SN_01_LTD_",
    basis="liquidation",
)

EFILE_DISPOSITIONS = _schedule_n(
    name="efile_dispositions",
    description="Schedule N Part II: who got more than a quarter of a filer's assets.",
    table="SN-P02-T01-DISPOSITION-OF-ASSETS",
    prefix="SN_02_DOA_",
    basis="disposition",
)
