"""Building the index: a few sorted Parquet files, of which a short list reads only a little.

The large files serve all four tiers, and each row says which. A tier adds its own counts.
"""

from pathlib import Path

from matchdb_assets.core.engine import (
    PARQUET,
    Connection,
    parquet_options,
    read_parquet,
    write_parquet,
)
from matchdb_assets.matching.words import install, render
from matchdb_assets.references.spec import EDITION_BITS

FORMAT = "matchdb-match-index/2"

# Rows per row group of each shared file. A look-up decodes a whole group, so they are small.
GROUP_ROWS = {"names": 4096, "addresses": 4096, "postings": 16384, "families": 8192}
OWN_FILES = ("words", "towns", "sharing", "parents")


def rows_of(name: str) -> str:
    return render(f"index_files/{name}.sql")


def write_shared(con: Connection, folder: Path) -> dict[str, Path]:
    """Index the views match_entity, match_name, match_address and match_cluster of `con`."""
    install(con)
    return {
        name: _write(con, folder, name, parquet_options(rows)) for name, rows in GROUP_ROWS.items()
    }


def write_own(con: Connection, folder: Path, tier: str) -> dict[str, Path]:
    """Count a tier's rows of the views index_names and index_addresses."""
    install(con)
    bit = EDITION_BITS[tier]
    con.execute(f"""
        CREATE OR REPLACE TEMP VIEW tier_names AS FROM index_names WHERE tiers & {bit} > 0;
        CREATE OR REPLACE TEMP VIEW tier_addresses AS FROM index_addresses WHERE tiers & {bit} > 0
    """)
    options = f"{PARQUET}, KV_METADATA {{format: '{FORMAT}', tier_bit: '{bit}'}}"
    return {name: _write(con, folder, name, options) for name in OWN_FILES}


def _write(con: Connection, folder: Path, name: str, options: str) -> Path:
    path = folder / f"match_{name}.parquet"
    write_parquet(con, f"FROM ({rows_of(name)}) ORDER BY ALL", path, options)
    # Later files are made from earlier ones.
    con.execute(f"CREATE OR REPLACE TEMP VIEW index_{name} AS FROM {read_parquet([path])}")
    return path
