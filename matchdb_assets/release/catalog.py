"""Every declared table and view."""

from functools import cache

from matchdb_assets.core.discovery import declared_in
from matchdb_assets.store.table import Table, View

# These are imported by every command, so they leave heavy imports to their functions.
DECLARING = (
    "matchdb_assets.ledger.tables",
    "matchdb_assets.tables",
    "matchdb_assets.references.tables",
    "matchdb_assets.matching.tables",
    "matchdb_assets.people.tables",
    "matchdb_assets.release.gates.tables",
)


@cache
def all_tables() -> dict[str, Table]:
    return {table.name: table for module in DECLARING for table in declared_in(module, Table)}


@cache
def all_views() -> dict[str, View]:
    return {view.name: view for module in DECLARING for view in declared_in(module, View)}
