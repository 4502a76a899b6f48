"""The ledger's summary of each pin, as rows."""

from matchdb_assets.core.engine import path_literal
from matchdb_assets.store.table import no_rows
from matchdb_assets.store.task import Task


def from_summaries(task: Task) -> str:
    paths = task.objects.paths(task.files_of("summary")).values()
    if not paths:
        return no_rows(task.table.columns)
    texts = ["release_id", "source", "tag", "kind", "version", "part", "vintage", "md5"]
    counts = ["seq", "n_rows", "n_skipped", "n_new", "n_ended"]
    columns = dict.fromkeys(texts, "VARCHAR") | dict.fromkeys(counts, "BIGINT")
    return f"""
        SELECT
            *,
            concat_ws('_', source, part) AS table_name,
            source || '-' || version || ':' || table_name AS vintage_id,
            md5 AS local_md5,
            n_rows AS row_count
        FROM read_json(
            [{", ".join(map(path_literal, paths))}], columns = {columns}, hive_partitioning = false
        )
    """
