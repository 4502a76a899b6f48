"""Each batch's result as one Parquet part, which a later run need not make again."""

import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from matchdb_assets.core.engine import Connection, scalar, sql_beside
from matchdb_assets.core.files import written_aside
from matchdb_assets.core.fingerprint import fingerprint
from matchdb_assets.people import prepare
from matchdb_assets.people.batches import Batches
from matchdb_assets.people.link import link
from matchdb_assets.people.report import Report, count, summarize
from matchdb_assets.people.settings import Options, Rules, library_versions
from matchdb_assets.store.code import code_of

# The columns added to a user's rows, and the linked column that each one shows.
ADDED = {
    "PERSON_YEAR_ID": "person_year_id",
    "EMP_ID": "emp_id",
    "EMP_ANCHOR": "emp_anchor",
    "EMP_N_RECORDS": "emp_n_records",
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
    batches: Batches, folder: Path, rules: Rules, options: Options, workers: int
) -> tuple[list[Path], Report]:
    """In a work folder, a part is named by its lines, the rules and the code that made it."""
    finished = set(folder.iterdir())
    recipe = options.work and fingerprint(
        code_of(_link_part).digest,
        library_versions(),
        [rules.plain, rules.jaro_first_names, rules.threshold],
    )

    def make_part(con: Connection, lines: pa.Table, number: int) -> Path:
        con.register("lines", lines)
        content = recipe and scalar(con, "SELECT sum(short_id(md5(lines::TEXT)))::TEXT FROM lines")
        part = folder / f"part-{number:05}-{fingerprint(recipe, content)[:16]}.parquet"
        if part not in finished:
            _link_part(con, part, rules)
        return part

    parts = batches.each(make_part, options.batch_rows, workers)
    counts = (json.loads(pq.read_metadata(part).metadata[b"counts"]) for part in parts)
    return parts, summarize(counts, rules, reused=len(finished.intersection(parts)))


def _link_part(con: Connection, part: Path, rules: Rules) -> None:
    con.register("prepared", con.sql(prepare.prepared(con)).to_arrow_table())
    linked = link(con, con.sql(sql_beside(__file__, "sql/superseded.sql")).to_arrow_table(), rules)
    counts = json.dumps(
        count(con, linked.lines) | {"links": linked.links, "refused": linked.refused},
        sort_keys=True,
    )
    result = linked.lines.select(["row", *ADDED.values()]).rename_columns(["row", *ADDED])
    result = result.replace_schema_metadata({"counts": counts})
    # It is read once and whole, so nothing that would make it smaller is worth the time.
    with written_aside(part) as aside:
        pq.write_table(
            result, aside, use_dictionary=False, compression="none", write_statistics=False
        )
