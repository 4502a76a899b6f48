"""Building the index: a few sorted Parquet files, of which a short list reads only a little."""

import re
from pathlib import Path

from matchdb_assets.core.engine import PARQUET, Connection, read_parquet, write_parquet
from matchdb_assets.core.files import written_aside
from matchdb_assets.matching.words import install, render

FORMAT = "matchdb-match-index/1"

# Rows per row group of each file. A look-up decodes a whole group, so most groups are small.
GROUP_ROWS = {
    "names": 4096,
    "addresses": 4096,
    "postings": 16384,
    "words": 122880,
    "towns": 122880,
    "families": 8192,
}
INDEX_FILES = tuple(GROUP_ROWS)


def build_index(con: Connection, folder: Path) -> dict[str, Path]:
    """Index the views match_entity, match_name, match_address and match_cluster of `con`."""
    install(con)
    files = {name: folder / f"match_{name}.parquet" for name in INDEX_FILES}
    for name, path in files.items():
        options = re.sub(r"ROW_GROUP_SIZE \d+", f"ROW_GROUP_SIZE {GROUP_ROWS[name]}", PARQUET)
        options += f", KV_METADATA {{format: '{FORMAT}'}}"
        rows = render(f"index_files/{name}.sql")
        with written_aside(path) as aside:
            write_parquet(con, f"FROM ({rows}) ORDER BY ALL", aside, options)
        # Later files are made from earlier ones.
        con.execute(
            f"CREATE OR REPLACE TEMP VIEW match_index_{name} AS FROM {read_parquet([path])}"
        )
    return files
