"""The index: a few sorted Parquet files, of which a short list reads only a few row groups."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from matchdb_assets.core.engine import PARQUET, Connection, literal, read_parquet
from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.core.files import written_aside
from matchdb_assets.matching.arrays import Ints, is_among
from matchdb_assets.matching.words import install, render

FORMAT = 1
PLACE_BITS = 24

# Rows per row group of each file. A look-up decodes a whole group, so groups are small.
GROUP_ROWS = {
    "names": 4096,
    "addresses": 4096,
    "postings": 16384,
    "words": 122880,
    "towns": 122880,
    "families": 8192,
}
INDEX_FILES = tuple(GROUP_ROWS)
_REUSED = ("names", "addresses")


def build_index(con: Connection, folder: Path) -> dict[str, Path]:
    """Index the views match_entity, match_name, match_address and match_cluster of `con`."""
    install(con)
    files = {name: folder / f"match_{name}.parquet" for name in INDEX_FILES}
    for name, path in files.items():
        options = re.sub(r"ROW_GROUP_SIZE \d+", f"ROW_GROUP_SIZE {GROUP_ROWS[name]}", PARQUET)
        with written_aside(path) as aside:
            con.execute(
                f"COPY (FROM ({render(f'index_files/{name}.sql')}) ORDER BY ALL) "
                f"TO {literal(aside)} ({options}, KV_METADATA {{match_index_format: '{FORMAT}'}})"
            )
        if name in _REUSED:
            con.execute(
                f"CREATE OR REPLACE TEMP VIEW match_index_{name} AS FROM {read_parquet([path])}"
            )
    for name in _REUSED:
        con.execute(f"DROP VIEW match_index_{name}")
    return files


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
        file, wanted = self._files[name], np.unique(wanted)
        about = file.metadata
        bounds = [about.row_group(i).column(0).statistics for i in range(about.num_row_groups)]
        starts = np.searchsorted(wanted, [bound.min >> shift for bound in bounds], "left")
        ends = np.searchsorted(wanted, [bound.max >> shift for bound in bounds], "right")
        for group in np.flatnonzero(ends > starts):
            rows = file.read_row_group(group, use_threads=False)
            keys = rows.column(0).to_numpy() >> shift
            yield rows.filter(is_among(keys, wanted[starts[group] : ends[group]]))


def _open(name: str, files: Mapping[str, Path]) -> pq.ParquetFile:
    again = "Fetch the reference again, or build a new release."
    if name not in files:
        raise MatchdbError(f"The match index lacks its {name} file. {again}")
    try:
        file = pq.ParquetFile(files[name])
    except (OSError, pa.ArrowException) as error:
        raise MatchdbError(f"{files[name]} cannot be read ({error}). {again}") from error
    found = int((file.metadata.metadata or {}).get(b"match_index_format", 0))
    if found != FORMAT:
        raise MatchdbError(
            f"{files[name]} is a match index of format {found}, and this matchdb reads format "
            f"{FORMAT}. {'Upgrade matchdb.' if found > FORMAT else again}"
        )
    return file
