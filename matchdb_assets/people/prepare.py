"""Preparation, which needs no other year: the returns' ids, line keys and standard titles."""

from collections.abc import Mapping, Sequence

import pyarrow as pa

from matchdb_assets.core.engine import Connection, identifier, script, sql_beside
from matchdb_assets.people.columns import FIELDS
from matchdb_assets.people.titles import standard_title
from matchdb_assets.sources import reading
from matchdb_assets.tables.returns import RULE


def install(con: Connection) -> None:
    """Define the macros of the queries below. They need the text macros."""
    dates = script(reading.FOLDER / "macros.sql")
    con.execute(dates.replace("CREATE MACRO", "CREATE OR REPLACE TEMP MACRO"))
    con.execute(sql_beside(__file__, "sql/macros.sql") + script(RULE))


def standard_lines(
    relation: str, fields: Mapping[str, str], others: Sequence[str], history: str
) -> str:
    """A query for the standard form of a relation.

    `fields` gives each field's column, and `others` are the remaining ones. `history` is SQL for a
    line's number as `row`, the `edition` in which it arrived, and whether it `is_withdrawn` and
    `is_superseded`.
    """
    # An absent field is null, and a blank one is empty.
    values = ", ".join(
        (
            f"coalesce(source.{identifier(fields[field])}::VARCHAR, '')"
            if field in fields
            else "NULL::VARCHAR"
        )
        + f" AS {field}"
        for field in FIELDS
    )
    # It only orders lines that agree in every field, so a collision is harmless.
    content = (
        f"hash({', '.join(f'source.{identifier(c)}::VARCHAR' for c in others)})"
        if others
        else "0::UBIGINT"
    )
    selected = f"SELECT {history}, {values}, {content} AS content FROM {relation} AS source"
    return f"WITH fields AS ({selected}) FROM ({sql_beside(__file__, 'sql/lines.sql')})"


def prepared(con: Connection) -> str:
    """A query that prepares the relation `lines`, which is in the standard form."""
    titles = con.sql("SELECT DISTINCT title FROM lines WHERE title IS NOT NULL").to_arrow_table()
    standard = pa.array(map(standard_title, titles["title"].to_pylist()), pa.string())
    con.register("titles", titles.append_column("standard_title", standard))
    return sql_beside(__file__, "sql/prepare.sql")
