"""Opening a release of matchdb 0.2.0. This is the only place that knows how one differs.

Its manifest, of the format `matchdb-release/2`, has no schema. The tables that it stored still have
the same columns, so today's declarations describe them, and a table that was added since has no
files and reads as empty until `rekey` or a release builds it. The tests open an archive of 0.2.0:
when a stored column changes, they fail, and the view that bridges the two belongs here.
"""

from matchdb_assets.release.catalog import all_tables, installed_schema
from matchdb_assets.release.manifest import Manifest
from matchdb_assets.release.schema import Schema
from matchdb_assets.store.table import Table, always


def schema_of(manifest: Manifest) -> Schema:
    return manifest.schema or installed_schema()


def added_tables(manifest: Manifest) -> list[Table]:
    """The published tables that every release has today, and that this one has no files of."""
    had = {entry.table for entry in manifest.files}
    return [
        table
        for table in ([] if manifest.schema else all_tables().values())
        if table.is_published and table.is_enabled is always and table.name not in had
    ]
