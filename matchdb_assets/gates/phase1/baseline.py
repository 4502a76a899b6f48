"""The baseline shares the file reader and the normalizer with the database, and nothing else."""

from pathlib import Path

from matchdb_assets import normalizer
from matchdb_assets.core.engine import (
    Connection,
    final_select,
    identifier,
    literal,
    read_parquet,
    records,
    scalar,
    script,
    set_variables,
)
from matchdb_assets.pins.index import Pin, applied_pins
from matchdb_assets.pins.stored_files import opened
from matchdb_assets.references import compiling
from matchdb_assets.references.spec import Spec
from matchdb_assets.references.tables import NAME_FREQ, REFERENCE, REFERENCE_FIELDS, TOKEN_IDF
from matchdb_assets.sources import all_sources, reading, source_named
from matchdb_assets.sources.facts import EIN, REGISTRATION
from matchdb_assets.sources.source import Source
from matchdb_assets.sources.tags import BMF
from matchdb_assets.store.checks import offending_rows
from matchdb_assets.store.compute import typed
from matchdb_assets.store.objects import origin_of
from matchdb_assets.store.table import Finding, no_rows
from matchdb_assets.store.task import Task

HERE = Path(__file__).parent
SPEC = Spec(sources=(BMF.name,))
# A county comes from another source.
COMPARED = (EIN, *(column for column in REFERENCE_FIELDS if column.name != "county"))
READ = (
    *("ein", "legal", "dba", "street", "city", "state", "zip", "affiliation", "subsection"),
    *("zip5", "zip4", "last_month"),
)
# A seed also has the organizations that have left, and its ZIPs are in two parts.
SEED_ROWS = """
    SELECT *, whole_zip(zip5, zip4) AS zip FROM raw
    WHERE month_of(last_month) = getvariable('month')
"""
NO_BMF = Finding(True, "Does not apply: no BMF is enabled.")
ROWS_AT_ONCE = 1_000_000
ZEROS = ("only_in_baseline", "only_in_candidate", "differing_cells")


def bmf_sources() -> list[Source]:
    return [s for s in all_sources().values() if s.tag == BMF and REGISTRATION in s.facts]


def from_pinned_files(task: Task) -> str:
    paths = [_listed(task, pin, month) for pin, month in _newest_pins(task)]
    if not paths:
        return no_rows(task.table.stored_columns)
    con = task.con
    con.execute(f"CREATE TEMP VIEW listed AS FROM {read_parquet(paths)}")
    last = task.objects.paths(task.previous.files).values() if task.previous else []
    con.execute(f"CREATE TEMP VIEW last_baseline AS {task.table.input().select(list(last))}")
    sql = script(HERE / "baseline.sql").format(
        names=normalizer.names_sql("written_name"),
        addresses=normalizer.addresses_sql("written_address"),
    )
    return final_select(con, sql)


def _newest_pins(task: Task) -> list[tuple[Pin, str]]:
    """The pin of the newest month, with that month. Two sources may both have it."""
    seed_months = dict(task.con.execute("SELECT source, seed_month FROM horizon").fetchall())
    dated = []
    for source in bmf_sources():
        pins = applied_pins(task.workspace, source)
        if source.kind == "snapshot":
            dated += [(pin, source.vintage(pin.version)) for pin in pins[-1:]]
        elif seed_months.get(source.name):
            dated.append((pins[-1], seed_months[source.name]))
    return [(pin, month) for pin, month in dated if month == max(month for _, month in dated)]


def _listed(task: Task, pin: Pin, month: str) -> Path:
    source, path = source_named(pin.source), task.folder / f"{pin.source}.parquet"
    with task.workspace.connect() as con, opened(task.workspace, pin) as files:
        reading.scan(con, source, files, task.folder, only=READ)
        set_variables(con, {"month": month})
        con.execute(
            f"CREATE TEMP VIEW file AS {SEED_ROWS if source.kind == 'seed' else 'FROM raw'}"
        )
        con.execute(f"COPY ({script(HERE / 'listed.sql')}) TO {literal(path)}")
    return path


def candidate_is_equal(task: Task) -> Finding:
    task.bind()
    con = task.con
    if not scalar(con, "SELECT count(*) FROM phase1_baseline"):
        return NO_BMF
    con.execute("""
        CREATE TABLE reference (name_key VARCHAR);
        CREATE TABLE fault (fault TEXT, subject TEXT, "column" TEXT, baseline TEXT, candidate TEXT)
    """)
    keep_bmf_files(task)
    for part in task.slices(task.ranges("ein", rows_per_range=ROWS_AT_ONCE)):
        _compare(part.con)
    [figures] = records(
        con,
        """SELECT count(*) FILTER (is_compared) AS rows_compared,
                  count(*) FILTER (NOT is_compared) AS eins_not_compared
           FROM phase1_baseline""",
    )
    for table in (NAME_FREQ, TOKEN_IDF):
        assert isinstance(table.query, Path)
        con.execute(f"CREATE TEMP TABLE {table.name} AS {script(table.query)}")
    con.execute("CREATE TEMP VIEW baseline AS FROM phase1_baseline WHERE is_compared")
    con.execute(f"INSERT INTO fault {script(HERE / 'statistics.sql')}")
    found = dict(con.execute("SELECT fault, count(*) FROM fault GROUP BY 1 ORDER BY 1").fetchall())
    figures |= dict.fromkeys([*ZEROS, "statistics_name_freq", "statistics_token_idf"], 0) | found
    note = ", ".join(f"{fault.replace('_', ' ')}: {n:,}" for fault, n in found.items())
    rows = offending_rows(con, "FROM fault").rows
    return Finding(not found, note and f"{note.capitalize()}.", figures, rows)


def keep_bmf_files(task: Task) -> None:
    """Of the database's files, leave the task only those that SPEC is compiled from."""

    def is_read(path: str) -> bool:
        table, _, label = origin_of(path)
        return table.startswith("phase1_") or compiling.needs(SPEC, table, label)

    task.inputs = {
        item: {path: blob for path, blob in files.items() if is_read(path)}
        for item, files in task.inputs.items()
    }


def _compare(con: Connection) -> None:
    """Add a range's name keys to `reference`, and what differs in it to `fault`."""
    names = [identifier(column.name) for column in COMPARED]
    cells = ", ".join(f"coalesce({name}::VARCHAR, '') AS {name}" for name in names)
    digest = f"hash({', '.join(names)})"
    compiled = typed(REFERENCE, compiling.reference_query(con, SPEC))
    con.execute(f"""
        CREATE TEMP VIEW baseline AS SELECT {cells} FROM phase1_baseline WHERE is_compared;
        CREATE TEMP VIEW candidate AS
        SELECT {cells} FROM ({compiled})
        ANTI JOIN (FROM phase1_baseline WHERE NOT is_compared) USING (ein);
        -- Only a digest of each row is held. The cells are read again if one differs.
        CREATE TEMP TABLE digested AS SELECT ein, name_key, {digest} AS digest FROM candidate;
        INSERT INTO reference SELECT name_key FROM digested;
        CREATE TEMP TABLE differing_ein AS
        SELECT DISTINCT ein FROM (
            SELECT ein, digest, 1 AS side FROM digested
            UNION ALL SELECT ein, {digest}, -1 FROM baseline
        )
        GROUP BY ein, digest HAVING sum(side) <> 0
    """)
    if scalar(con, "SELECT count(*) FROM differing_ein"):
        con.execute(f"INSERT INTO fault {script(HERE / 'differences.sql')}")
