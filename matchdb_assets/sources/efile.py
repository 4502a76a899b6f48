"""What the NCCS e-file tables share: their addresses, their versions and their key columns."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from matchdb_assets.core.engine import Connection
from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.core.prose import Prose
from matchdb_assets.sources.facts import Fact
from matchdb_assets.sources.grant_facts import FILED_RETURN
from matchdb_assets.sources.source import SHARED, AddressClass, Kind, Layout, Source, Tag
from matchdb_assets.sources.upstream import Offer, Probe, years_since

FOLDER = "https://nccs-efile.s3.us-east-1.amazonaws.com/public"
FIRST_YEAR = 2009
# Nothing upstream says which version is the latest, so the search starts from a known one.
KNOWN_VERSION = "v3_1"
KNOWN_YEAR = 2020

# Each key's header in today's layout, then in the older ones.
KEYS = {
    "filer_ein": ("EIN2", "ORG_EIN", "EIN"),
    "object_id": ("OBJECTID", "OBJECT_ID"),
    "tax_year": ("TAX_YEAR", "TAXYR"),
    "time_stamp": ("RETURN_TIME_STAMP",),
    "table_id": ("TABLE_ID",),
}
# What decides whether a return counts. They are read by the sources that state FILED_RETURN.
RETURN_KEYS = {
    "is_amended": ("RETURN_AMENDED_X",),
    "group_return": ("RETURN_GROUP_X",),
    "period_begin": ("TAX_PERIOD_BEGIN_DATE",),
    "period_end": ("TAX_PERIOD_END_DATE",),
}
REQUIRED = ("filer_ein", "object_id", "tax_year")
READ_BY = {
    "object_id": "return_id_of",
    "tax_year": "year_of",
    "time_stamp": "instant_of",
    **dict.fromkeys(("pay", "amount", "noncash_amount"), "dollars_of"),
    **dict.fromkeys(("group_return", "key_group_return", "controlled", "is_amended"), "is_ticked"),
    "is_final": "is_ticked",
}
ADDRESS_SUFFIXES = {
    "street": "ADDR_L1",
    "unit": "ADDR_L2",
    "city": "ADDR_CITY",
    "state": "ADDR_STATE",
    "zip": "ADDR_ZIP",
    "country": "ADDR_CNTR",
}


@dataclass(frozen=True)
class EfileTables:
    """Tables that are published by version and tax year. A year's files make one pin."""

    # The main table, then any that a year may lack.
    names: tuple[str, ...]

    @property
    def url(self) -> str:
        return f"{FOLDER}/efile_VERSION/{self.names[0]}-YYYY.parquet"

    def offers(self, probe: Probe, version: str, first_year: int = FIRST_YEAR) -> Sequence[Offer]:
        return [
            Offer(version, str(year), urls)
            for year in years_since(first_year)
            if (urls := self._files(probe, version, year))
        ]

    def newest(self, probe: Probe, since: str, years: Sequence[int]) -> Sequence[Offer]:
        """Years before the first one pinned were left out on purpose, and stay out."""
        version = since if re.fullmatch(r"v\d+_\d+", since) else KNOWN_VERSION
        year = max(years, default=KNOWN_YEAR)
        while later := next((v for v in _successors(version) if self._files(probe, v, year)), None):
            version = later
        if not (found := self.offers(probe, version, min(years, default=FIRST_YEAR))):
            raise MatchdbError(f"Upstream has no {version} of {self.url}. Try again later.")
        return found

    def _files(self, probe: Probe, version: str, year: int) -> tuple[str, ...]:
        stems = (f"{FOLDER}/efile_{version}/{name}-{year}" for name in self.names)
        # The Parquet twin is a sixth of the size.
        found = (next(filter(probe, [f"{stem}.parquet", f"{stem}.CSV"]), None) for stem in stems)
        # Files arrive one by one, and a year pinned without its main table would retract its rows.
        return (main, *filter(None, found)) if (main := next(found)) else ()


def _successors(version: str) -> list[str]:
    """Numbers get skipped: v3_1 followed v2_3."""
    major, minor = map(int, version[1:].split("_"))
    later = [(major + 1, 1), (major + 1, 0), (major, minor + 2), (major, minor + 1)]
    return [f"v{major}_{minor}" for major, minor in later]


def efile_source(
    *,
    name: str,
    description: Prose,
    tables: tuple[str, ...],
    kind: Kind,
    tag: Tag,
    columns: Mapping[str, tuple[str, ...]],
    skips: Mapping[str, str],
    parser: Path | tuple[Path, ...],
    facts: tuple[Fact, ...],
    before_parser: Callable[[Connection], None] | None = None,
    fill: Mapping[str, float] | None = None,
    verbatim: tuple[str, ...] = (),
    never_blank: tuple[str, ...] = (),
    private: tuple[str, ...] = (),
    settings: Mapping[str, str] | None = None,
    address_class: AddressClass = "observed",
    layer: str | None = None,
) -> Source:
    """A source whose parser reads `filed`: its `columns`, beside the keys of shared/efile.sql."""
    loaded = {**KEYS, **columns}
    parser = parser if isinstance(parser, tuple) else (parser,)
    if FILED_RETURN in facts:
        loaded |= {name: headers for name, headers in RETURN_KEYS.items() if name not in loaded}
        parser += (SHARED / "return.sql",)
    return Source(
        name=name,
        description=description,
        publisher="NCCS, from the IRS's e-filed returns",
        upstream=EfileTables(tables),
        kind=kind,
        tag=tag,
        layout=Layout(
            loaded,
            # A column with no value in a year is left out of that year's file.
            optional=tuple(column for column in loaded if column not in REQUIRED),
            verbatim=verbatim,
            read_by={name: macro for name, macro in READ_BY.items() if name in loaded},
            never_blank=never_blank,
            private=private,
            missing="NA",
            form_headers=r"(?i)[FS][A-Z0-9][_ ]\d\d[_ ]",
        ),
        skips={"no_filer": "filer_ein IS NULL", **skips},
        fill={**dict.fromkeys(REQUIRED, 0.9), **(fill or {})},
        before_parser=before_parser,
        parser=(SHARED / "efile.sql", *parser),
        settings=settings or {},
        facts=facts,
        address_class=address_class,
        layer=layer,
        is_by_year=True,
        year="year_of(tax_year)",
    )


def counterparty(prefix: str, *, with_address: bool = False) -> dict[str, tuple[str, ...]]:
    """The columns in which a repeating table names another organization."""
    suffixes = {"ein": "EIN", "name_1": "NAME_L1", "name_2": "NAME_L2"}
    if with_address:
        suffixes |= ADDRESS_SUFFIXES
    return prefixed(prefix, suffixes)


def prefixed(prefix: str, suffixes: Mapping[str, str]) -> dict[str, tuple[str, ...]]:
    return {name: (prefix + suffix,) for name, suffix in suffixes.items()}
