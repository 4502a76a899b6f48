"""The same queries, against an index of the baseline and one of the database."""

from dataclasses import asdict
from pathlib import Path

from matchdb_assets import normalizer
from matchdb_assets.core.engine import Connection, records, scalar, script, set_variables
from matchdb_assets.core.fingerprint import fingerprint
from matchdb_assets.gates.current import bind_released
from matchdb_assets.gates.matching_queries import LABELLED, narrow, try_queries
from matchdb_assets.gates.phase1.baseline import NO_BMF, SPEC, keep_bmf_files
from matchdb_assets.manifests import read_current
from matchdb_assets.matching.index.layout import FORMAT
from matchdb_assets.matching.index.tables import choose_for_index
from matchdb_assets.references.spec import WIDEST_EDITION
from matchdb_assets.store.checks import offending_rows
from matchdb_assets.store.table import Finding, no_rows
from matchdb_assets.store.task import Task

HERE = Path(__file__).parent
N_DRAWN = 1000
# Both indexes hold the queries' organizations, and for each this many namesakes and neighbours.
N_RIVALS = 5
TIERS = ("YES", "MAYBE", "NO")


def freeze(task: Task) -> str:
    con = task.con
    set_variables(con, {"n_drawn": N_DRAWN})
    con.execute(script([LABELLED, HERE / "queries.sql"]))
    if not scalar(con, "SELECT count(*) FROM queries"):
        return no_rows(task.table.stored_columns)
    _choose_rivals(con)
    con.execute(script(HERE / "index_inputs.sql"))
    try_queries(task, con, {"verdicts": WIDEST_EDITION})
    return f"SELECT *, '{_matcher()}' AS matcher FROM verdicts"


def _matcher() -> str:
    """A change to the matcher brings a new index format, or a refit of its model."""
    from matchdb_assets.matching.model import MODEL_FILE

    return fingerprint(FORMAT, MODEL_FILE.read_text(encoding="utf-8"))[:16]


def _choose_rivals(con: Connection) -> None:
    set_variables(con, {"n_rivals": N_RIVALS})
    con.execute(script(HERE / "rivals.sql"))


def verdicts_are_equal(task: Task) -> Finding:
    keep_bmf_files(task)
    task.bind()
    con = task.con
    if not scalar(con, "SELECT count(*) FROM phase1_benchmark"):
        return NO_BMF
    con.execute(
        "CREATE TEMP VIEW queries AS "
        "SELECT * EXCLUDE (ein, tier, score, matcher) FROM phase1_benchmark"
    )
    _choose_rivals(con)
    narrow(con, "rival")
    # The baseline knows nothing of the past, nor of sizes, classes, facilities or sites.
    con.execute("""
        DELETE FROM name WHERE variant_class = 'former';
        DELETE FROM finances;
        DELETE FROM facility;
        DELETE FROM index_sites;
        UPDATE entity SET ntee_code_raw = NULL, foundation_code = NULL
    """)
    choose_for_index(con, SPEC)
    try_queries(task, con, {"verdicts": WIDEST_EDITION})
    flipped = _flipped(con, "phase1_benchmark", "verdicts", "ein, tier, score")
    figures = _counts(con, "verdicts") | {"flipped": flipped.figures["offending_rows"]}
    note = "" if flipped.passed else f"Verdicts that differ: {figures['flipped']:,}."
    return Finding(flipped.passed, note, figures, flipped.rows)


def counts_are_kept(task: Task) -> Finding:
    release = read_current(task.workspace)
    if not release or release.signatures == asdict(normalizer.signatures()):
        return Finding(True, "Does not apply: the normalizer is not new.")
    task.bind()
    con = task.con
    if not bind_released(task, release):
        return Finding(True, f"Not compared: the benchmark of {release.build} is not here.")
    said = records(con, "FROM released LIMIT 1")
    if said and said[0].get("matcher") != _matcher():
        return Finding(True, f"Not compared: another matcher judged {release.build}.")
    # A new pin may have come with the new normalizer, and drawn a few other organizations.
    old = _counts(con, "released SEMI JOIN phase1_benchmark USING (query_id)")
    new = _counts(con, "phase1_benchmark SEMI JOIN released USING (query_id)")
    figures = new | {f"old_{tier}": n for tier, n in old.items()}
    if old == new:
        return Finding(True, figures=figures)
    moves = ", ".join(f"{tier.upper()} {old[tier]:,} -> {new[tier]:,}" for tier in old)
    flipped = _flipped(con, "released", "phase1_benchmark", "tier")
    return Finding(False, f"Since {release.build}: {moves}.", figures, flipped.rows)


def _counts(con: Connection, verdicts: str) -> dict[str, int]:
    counts = ", ".join(f"count(*) FILTER (tier = '{t}') AS \"{t.lower()}\"" for t in TIERS)
    return records(con, f"SELECT {counts} FROM {verdicts}")[0]


def _flipped(con: Connection, old: str, new: str, columns: str) -> Finding:
    said = f"SELECT query_id, name, concat_ws(' ', {columns}) AS verdict"
    return offending_rows(
        con,
        f"""SELECT old.name, old.verdict AS expected, new.verdict AS found
            FROM ({said} FROM {old}) AS old JOIN ({said} FROM {new}) AS new USING (query_id)
            WHERE expected <> found""",
    )
