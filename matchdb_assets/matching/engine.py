"""The matcher: queries in, one decision for each out."""

import os
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

import numpy as np
import pyarrow as pa

from matchdb_assets import normalizer
from matchdb_assets.core.engine import Connection, connect
from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.matching.arrays import Ints, is_among, rows_of, run_starts
from matchdb_assets.matching.decision import SHOWN, decide
from matchdb_assets.matching.evidence import Evidence, Nearness
from matchdb_assets.matching.index import Index
from matchdb_assets.matching.model import Model
from matchdb_assets.matching.shortlist import TERM_KINDS, shortlist
from matchdb_assets.matching.words import install, render, state_names

FIELDS = ("name", "dba", "street", "unit", "city", "state", "zip", "ein")
# The index is read once for each block of rows, and names are compared a chunk at a time.
BLOCK_ROWS = 100_000
CHUNK_QUERIES = 2_000
MOST_THREADS = 4

T = TypeVar("T")


class Matcher:
    """Matches queries against the index of one reference.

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
        self.model = model or Model.shipped()
        self._threads = threads or min(os.cpu_count() or 1, MOST_THREADS)
        self._index = Index(files)
        self._word_counts = self._index.whole("words")
        if not len(self._word_counts):
            raise MatchdbError(f"This reference of build {build} holds no names. Use another one.")

    def match(self, queries: pa.Table) -> pa.Table:
        """One row for each query, in order.

        `queries` has `name` and any of the other FIELDS; other columns are ignored, except
        `verdict`, which holds a reviewer's EIN, or "none".
        """
        results = []
        for con in self._blocks(queries):
            decided = self._weigh(con, lambda evidence: decide(evidence, self.model))
            results.append(self._results(con, decided))
        return pa.concat_tables(results)

    def evidence(self, queries: pa.Table) -> tuple[Ints, list[Evidence]]:
        """For fitting: the query number of each row of one block, and all the evidence."""
        for con in self._blocks(queries):
            numbers = con.sql("SELECT query FROM match_rows ORDER BY row").to_arrow_table()
            return numbers["query"].to_numpy(), self._weigh(con, lambda evidence: evidence)
        raise AssertionError("there is always a block")

    def _blocks(self, queries: pa.Table) -> Iterator[Connection]:
        """For each block, a connection that holds its distinct queries, parsed."""
        if "name" not in queries.column_names:
            raise MatchdbError(f"Queries need a column 'name'; these have {queries.column_names}.")
        states = state_names()
        for start in range(0, max(len(queries), 1), BLOCK_ROWS):
            block = queries.slice(start, BLOCK_ROWS)
            given = {
                field: block[field] if field in block.column_names else pa.nulls(len(block))
                for field in (*FIELDS, "verdict")
            }
            with connect(self._threads, "2GB") as con:
                install(con)
                con.register("match_given", pa.table(given | {"row": pa.arange(0, len(block))}))
                con.register("match_words", self._word_counts)
                con.register("match_towns", self._index.whole("towns"))
                con.register(
                    "match_states",
                    pa.table([[*states], [*states.values()]], ["state_abb", "state_words"]),
                )
                _create(con, "match_rows", "rows")
                _create(con, "match_queries", "queries")
                _create(
                    con,
                    "match_query_places",
                    "places",
                    addresses=normalizer.addresses_sql("match_raw_addresses"),
                )
                _create(
                    con, "match_query_names", "names", names=normalizer.names_sql("match_raw_names")
                )
                yield con

    def _weigh(self, con: Connection, use: Callable[[Evidence], T]) -> list[T]:
        """Shortlist EINs for the connection's queries, and `use` the evidence of each chunk."""
        probes = _select(con, "probes", kinds=str(list(TERM_KINDS)))
        n_eins = self._word_counts["n_eins"][0].as_py()
        query, ein = shortlist(self._index, probes, _select(con, "areas"), n_eins)
        stated = (
            con.sql(
                "SELECT query, unnest([given_ein, picked_ein]) AS ein FROM match_queries "
                "SEMI JOIN match_query_names USING (query)"
            )
            .filter("ein IS NOT NULL")
            .to_arrow_table()
        )
        pair = np.unique(
            np.concatenate(
                [(query << 30) + ein, (stated["query"].to_numpy() << 30) + stated["ein"].to_numpy()]
            )
        )
        query, ein = pair >> 30, pair & ((1 << 30) - 1)

        known, addresses = (self._index.of_eins(name, ein) for name in ("names", "addresses"))
        con.register("match_names", known)
        known = _select(con, "records")
        known_eins = known["ein"].to_numpy()
        is_known = is_among(ein, np.append(known_eins, 1 << 30))
        con.register(
            "match_addresses", addresses.append_column("row", pa.arange(0, len(addresses)))
        )
        con.register("match_pairs", pa.table({"query": query[is_known], "ein": ein[is_known]}))
        pairs = _select(con, "nearness", **{level.name.lower(): str(+level) for level in Nearness})
        asked = con.sql("FROM match_query_names ORDER BY query, part").to_arrow_table()
        asked_query, pair_query = asked["query"].to_numpy(), pairs["query"].to_numpy()

        def weigh(start: int, end: int) -> T:
            chunk = pairs.slice(start, end - start)
            _, asked_rows = rows_of(asked_query, np.unique(pair_query[start:end]))
            _, known_rows = rows_of(known_eins, np.unique(chunk["ein"]))
            return use(
                Evidence(chunk, asked.take(asked_rows), known.take(known_rows), self._word_counts)
            )

        starts = run_starts(pair_query // CHUNK_QUERIES).tolist() or [0]
        with ThreadPoolExecutor(self._threads) as pool:
            return list(pool.map(weigh, starts, [*starts[1:], len(pairs)]))

    def _results(self, con: Connection, decided: list[pa.Table]) -> pa.Table:
        con.register("match_candidates", pa.concat_tables(decided))
        undecided = con.sql("SELECT ein FROM match_candidates WHERE tier <> 'YES'").to_arrow_table()
        con.register("match_families", self._index.of_eins("families", undecided["ein"].to_numpy()))
        levels = {level.name.lower(): str(+level) for level in Nearness}
        _create(con, "match_roll_up", "roll_up", **levels)
        results = _select(con, "results", shown=str(SHOWN), **levels)
        for name, value in (("build", self.build), ("signature", self.signature)):
            results = results.append_column(name, pa.repeat(value, len(results)))
        return results


def _select(con: Connection, step: str, **values: str) -> pa.Table:
    return con.sql(render(f"steps/{step}.sql", **values)).to_arrow_table().combine_chunks()


def _create(con: Connection, table: str, step: str, **values: str) -> None:
    con.execute(f"CREATE TABLE {table} AS {render(f'steps/{step}.sql', **values)}")
