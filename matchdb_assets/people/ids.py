"""Ids of lines and of people, by the recipes of the R package synthid."""

import struct
from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc
from xxhash import xxh3_128_hexdigest

# R hashes a string with the header that it would be serialized under: a character vector of length
# one, the encoding flags of its element, and that element's size in bytes.
_header = struct.Struct("<4i").pack
ASCII, UTF8 = 0x00040009, 0x00008009


def r_hashes(texts: Iterable[str]) -> list[str]:
    """What `rlang::hash` gives for each string."""
    return [
        xxh3_128_hexdigest(_header(16, 1, ASCII if data.isascii() else UTF8, len(data)) + data)
        for data in map(str.encode, texts)
    ]


def person_year_ids(line_keys: pa.Array) -> pa.Array:
    """`PERSON_YEAR_ID` for keys such as `OID-201243189349201149|TID-00001`."""
    return pc.binary_join_element_wise("PYID-", _hashed("v1|", line_keys), "")


def emp_ids(anchors: pa.Array) -> pa.Array:
    """`EMP_ID` for each person's anchor."""
    digits = pc.ascii_upper(_hashed("ANCHOR|v1|", anchors))
    groups = [pc.utf8_slice_codeunits(digits, start, start + 4) for start in range(0, 32, 4)]
    return pc.binary_join_element_wise("EMP", *groups, "-")


def _hashed(prefix: str, texts: pa.Array) -> pa.Array:
    prefixed = pc.binary_join_element_wise(prefix, texts, "")
    return pa.array(r_hashes(prefixed.to_numpy(zero_copy_only=False)), pa.string())
