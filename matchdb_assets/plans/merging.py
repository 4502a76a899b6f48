"""Lists of organizations with their entities: as they came, and with one row for each entity."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from matchdb_assets.core.engine import connect
from matchdb_assets.core.stacking import fitted, shared_schema
from matchdb_assets.matching.listing import Listing
from matchdb_assets.plans.expressions import unless_blank
from matchdb_assets.plans.locations import OrganizationLists, stacked_fields
from matchdb_assets.plans.run import template
from matchdb_assets.plans.sources import Source

ADDED = ("source_file", "entity_id", "entity_size", "entity_ein")


@dataclass(frozen=True)
class Summary:
    rows: int
    entities: int
    entities_with_several_rows: int
    entities_in_several_files: int
    entities_with_an_ein: int
    # The release that gave EINs, if one did.
    build: str | None


@dataclass(frozen=True)
class Deduped:
    listings: list[Listing]
    # A resolver's `eins()`, for the rows of the lists in order.
    resolved: pa.Table
    build: str | None

    @cached_property
    def _added(self) -> dict[str, pa.Array]:
        # Numbered in order of their first rows: a spreadsheet would round a 64-bit root.
        entity = self.resolved["root"].combine_chunks().dictionary_encode().indices.to_numpy()
        files = pa.array([str(listing.path) for listing in self.listings])
        return {
            "source_file": files.take(
                np.repeat(np.arange(len(files)), [len(each.rows) for each in self.listings])
            ),
            "entity_id": pa.array(entity + 1),
            "entity_size": pa.array(np.bincount(entity)[entity]),
            "entity_ein": pc.replace_substring_regex(self.resolved["ein"], "^(..)", r"\1-"),
        }

    @property
    def rows(self) -> pa.Table:
        """Every row with its own columns, and then its entity's."""
        table = _stacked([_without(each.rows, ADDED) for each in self.listings])
        for name, column in self._added.items():
            table = table.append_column(name, column)
        return table

    @property
    def merged(self) -> pa.Table:
        """The name and address of each entity's fullest row, and all that its rows say besides."""
        others = _stacked(
            [_without(each.rows, [*ADDED, *each.columns.values()]) for each in self.listings]
        )
        table = stacked_fields(self.listings)
        for name, column in [
            *self._added.items(),
            *((f"c{n}", c) for n, c in enumerate(others.columns)),
        ]:
            table = table.append_column(name, column)
        values = "".join(f", {_every(f'c{n}')}" for n in range(others.num_columns))
        query = template(
            "merged", every_name=_every("name"), every_file=_every("source_file"), others=values
        )
        with connect() as con:
            merged = con.register("rows", table).sql(query).to_arrow_table()
        own = merged.column_names[: merged.num_columns - others.num_columns]
        theirs = (f"other_{name}" if name.lower() in own else name for name in others.column_names)
        return merged.rename_columns([*own, *theirs])

    @property
    def summary(self) -> Summary:
        added = pa.table(self._added).group_by("entity_id")
        sizes, files, eins = (
            column.to_numpy()
            for column in added.aggregate(
                [("entity_size", "max"), ("source_file", "count_distinct"), ("entity_ein", "count")]
            ).drop_columns("entity_id")
        )
        several, shared, known = (int(np.count_nonzero(n)) for n in (sizes > 1, files > 1, eins))
        return Summary(len(self.resolved), len(sizes), several, shared, known, self.build)


def listings_of(rows: Source) -> list[Listing]:
    """The lists of a `read_organizations` source, with all their columns."""
    return OrganizationLists(**rows.location_settings).listings()


def _every(column: str) -> str:
    """SQL for a column's distinct values in an entity, as one text."""
    value = unless_blank(f"{column}::VARCHAR")
    return f"nullif(array_to_string(list_sort(list_distinct(list({value}))), '; '), '')"


def _without(rows: pa.Table, names: Iterable[str]) -> pa.Table:
    return rows.drop_columns(list(set(names).intersection(rows.column_names)))


def _stacked(tables: list[pa.Table]) -> pa.Table:
    schema = shared_schema(table.schema for table in tables)
    return pa.concat_tables(fitted(table, schema) for table in tables)
