"""The matcher: queries in, one decision for each out."""

import os
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

import numpy as np
import pyarrow as pa

from matchdb_assets import normalizer
from matchdb_assets.core.arrays import Ints, distinct
from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.matching.candidates import Candidates
from matchdb_assets.matching.decision import decide
from matchdb_assets.matching.evidence import Evidence
from matchdb_assets.matching.families import families_of
from matchdb_assets.matching.gazetteer import Gazetteer
from matchdb_assets.matching.index import MatchIndex
from matchdb_assets.matching.model import Model
from matchdb_assets.matching.probes import probes_of
from matchdb_assets.matching.queries import Row, distinct_rows, read_queries
from matchdb_assets.matching.results import results
from matchdb_assets.matching.shortlist import EIN_BITS, shortlist
from matchdb_assets.matching.vocabulary import Lexicon

FIELDS = ("name", "dba", "street", "unit", "city", "state", "zip", "ein")
CHUNK_QUERIES = 4_000
MOST_THREADS = 4
_BLANK = Row(*[""] * len(Row._fields))

T = TypeVar("T")


class Matcher:
    """Matches queries against the index of one reference. Any number of threads may share one.

    `signature` is that of the normalizer which built the index, as `str(normalizer.signatures())`.
    """

    def __init__(
        self,
        files: Mapping[str, Path],
        build: str,
        signature: str,
        *,
        threads: int | None = None,
        model: Model | None = None,
    ) -> None:
        installed = str(normalizer.signatures())
        if signature != installed:
            raise MatchdbError(
                f"Build {build} was keyed by normalizer {signature}, and this matchdb has "
                f"{installed}. Run `matchdb rekey`, or fetch a newer release."
            )
        self.build, self.signature = build, signature
        self._threads = threads or min(os.cpu_count() or 1, MOST_THREADS)
        self._index = MatchIndex(files)
        if not len(self._index.words):
            raise MatchdbError(f"This reference of build {build} holds no names. Use another one.")
        self.model = model or Model.shipped(self._index.has_sizes)
        self._lexicon = Lexicon(self._index.words)
        self._gazetteer = Gazetteer(self._index.towns, self._index.areas)

    @property
    def states(self) -> list[str]:
        """The codes of the states and territories whose IRS lists the release holds."""
        return self._gazetteer.states

    def load(self) -> None:
        """Read the whole index now, so that no later query waits for the disk."""
        self._index.load()
        self.match(pa.table({"name": ["Zzyzxq"], "street": ["1 Main St"]}))

    def match(self, queries: pa.Table) -> pa.Table:
        """One row for each query, in order.

        `queries` has `name` and any of the other FIELDS; other columns are ignored, except
        `verdict`, which holds a reviewer's EIN, or "none".
        """
        rows, numbers = distinct_rows(queries)
        table = pa.Table.from_batches(self._weigh(rows or [_BLANK], self._decide)).take(numbers)
        for name, value in (("build", self.build), ("signature", self.signature)):
            table = table.append_column(name, pa.repeat(value, len(table)))
        return table

    def evidence(self, queries: pa.Table) -> tuple[Ints, list[Evidence]]:
        """For fitting: each row's query number, and the evidence of each CHUNK_QUERIES queries."""
        rows, numbers = distinct_rows(queries)
        return numbers, self._weigh(rows, lambda evidence: evidence)

    def _weigh(self, rows: list[tuple[str, ...]], use: Callable[[Evidence], T]) -> list[T]:
        if len(rows) <= CHUNK_QUERIES:
            return [use(self._evidence(rows))]
        self._index.load()
        chunks = [
            rows[start : start + CHUNK_QUERIES] for start in range(0, len(rows), CHUNK_QUERIES)
        ]
        with ThreadPoolExecutor(self._threads) as pool:
            return list(pool.map(lambda chunk: use(self._evidence(chunk)), chunks))

    def _evidence(self, rows: Sequence[tuple[str, ...]]) -> Evidence:
        queries = read_queries(rows, self._gazetteer)
        probes = probes_of(queries, self._lexicon)
        found, namesakes = shortlist(self._index, self._gazetteer, queries, probes)
        # An EIN that the list or a reviewer states is compared, found or not.
        stated = [
            (np.flatnonzero(e) << EIN_BITS) + e[e > 0] for e in (queries.given, queries.picked)
        ]
        pairs = distinct(np.concatenate([found, *stated]))
        return Evidence(Candidates(self._index, self._lexicon, queries, pairs), namesakes)

    def _decide(self, evidence: Evidence) -> pa.RecordBatch:
        decided = decide(evidence, self.model)
        return results(evidence, decided, families_of(self._index, evidence, decided))
