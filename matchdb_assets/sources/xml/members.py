"""A zip's members: listing them, and inflating one in memory."""

import struct
import zipfile
import zlib
from pathlib import Path
from typing import BinaryIO, NamedTuple

import inflate64

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.core.unpacking import MOST_RATIO, ZIP_DAMAGE

# A return is parsed in memory, which takes about five times its size.
MOST_BYTES = 256 * 2**20
# Returns pack to a fifth, and the most repetitive to a fortieth.
RATIO_FREE_BYTES = 2**22
DEFLATE64 = 9
# Deflate64 has no limit on its output, so it is fed this little at a time.
DEFLATE64_STEP = 1024
LOCAL_HEADER = struct.Struct("<4s22xHH")


class SkipError(Exception):
    """A member is not read. The arguments are the rule's name, and what was found."""


class Member(NamedTuple):
    name: str
    offset: int
    method: int
    packed_size: int
    size: int
    crc: int

    @property
    def is_xml(self) -> bool:
        """macOS adds a `._` twin of each file that it zips."""
        name = self.name.rpartition("/")[2]
        return name.lower().endswith(".xml") and not name.startswith("._")


def members_of(name: str, path: Path) -> list[Member]:
    """The files in a zip. One that is cut, or has no returns, is refused."""
    try:
        with zipfile.ZipFile(path) as archive:
            listed = archive.infolist()
    except (*ZIP_DAMAGE, ValueError, OSError, struct.error) as error:
        raise MatchdbError(
            f"{name} is not a whole zip ({error}). If it is cut off, download it again. "
            "Give returns as the IRS publishes them, in a zip."
        ) from error
    if any(each.header_offset < 0 for each in listed):
        raise MatchdbError(f"{name} is a zip that lacks some of its bytes. Download it again.")
    if any(each.flag_bits & 1 for each in listed):
        raise MatchdbError(f"{name} needs a password. Zip its files again without one.")
    members = [
        Member(m.filename, m.header_offset, m.compress_type, m.compress_size, m.file_size, m.CRC)
        for m in listed
        if not m.filename.endswith("/")
    ]
    if not any(member.is_xml for member in members):
        found = ", ".join(member.name for member in members[:3]) or "nothing"
        raise MatchdbError(f"{name} holds no .xml file, but {found}. Give a zip of returns.")
    return members


def content_of(archive: BinaryIO, member: Member) -> bytes:
    """`zipfile` lacks Deflate64, and would list the whole zip again in each process."""
    most = min(MOST_BYTES, max(RATIO_FREE_BYTES, MOST_RATIO * member.packed_size))
    if max(member.size, member.packed_size) > most:
        raise SkipError("too_large", f"{member.size:,} bytes, where {most:,} is the limit")
    try:
        archive.seek(member.offset)
        _, n_name, n_extra = LOCAL_HEADER.unpack(archive.read(LOCAL_HEADER.size))
        archive.seek(n_name + n_extra, 1)
        content = _inflated(archive.read(member.packed_size), member)
    except (struct.error, zlib.error, ValueError, OverflowError) as error:
        raise SkipError("damaged_member", str(error)) from error
    if len(content) != member.size or zlib.crc32(content) != member.crc:
        raise SkipError("damaged_member", "its size or checksum is not the one listed")
    return content


def _inflated(packed: bytes, member: Member) -> bytes:
    """Stops soon after the listed size, which may be a lie."""
    if member.method == zipfile.ZIP_STORED:
        return packed
    if member.method == zipfile.ZIP_DEFLATED:
        return zlib.decompressobj(-zlib.MAX_WBITS).decompress(packed, member.size + 1)
    if member.method != DEFLATE64:
        raise ValueError(f"it is packed by method {member.method}, not by Deflate")
    inflater, content = inflate64.Inflater(), bytearray()
    for start in range(0, len(packed), DEFLATE64_STEP):
        content += inflater.inflate(packed[start : start + DEFLATE64_STEP])
        if len(content) > member.size:
            break
    return bytes(content)
