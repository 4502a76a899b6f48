"""From nothing to a release of the IRS's own files, and from that to next month's."""

import errno
import logging
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

import tomlkit

from matchdb_assets.core.engine import raise_if_interrupted
from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.core.files import typed_path, write_text
from matchdb_assets.core.progress import files_text, size_text
from matchdb_assets.core.transfer import local_path
from matchdb_assets.pins.index import read_index, write_index
from matchdb_assets.release.manifest import current_build
from matchdb_assets.release.setting_up import building
from matchdb_assets.release.setting_up.downloading import pin_download
from matchdb_assets.release.setting_up.planning import BMF, SOURCES, Download, Planner, is_pinned
from matchdb_assets.release.setting_up.states import in_words, state_codes, widened
from matchdb_assets.workspace import Workspace

__all__ = ["SetUp", "set_up", "state_codes"]

logger = logging.getLogger(__name__)

AGAIN = "run `matchdb setup` again: it carries on where it stopped."
# The bytes that a workspace holds for each byte of the BMF, the other three sources included.
STORED_PER_BMF_BYTE = 8
# A state's share of the nation's files, when only those are to be had.
STATE_SHARE = 0.02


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
    # Why each optional source was not brought up to date.
    skipped: dict[str, str] = field(default_factory=dict)


def set_up(
    workspace: Workspace, asked: tuple[str, ...] | None, mirror: str | None, *, dry_run: bool
) -> SetUp:
    """The caller holds the lock. `asked` is None where no states were named."""
    workspace, before = building.Modest(workspace.root), current_build(workspace)
    config = workspace.config
    if config.is_sample:
        raise MatchdbError(
            f"{workspace.root} holds a generated sample. For the IRS's files, name another "
            "workspace with --data."
        )
    states = config.states if asked is None else asked
    states = widened(config.states, states) if config.sources.get(BMF) else states
    mirror = _absolute(mirror) if mirror else config.mirror

    skipped: dict[str, str] = {}
    planner, downloads = Planner(workspace, mirror, states), []
    for name in SOURCES:
        with _attempt(name, skipped):
            download = planner.newest(name)
            if states != config.states or not is_pinned(workspace, download):
                downloads.append(download)
    _announce(workspace, downloads, states)
    result = SetUp(before, False, states, sum(each.bytes for each in downloads), {}, skipped)
    if dry_run:
        return result

    with _stops_explained(workspace):
        _remember(workspace, states, mirror)
        for download in downloads:
            logger.info(f"Getting {SOURCES[download.source]}")
            with _attempt(download.source, skipped):
                pin_download(workspace, download, states)
        build = building.build(workspace).build
    return replace(result, build=build, is_new=build != before, sources=workspace.config.sources)


def _absolute(mirror: str) -> str:
    return str(typed_path(folder).resolve()) if (folder := local_path(mirror)) else mirror


@contextmanager
def _attempt(source: str, skipped: dict[str, str]) -> Iterator[None]:
    """Only the BMF cannot be done without."""
    try:
        yield
    except MatchdbError as error:
        if _is_full_disk(error):
            raise
        failure = f"Could not get {SOURCES[source]}: {_cause(error)}."
        if source == BMF:
            raise MatchdbError(
                f"{failure} Check the network or the mirror, then {AGAIN}"
            ) from error
        skipped[source] = failure
        logger.warning(f"Warning: {failure} Going on; a later `matchdb setup` will try it again.")


def _cause(error: MatchdbError) -> str:
    """The system's few words for a failed connection, in place of a library's many."""
    cause: BaseException | None = error
    while cause := cause and (cause.__cause__ or cause.__context__):
        if isinstance(cause, OSError) and isinstance(cause.strerror, str):
            return f"{str(error).partition(': ')[0]} ({cause.strerror})"
    return str(error).removesuffix(" Try again.").removesuffix(".")


def _announce(workspace: Workspace, downloads: Sequence[Download], states: Sequence[str]) -> None:
    if not downloads:
        return
    logger.info(f"To download, for {in_words(states)}:")
    for each in downloads:
        size = files_text(len(each.files), each.bytes)
        logger.info(f"  {SOURCES[each.source]} of {each.version}: {size}")
    needed = sum(each.bytes for each in downloads)
    for bmf in (each for each in downloads if each.source == BMF):
        share = 1 if bmf.is_by_state or not states else min(STATE_SHARE * len(states), 1)
        needed += int(STORED_PER_BMF_BYTE * share * bmf.bytes)
    free = shutil.disk_usage(workspace.root).free
    logger.info(f"To store in {workspace.root}: about {size_text(needed)}")
    if free < needed / 2:
        raise MatchdbError(
            f"The disk has only {size_text(free)} free. Make room, name another workspace with "
            "--data, or take fewer states with --states."
        )


@contextmanager
def _stops_explained(workspace: Workspace) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise_if_interrupted(error)
        if not _is_full_disk(error):
            raise
        raise MatchdbError(
            f"The disk of {workspace.root} is full. Make room, then {AGAIN}"
        ) from error


def _is_full_disk(error: Exception) -> bool:
    """By its words, since DuckDB and Arrow pass on nothing else of the system's error."""
    return any(os.strerror(code) in str(error) for code in (errno.ENOSPC, errno.EDQUOT))


def _remember(workspace: Workspace, states: tuple[str, ...], mirror: str | None) -> None:
    """A later run needs no options. Files that were narrowed to fewer states are read anew."""
    config = workspace.config
    if (states, mirror) == (config.states, config.mirror):
        return
    for name in config.sources.keys() & SOURCES.keys() if states != config.states else ():
        write_index(workspace, name, replace(read_index(workspace, name), seen={}))
    document = tomlkit.parse(workspace.config_path.read_text(encoding="utf-8-sig"))
    for setting, value in (("states", list(states)), ("mirror", mirror)):
        document.pop(setting, None)
        if value:
            document[setting] = value
    write_text(workspace.config_path, tomlkit.dumps(document))
