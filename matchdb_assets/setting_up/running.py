"""A run of `setup`, step by step: plan, download, admit, build, and keep."""

import logging
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial

from matchdb_assets.core import progress
from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.core.files import typed_path
from matchdb_assets.core.transfer import local_path
from matchdb_assets.manifests import current_build
from matchdb_assets.pins.pinning import add_pin
from matchdb_assets.pins.stored_files import pack
from matchdb_assets.pins.updating import has_moved
from matchdb_assets.release import assembly
from matchdb_assets.release.reading import Release
from matchdb_assets.releasing import pruning
from matchdb_assets.setting_up import building, failures
from matchdb_assets.setting_up.admitting import admit
from matchdb_assets.setting_up.dating import month_dated
from matchdb_assets.setting_up.downloading import discard, downloaded
from matchdb_assets.setting_up.failures import Skips
from matchdb_assets.setting_up.planning import (
    ALL_SOURCES,
    BMF,
    RETURNS,
    SANCTIONS,
    SOURCES,
    Download,
    Planner,
    announce,
    source_of,
    title_of,
)
from matchdb_assets.setting_up.returns import new_zips
from matchdb_assets.setting_up.states import widened
from matchdb_assets.setting_up.trial import Trial, tried
from matchdb_assets.sources import source_named
from matchdb_assets.sources.upstream import Offer, day_written
from matchdb_assets.store.checks import record_acceptance
from matchdb_assets.workspace import Workspace

logger = logging.getLogger(__name__)

# Roughly the share of a run that is behind once its files are here, and once they are built.
DOWNLOADED, BUILT = 0.4, 0.95


@dataclass(frozen=True)
class SetUp:
    # None after a dry run on a workspace that has no release.
    build: str | None
    is_new: bool
    # None of them means the whole nation.
    states: tuple[str, ...] = ()
    # The bytes that were downloaded or copied, or on a dry run would be.
    download_bytes: int = 0
    # The version of each source in the release.
    sources: dict[str, str] = field(default_factory=dict)
    # Why each optional source, or `irs_xml/<zip or year>`, was not brought up to date.
    skipped: dict[str, str] = field(default_factory=dict)
    # The years whose zips of returns the workspace takes.
    returns: tuple[int, ...] = ()


def set_up(
    workspace: Workspace,
    asked: tuple[str, ...] | None,
    mirror: str | None,
    *,
    returns: Collection[int] = (),
    trusted: Collection[str] = (),
    families: bool = False,
    dry_run: bool,
) -> SetUp:
    """The caller holds the lock. `asked` is None where no states were named."""
    config, before = workspace.config, current_build(workspace)
    if config.is_sample:
        raise MatchdbError(
            f"{workspace.root} holds a generated sample. For the IRS's files, name another "
            "workspace with --data."
        )
    if unknown := set(trusted) - set(ALL_SOURCES):
        choices = ", ".join(ALL_SOURCES)
        raise MatchdbError(f"`setup` gets no {min(unknown)!r}. Choose from: {choices}.")
    states = config.states if asked is None else asked
    states = widened(config.states, states) if config.sources.get(BMF) else states
    if mirror and (folder := local_path(mirror)):
        mirror = str(typed_path(folder).resolve())
    mirror, years = mirror or config.mirror, tuple(sorted({*config.returns, *returns}))
    wanted = config.model_copy(update={"states": states, "mirror": mirror, "returns": years})

    skips, planner, downloads = Skips(workspace), Planner(workspace, mirror, states), []
    for name in SOURCES:
        with progress.part(0, 0, f"Looking for {title_of(name)}"), skips.if_not_reached(name):
            download = planner.newest(name)
            if states != config.states or has_moved(workspace, name, download.files):
                downloads.append(download)
    for year in years:
        downloads += new_zips(workspace, planner, str(year), skips)
    announce(workspace, downloads, states)
    if dry_run:
        n_bytes = sum(each.bytes for each in downloads)
        return SetUp(before, False, states, n_bytes, {}, skips.reasons, years)

    with failures.stops_explained(workspace):
        with tried(workspace, wanted) as trial:
            n_bytes, step = 0, DOWNLOADED / max(len(downloads), 1)
            for n, each in enumerate(downloads):
                logger.info(words := f"Getting {title_of(each.key)}")
                with progress.part(n * step, (n + 1) * step, words):
                    n_bytes += _pin(trial, each, states, trusted, skips)
            pinned = {each.key for each in downloads}
            with progress.part(DOWNLOADED, BUILT, "Building the database"):
                _build(trial, pinned, trusted, skips, families)
            trial.keep(set(map(source_of, pinned - skips.reasons.keys())))
            build = building.make_current(trial, families).build
        # What was skipped may be half downloaded, and the next run carries on with it.
        discard(workspace, {*ALL_SOURCES} - set(map(source_of, skips.reasons)))
        discard(workspace, pinned - skips.reasons.keys())
        if build != before:
            pruning.prune_set_up(workspace)
        with progress.part(BUILT, 1, "Packing the files"), ThreadPoolExecutor(2) as packers:
            list(packers.map(partial(pack, workspace), SOURCES))
    sources = workspace.config.sources
    return SetUp(build, build != before, states, n_bytes, sources, skips.reasons, years)


