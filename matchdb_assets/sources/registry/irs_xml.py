from pathlib import Path

from matchdb_assets.sources import grant_lists, grant_programs
from matchdb_assets.sources.grant_facts import FILED_RETURN, RETURN_LINES, TERMS_OF_GRANTS
from matchdb_assets.sources.registry import (
    efile_facilities,
    efile_header,
    efile_officers,
    efile_orgtext,
    efile_relatives,
    efile_successors,
    schedi,
)
from matchdb_assets.sources.source import SHARED, Archive, Layout, Source, Unpacked
from matchdb_assets.sources.tags import EFILE_990
from matchdb_assets.sources.xml.paths import MEMBER_COLUMNS
from matchdb_assets.sources.xml.upstream import YearsOfZips, part_of

_DAMAGE = (
    *("empty_member", "cut_member", "ill_formed", "damaged_member", "too_large", "too_deep"),
    *("has_dtd", "not_a_return", "no_filer", "no_year"),
)


# Every command imports the sources, and only these two functions should pay for lxml and Arrow.
def _screen(name: str, path: Path) -> None:
    from matchdb_assets.sources.xml.members import members_of

    members_of(name, path)


def _unpack(source: Source, name: str, path: Path, folder: Path, n_cores: int) -> Unpacked:
    from matchdb_assets.sources.xml.unpacking import unpack

    return unpack(source, name, path, folder, n_cores)


IRS_XML = Source(
    name="irs_xml",
    description="E-filed Forms 990, 990-EZ and 990-PF themselves, with their totals and grants.",
    publisher="IRS",
    upstream=YearsOfZips(),
    kind="series",
    tag=EFILE_990,
    archive=Archive(
        carries=(
            efile_header.EFILE_HEADER,
            efile_officers.EFILE_OFFICERS,
            efile_orgtext.EFILE_ORGTEXT,
            efile_relatives.EFILE_RELATED,
            efile_relatives.EFILE_DISREGARDED,
            efile_relatives.EFILE_RELATED_PTR,
            efile_relatives.EFILE_RELATED_CORP,
            efile_relatives.EFILE_AFFILIATE_LISTING,
            efile_relatives.EFILE_SCHED_C_AFFIL,
            efile_facilities.EFILE_HOSPITALS,
            efile_facilities.EFILE_CLINICS,
            efile_successors.EFILE_LIQUIDATIONS,
            efile_successors.EFILE_DISPOSITIONS,
            schedi.SCHEDI,
            grant_lists.FOUNDATION_GRANTS,
            grant_programs.FOUNDATION_PROGRAMS,
        ),
        part_of=part_of,
        screen=_screen,
        unpack=_unpack,
    ),
    # A row for each member of the zip.
    layout=Layout(
        {name: (name,) for name in (*MEMBER_COLUMNS, "table_id")}, optional=("table_id",)
    ),
    skips={
        rule: f"fault = '{rule}'" for rule in (*_DAMAGE, "other_form", "not_xml", "repeated_return")
    },
    damage=_DAMAGE,
    # A schema that renamed these would empty them.
    fill=dict.fromkeys(("period_end", "revenue", "expenses", "assets"), 0.25),
    parser=(SHARED / "efile.sql", Path(__file__).with_suffix(".sql")),
    facts=(FILED_RETURN, RETURN_LINES, TERMS_OF_GRANTS),
)
