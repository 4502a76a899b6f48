"""The search index: sorted files, of which one search reads a few row groups.

A posting holds all that is needed to filter and rank a name, so a search reads the postings of
its rarest words and no others. Only the names that are shown are then looked up.
"""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from matchdb_assets.core.engine import (
    Connection,
    literal,
    parquet_options,
    script,
    set_variables,
    write_parquet,
)
from matchdb_assets.matching.search_index.lexicon import SLIGHT, name_words, phrases
from matchdb_assets.matching.tables import INDEX_ENTITIES, INDEX_NAMES
from matchdb_assets.store.partitioning import WHOLE
from matchdb_assets.store.table import Table
from matchdb_assets.store.task import Task
from matchdb_assets.tables.profile import PROFILE
from matchdb_assets.tables.standing import FINANCES, STANDING
from matchdb_assets.tables.vintages import HORIZON, SOURCE_VINTAGE

__all__ = ["FORMAT", "SEARCH_INDEX", "SLIGHT", "name_words", "phrases"]

HERE = Path(__file__).parent
FORMAT = "matchdb-search-index/1"

# DuckDB spends time on every row group of a file, even one that it skips. So there are several
# files of each kind, labelled by the first key that they may hold.
NAMES_PER_FILE = 130_000
POSTINGS_PER_FILE = 500_000
# The likeliest names have a file of their own, for text that fits a great many.
N_PROMINENT = 30_000

_RANKED_ON = (
    "words, ein, slot, variant, prior, n_words, town, state, subsection, ntee_code, exempt_status"
)


def _write_index(task: Task) -> None:
    task.bind()
    con = task.con
    _create_views(con)
    _create_towns(con)
    set_variables(con, {"slight": rf" (?:{'|'.join(SLIGHT)})\b"})
    con.execute(script(HERE / "entries.sql"))

    for start, holds in _parts(con, "entry", "ein", "ein // 10000 * 10000", NAMES_PER_FILE):
        rows = f"SELECT ein, slot, shown FROM entry WHERE {holds} ORDER BY ein, slot"
        _store(task, f"names.{start}", rows, 2048)
    for start, holds in _parts(con, "posting", "word", "word[:2]", POSTINGS_PER_FILE):
        rows = f"""
            SELECT word, {_RANKED_ON}
            FROM entry JOIN (FROM posting WHERE {holds}) ON entry.rowid = entry_id
            ORDER BY word, words, ein, slot
        """
        _store(task, f"postings.{start}", rows, 8192)
    floor = f"SELECT min(prior) FROM (FROM entry ORDER BY prior DESC LIMIT {N_PROMINENT})"
    rows = f"SELECT '' AS word, {_RANKED_ON} FROM entry WHERE prior >= ({floor})"
    _store(task, "prominent", f"{rows} ORDER BY words, ein, slot", 16384)
    _store(task, "words", script(HERE / "words.sql"), 2048)


def _create_views(con: Connection) -> None:
    """The status is read from the users' own view, so that the two always agree."""
    for name, path in (
        ("tag_vintage", HERE.parents[1] / "tables/vintages/tag_vintage.view.sql"),
        ("judged_standing", HERE.parents[1] / "tables/standing/standing.view.sql"),
    ):
        con.execute(f"CREATE TEMP VIEW {name} AS {script(path).replace('stored.', '')}")


def _create_towns(con: Connection) -> None:
    """A town is spelled as the same words in a name would be, so ST ALBANS is SAINT ALBAN."""
    found = con.execute("SELECT DISTINCT city FROM profile WHERE city IS NOT NULL").fetchall()
    cities = [city for (city,) in found]
    con.execute(
        "CREATE TABLE town AS SELECT unnest($1::VARCHAR[]) AS city, unnest($2::VARCHAR[]) AS town",
        [cities, name_words(cities)],
    )


def _parts(
    con: Connection, table: str, key: str, lead: str, size: int
) -> Iterator[tuple[str, str]]:
    """The first key and the condition of each run of about `size` rows. The first starts at 0."""
    starts = con.execute(f"""
        SELECT min(lead)::VARCHAR
        FROM (
            SELECT lead, (sum(n) OVER (ORDER BY lead) - n) // {size} AS part
            FROM (SELECT {lead} AS lead, count(*) AS n FROM {table} GROUP BY ALL)
        )
        WHERE part > 0 GROUP BY part ORDER BY part
    """).fetchall()
    for start, end in pairwise(["0", *(start for (start,) in starts), ""]):
        yield start, f"{key} >= {literal(start)}" + (end and f" AND {key} < {literal(end)}")


def _store(task: Task, label: str, query: str, group_rows: int) -> None:
    path = task.folder / f"{label}.parquet"
    options = f"{parquet_options(group_rows)}, KV_METADATA {{format: '{FORMAT}'}}"
    task.keep(label, path, write_parquet(task.con, query, path, options))


SEARCH_INDEX = Table(
    name="search_index",
    group="references",
    grain="The files that `matchdb search` reads: each name under each of its words, what is "
    "shown of it, the likeliest names, and the count of every word and town.",
    key=(),
    columns=(),
    partitioning=WHOLE,
    inputs=(INDEX_NAMES, INDEX_ENTITIES, PROFILE, STANDING, FINANCES, SOURCE_VINTAGE, HORIZON),
    write=_write_index,
    signatures=("name",),
)
