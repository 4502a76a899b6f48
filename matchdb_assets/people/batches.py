"""Linking in batches of whole organizations: in parallel, costliest first, and restartable."""

import json
import tempfile
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import pyarrow.parquet as pq

from matchdb_assets.core import text
from matchdb_assets.core.engine import Connection, connect, literal, read_parquet, scalar
from matchdb_assets.core.files import written_aside
from matchdb_assets.core.fingerprint import code_fingerprint, fingerprint
from matchdb_assets.people.compare import Rules
from matchdb_assets.people.link import link
from matchdb_assets.people.prepare import prepare
from matchdb_assets.people.report import Report, count, summarize

LIBRARIES = ("faker", "jellyfish", "nicknames", "rapidfuzz")

# The columns added to a user's rows, and the linked column that each one shows.
ADDED = {
    "PERSON_YEAR_ID": "person_year_id",
    "EMP_ID": "emp_id",
    "EMP_ANCHOR": "emp_anchor",
    "EMP_N_RECORDS": "emp_n_years",
    "EMP_N_YEARS": "emp_n_years",
    "EMP_STATUS": "emp_status",
    "EMP_FLAGS": "emp_flags",
    "EMP_MAYBE_SAME_AS": "emp_maybe_same_as",
    "PARSED_SALUTATION": "salutation",
    "PARSED_FIRST": "first_name",
    "PARSED_MIDDLE": "middle_name",
    "PARSED_LAST": "last_name",
    "PARSED_SUFFIX": "suffix",
    "PARSED_GENDER": "gender",
    "PARSED_TITLE": "standard_title",
}


class Batch(NamedTuple):
    number: int
    part: Path


def library_versions() -> dict[str, str]:
    """The libraries whose word lists and metrics shape the ids."""
    return {library: version(library) for library in LIBRARIES}


def link_batches(
    con: Connection, folder: Path, rules: Rules, batch_rows: int, workers: int
) -> tuple[list[Path], Report]:
    """Link the view `lines` into one part for each batch. A part that exists is not made again.

    The batch is a function of the EIN, so no organization can be split.
    """
    needed = -(-scalar(con, "SELECT count(*) FROM lines") // batch_rows)
    # A power of two, so that a slightly longer input keeps its batches.
    batch_of_line = f"hash(ein) % {1 << max(needed - 1, 0).bit_length()}"
    batches = _plan(con, batch_of_line, folder, rules)
    missing = [batch for batch in batches if not batch.part.exists()]
    with tempfile.TemporaryDirectory(prefix="lines-", dir=folder) as scratch:
        if missing:
            con.execute(
                f"""COPY (FROM (SELECT *, {batch_of_line} AS batch FROM lines)
                    WHERE batch IN (SELECT unnest($missing))
                ) TO {literal(scratch)} (FORMAT parquet, PARTITION_BY batch)""",
                {"missing": [batch.number for batch in missing]},
            )

        def run(batch: Batch) -> None:
            _link_batch(sorted(Path(scratch, f"batch={batch.number}").iterdir()), batch.part, rules)

        with ThreadPoolExecutor(workers) as pool:
            list(pool.map(run, missing))
    parts = [batch.part for batch in batches]
    counts = (json.loads(pq.read_metadata(part).metadata[b"counts"]) for part in parts)
    return parts, summarize(counts, rules, reused=len(batches) - len(missing))


def _plan(con: Connection, batch_of_line: str, folder: Path, rules: Rules) -> list[Batch]:
    """Costliest first. A part is named by its lines, the rules and the code that made it."""
    recipe = fingerprint(
        code_fingerprint(Path(__file__).parent),
        library_versions(),
        [rules.plain, rules.jaro_first_names, rules.threshold],
    )
    found = con.execute(
        f"""SELECT {batch_of_line} AS batch, sum(content)::VARCHAR
        FROM (
            SELECT ein, count(*) AS n, sum(short_id(md5(concat(row, ' ', content)))) AS content
            FROM lines GROUP BY ein
        )
        GROUP BY batch ORDER BY sum(n * n) DESC, batch"""
    ).fetchall()
    return [
        Batch(number, folder / f"part-{number:05}-{fingerprint(recipe, content)[:16]}.parquet")
        for number, content in found
    ]


def _link_batch(files: list[Path], part: Path, rules: Rules) -> None:
    with connect(threads=1, memory_limit="1GB", spill=part.parent) as con:
        con.execute(text.macros())
        lines = con.sql(f"FROM {read_parquet(files)}").to_arrow_table()
        linked = link(con, prepare(con, lines), rules)
        counts = json.dumps(count(con, linked), sort_keys=True)
    result = linked.lines.select(["row", *ADDED.values()]).rename_columns(["row", *ADDED])
    result = result.sort_by("row").replace_schema_metadata({"counts": counts})
    with written_aside(part) as aside:
        pq.write_table(result, aside, use_dictionary=False)
