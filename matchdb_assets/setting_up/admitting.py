"""Pinning a posting of the IRS's, unless it is damaged or older than the last."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from matchdb_assets.core.engine import scalar
from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.lists import format_of
from matchdb_assets.pins.copying import copy_files, rewritten
from matchdb_assets.pins.index import Pin, PinnedFile, Posting, read_index
from matchdb_assets.pins.pinning import put_in_use, with_pin
from matchdb_assets.pins.refusals import DoubtfulFileError, OlderFileError
from matchdb_assets.pins.screening import (
    list_rosters,
    require_late_end,
    scan_screened,
    screen_scanned,
)
from matchdb_assets.pins.stored_files import is_here, move_in
from matchdb_assets.setting_up import dating, narrowing
from matchdb_assets.setting_up.planning import Download
from matchdb_assets.sources import source_named
from matchdb_assets.sources.reading.formats import unzip
from matchdb_assets.sources.reading.intake import Intake
from matchdb_assets.sources.source import Source
from matchdb_assets.sources.upstream import month_in
from matchdb_assets.workspace import Workspace


def admit(
    workspace: Workspace,
    download: Download,
    copies: Mapping[str, Path],
    states: Sequence[str],
    is_trusted: bool,
) -> None:
    """`copies` has the file of each address. One that `is_trusted` need only be readable."""
    source, index = source_named(download.source), read_index(workspace, download.source)
    is_narrowed = bool(states) and not download.is_by_state
    checked = source.layout.read_by
    with workspace.scratch_folder() as folder, ExitStack() as engines:

        def scanned(checked: Collection[str]) -> Intake:
            con, read = engines.enter_context(workspace.connect()), dating.columns_read(source)
            return scan_screened(workspace, con, source, paths, checked, ["state", *read])

        files = _texts(source, download, copies, folder)
        paths = {file.name: folder / file.name for file in files}
        intake = scanned(() if is_narrowed else checked)
        if not scalar(con := intake.con, "SELECT count(ein) FROM raw"):
            raise MatchdbError(f"{files[0].name} has no usable rows")
        shown = dating.months_shown(workspace, con, source)
        if is_narrowed:
            if not is_trusted:
                list_rosters(workspace, con, source, None)
                require_late_end(con, source)
            wanted = narrowing.eins_in(con, states) | narrowing.pinned_eins(workspace)
            paths = narrowing.narrowed(paths, wanted, folder / "narrowed")
        if not (paths or (is_trusted and index.pins)):
            # A first one leaves nothing to trust.
            refusal = DoubtfulFileError if index.pins else MatchdbError
            raise refusal(f"{files[0].name} has no rows for {', '.join(states)}")

        dated = dating.month_dated(workspace, source.name, download.files)
        month = max(shown.values(), default=dated)
        behind = {name: own for name, own in shown.items() if own < month and name in paths}
        kept = [file for file in files if file.name in paths]
        pin = Pin(
            source.name,
            month,
            None,
            datetime.now(UTC).isoformat(timespec="seconds"),
            tuple(rewritten(f, paths[f.name]) if is_narrowed else f for f in kept),
            Posting(True, tuple(file.md5 for file in files), behind),
        )
        last = index.pins[-1] if index.pins else None
        if last and (not paths or _repeats(last, pin)):
            same = {file.md5: paths[file.name] for file in pin.files}
            lost = [file for file in last.files if not is_here(workspace, last, file)]
            move_in({f.name: same[f.md5] for f in lost if f.md5 in same}, last.folder(workspace))
        else:
            is_later = screen_scanned(
                workspace,
                scanned(checked) if is_narrowed else intake,
                None,
                last,
                is_posting=True,
                allow_shrink=is_trusted,
                allow_unreadable=is_trusted,
            )
            if not is_trusted:
                _require_one_posting(download, pin)
                if last and not is_later:
                    _refuse_earlier(source, index.pins, pin, files, download, bool(shown))
            version = _month_after(last, pin, dated) if last else month
            index = with_pin(workspace, index, replace(pin, version=version), paths)
    put_in_use(workspace, source, index, download.files)


def _texts(
    source: Source, download: Download, copies: Mapping[str, Path], folder: Path
) -> list[PinnedFile]:
    """The files in `folder`, unzipped: the same text is the same posting, however it was packed."""
    downloaded = {address: (path, download.files[address]) for address, path in copies.items()}
    files = []
    for file in copy_files(copies, folder, downloaded)[0]:
        if format_of(packed := folder / file.name) == "zip":
            text = packed.with_suffix(".txt")
            unzip(source, file.name, packed := packed.rename(folder / ".packed"), text)
            packed.unlink()
            file = rewritten(file, text)
        files.append(file)
    return files


def _origins(pin: Pin) -> set[str]:
    return set(pin.posting.origins or (file.md5 for file in pin.files))


def _month(pin: Pin) -> str:
    """A version that a person gave need name no month."""
    month = month_in(pin.version)
    return f"{month:%Y-%m}" if month else ""


def _repeats(last: Pin, pin: Pin) -> bool:
    """A small state's rows may stay the same in a later posting, which then vouches for them."""
    is_same_posting = _origins(pin) == _origins(last) or pin.version <= _month(last)
    return pin.md5 == last.md5 and is_same_posting


def _require_one_posting(download: Download, pin: Pin) -> None:
    """Between two regions' files of different months, one who has moved would be in neither."""
    # The fourth has those abroad, too few to show their month without fail.
    behind = [name for name in pin.posting.behind if not name.startswith("eo4")]
    if behind and not download.is_by_state:
        month = pin.posting.behind[behind[0]]
        raise DoubtfulFileError(f"{behind[0]} is of {month}, and another region of {pin.version}")


def _refuse_earlier(
    source: Source,
    pins: Sequence[Pin],
    pin: Pin,
    files: Sequence[PinnedFile],
    download: Download,
    is_shown: bool,
) -> None:
    """For a posting whose rows, held against the last pin's, do not tell which is the later."""
    changed = [file for file in files if file.md5 not in _origins(pins[-1])]
    first_had = {md5: earlier for earlier in reversed(pins) for md5 in _origins(earlier)}
    again = [file for file in changed if file.md5 in first_had]
    if again and (download.is_by_state or again == changed):
        raise OlderFileError(
            f"{again[0].name} is the file of {first_had[again[0].md5].version} again, which is "
            f"older than {pins[-1].label}"
        )
    # Rows that show their month would also have shown any step back.
    is_level = is_shown and source.dating.progress != "NULL"
    if changed and pin.version < _month(pins[-1]) and not is_level:
        raise OlderFileError(
            f"{changed[0].name} is of {pin.version}, which is older than {pins[-1].label}"
        )


def _month_after(last: Pin, pin: Pin, dated: str) -> str:
    """The pin's month, which is never before the last one's."""
    before = _month(last)
    if _origins(last) <= _origins(pin) and not pin.posting.behind:
        return before or pin.version
    # In a month without new rulings, only the date shows that the IRS has posted anew.
    is_renewed = _origins(last).isdisjoint(_origins(pin)) and _names(last) == _names(pin)
    is_next = is_renewed and before and dated == dating.after(before, 1)
    return max(pin.version, dated if is_next else before)


def _names(pin: Pin) -> set[str]:
    return {file.name for file in pin.files}
