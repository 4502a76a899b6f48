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
BATCH_ROWS = 100_000
# The matcher's results are wide, and only these columns are kept.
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
    names = con.sql("SELECT DISTINCT name_1, name_2 FROM counted_line").to_arrow_table()
    read = map(_recipients, names.to_batches(BATCH_ROWS))
    con.register("recipient", pa.Table.from_batches(read, RECIPIENT))
    _map(con, "street", recipients.street_shown, recipients.BENEFICIARY.pattern)
    is_for_persons = "shape IN ('personal', 'placeholder') OR is_in_person_field AND shape = 'near'"
    _map(con, "purpose", recipients.purpose_shown, recipients.HELP, is_for_persons)
    return script(HERE / "line.sql")


def _recipients(names: pa.RecordBatch) -> pa.RecordBatch:
    read = map(recipients.read_recipient, *(column.to_pylist() for column in names.columns))
    return pa.record_batch([*names.columns, *zip(*read, strict=True)], schema=RECIPIENT)


def _map(
    con: Connection, column: str, shown: Callable[[str], str], pattern: str, also: str = "false"
) -> None:
    """Create `<column>_shown`, for the texts that `pattern` finds, and where `also` holds."""
    query = f"""SELECT DISTINCT {column} FROM counted_line JOIN recipient USING (name_1, name_2)
                WHERE regexp_matches({column}, ?) OR {also}"""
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
    for start in range(0, len(queries), BATCH_ROWS):
        batch = queries.slice(start, BATCH_ROWS)
        found = matcher.match(batch).select(ANSWER)
        parts.append(task.folder / f"matches-{start}.parquet")
        pq.write_table(found.append_column("query_id", batch["query_id"]), parts[-1])
    task.con.execute(f"CREATE TEMP VIEW answer AS FROM {read_parquet(parts)}")
    return script(HERE / "match.sql")
