"""Matching what held-out filers wrote, against references that lack their statements."""

from dataclasses import replace
from pathlib import Path

from matchdb_assets import normalizer
from matchdb_assets.core import sessions
from matchdb_assets.core.engine import scalar, script, set_variables
from matchdb_assets.gates.matching_queries import LABELLED, narrow, try_queries
from matchdb_assets.matching.index.tables import choose_for_index, indexed_spec
from matchdb_assets.references.spec import DEFAULT_EDITION, Spec
from matchdb_assets.sources import all_sources
from matchdb_assets.store.table import no_rows
from matchdb_assets.store.task import Task

HERE = Path(__file__).parent
LIMITS = {"n_queries": 2000, "n_organizations": 40_000, "n_namesakes": 10}
# The indexes differ only in which observed names they hold.
SAME_IN_EACH_INDEX = ("entities", "addresses", "towns")
# An EIN that no filer mentions has the same rows in each index as in the release's own.
AS_RELEASED = ("entities", "names", "addresses")


def indexes() -> list[tuple[Spec, dict[str, str]]]:
    """Each spec to index, with the arms that it serves and the edition of each.

    A spec names every source, so that names are merged afresh from the rows that are left.
    """
    tags = [source.tag.name for source in all_sources().values()]
    published = replace(indexed_spec(), sources=tags)
    return [
        (published, {"legal": "unified-legal", "observed": DEFAULT_EDITION}),
        (replace(published, min_corroborators=1), {"observed_1": DEFAULT_EDITION}),
    ]


def measure(task: Task) -> str:
    con = task.con
    set_variables(con, LIMITS)
    con.execute(script([LABELLED, HERE / "queries.sql"]))
    if not scalar(con, "SELECT count(*) FROM queries"):
        return no_rows(task.table.stored_columns)
    keys = normalizer.names_sql("(SELECT name AS name_raw FROM queries)")
    con.execute(f"CREATE TEMP TABLE asked_key AS SELECT DISTINCT name_key FROM ({keys})")
    con.execute(script(HERE / "nearby.sql"))
    for name in AS_RELEASED:
        con.execute(f"""
            CREATE TABLE more_{name} AS FROM index_{name} SEMI JOIN unmentioned USING (ein)
        """)
    narrow(con, "mentioned")
    con.execute(script(HERE / "holding_out.sql"))
    same: dict[str, Path] = {}
    for spec, arms in indexes():
        with sessions.beside(con) as reference:
            choose_for_index(reference, spec)
            files = try_queries(task, reference, arms, same, AS_RELEASED)
        same = {name: files[name] for name in SAME_IN_EACH_INDEX}
    verdicts = [f"SELECT '{arm}' AS arm, * FROM {arm}" for _, arms in indexes() for arm in arms]
    return " UNION ALL ".join(verdicts)