def add_families(workspace: Workspace) -> str:
    """Give the current release the families that it lacks. The caller holds the lock."""
    config, current = workspace.config, Release(workspace).manifest
    # Another command may have built them while this one waited.
    if current.has_families:
        return current.build
    if current.pins != assembly.listed_pins(workspace):
        raise MatchdbError(
            f"{current.build} has no families yet, and the pins have changed since it was made. "
            "Run `matchdb setup --families`."
        )
    logger.info("Building the families, which `setup` left until they were needed")
    with (
        failures.stops_explained(workspace),
        tried(workspace, config) as trial,
    ):
        building.build(trial, asks_families=True)
        return building.make_current(trial, asks_families=True).build


def _pin(
    trial: Trial, download: Download, states: Sequence[str], trusted: Collection[str], skips: Skips
) -> int:
    """Returns the bytes that were read."""
    name, copies = download.key, {}
    if name == SANCTIONS:
        # It is small, has no EINs to date or narrow it by, and replaces the last one whole.
        with skips.if_refused(name):
            day, month = (
                day_written(download.files.values()),
                month_dated(trial, name, download.files),
            )
            offer = Offer(day if day.startswith(month) else month, None, tuple(download.files))
            add_pin(trial, source_named(name), offer)
        return download.bytes
    with skips.if_not_reached(name):
        copies = downloaded(trial, download)
    n_bytes = sum(path.stat().st_size for path in copies.values())
    with skips.if_refused(name):
        if copies and download.source == RETURNS:
            offer = Offer(download.year, download.part, tuple(copies))
            here = {address: (path, download.files[address]) for address, path in copies.items()}
            add_pin(trial, source_named(RETURNS), offer, downloaded=here)
        elif copies:
            admit(trial, download, copies, states, name in trusted)
    return n_bytes


def _build(
    trial: Trial, pinned: Collection[str], trusted: Collection[str], skips: Skips, families: bool
) -> None:
    """A new list or zip that fails a check is left out, like one that could not be had."""
    while True:
        try:
            return building.build(trial, families)
        except building.FailedCheckError as error:
            sources = list(dict.fromkeys(map(source_of, error.keys)))
            if error.can_be_accepted and set(sources) <= set(trusted):
                reason = f"`matchdb setup` was told to trust {', '.join(sources)}."
                record_acceptance(trial, error.check.name, error.check.fingerprint, reason)
                continue
            new = [name for name in error.keys if name in pinned and name not in skips.reasons]
            name = next((name for name in new if name not in trusted), error.keys[0])
            if name not in new:
                raise MatchdbError(failures.refused(name, error)) from error
            trial.reset(name)
            with skips.if_refused(name):
                raise
