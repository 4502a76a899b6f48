"""Cutting the nation's files down to some states."""

import io
import re
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.lists import format_of
from matchdb_assets.pins.index import read_index
from matchdb_assets.pins.pinning import fetch_files
from matchdb_assets.release.setting_up.planning import BMF, SOURCES
from matchdb_assets.sources import reading, source_named
from matchdb_assets.sources.source import Source
from matchdb_assets.workspace import Workspace

# Each of the IRS's rows is one line that opens with its EIN.
_ROW = re.compile(rb'(?:\xef\xbb\xbf)?\s*"?([0-9]{1,9})"?[,|]')


def narrowed(
    workspace: Workspace, source: Source, paths: Sequence[Path], states: Sequence[str], folder: Path
) -> list[Path]:
    """Copies in `folder`, with the rows of the EINs that are in `states` or were pinned before.

    A file that has no such row is left out.
    """
    (folder / "whole").mkdir()
    unpacked, _ = fetch_files([*map(str, paths)], folder / "whole")
    files = {file.name: folder / "whole" / file.name for file in unpacked}
    # Reading the whole file as its source's also refuses one that is something else.
    given = _eins(workspace, source, files, states)
    if given is None:
        raise MatchdbError(f"{paths[0].name} has no usable rows")
    wanted = given | _pinned_eins(workspace)
    copies = {path: folder / name.replace(".zip", ".txt") for name, path in files.items()}
    return [copy for path, copy in copies.items() if _write_rows(path, copy, wanted)]


def _pinned_eins(workspace: Workspace) -> set[int]:
    """Those that any month of the BMF has had, and those of the others' last files."""
    found = set[int]()
    for name in SOURCES:
        pins = read_index(workspace, name).pins
        for pin in pins if name == BMF else pins[-1:]:
            found |= _eins(workspace, source_named(name), pin.paths(workspace), None) or set()
    return found


def _eins(
    workspace: Workspace, source: Source, files: Mapping[str, Path], states: Sequence[str] | None
) -> set[int] | None:
    """The EINs in some states, or all of them. None if the files have no EIN at all."""
    state = "upper(state)" if "state" in source.layout.columns else "NULL"
    with workspace.connect() as con:
        reading.scan(con, source, files, workspace.scratch, only=["ein", "state"])
        [(n_rows, eins)] = con.execute(
            f"""SELECT count(*), list(replace(ein[5:], '-', '')::INTEGER)
                    FILTER ($states::VARCHAR[] IS NULL OR {state} IN $states::VARCHAR[])
                FROM raw WHERE ein IS NOT NULL""",
            {"states": states and list(states)},
        ).fetchall()
    return set(eins or ()) if n_rows else None


def _write_rows(path: Path, copy: Path, wanted: set[int]) -> bool:
    """A line that opens with no EIN is the header, or goes with the row before it."""
    is_kept, has_rows = True, False
    with _opened(path) as lines, copy.open("wb") as file:
        for line in lines:
            if row := _ROW.match(line):
                is_kept = int(row[1]) in wanted
                has_rows |= is_kept
            if is_kept:
                file.write(line)
    return has_rows


@contextmanager
def _opened(path: Path) -> Iterator[IO[bytes]]:
    if format_of(path) == "zip":
        with zipfile.ZipFile(path) as packed:
            largest = max(packed.infolist(), key=lambda member: member.file_size)
            yield io.BufferedReader(cast(io.RawIOBase, packed.open(largest)))
    else:
        with path.open("rb") as file:
            yield file
