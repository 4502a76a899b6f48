"""Frames in and out. Arrow is the native form; pandas and Polars are imported only if asked for."""

import inspect
import io
from collections.abc import Callable, Iterable
from typing import Any, Literal

import pyarrow as pa
import xxhash

from matchdb_assets.core.spooling import spooled
from matchdb_assets.lists import read_list
from matchdb_assets.plans.errors import PlanError

FrameType = Literal["arrow", "pandas", "polars"]

BATCH_ROWS = 122_880


def to_arrow(frame: object) -> pa.Table:
    """An Arrow table is taken as it is, which spares its owner the import of pandas."""
    return frame if isinstance(frame, pa.Table) else read_list(frame)


def from_arrow(table: pa.Table, return_type: FrameType) -> Any:
    if return_type == "arrow":
        return table
    if return_type == "pandas":
        return table.to_pandas()
    if return_type == "polars":
        import polars

        return polars.from_arrow(table)
    raise PlanError(f"return_type is {return_type!r}; choose 'arrow', 'pandas' or 'polars'.")


def frame_type_of(method: Callable[..., object]) -> FrameType:
    """The kind of frame that a user's method asks for in its first parameter's annotation."""
    annotation = str(next(iter(inspect.signature(method).parameters.values())).annotation)
    if "polars" in annotation or "pl.DataFrame" in annotation:
        return "polars"
    return "pandas" if "pandas" in annotation or "pd.DataFrame" in annotation else "arrow"


def spool(frames: Iterable[object]) -> pa.Table:
    """A source can be larger than memory, and later edits to its frames cannot reach it."""
    return spooled(each if isinstance(each, pa.RecordBatch) else to_arrow(each) for each in frames)


def bytes_digest(table: pa.Table) -> str:
    """A hash of a table as it lies in memory. It is quick, but equal rows may hash differently."""
    digest = xxhash.xxh3_128()

    class Sink(io.RawIOBase):
        def writable(self) -> bool:
            return True

        def write(self, data: Any) -> int:
            digest.update(data)
            return len(data)

    with pa.ipc.new_stream(Sink(), table.schema) as stream:
        stream.write_table(table, max_chunksize=BATCH_ROWS)
    return digest.hexdigest()
