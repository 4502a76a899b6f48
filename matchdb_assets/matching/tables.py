"""The match index as a table of each bundle."""

from dataclasses import replace
from pathlib import Path

from matchdb_assets.core.engine import Connection, scalar, script, set_variables
from matchdb_assets.matching.indexing import build_index
from matchdb_assets.references import compiling
from matchdb_assets.references.spec import BY_TIER, TIERS, Spec, legal_twin
from matchdb_assets.references.tables import tier_settings
from matchdb_assets.store.step import Step
from matchdb_assets.store.table import Table

HERE = Path(__file__).parent
INDEX_CODE = tuple(
    HERE / name for name in ("indexing.py", "index_files", "macros.sql", "words.py", "words.toml")
)


def choose_for_index(con: Connection, spec: Spec) -> None:
    """Create the views that `build_index` reads, but for match_cluster, from compiling.INPUTS."""
    compiling.choose(con, replace(spec, addresses=()))
    set_variables(con, {"match_address_classes": [*spec.addresses, "historical"]})
    con.execute(script(HERE / "index_files" / "inputs.sql"))


def write_index(step: Step) -> None:
    step.bind()
    choose_for_index(step.con, TIERS[step.partition])
    step.con.execute(
        "CREATE TEMP VIEW match_cluster AS FROM family SEMI JOIN chosen_entity USING (ein)"
    )
    files = build_index(step.con, step.folder)
    rows = {name: scalar(step.con, f"SELECT count(*) FROM match_index_{name}") for name in files}
    for name, path in files.items():
        step.keep(name, path, rows[name])


MATCH_INDEX = Table(
    name="match_index",
    group="references",
    grain="Six files per tier, which `matchdb match` searches: its names, with former ones; its "
    "addresses, with past ones; postings, word counts, towns and families.",
    key=(),
    columns=(),
    partitioning=BY_TIER,
    twin=legal_twin,
    inputs=compiling.NEEDED,
    write=write_index,
    code=(*INDEX_CODE, *compiling.SELECTION_CODE),
    settings=tier_settings,
    signatures=("name", "address"),
)
