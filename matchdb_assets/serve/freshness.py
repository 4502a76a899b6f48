"""How old the served release's data is, and what would bring it up to date."""

import os
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from matchdb_assets.diligence.basis import (
    FETCH,
    REBUILD,
    SET_UP,
    SET_UP_ANOTHER,
    basis_of,
    update_command,
)
from matchdb_assets.list_matching.evidence import LISTS
from matchdb_assets.manifests import last_remote
from matchdb_assets.manifests.lacking import BMF, month_number
from matchdb_assets.manifests.log import read_log
from matchdb_assets.query.opened import OpenRelease
from matchdb_assets.release.reading import Release
from matchdb_assets.setting_up.planning import ALL_SOURCES
from matchdb_assets.workspace import Workspace

A_MONTH = timedelta(days=31)
# For so long after `setup` has found nothing newer, there is no call to look again.
RESPITE = timedelta(days=7)


@dataclass(frozen=True)
class Freshness:
    # The day or the month of each list that the release has.
    files: dict[str, str]
    lacking: list[str]
    # That of the master file, and whether it is more than a month ago.
    date: str | None
    is_old: bool
    # The day on which `setup` found no newer master file, if that was lately.
    confirmed_on: str | None
    # What updates it, where `setup` does not.
    command: str | None


def freshness_of(opened: OpenRelease, now: datetime) -> Freshness:
    release, dated = opened.release, basis_of(opened, now, has_sanctions=True).files
    files = {name: dated[name].date for name in LISTS if name in dated}
    return Freshness(
        files=files,
        lacking=[name for name in LISTS if name not in files],
        date=files.get(BMF),
        is_old=BMF in files and is_over_a_month_ago(files[BMF], now.date()),
        confirmed_on=_confirmed_on(release, now),
        command=other_update(release.workspace, release),
    )


def other_update(workspace: Workspace, release: Release | None = None) -> str | None:
    """The command that gets newer data, unless `setup` would build it from the IRS's files."""
    config = workspace.config
    if release:
        return None if (command := update_command(release)) == SET_UP else command
    if config.is_sample:
        return SET_UP_ANOTHER
    if workspace.has_platform or config.sources.keys() - set(ALL_SOURCES):
        return REBUILD
    return FETCH if os.environ.get("MATCHDB_REMOTE") or last_remote(workspace) else None


def is_over_a_month_ago(when: str, today: date) -> bool:
    """A file that is known only by its month may be of that month's last day."""
    try:
        return today - date.fromisoformat(when) > A_MONTH
    except ValueError:
        return month_number(today.isoformat()) - month_number(when) > 1


def _confirmed_on(release: Release, now: datetime) -> str | None:
    """A run that ends in a release has the newest master file: it cannot skip that one."""
    since = (now - RESPITE).date().isoformat()
    days = [
        row["recorded_at"][:10]
        for row in read_log(release.workspace)
        if (row["kind"], row["build"]) == ("setup", release.build)
        and row["note"] not in ("a dry run", "the families")
    ]
    return max((day for day in days if day > since), default=None)
