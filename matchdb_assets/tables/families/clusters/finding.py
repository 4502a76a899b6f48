"""The query that finds one type's clusters."""

from pathlib import Path

from matchdb_assets.core.engine import script
from matchdb_assets.store.task import Task
from matchdb_assets.tables.families.common import LEGAL_NAMES, PLACEHOLDERS

HERE = Path(__file__).parent
_BEFORE = (PLACEHOLDERS, LEGAL_NAMES, HERE / "own_name.sql")


def find_clusters(task: Task) -> str:
    if task.partition == "care_of_network":
        # Listing the tables, as `fetch` does, should not load Arrow.
        from matchdb_assets.persons import lexicon

        task.con.register("given_name", lexicon.given_names())
    return script([*_BEFORE, HERE / "types" / f"{task.partition}.sql", HERE / "family.sql"])
