"""The month that a file's rows show."""

from matchdb_assets.core.engine import Connection, sql_beside


def last_months(con: Connection, posted: str) -> dict[str, str]:
    """By file, and under "" for them all. The query `posted` gives `file`, `day` and `n_rows`."""
    con.execute(f"CREATE OR REPLACE TEMP VIEW posted AS {posted}")
    return dict(con.execute(sql_beside(__file__, "last_month.sql")).fetchall())
