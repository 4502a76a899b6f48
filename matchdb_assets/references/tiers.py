"""Building the four tiers, and checking them."""

import json
from dataclasses import asdict

from matchdb_assets import normalizer
from matchdb_assets.references import compiling
from matchdb_assets.references.spec import TIERS
from matchdb_assets.store.checks import offending_rows
from matchdb_assets.store.compute import ordered, typed
from matchdb_assets.store.objects import Files
from matchdb_assets.store.step import Step
from matchdb_assets.store.table import Verdict

N_ROWS_RENORMALIZED = 2000


def compile_tier(step: Step) -> str:
    return compiling.reference_query(step.con, TIERS[step.partition])


def _needed(step: Step, files: Files) -> Files:
    parts = {path: path.split("/") for path in files}
    spec = TIERS[step.partition]
    return {p: b for p, b in files.items() if compiling.needs(spec, parts[p][0], parts[p][2])}


def list_tranches(step: Step) -> None:
    needed = {path: b for files in step.inputs.values() for path, b in _needed(step, files).items()}
    listing = json.dumps({path: asdict(blob) for path, blob in needed.items()})
    (step.folder / "tranches.json").write_text(listing, encoding="utf-8")
    step.keep("tranches", step.folder / "tranches.json", rows=len(needed))
    step.figures["download_bytes"] = sum(blob.bytes for blob in needed.values())


def tranches_give_the_bundle(step: Step) -> Verdict:
    """Compile the tier as a user would who had fetched only its listed tranches."""
    [listing] = step.files_of("tranches").values()
    listed = json.loads(step.objects.path(listing).read_bytes())
    [reference] = [item.tables[0] for item in step.inputs if item.name == "reference"]
    [bundled] = step.files_of("reference").values()
    step.inputs = {
        item: {
            path: blob for path, blob in files.items() if path in listed or item.name == "reference"
        }
        for item, files in step.inputs.items()
    }
    step.bind()
    compiled = typed(reference, compile_tier(step))
    if step.objects.write(step.con, ordered(reference, compiled)) == bundled:
        return Verdict(passed=True)
    return offending_rows(
        step.con,
        f"""SELECT 'tranches' AS only_in, * FROM (({compiled}) EXCEPT FROM reference)
            UNION ALL SELECT 'bundle', * FROM (FROM reference EXCEPT ({compiled}))""",
    )


def keys_are_reproduced(step: Step) -> Verdict:
    """Normalize evenly spaced rows afresh, as a query would be, and compare the keys."""
    step.bind()
    normalizer.install(step.con)
    [stored] = step.files_of("reference").values()
    step.con.execute(f"""
        CREATE TEMP TABLE sampled AS
        FROM reference WHERE ".id" % {max(stored.rows // N_ROWS_RENORMALIZED, 1)} = 0
    """)
    raw = """(SELECT ".id", name AS name_raw, street AS street_raw, unit AS unit_raw,
                     state AS state_raw, zip5 AS zip_raw, zip_plus4 AS zip_plus4_raw
              FROM sampled)"""
    fresh = normalizer.addresses_sql(f"({normalizer.names_sql(raw)})")
    keys = ", ".join(['".id"', *normalizer.NAME_COLUMNS, *normalizer.ADDRESS_COLUMNS])
    return offending_rows(
        step.con, f"SELECT {keys} FROM sampled EXCEPT SELECT {keys} FROM ({fresh})"
    )
