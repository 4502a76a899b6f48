"""Preparation: the return that counts, an id for each line, parsed names and a standard title."""

import pyarrow as pa
import pyarrow.compute as pc

from matchdb_assets.core.engine import Connection, sql_beside
from matchdb_assets.people.ids import person_year_ids
from matchdb_assets.people.names import parse_names
from matchdb_assets.people.titles import standard_title
from matchdb_assets.people.vocabulary import GIVEN_NAMES


def standard_lines(con: Connection, fields: str) -> str:
    """A query for the standard form of `fields`, itself a query. Needs the text macros."""
    con.execute(sql_beside(__file__, "sql/macros.sql"))
    return f"WITH fields AS ({fields}) FROM ({sql_beside(__file__, 'sql/lines.sql')})"


def prepare(con: Connection, lines: pa.Table) -> pa.Table:
    """One prepared row for each standard line, which must have a distinct `row` number."""
    con.register("lines", lines)
    con.register("names", _parsed(_distinct(lines["name"])))
    titles = _distinct(lines["title"])
    standard = pa.array(map(standard_title, titles.to_pylist()), pa.string())
    con.register("titles", pa.table({"title": titles, "standard_title": standard}))
    prepared = con.sql(sql_beside(__file__, "sql/prepare.sql")).to_arrow_table()
    ids = person_year_ids(prepared["line_key"].combine_chunks())
    return prepared.drop_columns("line_key").add_column(1, "person_year_id", ids)


def _distinct(texts: pa.ChunkedArray) -> pa.Array:
    return texts.unique().drop_null()


def _parsed(names: pa.Array) -> pa.Table:
    table = parse_names(names).add_column(0, "name", names)
    return table.append_column("has_given_name", pc.is_in(table["first"], pa.array(GIVEN_NAMES)))
