"""The one declaration of a source."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.sources.facts import Fact
from matchdb_assets.sources.upstream import Upstream

# series: an organization describing itself, year by year. mentions: what others wrote about it.
# snapshot: the current state, kept as spells. seed: snapshots that somebody else has folded.
# cache: a derived file, replaced whole.
Kind = Literal["series", "mentions", "snapshot", "seed", "cache"]


@dataclass(frozen=True)
class Tag:
    """The name under which sources are rolled up together, and its bits in `source_mask`."""

    name: str
    name_bit: int = 0
    address_bit: int = 0


@dataclass(frozen=True)
class Layout:
    """The columns to load, by our name for each, with the headers it goes by. No other is read.

    Every column arrives as canonical text, blank where absent. One named `ein` or `*_ein` arrives
    as an EIN or NULL, with its text in `*_as_filed`.
    """

    columns: Mapping[str, tuple[str, ...]]
    optional: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False, kw_only=True)
class Source:
    name: str
    description: str
    publisher: str
    upstream: Upstream
    kind: Kind
    tag: Tag
    layout: Layout
    # Rules that skip a row, by name, as SQL conditions. The first that holds is recorded.
    skips: Mapping[str, str] = field(default_factory=dict)
    # A SQL file that reads `kept`, the rows not skipped, and creates one view per fact.
    parser: Path
    facts: tuple[Fact, ...]
    # The class of its addresses; `recency` means that the latest is `mailing`.
    address_class: Literal["mailing", "recency", "observed", "historical"] = "historical"
    # The layer that it gives an EIN that no BMF lists. With None, such an EIN is held back.
    layer: str | None = None
    # Whether it comes as one file per tax year.
    is_by_year: bool = False
    # For a snapshot: SQL over `kept` for each row's state, by which a short file is noticed.
    state: str = "''"

    def vintage(self, version: str) -> str:
        """The date that a version stands for. A snapshot's is its month."""
        base = version.partition("+")[0]
        if self.kind != "snapshot":
            return base
        month = re.fullmatch(r"v?(\d{4})[-_.]?(1[0-2]|0?[1-9])(?:[-_.]\d\d)?", base)
        if not month:
            raise MatchdbError(
                f"A version of {self.name} is a month, such as 2026-04; {version!r} is not."
            )
        return f"{month[1]}-{int(month[2]):02}"
