"""Reading an index."""

import threading
from collections import defaultdict
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from itertools import repeat
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from matchdb_assets.core.arrays import Flags, Ints, distinct, is_among, rows_of
from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.core.formats import require_format
from matchdb_assets.matching.gazetteer import Gazetteer
from matchdb_assets.matching.index.layout import FORMAT, GROUP_ROWS, OWN_FILE, READABLE
from matchdb_assets.matching.index.terms import BELOW_TERM
from matchdb_assets.matching.vocabulary import Lexicon
from matchdb_assets.store.partitioning import N_BUCKETS

AGAIN = "Get a newer release with `matchdb fetch`, or build one with `matchdb release`."
BY_EIN = ("names", "addresses", "entities", "families")
# Columns that only the building of the index reads.
UNREAD = ("position", "is_listed", "places")
# Row groups. A second thread pays only for more.
MOST_ON_ONE_THREAD = 50


class MatchIndex:
    """The rows of one edition. Any number of threads may read it."""

    def __init__(self, files: Mapping[str, Path]) -> None:
        opened: dict[str, list[pq.ParquetFile]] = defaultdict(list)
        for label, path in sorted(files.items()):
            opened[label.partition(".")[0]].append(_open(path))
        stamps = [file.metadata.metadata or {} for each in opened.values() for file in each]
        stamp = next((each for each in stamps if b"format" in each), {b"format": FORMAT.encode()})
        if (found := stamp[b"format"].decode()) not in READABLE:
            require_format(found, FORMAT, "The match index")
            raise MatchdbError(
                f"The match index has the older format {found}. Run `matchdb rekey`."
            )
        if missing := [name for name in (OWN_FILE, *GROUP_ROWS) if name not in opened]:
            raise MatchdbError(f"The match index lacks its {missing[0]} file. {AGAIN}")
        self.has_sizes = stamp[b"has_sizes"] == b"1"
        bit = int(stamp[b"edition_bit"])
        self._sorted = {"postings": _Sorted(opened["postings"], bit, BELOW_TERM)}
        self._sorted |= {name: _Sorted(opened[name], bit, 0) for name in BY_EIN}
        self.words, self._towns, self._areas = (
            opened[name][0].read(use_threads=False) for name in ("words", "towns", OWN_FILE)
        )

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon(self.words)

    @cached_property
    def gazetteer(self) -> Gazetteer:
        return Gazetteer(self._towns, self._areas)

    def load(self) -> None:
        """A file takes twice its room while it is read, so the largest ones go first."""
        with ThreadPoolExecutor(2) as pool:
            loading = pool.map(_Sorted.load, self._sorted.values())
            self.lexicon.load()
            list(loading)

    def of_eins(self, name: str, eins: Ints) -> pa.RecordBatch:
        """The rows of `eins`, by EIN and then in their file's order."""
        wanted = distinct(eins).astype(np.int32)
        files = self._sorted[name]
        found = [
            rows.take(rows_of(rows.column(0).to_numpy(), own)[1])
            for rows, own in zip(files.holding(wanted), files.by_file(wanted), strict=True)
        ]
        rows = pa.concat_batches(found)
        return rows.take(np.argsort(rows.column(0).to_numpy(), stable=True))

    def scan(self, word: str) -> tuple[Ints, Flags]:
        """For each name that has a word, its EIN and whether the word opens it. This reads all."""
        found = pa.concat_batches(
            [
                names.select(["ein", "words"]).filter(pc.match_substring(names["words"], word))
                for names in self._sorted["names"].load()
            ]
        )
        opens = pc.starts_with(found["words"], word).to_numpy(zero_copy_only=False)
        return found["ein"].to_numpy(), opens

    def postings(self, terms: Ints) -> tuple[Ints, Ints]:
        """Sorted keys, among which are all those of `terms`; and the EIN at each."""
        [rows] = self._sorted["postings"].holding(distinct(terms))
        return rows.column(0).to_numpy(), rows.column(1).to_numpy()


class _Sorted:
    """Files that are each sorted by their first column.

    A short list decodes only the row groups that it needs. Once look-ups have cost as much as
    reading everything would, everything is read and kept.
    """

    def __init__(self, files: list[pq.ParquetFile], edition_bit: int, shift: int) -> None:
        self._files, self._bit, self._shift = files, edition_bit, shift
        self._groups_left = sum(file.num_row_groups for file in files)
        self._bounds: list[Ints] = []
        self._loaded: list[pa.RecordBatch] | None = None
        self._lock = threading.RLock()

    def load(self) -> list[pa.RecordBatch]:
        with self._lock:
            if self._loaded is None:
                self._loaded = [self._read(f, range(f.num_row_groups), None) for f in self._files]
                pa.default_memory_pool().release_unused()
            return self._loaded

    def holding(self, wanted: Ints) -> list[pa.RecordBatch]:
        """Of each file, at least the rows with these sorted keys."""
        if self._loaded is not None:
            return self._loaded
        with self._lock:
            self._bounds = self._bounds or [_bounds(file) >> self._shift for file in self._files]
            groups = [
                np.flatnonzero(np.searchsorted(own, last, "right") > np.searchsorted(own, first))
                for own, (first, last) in zip(self.by_file(wanted), self._bounds, strict=True)
            ]
            self._groups_left -= 2 * (n_groups := sum(map(len, groups)))
            if self._groups_left < 0:
                return self.load()
            with ThreadPoolExecutor(2) as pool:
                each = pool.map if len(groups) > 1 and n_groups > MOST_ON_ONE_THREAD else map
                return list(each(self._read, self._files, groups, repeat(wanted)))

    def by_file(self, wanted: Ints) -> list[Ints]:
        """Several files are the buckets of the EIN, in order, and each spans all EINs."""
        if len(self._files) == 1:
            return [wanted]
        buckets = wanted % 100 % N_BUCKETS
        return [wanted[buckets == bucket] for bucket in range(N_BUCKETS)]

    def _read(
        self, file: pq.ParquetFile, groups: Ints | range, wanted: Ints | None
    ) -> pa.RecordBatch:
        columns = [name for name in file.schema_arrow.names if name not in UNREAD]
        pieces = [pa.RecordBatch.from_pylist([], file.schema_arrow).select(columns)]
        for rows in file.iter_batches(row_groups=groups, columns=columns, use_threads=False):
            is_kept = np.ones(len(rows), bool)
            if wanted is not None:
                is_kept = is_among(rows.column(0).to_numpy() >> self._shift, wanted)
            if "editions" in columns:
                is_kept &= rows["editions"].to_numpy() & self._bit > 0
            pieces.append(rows if is_kept.all() else rows.filter(is_kept))
        return pa.concat_batches(
            [p.select([c for c in columns if c != "editions"]) for p in pieces]
        )


def _bounds(file: pq.ParquetFile) -> Ints:
    """The first and the last keys of the row groups."""
    about = file.metadata
    each = [about.row_group(i).column(0).statistics for i in range(about.num_row_groups)]
    return np.array([[one.min for one in each], [one.max for one in each]], np.int64)


def _open(path: Path) -> pq.ParquetFile:
    try:
        return pq.ParquetFile(path)
    except (OSError, pa.ArrowException) as error:
        raise MatchdbError(f"{path} cannot be read ({error}). {AGAIN}") from error
