"""Ids of lines and of people, by the recipes of the R package synthid."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from xxhash import xxh3_128_hexdigest

ASCII, UTF8 = 0x00040009, 0x00008009


def r_hashes(texts: pa.Array) -> pa.Array:
    """What `rlang::hash` gives for each string.

    R hashes a string with the header that it would be serialized under: a character vector of
    length one, the encoding flags of its element, and that element's size in bytes.
    """
    flags = np.where(pc.string_is_ascii(texts), ASCII, UTF8)
    fields = np.column_stack(np.broadcast_arrays(16, 1, flags, pc.binary_length(texts)))
    headers = pa.array(fields.astype("<i4").view("V16").ravel(), pa.binary(16)).cast(pa.binary())
    serialized = pc.binary_join_element_wise(headers, texts.cast(pa.binary()), b"")
    return pa.array(list(map(xxh3_128_hexdigest, serialized.to_numpy(False))), pa.string())


def person_year_ids(line_keys: pa.Array) -> pa.Array:
    """`PERSON_YEAR_ID` for keys such as `OID-201243189349201149|TID-00001`."""
    return pc.binary_join_element_wise("PYID-", _hashed("v1|", line_keys), "")


def emp_ids(anchors: pa.Array) -> pa.Array:
    """`EMP_ID` for each person's anchor."""
    digits = pc.ascii_upper(_hashed("ANCHOR|v1|", anchors))
    groups = [pc.utf8_slice_codeunits(digits, start, start + 4) for start in range(0, 32, 4)]
    return pc.binary_join_element_wise("EMP", *groups, "-")


def _hashed(prefix: str, texts: pa.Array) -> pa.Array:
    return r_hashes(pc.binary_join_element_wise(prefix, texts, ""))
