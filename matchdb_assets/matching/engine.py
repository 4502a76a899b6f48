"""The matcher: queries in, one decision for each out."""

import os
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import numpy as np
import pyarrow as pa

from matchdb_assets import normalizer
from matchdb_assets.core.engine import Connection, connect, keep_join_sides
from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.matching.arrays import Ints, distinct, rows_of, run_starts
from matchdb_assets.matching.decision import SHOWN, decide
from matchdb_assets.matching.evidence import Evidence, Nearness
from matchdb_assets.matching.index import MatchIndex
from matchdb_assets.matching.model import Model
from matchdb_assets.matching.shortlist import EIN_BITS, TERM_KINDS, shortlist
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
        self._index = MatchIndex(files)
        self._word_counts = self._index.whole("words")
        if not len(self._word_counts):
            raise MatchdbError(f"This reference of build {build} holds no names. Use another one.")

    def match(self, queries: pa.Table) -> pa.Table:
        """One row for each query, in order.

        `queries` has `name` and any of the other FIELDS; other columns are ignored, except
        `verdict`, which holds a reviewer's EIN, or "none".
        """
        results = []
        for start in range(0, max(len(queries), 1), BLOCK_ROWS):
            with self._parsed(queries.slice(start, BLOCK_ROWS)) as con:
                decided = self._weigh(con, lambda evidence: decide(evidence, self.model))
                results.append(self._results(con, pa.concat_tables(decided)))
        return pa.concat_tables(results)

    def evidence(self, queries: pa.Table) -> tuple[Ints, list[Evidence]]:
        """For fitting: each row's query number, and the evidence on every candidate."""
        with self._parsed(queries) as con:
            numbers = con.sql("SELECT query FROM match_rows ORDER BY row").to_arrow_table()
            return numbers["query"].to_numpy(), self._weigh(con, lambda evidence: evidence)

    @contextmanager
    def _parsed(self, queries: pa.Table) -> Iterator[Connection]:
        """A connection that holds the distinct queries, their places and their names."""
        if "name" not in queries.column_names:
            raise MatchdbError(f"Queries need a column 'name'; these have {queries.column_names}.")
        given = {
            field: queries[field] if field in queries.column_names else pa.nulls(len(queries))
            for field in (*FIELDS, "verdict")
        }
        states = {"state_abb": [*state_names()], "state_words": [*state_names().values()]}
        with connect(self._threads, "2GB") as con:
            install(con)
            keep_join_sides(con)
            con.register("match_given", pa.table(given | {"row": pa.arange(0, len(queries))}))
            con.register("match_words", self._word_counts)
            con.register("match_towns", self._index.whole("towns"))
            con.register("match_states", pa.table(states))
            _create(con, "match_rows", "rows")
            _create(con, "match_queries", "queries")
            addresses = normalizer.addresses_sql("match_raw_addresses")
            _create(con, "match_query_places", "places", addresses=addresses)
            names = normalizer.names_sql("match_raw_names")
            _create(con, "match_query_names", "names", names=names)
            yield con

    def _weigh(self, con: Connection, use: Callable[[Evidence], T]) -> list[T]:
        """Shortlist EINs for the connection's queries, and `use` the evidence of each chunk."""
        with ThreadPoolExecutor(self._threads) as pool:
            pairs, known = self._candidates(con, pool)
            asked = con.sql("FROM match_query_names ORDER BY query, part").to_arrow_table()
            asked_query, known_ein = asked["query"].to_numpy(), known["ein"].to_numpy()

            def weigh(start: int, end: int) -> T:
                chunk = pairs.slice(start, end - start)
                _, ours = rows_of(asked_query, distinct(chunk["query"].to_numpy()))
                _, theirs = rows_of(known_ein, distinct(chunk["ein"].to_numpy()))
                return use(Evidence(chunk, asked.take(ours), known.take(theirs), self._word_counts))

            starts = run_starts(pairs["query"].to_numpy() // CHUNK_QUERIES).tolist() or [0]
            return list(pool.map(weigh, starts, [*starts[1:], len(pairs)]))

    def _candidates(self, con: Connection, pool: Executor) -> tuple[pa.Table, pa.Table]:
        """The pairs of query and EIN, with how near they are; and those EINs' names."""
        probes = _select(con, "probes", kinds=str(list(TERM_KINDS)))
        n_eins = self._word_counts["n_eins"][0].as_py()
        found = shortlist(self._index, probes, _select(con, "areas"), n_eins, pool)
        stated = _select(con, "stated", ein_bits=str(EIN_BITS))["pair"].to_numpy()
        query, ein = np.divmod(distinct(np.concatenate([found, stated])), 1 << EIN_BITS)

        names = pool.submit(self._index.names, ein)
        addresses = self._index.of_eins("addresses", ein)
        con.register("match_pairs", pa.table({"query": query, "ein": ein}))
        con.register("match_names", names.result())
        con.register(
            "match_addresses", addresses.append_column("row", pa.arange(0, len(addresses)))
        )
        return _select(con, "nearness"), _select(con, "records")

    def _results(self, con: Connection, candidates: pa.Table) -> pa.Table:
        con.register("match_candidates", candidates)
        undecided = con.sql("SELECT ein FROM match_candidates WHERE tier <> 'YES'").to_arrow_table()
        con.register("match_families", self._index.of_eins("families", undecided["ein"].to_numpy()))
        _create(con, "match_roll_up", "roll_up")
        results = _select(con, "results", shown=str(SHOWN))
        for name, value in (("build", self.build), ("signature", self.signature)):
            results = results.append_column(name, pa.repeat(value, len(results)))
        return results


def _sql(step: str, values: Mapping[str, str]) -> str:
    levels = {level.name.lower(): str(level.value) for level in Nearness}
    return render(f"steps/{step}.sql", **levels, **values)


def _select(con: Connection, step: str, **values: str) -> pa.Table:
    return con.sql(_sql(step, values)).to_arrow_table().combine_chunks()


def _create(con: Connection, table: str, step: str, **values: str) -> None:
    con.execute(f"CREATE TABLE {table} AS {_sql(step, values)}")
