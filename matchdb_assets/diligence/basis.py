"""The files that a check rests on, and how current they are."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.manifests import ListedPin
from matchdb_assets.manifests.lacking import (
    BMF,
    MONTHS_BEHIND,
    SANCTIONS,
    month_number,
    month_of,
    newest_pins,
)
from matchdb_assets.pins.last_month import last_months
from matchdb_assets.query.opened import OpenRelease
from matchdb_assets.release.reading import NotHereError, Release
from matchdb_assets.sources.registry.irs_bmf import RULING_LAG

SET_UP, SET_UP_ANOTHER = "matchdb setup", "matchdb setup --data NEW_FOLDER"
FETCH, REBUILD = "matchdb fetch", "matchdb update && matchdb release"
_RULINGS = f"""
    SELECT 'all' AS file, ruling_date + {RULING_LAG} AS day, count(*) AS n_rows
    FROM stored.entity GROUP BY ruling_date
"""


class OldReleaseError(MatchdbError):
    """The release is too old to decide a payment by."""


@dataclass(frozen=True)
class Dated:
    """The newest file of one list."""

    # Its day if that is known, else its month or its version.
    date: str
    # The day on which matchdb got it.
    obtained: str
    # Whether it came from a mirror or a file, and not from its publisher.
    is_copy: bool
    is_old: bool
    # Whether it is of an earlier month, and was not obtained today.
    may_be_superseded: bool


@dataclass(frozen=True)
class Basis:
    build: str
    is_sample: bool
    # In UTC.
    checked_at: datetime
    # By the name of each list that the release has.
    files: dict[str, Dated]

    @property
    def is_current(self) -> bool:
        return BMF in self.files and not self.files[BMF].is_old

    @property
    def not_checked(self) -> list[str]:
        """Beyond what a match names, which goes by the release's own newest month."""
        old = (name for name in (BMF, SANCTIONS) if name in self.files and self.files[name].is_old)
        lacking = [SANCTIONS] * (SANCTIONS not in self.files)
        return [*(f"{name} after {self.files[name].date[:7]}" for name in old), *lacking]


def basis_of(opened: OpenRelease, now: datetime, *, has_sanctions: bool) -> Basis:
    pins = newest_pins(opened.release.manifest)
    files = {
        name: _dated(pin, now) for name, pin in pins.items() if has_sanctions or name != SANCTIONS
    }
    # A copy's month may be a person's word, or the day on which 0.3.0 found it in a folder.
    if BMF in files and files[BMF].is_copy and not files[BMF].is_old:
        shown = opened.once("month of the rulings", lambda: _month_of_rulings(opened))
        if shown and month_number(month_of(pins[BMF])) - month_number(shown) > 1:
            files[BMF] = _dated(pins[BMF] | {"version": shown}, now)
    return Basis(opened.build, opened.release.manifest.is_sample, now, files)


def _month_of_rulings(opened: OpenRelease) -> str | None:
    with suppress(NotHereError), opened.session() as session:
        return last_months(session.con, session.prepare(_RULINGS)).get("")
    return None


def update_command(release: Release) -> str:
    """What gets newer data, by how the release came to be here."""
    if release.manifest.is_sample:
        return SET_UP_ANOTHER
    if not release.was_built_here or release.manifest.rekeyed_from:
        return FETCH
    return SET_UP if release.manifest.left_for_later else REBUILD


def require_current(release: Release, basis: Basis) -> None:
    if basis.is_current:
        return
    cure = "It is a generated sample. " * basis.is_sample
    cure += f"Run `{update_command(release)}` to get the IRS's newest files."
    has = f"has the {BMF} of {basis.files[BMF].date}" if BMF in basis.files else f"has no {BMF}"
    raise OldReleaseError(
        f"{release.build} {has}, and a payment needs one that is at most two months old. {cure} "
        "Or go on all the same (--allow-old, or allow_old)."
    )


def _dated(pin: ListedPin, now: datetime) -> Dated:
    month = month_of(pin)
    days = [(file["modified"] or "")[:10] for file in pin["files"] if file["url"]]
    # A copy's own time says nothing of when the publisher wrote it.
    day = min(days) if len(days) == len(pin["files"]) else ""
    age, obtained = month_number(f"{now:%Y-%m}") - month_number(month), pin["pinned_at"][:10]
    date = day or pin["version"].partition("+")[0]
    return Dated(
        date, obtained, not days, age > MONTHS_BEHIND, age > 0 and obtained < f"{now:%Y-%m-%d}"
    )
