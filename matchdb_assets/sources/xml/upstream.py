"""Where the IRS keeps its zips. Its listing page leaves some out, so their names are tried."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import PurePosixPath
from string import ascii_uppercase
from urllib.parse import unquote

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.sources.upstream import TEOS, Offer, Probe, years_since

FOLDER = f"{TEOS}/990/xml"
FIRST_YEAR = 2017
MOST_NUMBERED = 30


@dataclass(frozen=True)
class YearsOfZips:
    """A version is the year in which the IRS released the returns, and each zip is a part."""

    @property
    def url(self) -> str:
        return f"{FOLDER}/YYYY/YYYY_TEOS_XML_01A.zip"

    def offers(self, probe: Probe, version: str) -> Sequence[Offer]:
        found = (url for series in _series(version) for url in takewhile(probe, series))
        return [Offer(version, part_of(version, url), (url,)) for url in found]

    def newest(self, probe: Probe, since: str, years: Sequence[int]) -> Sequence[Offer]:
        """Years before the first one pinned were left out on purpose, and stay out."""
        wanted = years_since(max(min(years, default=FIRST_YEAR), FIRST_YEAR))
        if not (found := [offer for year in wanted for offer in self.offers(probe, str(year))]):
            raise MatchdbError(f"Upstream has no zip such as {self.url}. Try again later.")
        return found


def _series(year: str) -> Iterator[list[str]]:
    """Runs of addresses, each of which ends at its first that is missing."""
    folder, numbers = f"{FOLDER}/{year}", range(1, MOST_NUMBERED)
    yield [f"{folder}/download990xml_{year}_{n}.zip" for n in numbers]
    yield [f"{folder}/{year}_TEOS_XML_CT{n}.zip" for n in numbers]
    for month in range(1, 13):
        yield [f"{folder}/{year}_TEOS_XML_{month:02}{letter}.zip" for letter in ascii_uppercase]


def part_of(version: str, address: str) -> str:
    """The year and the zip's name, so that only a zip of the same year and name replaces it."""
    year = version.partition("+")[0]
    if not re.fullmatch(r"20\d\d", year):
        raise MatchdbError(
            f"A version of irs_xml is a year of release, such as 2024; {version!r} is not."
        )
    name = PurePosixPath(unquote(address.partition("?")[0]).replace("\\", "/")).stem
    part = name if name.startswith(f"{year}_") else f"{year}_{name}"
    return re.sub(r"[^\w-]", "_", part, flags=re.ASCII)[:100]
