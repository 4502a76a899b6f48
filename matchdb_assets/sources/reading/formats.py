"""Choosing each file's reader. Workbooks, Parquet and zips are opened here."""

import zipfile
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path, PurePosixPath

import duckdb

from matchdb_assets.core.engine import literal, read_parquet
from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.core.unpacking import ZIP_DAMAGE, refuse_unpacked, write_unpacked
from matchdb_assets.lists import find_sheets, format_of, naming, zip_members
from matchdb_assets.sources import zips
from matchdb_assets.sources.reading.delimited import read_texts
from matchdb_assets.sources.reading.intake import Intake
from matchdb_assets.sources.source import Source

# A sheet is held in memory. The largest upstream workbook unpacks to about 0.3 GB.
WORKBOOK_BYTES = 2**30


def read_files(intake: Intake, files: Mapping[str, Path]) -> None:
    texts: dict[str, Path] = {}
    for name, path in files.items():
        with naming(name):
            kind, members = format_of(path), zip_members(path)
        if kind == "parquet":
            _read_parquet(intake, name, path)
        elif kind == "workbook":
            unpacked = sum(member.file_size for member in members.values())
            refuse_unpacked(name, path, unpacked, WORKBOOK_BYTES)
            _read_workbook(intake, name, path)
        elif kind == "zip":
            texts[name] = intake.scratch / f"unzipped-{len(texts)}"
            unzip(intake.source, name, path, texts[name])
        else:
            texts[name] = path
    read_texts(intake, texts)


def _read_workbook(intake: Intake, name: str, path: Path) -> None:
    """Read the sheet that has most of the source's headers."""
    with naming(name):
        sheets = find_sheets(path, intake.spellings, most_bytes=WORKBOOK_BYTES)
    most = max(sheet.known_names for sheet in sheets)
    sheet, *others = [sheet for sheet in sheets if sheet.known_names == most]
    if not most or others:
        raise MatchdbError(
            f"{name} has {'more than one' if most else 'no'} sheet with the columns of "
            f"{intake.source.name}, such as {intake.spellings[0]}. Give a workbook with one."
        )
    with naming(name):
        body = sheet.read(only_known=True)
    positions = intake.positions(name, body.headers, body.header_row + 1)
    with naming(name):
        columns = body.in_every_row({n for n in positions if n is not None})
    intake.insert_cells(name, positions, columns)


def _read_parquet(intake: Intake, name: str, path: Path) -> None:
    try:
        headers = intake.con.sql(f"FROM {read_parquet([path])}").columns
        numbered = ", ".join(f"c{n}" for n in range(len(headers)))
        rows = f"{read_parquet([path])} AS file({numbered})"
        intake.insert(literal(name), intake.positions(name, headers, 1), rows)
    except (duckdb.OutOfMemoryException, duckdb.InterruptException):
        raise
    except (duckdb.Error, UnicodeError, RuntimeError) as error:  # Damage has many kinds.
        raise MatchdbError(f"{name} is not a whole Parquet file. Download it again.") from error


def _data_member(source: Source, name: str, path: Path) -> zipfile.ZipInfo:
    with naming(name):
        members = zip_members(path)
    pipe_file = source.layout.pipe_file
    fitting = [
        member
        for path, member in members.items()
        if not pipe_file or PurePosixPath(path).name.lower() == pipe_file.member
    ]
    if len(fitting) != 1:
        wanted = f"one member {pipe_file.member}" if pipe_file else "one file"
        raise MatchdbError(
            f"{name} should hold {wanted} for {source.name}, but it holds: "
            f"{', '.join(list(members)[:5]) or 'nothing'}. Check that it is a file of this source."
        )
    return fitting[0]


def unzip(source: Source, name: str, path: Path, target: Path) -> None:
    """Write the member of a zip that holds the source's rows."""
    member = _data_member(source, name, path)
    refuse_unpacked(name, path, member.file_size)
    if member.header_offset < 0:
        raise MatchdbError(f"{name} is a damaged zip. Download it again.")
    try:
        write_unpacked(name, path, _inflated(path, member), target)
    except (*ZIP_DAMAGE, RuntimeError) as error:
        raise MatchdbError(f"{name} cannot be unzipped ({error}). Download it again.") from error


def _inflated(path: Path, member: zipfile.ZipInfo) -> Iterator[bytes]:
    if member.compress_type == zips.DEFLATE64:
        with path.open("rb") as file:
            yield from zips.inflated(file, zips.Member.of(member))
    else:
        with zipfile.ZipFile(path) as archive, archive.open(member) as content:
            yield from iter(partial(content.read, 1 << 20), b"")
