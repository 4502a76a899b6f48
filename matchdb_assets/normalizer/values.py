"""Normalizing Python values, for callers that have no connection of their own."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from matchdb_assets.core.engine import connect
from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.normalizer.queries import addresses_sql, install, names_sql

if TYPE_CHECKING:
    import pyarrow as pa

Texts = Sequence[str | None]


def normalize_names(names: Texts) -> "pa.Table":
    """name_raw and NAME_COLUMNS for each name, in the order given."""
    return _in_order(names_sql("given"), {"name_raw": names}, len(names))


def normalize_addresses(
    streets: Texts,
    units: Texts | None = None,
    states: Texts | None = None,
    zips: Texts | None = None,
    zip_plus4s: Texts | None = None,
) -> "pa.Table":
    """The five raw columns and ADDRESS_COLUMNS for each address, in the order given."""
    given = {
        "street_raw": streets,
        "unit_raw": units,
        "state_raw": states,
        "zip_raw": zips,
        "zip_plus4_raw": zip_plus4s,
    }
    columns = {
        name: [None] * len(streets) if texts is None else texts for name, texts in given.items()
    }
    return _in_order(addresses_sql("given"), columns, len(streets))


def _in_order(query: str, columns: dict[str, Texts], size: int) -> "pa.Table":
    import pyarrow as pa

    for name, texts in columns.items():
        if isinstance(texts, str) or len(texts) != size:
            raise MatchdbError(f"Give {name} as a list with one value, or None, for each row.")
    given = {name: pa.array(texts, pa.string()) for name, texts in columns.items()}
    with connect() as con:
        install(con)
        con.register("given", pa.table(given | {"place": pa.arange(0, size)}))
        return con.sql(f"SELECT * EXCLUDE (place) FROM ({query}) ORDER BY place").to_arrow_table()
