"""The one declaration of a source."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from matchdb_assets.core.engine import Connection
from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.core.prose import Prose
from matchdb_assets.sources.facts import Fact
from matchdb_assets.sources.upstream import Upstream, month_in

# The SQL that several parsers run.
SHARED = Path(__file__).parent / "shared"
# Tells a parser which states its pin is the first to cover.
NEW_STATE = SHARED / "new_state.sql"
COVERAGE = (NEW_STATE, SHARED / "coverage.sql")

# series: an organization describing itself, year by year. mentions: what others wrote about it.
# snapshot: the current state, kept as spells. seed: snapshots that somebody else has folded.
# cache: a derived file, replaced whole.
Kind = Literal["series", "mentions", "snapshot", "seed", "cache"]
# `recency` means that the latest is `mailing`.
AddressClass = Literal["mailing", "recency", "observed", "historical"]


@dataclass(frozen=True)
class Tag:
    """The name under which sources are rolled up together, and its bits in `source_mask`."""

    name: str
    name_bit: int = 0
    address_bit: int = 0


@dataclass(frozen=True)
class PipeFile:
    """The IRS's own form of a source: a zip of one file, with no header and no quoting."""

    member: str
    # Its fields in order, each with a pattern that its values fit. A line with too many fields is
    # mended by these, so only the pattern of a field that may hold a `|` should match one.
    fields: Mapping[str, str]


@dataclass(frozen=True)
class Layout:
    """The columns to load, by our name for each, with the headers it goes by. No other is read.

    Every column arrives as canonical text, blank where absent. One named `ein` or `*_ein` arrives
    as an EIN or NULL, with its text in `*_as_filed`.
    """

    columns: Mapping[str, tuple[str, ...]]
    optional: tuple[str, ...] = ()
    # Columns that arrive with their spacing untouched.
    verbatim: tuple[str, ...] = ()
    # For each column of dates, numbers or codes, the macro of reading/macros.sql that reads it. A
    # file with values for which the macro gives NULL is refused when it is pinned.
    read_by: Mapping[str, str] = field(default_factory=dict)
    # Columns that upstream always fills, so that NA in one is a value, whoever saved the file.
    never_blank: tuple[str, ...] = ()
    # How its CSV files write a missing value, unquoted, if not as nothing.
    missing: str = ""
    # For one of a family of tables with the same keys: a pattern for the family's other headers.
    # A file that has such headers, and none that the layout names, is of another table.
    form_headers: str = ""
    pipe_file: PipeFile | None = None
    # For CSV files with no header, of which a pin has one of each: by its usual name, each one's
    # fields. Their number tells the files apart.
    bare_files: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # Columns that may tell who a person is. A skipped row is listed without them.
    private: tuple[str, ...] = ()


@dataclass(frozen=True)
class Dating:
    """How its rows show the age of a file that the publisher overwrites. Each is SQL on a row."""

    # Text that rises as the publisher brings the row up to date.
    progress: str = "NULL"
    # A day in the month in which the row was first posted.
    posted: str = "NULL"
    # Whether rows stay for ever, but for the few that were mistakes.
    only_grows: bool = False


# For each source whose rows a file holds: files that its layout reads, by name.
Unpacked = dict["Source", dict[str, Path]]


@dataclass(frozen=True, eq=False)
class Archive:
    """Files that are no tables themselves, and that add up: each is pinned as a part of its own."""

    # The sources whose rows it holds too. Their parsers read those, and their tags mark them.
    carries: tuple["Source", ...]
    # A file's part, which starts with a year, given the version and the file's address.
    part_of: Callable[[str, str], str]
    # Refuses a file, given its name and path, without reading all of it.
    screen: Callable[[str, Path], None]
    # Writes a file's tables, given the source, the file's name and path, a folder, and the cores.
    unpack: Callable[["Source", str, Path, Path, int], Unpacked]


@dataclass(frozen=True, eq=False, kw_only=True)
class Source:
    name: str
    description: Prose
    publisher: Prose
    # Where a file came from does not shape its ledger.
    upstream: Upstream = field(compare=False)
    kind: Kind
    tag: Tag
    layout: Layout
    archive: Archive | None = None
    # Rules that skip a row, by name, as SQL conditions. The first that holds is recorded.
    skips: Mapping[str, str] = field(default_factory=dict)
    # Those of the rules that mean damage. Too much of it stops a release, as malformed rows do.
    damage: tuple[str, ...] = ()
    # For some of the layout's columns: the least share of a file's rows that have a value.
    fill: Mapping[str, float] = field(default_factory=dict)
    # SQL files that, run in turn, read `kept`, the rows not skipped, and create a view per fact.
    parser: Path | tuple[Path, ...]
    # For what SQL cannot do: creates, from `raw`, further tables that the parser reads.
    before_parser: Callable[[Connection], None] | None = None
    # Values that the parser reads with getvariable(). `part` is always set.
    settings: Mapping[str, str] = field(default_factory=dict)
    facts: tuple[Fact, ...]
    address_class: AddressClass = "historical"
    # The layer that it gives an EIN that no BMF lists. With None, such an EIN is held back.
    layer: str | None = None
    # Whether it is the maintainer's own. No published table may read it, and nothing of it is sent.
    is_private: bool = False
    # Whether its parser makes only views, in which each fact rests on the rows of its own `ein`.
    # A new version is then parsed only for the EINs whose rows have changed.
    is_local: bool = False
    # Whether it comes as one file per tax year.
    is_by_year: bool = False
    # For such a source: SQL for each row's year, by which a file of another year is noticed.
    year: str = "NULL"
    # For a snapshot: SQL for each row's state, by which a short file is noticed.
    state: str = "''"
    dating: Dating = Dating()

    @property
    def has_parts(self) -> bool:
        return self.is_by_year or self.archive is not None

    @property
    def with_carried(self) -> tuple["Source", ...]:
        return (self, *(self.archive.carries if self.archive else ()))

    def vintage(self, version: str) -> str:
        """The date that a version stands for. A snapshot's is its month."""
        if self.kind != "snapshot":
            return version.partition("+")[0]
        if not (month := month_in(version)):
            raise MatchdbError(
                f"A version of {self.name} is a month, such as 2026-04; {version!r} is not."
            )
        return f"{month:%Y-%m}"
