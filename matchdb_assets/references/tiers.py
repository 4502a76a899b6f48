"""Building the four tiers, and checking them.

The widest tier holds nearly every row of the others. So it alone is compiled, into files by layer
and audience, and a tier is a choice of those files.
"""

import json
from dataclasses import asdict, replace

from matchdb_assets import normalizer
from matchdb_assets.core.engine import scalar
from matchdb_assets.references import compiling
from matchdb_assets.references.spec import TIERS, WIDEST_TIER
from matchdb_assets.store.checks import offending_rows
from matchdb_assets.store.objects import Files, Origin, origin_of
from matchdb_assets.store.records import digest
from matchdb_assets.store.step import Step, column_list
from matchdb_assets.store.table import Verdict

N_ROWS_RENORMALIZED = 2000
# Of the largest input. An upload compiles every row of each tier before it moves the pointer.
N_ROWS_RECOMPILED = 200_000
_PLACING = ("position", "audience")


def compile_widest(step: Step) -> str:
    return compiling.rows_of_all_audiences(step.con, TIERS[WIDEST_TIER])


def choose_files(step: Step) -> None:
    spec = TIERS[step.partition]
    audiences = ("both", "observed" if "observed" in spec.names else "legal")
    for path, blob in step.files_of("reference_row").items():
        _, bucket, label = origin_of(path)
        layer, audience = label.split(".")
        if layer in spec.layers and audience in audiences:
            step.files[f"{bucket}.{label}"] = blob


def rows_fit_the_spec(step: Step) -> Verdict:
    step.bind()
    spec = TIERS[step.partition]
    allowed = {"layer": spec.layers, "variant_class": spec.names, "address_class": spec.addresses}
    strays = " OR ".join(f"{column} NOT IN {list(values)}" for column, values in allowed.items())
    return offending_rows(
        step.con, f"SELECT DISTINCT {', '.join(allowed)} FROM reference WHERE {strays}"
    )


def _needed(step: Step, files: Files) -> Files:
    def is_needed(origin: Origin) -> bool:
        return compiling.needs(TIERS[step.partition], origin.table, origin.label)

    return {path: blob for path, blob in files.items() if is_needed(origin_of(path))}


def list_tranches(step: Step) -> None:
    needed = {path: b for files in step.inputs.values() for path, b in _needed(step, files).items()}
    listing = json.dumps({path: asdict(blob) for path, blob in needed.items()})
    (step.folder / "tranches.json").write_text(listing, encoding="utf-8")
    step.keep("tranches", step.folder / "tranches.json", rows=len(needed))
    step.figures["download_bytes"] = sum(blob.bytes for blob in needed.values())


def tranches_give_the_bundle(step: Step) -> Verdict:
    """Compile the tier by its own spec, as a user would who had fetched only its tranches."""
    [listing] = step.files_of("tranches").values()
    listed = json.loads(step.objects.path(listing).read_bytes())
    [reference] = [item for item in step.inputs if item.name == "reference"]
    step.inputs = {
        item: {path: blob for path, blob in files.items() if path in listed or item is reference}
        for item, files in step.inputs.items()
    }
    ranges = step.ranges("ein", rows_per_range=N_ROWS_RECOMPILED)
    # Each release draws another range.
    step.keys = ranges[int(digest(step.files_of("tranches")), 16) % len(ranges)]
    step.bind()
    fields = column_list([c.name for c in reference.columns if c.name not in _PLACING])
    place = "row_number() OVER (PARTITION BY ein ORDER BY position) AS place"
    compiled = compiling.reference_query(step.con, TIERS[step.partition])
    step.con.execute(f"""
        CREATE TEMP TABLE compiled AS SELECT {fields}, {place} FROM ({compiled});
        CREATE TEMP TABLE bundled AS SELECT {fields}, {place} FROM reference
    """)
    verdict = offending_rows(
        step.con,
        """SELECT 'tranches' AS only_in, * FROM (FROM compiled EXCEPT ALL FROM bundled)
           UNION ALL SELECT 'bundle', * FROM (FROM bundled EXCEPT ALL FROM compiled)""",
    )
    n_compared = scalar(step.con, "SELECT count(*) FROM bundled")
    return replace(verdict, figures={**verdict.figures, "rows_compared": n_compared})


def keys_are_reproduced(step: Step) -> Verdict:
    """Normalize a sample of the rows afresh, as a query would be, and compare the keys."""
    step.bind()
    normalizer.install(step.con)
    every = max(scalar(step.con, "SELECT count(*) FROM reference_row") // N_ROWS_RENORMALIZED, 1)
    step.con.execute(
        f"CREATE TEMP TABLE sampled AS FROM reference_row WHERE hash(ein, position) % {every} = 0"
    )
    raw = """(SELECT ein, position, name AS name_raw, street AS street_raw, unit AS unit_raw,
                     state AS state_raw, zip5 AS zip_raw, zip_plus4 AS zip_plus4_raw
              FROM sampled)"""
    fresh = normalizer.addresses_sql(f"({normalizer.names_sql(raw)})")
    keys = ", ".join(["ein", "position", *normalizer.NAME_COLUMNS, *normalizer.ADDRESS_COLUMNS])
    return offending_rows(
        step.con, f"SELECT {keys} FROM sampled EXCEPT SELECT {keys} FROM ({fresh})"
    )
