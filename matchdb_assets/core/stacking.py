"""Putting tables one after another, whatever columns each has."""

from collections.abc import Iterable

import pyarrow as pa


def shared_schema(schemas: Iterable[pa.Schema]) -> pa.Schema:
    """Every column of any of them. One whose type differs between them becomes text."""
    fields: dict[str, pa.Field] = {}
    for field in (field for schema in schemas for field in schema):
        if fields.setdefault(field.name, field).type != field.type:
            fields[field.name] = pa.field(field.name, pa.string())
    return pa.schema(field.with_nullable(True) for field in fields.values())


def fitted(table: pa.Table, schema: pa.Schema) -> pa.Table:
    """The table with the schema's columns, which are null where it lacks them."""
    has = table.column_names
    columns = [table[name] if name in has else pa.nulls(len(table)) for name in schema.names]
    return pa.table(columns, names=schema.names).cast(schema)
