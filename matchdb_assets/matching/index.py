"""Reading an index."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.core.formats import require_format
from matchdb_assets.matching.arrays import Ints, distinct, is_among
from matchdb_assets.matching.indexing import FORMAT, INDEX_FILES

PLACE_BITS = 24


class Index:
    """Reads the rows that a batch of queries needs, and no others."""

    def __init__(self, files: Mapping[str, Path]) -> None:
        self._files = {name: _open(name, files) for name in INDEX_FILES}

    def whole(self, name: str) -> pa.Table:
        return self._files[name].read(use_threads=False)

    def of_eins(self, name: str, eins: Ints) -> pa.Table:
        """The rows of `eins`, in the file's order."""
        pieces = [self._files[name].schema_arrow.empty_table(), *self._pieces(name, eins, 0)]
        return pa.concat_tables(pieces).combine_chunks()

    def postings(self, terms: Ints) -> tuple[Ints, Ints]:
        """The sorted keys of `terms`, and the EIN at each."""
        empty = self._files["postings"].schema_arrow.empty_table()
        found = pa.concat_tables([empty, *self._pieces("postings", terms, PLACE_BITS)])
        return found["key"].to_numpy(), found["ein"].to_numpy()

    def _pieces(self, name: str, wanted: Ints, shift: int) -> Iterator[pa.Table]:
        """Each file is sorted by its first column, so statistics tell which groups to read."""
        file, wanted = self._files[name], distinct(wanted)
        about = file.metadata
        bounds = [about.row_group(i).column(0).statistics for i in range(about.num_row_groups)]
        starts = np.searchsorted(wanted, [bound.min >> shift for bound in bounds], "left")
        ends = np.searchsorted(wanted, [bound.max >> shift for bound in bounds], "right")
        for group in np.flatnonzero(ends > starts):
            rows = file.read_row_group(group, use_threads=False)
            keys = rows.column(0).to_numpy() >> shift
            yield rows.filter(is_among(keys, wanted[starts[group] : ends[group]]))


def _open(name: str, files: Mapping[str, Path]) -> pq.ParquetFile:
    again = "Get a newer release with `matchdb fetch`, or build one with `matchdb release`."
    if name not in files:
        raise MatchdbError(f"The match index lacks its {name} file. {again}")
    try:
        file = pq.ParquetFile(files[name])
    except (OSError, pa.ArrowException) as error:
        raise MatchdbError(f"{files[name]} cannot be read ({error}). {again}") from error
    require_format((file.metadata.metadata or {}).get(b"format", b"").decode(), FORMAT, files[name])
    return file
