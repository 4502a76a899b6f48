"""Tables that lie on disk, and so may be larger than memory."""

import mmap
import tempfile
from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa


def spooled(tables: Iterable[pa.Table | pa.RecordBatch], folder: Path | None = None) -> pa.Table:
    """Copy tables, one at a time, into one that is mapped from a temporary file.

    The file has no name and goes with the table. Windows could not delete a named one until then.
    """
    with tempfile.TemporaryFile(dir=folder) as file:
        starts = []
        for table in tables:
            starts.append(file.tell())
            with pa.ipc.new_stream(file, table.schema) as stream:
                stream.write(table)
        if not starts:
            return pa.Table.from_arrays([], [])
        file.flush()
        mapped = pa.py_buffer(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
    read = [pa.ipc.open_stream(mapped[start:]).read_all() for start in starts]
    return pa.concat_tables(read, promote_options="permissive")
