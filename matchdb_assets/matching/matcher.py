"""The matcher that people use: each answer with its reason, its rivals and its family."""

import pyarrow as pa

from matchdb_assets.matching.decider import Decider
from matchdb_assets.matching.decision import decide
from matchdb_assets.matching.evidence import Evidence
from matchdb_assets.matching.families import families_of
from matchdb_assets.matching.index.reading import MatchIndex
from matchdb_assets.matching.results import results


class Matcher(Decider):
    """Matches queries against the index of one reference. Any number of threads may share one.

    `signature` is that of the normalizer which built the index.
    """

    def __init__(
        self, index: MatchIndex, build: str, signature: str, *, threads: int | None = None
    ) -> None:
        super().__init__(index, threads=threads)
        self.build, self.signature = build, signature

    @property
    def states(self) -> list[str]:
        """The codes of the states and territories whose IRS lists the release holds."""
        return self.index.gazetteer.states

    def load(self) -> None:
        """Read the whole index now, so that no later query waits for the disk."""
        self.index.load()
        self.match(pa.table({"name": ["Zzyzxq"], "street": ["1 Main St"]}))

    def match(self, queries: pa.Table) -> pa.Table:
        """One row for each query, in order.

        `queries` has `name` and any of the other FIELDS; other columns are ignored, except
        `verdict`, which holds a reviewer's EIN, or "none".
        """
        table = self._by_query(queries, self._explained)
        for name, value in (("build", self.build), ("signature", self.signature)):
            table = table.append_column(name, pa.repeat(value, len(table)))
        return table

    def _explained(self, evidence: Evidence) -> pa.RecordBatch:
        decided = decide(evidence, self.model)
        return results(evidence, decided, families_of(self.index, evidence, decided))
