"""The steps that need Python: reading recipients' names, and matching them."""

from collections.abc import Callable
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from matchdb_assets import matching, normalizer
from matchdb_assets.core.engine import Connection, read_parquet, script
from matchdb_assets.grants import recipients
from matchdb_assets.store.objects import origin_of
from matchdb_assets.store.table import no_rows
from matchdb_assets.store.task import Task
from matchdb_assets.tables.returns import COUNTED

HERE = Path(__file__).parent
# The matcher's results are wide, and only these columns are kept.
BATCH_QUERIES = 100_000
ANSWER = ["tier", "score", "ein", "ein_check", "matched_address"]
RECIPIENT = pa.schema(
    {
        **dict.fromkeys(("name_1", "name_2", "shape", "shown", "asked"), pa.string()),
        "has_person": pa.bool_(),
    }
)


def lines(task: Task) -> str:
    con = task.con
    con.execute(script([COUNTED, HERE / "counted_lines.sql"]))
    names = con.execute("SELECT DISTINCT name_1, name_2 FROM counted_line").fetchall()
    read = [(*each, *recipients.read_recipient(*each)) for each in names]
    columns = list(zip(*read, strict=True)) or [()] * len(RECIPIENT)
    con.register("recipient", pa.table(columns, schema=RECIPIENT))
    _map(con, "street", recipients.BENEFICIARY.pattern, recipients.street_shown)
    _map(con, "purpose", recipients.HELP, recipients.purpose_shown)
    return script(HERE / "line.sql")


def _map(con: Connection, column: str, pattern: str, shown: Callable[[str], str]) -> None:
    """Create `<column>_shown`, for the texts that `pattern` finds."""
    query = f"SELECT DISTINCT {column} FROM counted_line WHERE regexp_matches({column}, ?)"
    texts = [text for (text,) in con.execute(query, [pattern]).fetchall()]
    schema = pa.schema({"written": pa.string(), "shown": pa.string()})
    con.register(f"{column}_shown", pa.table([texts, [*map(shown, texts)]], schema=schema))


def matches(task: Task) -> str:
    index = {origin_of(path).label: blob for path, blob in task.files_of("grant_index").items()}
    queries = task.con.sql("FROM grant_query ORDER BY state, name, query_id").to_arrow_table()
    if not (index["words"].rows and len(queries)):
        return no_rows(task.table.stored_columns)
    files, threads = task.objects.paths(index), task.workspace.config.engine.threads
    matcher = matching.Matcher(files, "candidate", str(normalizer.signatures()), threads=threads)
    parts = []
    for start in range(0, len(queries), BATCH_QUERIES):
        batch = queries.slice(start, BATCH_QUERIES)
        found = matcher.match(batch).select(ANSWER)
        parts.append(task.folder / f"matches-{start}.parquet")
        pq.write_table(found.append_column("query_id", batch["query_id"]), parts[-1])
    task.con.execute(f"CREATE TEMP VIEW answer AS FROM {read_parquet(parts)}")
    return script(HERE / "match.sql")
