"""Unpacking a source's file, without letting a small one fill the disk."""

import zipfile
import zlib
from collections.abc import Iterable
from pathlib import Path

from matchdb_assets.core.errors import MatchdbError

# The largest upstream file is under 4 GB, and tables pack to a twentieth or so.
FILE_BYTES = 20 * 2**30
MOST_RATIO = 200
RATIO_FREE_BYTES = 2**27

GZIP = b"\x1f\x8b"
ZIP_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeError)


def refuse_unpacked(name: str, packed: Path, n_bytes: int, most: int = FILE_BYTES) -> None:
    limit = min(most, max(RATIO_FREE_BYTES, MOST_RATIO * packed.stat().st_size))
    if n_bytes > limit:
        raise MatchdbError(
            f"{name} unpacks to more than {limit:,} bytes, the limit for a file of its size. "
            "Check that it is a file of this source, and if so give it as plain CSV."
        )


def write_unpacked(name: str, packed: Path, chunks: Iterable[bytes], target: Path) -> None:
    with target.open("wb") as file:
        for chunk in chunks:
            refuse_unpacked(name, packed, file.tell() + len(chunk))
            file.write(chunk)
