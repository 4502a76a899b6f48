"""Each batch's result as one Parquet part, which a later run need not make again."""

import json
import tempfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from matchdb_assets.core.engine import Connection, scalar
from matchdb_assets.core.files import written_aside
from matchdb_assets.core.fingerprint import code_fingerprint, fingerprint
from matchdb_assets.people.batches import each_batch
from matchdb_assets.people.link import link
from matchdb_assets.people.prepare import prepare
from matchdb_assets.people.report import Report, count, summarize
from matchdb_assets.people.settings import Rules, library_versions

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


def link_parts(
    con: Connection, folder: Path, rules: Rules, batch_rows: int, workers: int
) -> tuple[list[Path], Report]:
    """Link the view `lines`. A part is named by its lines, the rules and the code that made it."""
    recipe = fingerprint(
        code_fingerprint(Path(__file__).parent),
        library_versions(),
        [rules.plain, rules.jaro_first_names, rules.threshold],
    )
    finished = set(folder.iterdir())

    def make_part(own: Connection, lines: pa.Table, number: int) -> Path:
        own.register("lines", lines)
        content = scalar(own, "SELECT sum(short_id(md5(concat(row, content))))::TEXT FROM lines")
        part = folder / f"part-{number:05}-{fingerprint(recipe, content)[:16]}.parquet"
        if part not in finished:
            _write_part(own, lines, part, rules)
        return part

    with tempfile.TemporaryDirectory(prefix="batches-", dir=folder) as scratch:
        parts = each_batch(con, "lines", make_part, Path(scratch), batch_rows, workers)
    counts = (json.loads(pq.read_metadata(part).metadata[b"counts"]) for part in parts)
    return parts, summarize(counts, rules, reused=len(finished.intersection(parts)))


def _write_part(con: Connection, lines: pa.Table, part: Path, rules: Rules) -> None:
    linked = link(con, prepare(con, lines), rules)
    counts = json.dumps(
        count(con, linked.lines) | {"links": linked.links, "refused": linked.refused},
        sort_keys=True,
    )
    result = linked.lines.select(["row", *ADDED.values()]).rename_columns(["row", *ADDED])
    result = result.sort_by("row").replace_schema_metadata({"counts": counts})
    with written_aside(part) as aside:
        pq.write_table(result, aside, use_dictionary=False)
