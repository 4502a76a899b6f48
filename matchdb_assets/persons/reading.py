"""Reading the recipients of a relation's lines, once for each distinct text."""

from collections.abc import Callable
from pathlib import Path

import pyarrow as pa

from matchdb_assets.core.engine import Connection, script
from matchdb_assets.persons.plain import RECIPIENT, marked, recipients_of
from matchdb_assets.persons.recipients import CARE_OF, street_shown

HERE = Path(__file__).parent
BATCH_ROWS = 100_000


def read_recipients(con: Connection, lines: str, street: str = "street") -> None:
    """Create `recipient`, `street_shown` and the macros of recipients.sql."""
    con.execute(script(HERE / "recipients.sql"))
    names = con.sql(marked(f"(SELECT DISTINCT name_1, name_2 FROM {lines})")).to_arrow_table()
    read = (each for batch in names.to_batches(BATCH_ROWS) for each in recipients_of(batch))
    con.register("recipient", pa.Table.from_batches(read, RECIPIENT))
    # Most streets start with a number or a box, and are in nobody's care.
    streets = con.execute(
        f"SELECT DISTINCT {street} AS text FROM {lines} WHERE regexp_matches(text, ?)",
        [f"{CARE_OF.pattern}|^[a-z]{{3}}|^CO "],
    )
    register_shown(con, "street_shown", streets.fetchall(), street_shown)


def register_shown(
    con: Connection, name: str, texts: list[tuple[str]], shown: Callable[[str], str]
) -> None:
    """A table of the texts that are not shown as they were written."""
    changed = {text: new for (text,) in texts if (new := shown(text)) != text}
    schema = pa.schema({"written": pa.string(), "shown": pa.string()})
    con.register(name, pa.table([list(changed), list(changed.values())], schema=schema))
