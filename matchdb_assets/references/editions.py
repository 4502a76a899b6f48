"""Building the four editions, and checking them.

The widest edition holds nearly every row of the others. So it alone is compiled, into files by
layer and audience, and an edition is a choice of those files.
"""

import json
from dataclasses import asdict, replace
from itertools import pairwise

from matchdb_assets import normalizer
from matchdb_assets.core.engine import scalar
from matchdb_assets.references import compiling
from matchdb_assets.references.spec import EDITIONS, WIDEST_EDITION
from matchdb_assets.store.checks import offending_rows
from matchdb_assets.store.objects import Files, InputPath, origin_of
from matchdb_assets.store.ranges import KeyRange
from matchdb_assets.store.records import digest
from matchdb_assets.store.table import Finding, Input, differing_rows
from matchdb_assets.store.task import Task, column_list

N_ROWS_RENORMALIZED = 2000
# Of the largest input. An upload compiles every row of each edition before it moves the pointer.
N_ROWS_RECOMPILED = 200_000
N_MARKS_PER_RANGE = 100
_PLACING = ("position", "audience")


def compile_widest(task: Task) -> str:
    return compiling.rows_of_all_audiences(task.con, EDITIONS[WIDEST_EDITION])


def choose_files(task: Task) -> None:
    spec = EDITIONS[task.partition]
    audiences = ("both", "observed" if "observed" in spec.names else "legal")
    for path, blob in task.files_of("reference_row").items():
        _, bucket, label = origin_of(path)
        layer, audience = label.split(".")
        if layer in spec.layers and audience in audiences:
            task.files[f"{bucket}.{label}"] = blob


def rows_fit_the_spec(task: Task) -> Finding:
    task.bind()
    spec = EDITIONS[task.partition]
    allowed = {"layer": spec.layers, "variant_class": spec.names, "address_class": spec.addresses}
    strays = " OR ".join(f"{column} NOT IN {list(values)}" for column, values in allowed.items())
    return offending_rows(
        task.con, f"SELECT DISTINCT {', '.join(allowed)} FROM reference WHERE {strays}"
    )


def _needed(task: Task, files: Files) -> Files:
    def is_needed(origin: InputPath) -> bool:
        return compiling.needs(EDITIONS[task.partition], origin.table, origin.label)

    return {path: blob for path, blob in files.items() if is_needed(origin_of(path))}


def list_tranches(task: Task) -> None:
    needed = {path: b for files in task.inputs.values() for path, b in _needed(task, files).items()}
    listing = json.dumps({path: asdict(blob) for path, blob in needed.items()})
    (task.folder / "tranches.json").write_text(listing, encoding="utf-8")
    task.keep("tranches", task.folder / "tranches.json", rows=len(needed))
    task.figures["download_bytes"] = sum(blob.bytes for blob in needed.values())


def tranches_give_the_bundle(task: Task) -> Finding:
    """Compile the edition by its own spec, as a user would who had fetched only its tranches."""
    [listing] = task.files_of("tranches").values()
    listed = json.loads(task.objects.path(listing).read_bytes())
    [reference] = [item for item in task.inputs if item.name == "reference"]
    task.inputs = {
        item: {path: blob for path, blob in files.items() if path in listed or item is reference}
        for item, files in task.inputs.items()
    }
    task.keys = _drawn_range(task, reference)
    task.bind()
    fields = column_list([c.name for c in reference.columns if c.name not in _PLACING])
    place = "row_number() OVER (PARTITION BY ein ORDER BY position) AS place"
    compiled = compiling.reference_query(task.con, EDITIONS[task.partition])
    task.con.execute(f"""
        CREATE TEMP TABLE compiled AS SELECT {fields}, {place} FROM ({compiled});
        CREATE TEMP TABLE bundled AS SELECT {fields}, {place} FROM reference
    """)
    finding = offending_rows(
        task.con,
        f"""SELECT if(n_more > 0, 'tranches', 'bundle') AS only_in, * EXCLUDE (n_more)
            FROM ({differing_rows("FROM bundled", "FROM compiled")})""",
    )
    n_compared = scalar(task.con, "SELECT count(*) FROM bundled")
    return replace(finding, figures={**finding.figures, "rows_compared": n_compared})


def _drawn_range(task: Task, reference: Input) -> KeyRange:
    """Each release draws another. The ends of row groups would give some that are nearly empty."""
    n_ranges = -(-max(map(_n_rows, task.inputs.values())) // N_ROWS_RECOMPILED)
    if n_ranges < 2:
        return KeyRange("ein")
    files = task.inputs[reference]
    every = max(_n_rows(files) // (N_MARKS_PER_RANGE * n_ranges), 1)
    rows = reference.select(list(task.objects.paths(files).values()))
    marks = f"SELECT list(DISTINCT ein) FROM ({rows}) WHERE hash(ein) % {every} = 0"
    eins = sorted(scalar(task.con, marks) or [])
    starts = dict.fromkeys(eins[len(eins) * n // n_ranges] for n in range(1, n_ranges) if eins)
    ranges = list(pairwise([None, *starts, None]))
    return KeyRange("ein", *ranges[int(digest(task.files_of("tranches")), 16) % len(ranges)])


def _n_rows(files: Files) -> int:
    return sum(blob.rows for blob in files.values())


def keys_are_reproduced(task: Task) -> Finding:
    """Normalize a sample of the rows afresh, as a query would be, and compare the keys."""
    task.bind()
    normalizer.install(task.con)
    every = max(scalar(task.con, "SELECT count(*) FROM reference_row") // N_ROWS_RENORMALIZED, 1)
    task.con.execute(
        f"CREATE TEMP TABLE sampled AS FROM reference_row WHERE hash(ein, position) % {every} = 0"
    )
    raw = """(SELECT ein, position, name AS name_raw, street AS street_raw, unit AS unit_raw,
                     state AS state_raw, zip5 AS zip_raw, zip_plus4 AS zip_plus4_raw
              FROM sampled)"""
    fresh = normalizer.addresses_sql(f"({normalizer.names_sql(raw)})")
    keys = ", ".join(["ein", "position", *normalizer.NAME_COLUMNS, *normalizer.ADDRESS_COLUMNS])
    return offending_rows(
        task.con, f"SELECT {keys} FROM sampled EXCEPT SELECT {keys} FROM ({fresh})"
    )
