"""What the installed normalizer would change in the current release."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from matchdb_assets import normalizer
from matchdb_assets.adoption.consent import outdated_release
from matchdb_assets.core.engine import Connection, identifier, records, sql_beside
from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.manifests import Manifest, installed_signatures
from matchdb_assets.store import graph, runner
from matchdb_assets.store.builder import Builder
from matchdb_assets.store.table import Table
from matchdb_assets.tables.derived import ADDRESS_DERIVED, NAME_DERIVED
from matchdb_assets.tables.rollups import ADDRESS, NAME
from matchdb_assets.workspace import Workspace

logger = logging.getLogger(__name__)

N_EXAMPLES = 3


@dataclass(frozen=True)
class _Part:
    rollup: Table
    derived: Table
    # The rollup's columns that hold the string.
    text: tuple[str, ...]
    # The derived columns that make a row's match key.
    key: tuple[str, ...]


_PARTS = {
    "name": _Part(NAME, NAME_DERIVED, ("name_raw",), ("name_key",)),
    "address": _Part(
        ADDRESS,
        ADDRESS_DERIVED,
        ("street_raw", "unit_raw", "city_raw", "state", "zip5", "zip_plus4"),
        ("derived.street_key", "rollup.zip5"),
    ),
}


@dataclass(frozen=True)
class ColumnChange:
    column: str
    n_changed: int
    # Each has the string as `text`, and its `old` and `new` value.
    examples: list[dict[str, Any]]


@dataclass(frozen=True)
class KeyChange:
    table: str
    # Distinct strings under the old signature, the new one, and both.
    strings_old: int
    strings_new: int
    strings_both: int
    columns: list[ColumnChange]
    rows_rekeyed: int
    # Within an EIN: new keys that cover several old ones, and the reverse.
    groups_merged: int
    groups_split: int
    eins_merged_or_split: int


@dataclass(frozen=True)
class NormalizerDiff:
    build: str
    old: dict[str, str]
    new: dict[str, str]
    # `name` and `address`, each only if its signature has moved.
    tables: list[KeyChange]


def compare_rules(workspace: Workspace) -> NormalizerDiff:
    """Derive the strings beside their old keys, where `adopt` will find them, and compare."""
    manifest, new = outdated_release(workspace), installed_signatures()
    moved = [part for name, part in _PARTS.items() if manifest.signatures[name] != new[name]]
    builder = Builder(workspace)
    tables = [_compare(builder, manifest, part) for part in moved]
    return NormalizerDiff(manifest.build, manifest.signatures, new, tables)


def _compare(builder: Builder, manifest: Manifest, part: _Part) -> KeyChange:
    old, rollup = (_released(builder, manifest, table) for table in (part.derived, part.rollup))
    logger.info(f"Normalizing each distinct {part.rollup.name} by the installed rules")
    new, new_rollup = (_built(builder, table) for table in (part.derived, part.rollup))
    text = _listed([f"rollup.{name}" for name in part.text])
    with builder.workspace.connect() as con:
        # An upgrade may have added or dropped a column.
        known = set(con.sql(part.derived.input().select(old)).columns)
        known &= {*normalizer.NAME_COLUMNS, *normalizer.ADDRESS_COLUMNS}
        derived = [column.name for column in part.derived.stored_columns if column.name in known]
        packed = ", ".join(f"{name} := derived.{identifier(name)}::VARCHAR" for name in derived)
        for side, keys, rows in (("old", old, rollup), ("new", new, new_rollup)):
            con.execute(f"""
                CREATE TABLE {side}_text AS
                SELECT DISTINCT ON (text)
                    {text} AS text, {_listed(part.key)} AS key, struct_pack({packed}) AS cells
                FROM ({part.rollup.input().select(rows)}) AS rollup
                JOIN ({part.derived.input().select(keys)}) AS derived USING ({part.rollup.name}_id)
            """)
        con.execute(f"""
            CREATE VIEW rollup AS
            SELECT ein, {text} AS text FROM ({part.rollup.input().select(rollup)}) AS rollup
        """)
        [counts] = records(con, sql_beside(__file__, "rekeyed.sql"))
        return KeyChange(part.rollup.name, columns=_column_changes(con), **counts)


def _listed(columns: tuple[str, ...] | list[str]) -> str:
    return f"concat_ws(chr(31), {', '.join(columns)})"


def _column_changes(con: Connection) -> list[ColumnChange]:
    query = sql_beside(__file__, "columns.sql")
    return [ColumnChange(**row) for row in records(con, query, {"n_examples": N_EXAMPLES})]


def _released(builder: Builder, manifest: Manifest, table: Table) -> list[Path]:
    blobs = [entry.blob for entry in manifest.files if entry.table == table.name]
    if not blobs or not all(map(builder.objects.is_intact, blobs)):
        raise MatchdbError(
            f"{table.name} of {manifest.build} is not here to compare with. "
            "`matchdb normalizer adopt` does not need it."
        )
    return [builder.objects.path(blob) for blob in blobs]


def _built(builder: Builder, table: Table) -> list[Path]:
    outcomes = dict(runner.run(builder, targets := graph.partitions_of(builder, [table])))
    if failed := next((each for each, outcome in outcomes.items() if outcome.blockers), None):
        raise MatchdbError(f"{failed} fails a check. `matchdb release` says which.")
    built = [outcomes[partition].record for partition in targets]
    return [builder.objects.path(blob) for record in built for blob in record.files.values()]
