"""Writing the search index's files."""

from itertools import pairwise
from pathlib import Path

import pyarrow as pa

from matchdb_assets.core.engine import (
    Connection,
    parquet_options,
    script,
    set_variables,
    write_parquet,
)
from matchdb_assets.matching.search_index.lexicon import FORMAT, SLIGHT, name_words
from matchdb_assets.store.task import Task

HERE = Path(__file__).parent

# DuckDB spends time on every row group of a file, even one that it skips. So there are several
# files of each kind, labelled by the first key that they may hold.
NAMES_PER_FILE = 130_000
POSTINGS_PER_FILE = 500_000
# The likeliest names have a file of their own, for text that fits a great many.
N_PROMINENT = 30_000

_RANKED_ON = (
    "words, ein, slot, variant, prior, n_words, town, state, subsection, ntee_code, exempt_status"
)


def write_index(task: Task) -> None:
    task.bind()
    con = task.con
    _create_views(con)
    _create_towns(con)
    set_variables(con, {"slight": rf" (?:{'|'.join(SLIGHT)})\b"})
    con.execute(script(HERE / "entries.sql"))

    names = "SELECT ein, slot, shown FROM entry"
    starts = [start for start, _, _ in _parts(con, "entry", "ein // 10000 * 10000", NAMES_PER_FILE)]
    for start, end in pairwise([*starts, 10**9]):
        rows = f"{names} WHERE ein >= {start} AND ein < {end} ORDER BY ein, slot"
        _store(task, f"names.{start}", rows, 2048)
    floor = f"SELECT min(prior) FROM (FROM entry ORDER BY prior DESC LIMIT {N_PROMINENT})"
    rows = f"SELECT '' AS word, {_RANKED_ON} FROM entry WHERE prior >= ({floor})"
    _store(task, "prominent", f"{rows} ORDER BY words, ein, slot", 16384)
    _write_postings(task)
    _store(task, "words", script(HERE / "words.sql"), 2048)


def _write_postings(task: Task) -> None:
    """A name has four postings. So the names are sorted once, and then only their numbers."""
    con = task.con
    in_order = f"SELECT {_RANKED_ON}, spelled FROM entry ORDER BY words, ein, slot"
    entries = con.sql(in_order).to_arrow_table().combine_chunks()
    con.execute("DROP TABLE entry")
    con.register("entry", entries.append_column("entry_id", pa.arange(0, len(entries))))
    con.execute(script(HERE / "postings.sql"))
    entries = entries.drop_columns("spelled")
    for start, first, n_rows in _parts(con, "posting", "word[:2]", POSTINGS_PER_FILE):
        part = f"FROM posting WHERE rowid >= {first} AND rowid < {first + n_rows}"
        postings = con.sql(part).to_arrow_table().combine_chunks()
        rows = entries.take(postings["entry_id"]).add_column(0, "word", postings["word"])
        # DuckDB gives each batch to one thread. Uneven ones would shape the file's row groups.
        con.register("part", pa.Table.from_batches(rows.to_batches(65536), rows.schema))
        _store(task, f"postings.{start}", "FROM part", 8192)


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


def _parts(con: Connection, table: str, lead: str, size: int) -> list[tuple[str, int, int]]:
    """Runs of about `size` rows in the order of `lead`: its first value, the rows before, and the
    rows. The first run starts at 0."""
    return con.execute(f"""
        SELECT if(part = 0, '0', min(lead)::VARCHAR), min(n_before), sum(n)
        FROM (
            SELECT lead, n, sum(n) OVER (ORDER BY lead) - n AS n_before, n_before // {size} AS part
            FROM (SELECT {lead} AS lead, count(*) AS n FROM {table} GROUP BY ALL)
        )
        GROUP BY part ORDER BY part
    """).fetchall() or [("0", 0, 0)]


def _store(task: Task, label: str, query: str, group_rows: int) -> None:
    path = task.folder / f"{label}.parquet"
    options = f"{parquet_options(group_rows)}, KV_METADATA {{format: '{FORMAT}'}}"
    task.keep(label, path, write_parquet(task.con, query, path, options))
