"""A pin's files on disk: read-only, and either as they came or packed.

The IRS changes little from month to month, so a packed file holds only its difference from the
first of its year, at about a fiftieth of its size.
"""

import hashlib
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from backports import zstd

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.core.files import file_digest, remove, written_aside
from matchdb_assets.pins.index import Pin, PinnedFile, read_index
from matchdb_assets.workspace import Workspace

# A packed file is `<name>.zst`, or `<name>.since-<version>.zst` if it needs that version's too.
SINCE, PACKED = ".since-", ".zst"
LEAST_PACKED_BYTES = 2**16
# The packer looks back 1 GB, which is three times the largest of the IRS's files.
WINDOW_LOG = 30
DAMAGE = (FileNotFoundError, EOFError, zstd.ZstdError)


def move_in(paths: Mapping[str, Path], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, path in paths.items():
        with path.open("rb+") as file:
            os.fsync(file.fileno())
        remove(folder / name)
        path.replace(folder / name).chmod(0o444)


def link(existing: Path, path: Path) -> None:
    remove(path)
    with written_aside(path) as aside:
        try:
            aside.hardlink_to(existing)
        except OSError:  # Not every file system has hard links.
            shutil.copy(existing, aside)


def is_here(workspace: Workspace, pin: Pin, file: PinnedFile) -> bool:
    path = pin.folder(workspace) / file.name
    return path.stat().st_size == file.size if path.exists() else _packed(path) is not None


@contextmanager
def opened(workspace: Workspace, pin: Pin) -> Iterator[dict[str, Path]]:
    """The pin's files by name, each as it was pinned."""
    with workspace.scratch_folder() as scratch:
        paths = pin.paths(workspace)
        for file in pin.files:
            path = paths[file.name]
            try:
                if not path.exists():
                    paths[file.name] = scratch / file.name
                    paths[file.name].write_bytes(_content(path))
                is_whole = file_digest(paths[file.name], "md5") == file.md5
            except DAMAGE:
                is_whole = False
            if not is_whole:
                raise MatchdbError(
                    f"{path} is missing, or is not the file that was pinned. "
                    f"Pin {pin.label} again from the same files to restore it."
                )
        yield paths


def pack(workspace: Workspace, source: str) -> None:
    """Pack each of a source's files that is worth it. The caller holds the lock."""
    firsts: dict[tuple[str, str], Path] = {}
    for pin in read_index(workspace, source).pins:
        for file, path in zip(pin.files, pin.paths(workspace).values(), strict=True):
            key = pin.version[:4], file.name
            if path.exists() and file.size >= LEAST_PACKED_BYTES and path.suffix != ".zip":
                _pack(path, file.md5, firsts.get(key))
            # Only a file that needs no other is built on, so no two ever need each other.
            if path.with_name(path.name + PACKED).exists():
                firsts.setdefault(key, path)


def unpack(workspace: Workspace, pin: Pin) -> None:
    """Make the pin's packed files plain, and those that need them, so that it stands alone."""
    for path in pin.paths(workspace).values():
        needing = path.parents[1].glob(f"*/*{SINCE}{pin.version}{PACKED}")
        plain = [each.with_name(each.stem.partition(SINCE)[0]) for each in needing]
        for each in filter(_packed, [*plain, path]):
            with workspace.scratch_folder() as scratch, suppress(*DAMAGE):
                (scratch / each.name).write_bytes(_content(each))
                move_in({each.name: scratch / each.name}, each.parent)
                _remove_packed(each)


def _remove_packed(path: Path) -> None:
    while packed := _packed(path):
        remove(packed)


def _pack(path: Path, md5: str, first: Path | None) -> None:
    """The plain file goes only once the packed one has been read back whole."""
    base, since = (_content(first), SINCE + first.parent.name) if first else (None, "")
    options: dict[int, int] = {zstd.CompressionParameter.compression_level: 1}
    if base:
        options[zstd.CompressionParameter.window_log] = WINDOW_LOG
        options[zstd.CompressionParameter.enable_long_distance_matching] = 1
    target = path.with_name(f"{path.name}{since}{PACKED}")
    with written_aside(target) as aside:
        content = zstd.compress(path.read_bytes(), options=options, zstd_dict=_prefix(base))
        if hashlib.md5(_unpacked(content, base)).hexdigest() != md5:
            raise MatchdbError(f"{path} is not the file that was pinned. Pin it again.")
        with aside.open("wb") as file:
            file.write(content)
            os.fsync(file.fileno())
        _remove_packed(path)
    target.chmod(0o444)
    remove(path)


def _packed(path: Path) -> Path | None:
    found = path.parent.glob(f"*{PACKED}")
    named = (each for each in found if each.stem.partition(SINCE)[0] == path.name)
    return next(named, None)


def _content(path: Path) -> bytes:
    if path.exists() or not (packed := _packed(path)):
        return path.read_bytes()
    since = packed.stem.partition(SINCE)[2]
    base = _content(path.parents[1] / since / path.name) if since else None
    return _unpacked(packed.read_bytes(), base)


def _unpacked(content: bytes, base: bytes | None) -> bytes:
    options: dict[int, int] = {zstd.DecompressionParameter.window_log_max: WINDOW_LOG}
    return zstd.decompress(content, zstd_dict=_prefix(base), options=options)


def _prefix(base: bytes | None) -> tuple[zstd.ZstdDict, int] | None:
    return zstd.ZstdDict(base, is_raw=True).as_prefix if base else None
