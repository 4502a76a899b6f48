"""Finding the EINs whose rows a pin has changed, before any row is made into facts.

An EIN's digest is the sum of its rows' hashes. A pin stores by how much each digest has moved, so
the sum over the log is the last pin's digest, and a month's file is as small as its changes.
"""

from collections.abc import Sequence
from pathlib import Path

from matchdb_assets.core.engine import Connection, read_parquet

LABEL = "digests"
# So a change goes unseen once in 10**14.
MODULUS = 2**48


def moves(con: Connection, log: Sequence[Path]) -> str:
    """Create `moved` from the scanned rows. Return the query of the pin's file."""
    # A row of a file that is behind the others says less than the same row of a new one.
    month = "(getvariable('behind')::MAP(VARCHAR, VARCHAR))[file]"
    rows = f"""
        SELECT ein_number(ein) AS ein, (hash(*COLUMNS(*)) % {MODULUS})::BIGINT AS move
        FROM (SELECT * REPLACE ({month} AS file) FROM raw WHERE ein IS NOT NULL)
    """
    rows += f"UNION ALL SELECT ein, -move FROM {read_parquet(log)}" if log else ""
    con.execute(f"""
        CREATE TEMP TABLE moved AS
        FROM (SELECT ein, (sum(move) % {MODULUS})::BIGINT AS move FROM ({rows}) GROUP BY ein)
        WHERE move <> 0
    """)
    return "FROM moved ORDER BY ein"


def keep_changed(con: Connection) -> str:
    """Leave in `raw`, which the parser's views read, only the EINs that have moved. Name them."""
    con.execute("""
        CREATE TEMP TABLE changed_ein AS SELECT to_ein(ein::VARCHAR) AS ein FROM moved;
        CREATE OR REPLACE TEMP TABLE raw AS FROM raw SEMI JOIN changed_ein USING (ein)
    """)
    return "changed_ein"
