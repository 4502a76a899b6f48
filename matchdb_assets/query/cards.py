"""An organization's card: the few facts that tell it from its namesakes."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from matchdb_assets.core.engine import records, script
from matchdb_assets.query.opened import OpenRelease
from matchdb_assets.release.reading import NotHereError


@dataclass(frozen=True)
class Card:
    ein: str
    name: str | None
    second_name: str | None
    address: str | None
    street: str | None
    city: str | None
    state: str | None
    zip: str | None
    exempt_status: str | None
    org_type: str | None
    is_deductible: bool | None
    as_of: str | None
    ntee_code: str | None
    ntee_label: str | None
    revenue: int | None
    assets: int | None
    tax_period: str | None


def cards(opened: OpenRelease, eins: Collection[str]) -> dict[str, Card]:
    """By EIN. A workspace that has fetched only what matching reads has none."""
    with opened.session(eins) as session:
        session.con.register("wanted", pa.table({"ein": pa.array(list(eins), pa.string())}))
        try:
            query = session.prepare(script(Path(__file__).with_suffix(".sql")))
        except NotHereError:
            return {}
        return {row["ein"]: Card(**row) for row in records(session.con, query)}
