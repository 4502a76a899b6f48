"""The rows of `officer`: the code of `matchdb people`, run on the ledger."""

import numpy as np
import pyarrow as pa

from matchdb_assets.core.engine import Connection, sql_beside
from matchdb_assets.core.spooling import spooled
from matchdb_assets.people import prepare
from matchdb_assets.people.batches import Batches, default_workers
from matchdb_assets.people.identify import PARTS
from matchdb_assets.people.link import link
from matchdb_assets.people.settings import Options, Rules
from matchdb_assets.store.table import no_rows
from matchdb_assets.store.task import Task

LEDGER_FIELDS = (
    *("ein", "tax_year", "object_id", "table_id", "filed_at"),
    *("name", "employee_name", "business_name", "title", "pay"),
)
UNUSED = ("row", *PARTS, "is_amended", "is_group_return", "period_begin", "period_end")


def linked_bucket(task: Task) -> str:
    columns = [column.name for column in task.table.stored_columns]

    def make_part(con: Connection, lines: pa.Table, number: int) -> pa.Table:
        con.register("lines", lines.append_column("row", pa.array(np.arange(len(lines)))))
        linked = link(con, con.sql(prepare.prepared(con)).to_arrow_table(), Rules()).lines
        return spooled([linked.select([*columns, "is_withdrawn"])], task.workspace.scratch)

    prepare.install(task.con)
    lines = prepare.standard_lines(
        f"({sql_beside(__file__, 'sql/ledger_lines.sql')})",
        {field: field for field in LEDGER_FIELDS},
        [],
        "NULL AS row, edition, is_withdrawn, is_superseded",
    )
    stream = task.con.sql(f"SELECT * EXCLUDE ({', '.join(UNUSED)}) FROM ({lines})")
    batches = Batches(map(pa.table, stream.to_arrow_reader(Options.batch_rows)), task.folder)
    workers = default_workers(task.workspace.config.engine.threads)
    if not (parts := batches.each(make_part, Options.batch_rows, workers)):
        return no_rows(task.table.stored_columns)
    task.con.register("linked", pa.concat_tables(parts))
    return "FROM linked WHERE NOT is_withdrawn"
