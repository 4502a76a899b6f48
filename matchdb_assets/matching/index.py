"""Reading an index."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.core.formats import require_format
from matchdb_assets.matching.arrays import Ints, distinct, is_among
from matchdb_assets.matching.indexing import FORMAT, GROUP_ROWS, OWN_FILES

PLACE_BITS = 24
AGAIN = "Get a newer release with `matchdb fetch`, or build one with `matchdb release`."


class MatchIndex:
    """Reads the rows that a batch of queries needs, and no others."""

    def __init__(self, files: Mapping[str, Path]) -> None:
        self._files: dict[str, list[pq.ParquetFile]] = defaultdict(list)
        for label, path in files.items():
            self._files[label.partition(".")[0]].append(_open(path))
        self._require("words")
        stamp = self._files["words"][0].metadata.metadata or {}
        require_format(stamp.get(b"format", b"").decode(), FORMAT, files["words"])
        self._tier_bit = int(stamp.get(b"tier_bit", 0))
        # An index of the first format holds one tier, with namesakes and parents among its rows.
        self._require(*GROUP_ROWS, *(OWN_FILES if self._tier_bit else ["towns"]))

    def _require(self, *names: str) -> None:
        if missing := [name for name in names if name not in self._files]:
            raise MatchdbError(f"The match index lacks its {missing[0]} file. {AGAIN}")

    def whole(self, name: str) -> pa.Table:
        [file] = self._files[name]
        return file.read(use_threads=False)

    def of_eins(self, name: str, eins: Ints) -> pa.Table:
        """The tier's rows of `eins`, by EIN and then in their file's order."""
        rows = self._rows(name, eins, 0)
        return rows.take(np.argsort(rows["ein"].to_numpy(), stable=True)).combine_chunks()

    def names(self, eins: Ints) -> pa.Table:
        """With `n_sharing`, the EINs that have each name."""
        rows = self.of_eins("names", eins)
        if not self._tier_bit:
            return rows
        place = pc.index_in(rows["words"], self._sharing["words"])
        return rows.append_column("n_sharing", self._sharing["n_sharing"].take(place).fill_null(1))

    @cached_property
    def _sharing(self) -> pa.Table:
        return self.whole("sharing")

    def postings(self, terms: Ints) -> tuple[Ints, Ints]:
        """The sorted keys of `terms`, and the EIN at each."""
        keys, eins = (each.to_numpy() for each in self._rows("postings", terms, PLACE_BITS))
        if not self._tier_bit:
            return keys, eins
        more, of = (each.to_numpy() for each in self._rows("parents", terms, PLACE_BITS))
        places = np.searchsorted(keys, more)
        return np.insert(keys, places, more), np.insert(eins, places, of)

    def _rows(self, name: str, wanted: Ints, shift: int) -> pa.Table:
        files, wanted = self._files[name], distinct(wanted)
        columns = [column for column in files[0].schema_arrow.names if column != "tiers"]
        pieces = (piece for file in files for piece in self._pieces(file, wanted, shift))
        empty = files[0].schema_arrow.empty_table()
        return pa.concat_tables([empty, *pieces]).select(columns)

    def _pieces(self, file: pq.ParquetFile, wanted: Ints, shift: int) -> Iterator[pa.Table]:
        """Each file is sorted by its first column, so statistics tell which groups to read."""
        about = file.metadata
        bounds = [about.row_group(i).column(0).statistics for i in range(about.num_row_groups)]
        starts = np.searchsorted(wanted, [bound.min >> shift for bound in bounds], "left")
        ends = np.searchsorted(wanted, [bound.max >> shift for bound in bounds], "right")
        for group in np.flatnonzero(ends > starts):
            rows = file.read_row_group(group, use_threads=False)
            keys = rows.column(0).to_numpy() >> shift
            is_kept = is_among(keys, wanted[starts[group] : ends[group]])
            if "tiers" in rows.column_names:
                is_kept &= rows["tiers"].to_numpy() & self._tier_bit > 0
            yield rows.filter(is_kept)


def _open(path: Path) -> pq.ParquetFile:
    try:
        return pq.ParquetFile(path)
    except (OSError, pa.ArrowException) as error:
        raise MatchdbError(f"{path} cannot be read ({error}). {AGAIN}") from error
