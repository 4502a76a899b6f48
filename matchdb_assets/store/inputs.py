"""Which partitions a partition reads."""

from functools import cache

from matchdb_assets.store.table import Input, Table, as_inputs


def is_aligned(item: Input, parent: Table, table: Table) -> bool:
    """Whether a partition of `table` reads only the same partition of `parent`."""
    return item.reach == "local" and parent.partitioning is table.partitioning


@cache
def earlier_partitions(table: Table) -> Input:
    return Input("earlier", (table,), columns=())


@cache
def own_inputs(table: Table) -> list[Input]:
    """A cumulative table also reads its own earlier partitions, as the input `earlier`."""
    is_continued = table.partitioning.is_cumulative and table.inputs
    return [*as_inputs(table.inputs), *([earlier_partitions(table)] if is_continued else [])]


@cache
def all_inputs(table: Table) -> list[Input]:
    """What the table or one of its checks reads."""
    return [*own_inputs(table), *(i for check in table.checks for i in as_inputs(check.inputs))]
