"""The organizations that recipients are matched against.

A match depends on the whole index, down to how common each word is. Were that the newest BMF's,
every month would have to match every grant again. So each year of pinned BMFs gives one reference,
as of its first pinned month, and a tax year keeps to the first that is late enough to list its
recipients. Both follow from the pins alone, so an update equals a clean build.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path

from matchdb_assets.core.engine import scalar, script
from matchdb_assets.ledger.log import FactInput
from matchdb_assets.ledger.tables import facts
from matchdb_assets.pins.index import applied_pins, enabled_sources
from matchdb_assets.references.spec import DEFAULT_EDITION
from matchdb_assets.sources import source_named
from matchdb_assets.sources.facts import LATEST_RETURN, OBS, REGISTRATION
from matchdb_assets.sources.grant_facts import GRANT
from matchdb_assets.sources.tags import BMF
from matchdb_assets.store.partitioning import Partitioning
from matchdb_assets.store.table import Table, no_rows
from matchdb_assets.store.task import Task
from matchdb_assets.tables.families.clusters import FAMILY
from matchdb_assets.workspace import Workspace

HERE = Path(__file__).parent
GRANTS = facts(GRANT)
# Defines bmf_year_of(), the reference that serves a tax year.
BMF_YEAR_OF = HERE / "bmf_year.sql"
# The one reference of a workspace that has no month of the BMF.
UNDATED = {"all": "9999-12"}


def has_grants(workspace: Workspace) -> bool:
    return any(ledger.partitions(workspace) for ledger in GRANTS.tables)


def _first_months(workspace: Workspace) -> dict[str, str]:
    months = [
        source.vintage(pin.version)
        for source in enabled_sources(workspace)
        if source.tag == BMF and source.kind == "snapshot"
        for pin in applied_pins(workspace, source)
    ]
    return {month[:4]: month for month in sorted(months, reverse=True)} or UNDATED


BY_BMF_YEAR = Partitioning("bmf_year", lambda workspace: sorted(_first_months(workspace)))


def _month(workspace: Workspace, partition: str) -> Mapping[str, object]:
    return {"month": _first_months(workspace)[partition]}


def bmf_years(workspace: Workspace, partition: str) -> Mapping[str, object]:
    """The settings of `bmf_year.sql`."""
    return {"bmf_years": sorted(_first_months(workspace))}


class _UpToTheYear(FactInput):
    """Leaves out a snapshot's months after the year's first, which cannot alter its reference."""

    def partitions_read(self, parent: Table, keys: Sequence[str], reader: str) -> Sequence[str]:
        source = source_named(parent.partitioning.name)
        if source.kind != "snapshot":
            return keys
        months = list(map(source.vintage, keys))
        first = min((month for month in months if month >= reader), default=reader)
        return [key for key, month in zip(keys, months, strict=True) if month <= first]


def _write_index(task: Task) -> None:
    from matchdb_assets.matching.index.building import write_own, write_shared

    task.bind()
    con = task.con
    con.execute(script(HERE / "reference.sql"))
    # A family is named beside a match, and does not decide it.
    con.execute(f"CREATE TEMP VIEW match_cluster AS {no_rows(FAMILY.stored_columns)}")
    files = write_shared(con, task.folder) | write_own(con, task.folder, DEFAULT_EDITION)
    n_rows = {name: scalar(con, f"SELECT count(*) FROM index_{name}") for name in files}
    for name, path in files.items():
        task.keep(name, path, n_rows[name])


GRANT_INDEX = Table(
    name="grant_index",
    group="grants",
    grain="The files that the matcher searches for recipients: the BMF of a year's first month.",
    key=(),
    columns=(),
    partitioning=BY_BMF_YEAR,
    inputs=(
        _UpToTheYear(**vars(facts(OBS, where=lambda source: source.tag == BMF))),
        _UpToTheYear(**vars(facts(REGISTRATION))),
        _UpToTheYear(**vars(facts(LATEST_RETURN))),
    ),
    settings=_month,
    write=_write_index,
    signatures=("name", "address"),
    is_published=False,
    is_enabled=has_grants,
)
