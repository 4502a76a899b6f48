"""Opening a release of matchdb 0.2.0. This is the only place that knows how one differs.

Its manifest, of the format `matchdb-release/2`, has no schema. The tables that it stored still have
the same columns, so today's declarations describe them. A table that was added since is missing
until `rekey` or a release builds it. The tests open an archive of 0.2.0: when a stored column
changes, they fail, and the view that bridges the two belongs here.
"""

from matchdb_assets.release.catalog import all_tables, installed_schema
from matchdb_assets.release.manifest import Manifest
from matchdb_assets.release.schema import Schema
from matchdb_assets.store.table import Table

# The published tables that any release has today, and that 0.2.0 had not.
ADDED = ("entity_change", "finances", "profile", "search_index", "standing")


def schema_of(manifest: Manifest) -> Schema:
    return manifest.schema or installed_schema()


def lacks(manifest: Manifest, table: str) -> bool:
    return not manifest.schema and table in ADDED


def added_tables(manifest: Manifest) -> list[Table]:
    """Those that `rekey` can make from the tables that the release has."""
    return [all_tables()[name] for name in ADDED if lacks(manifest, name)]
