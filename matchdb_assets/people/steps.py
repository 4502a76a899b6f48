"""The rows of the officer tables: the code of `matchdb people`, run on the ledger."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from matchdb_assets.core.engine import Connection, read_parquet, sql_beside
from matchdb_assets.people.batches import default_workers, each_batch
from matchdb_assets.people.columns import FIELDS, select_fields
from matchdb_assets.people.link import link
from matchdb_assets.people.prepare import prepare, standard_lines
from matchdb_assets.people.settings import Options, Rules
from matchdb_assets.store.table import no_rows
from matchdb_assets.store.task import Task


def prepared_year(task: Task) -> str:
    def work(con: Connection, filed: pa.Table) -> pa.Table:
        con.register("filed", filed.append_column("row", pa.array(np.arange(len(filed)))))
        fields = {name: name for name in filed.column_names if name in FIELDS}
        query = select_fields("filed", filed.column_names, fields, has_history=True)
        return prepare(con, con.sql(standard_lines(con, query)).to_arrow_table())

    return _in_batches(task, f"({sql_beside(__file__, 'sql/ledger_lines.sql')})", work)


def linked_bucket(task: Task) -> str:
    def work(con: Connection, prepared: pa.Table) -> pa.Table:
        lines = link(con, prepared, Rules()).lines
        return lines.filter(~pc.field("is_withdrawn"))

    return _in_batches(task, "officer_line", work)


def _in_batches(task: Task, relation: str, work: Callable[[Connection, pa.Table], pa.Table]) -> str:
    def make_part(con: Connection, rows: pa.Table, number: int) -> Path:
        part = folder / f"part-{number}.parquet"
        pq.write_table(work(con, rows), part, use_dictionary=False)
        return part

    folder, workers = task.folder, task.workspace.config.engine.threads or default_workers()
    parts = each_batch(task.con, relation, make_part, folder, Options.batch_rows, workers)
    return f"FROM {read_parquet(parts)}" if parts else no_rows(task.table.stored_columns)
