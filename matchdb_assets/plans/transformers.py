"""Transformers: they change what a model sees, and never which records there are."""

from abc import abstractmethod
from typing import Annotated, Any, Self

import duckdb
from pydantic import AfterValidator, Field, model_validator

from matchdb_assets.core.engine import identifier
from matchdb_assets.plans.artifacts import ROW
from matchdb_assets.plans.errors import PlanError
from matchdb_assets.plans.expressions import enclosed, keeps_rows
from matchdb_assets.plans.methods import Method, register
from matchdb_assets.plans.run import Run


def _writable(columns: dict[str, str]) -> dict[str, str]:
    names = [name.lower() for name in columns]
    if reserved := {"id", "", ROW.strip('"')}.intersection(names):
        raise ValueError(f"a column cannot be named {reserved.pop()!r}")
    if len(set(names)) < len(names):
        raise ValueError("two names differ only in case, which SQL ignores")
    return columns


NewColumns = Annotated[dict[str, str], AfterValidator(_writable)]


def _select_list(columns: dict[str, str]) -> list[str]:
    return [f"{enclosed(sql)} AS {identifier(name)}" for name, sql in columns.items()]


class Transformer(Method):
    """Define `query` to work in SQL inside the store, or `apply` to work on a whole frame."""

    def query(self, run: Run, records: str) -> str:
        """A SELECT over the relation `records`. It keeps the `id` column."""
        return f"FROM {run.frame(self.apply(run.frame_for(self.apply, records)))}"

    def apply(self, data: Any) -> Any:
        raise PlanError(f"{type(self).__name__} must define query() or apply().")


class ColumnAdder(Transformer):
    """A transformer that adds or replaces columns, so that only those need storing."""

    @abstractmethod
    def added(self, run: Run, records: str) -> str:
        """A SELECT of the row number and the new columns."""

    def keeps_rows(self) -> bool:
        return True


class Select(Transformer):
    """Keep these columns and `id`."""

    columns: tuple[str, ...]

    def __init__(self, *names: str, **settings: Any) -> None:
        super().__init__(**{"columns": names} | settings)

    def query(self, run: Run, records: str) -> str:
        return f"SELECT {self.kept(run, records)} FROM {records}"

    def kept(self, run: Run, records: str) -> str:
        return ", ".join(dict.fromkeys(run.columns(records, ["id", *self.columns])))


class Clean(ColumnAdder):
    """Add columns from SQL expressions. One with an existing name replaces that column."""

    cleaning: Annotated[NewColumns, Field(min_length=1)]

    def expressions(self) -> list[str]:
        return list(self.cleaning.values())

    def keeps_rows(self) -> bool:
        return all(map(keeps_rows, self.expressions()))

    def added(self, run: Run, records: str) -> str:
        columns = ", ".join(_select_list(self.cleaning))
        try:
            return f"FROM {run.view(f'SELECT {ROW}, {columns} FROM {records}')}"
        except duckdb.BinderException as error:
            if f"{ROW} must appear in the GROUP BY" in str(error):
                raise PlanError("an expression is an aggregate. Put it in group().") from error
            raise


class Group(Transformer):
    """One row for each `id`, from SQL aggregates."""

    aggregates: NewColumns

    @model_validator(mode="after")
    def _has_an_aggregate(self) -> Self:
        if not self.aggregates:
            raise ValueError("give at least one aggregate, such as {'name': 'min(name)'}")
        return self

    def expressions(self) -> list[str]:
        return list(self.aggregates.values())

    def query(self, run: Run, records: str) -> str:
        return f"SELECT id, {', '.join(_select_list(self.aggregates))} FROM {records} GROUP BY id"


class Explode(Transformer):
    """For each `id`, every combination of its columns' distinct values. Nulls are not values."""

    max_combinations: int = Field(default=100, ge=1)

    def query(self, run: Run, records: str) -> str:
        columns = [identifier(name) for name in run.types(records) if name != "id"]
        lists = "".join(
            f", coalesce(list(DISTINCT {c}) FILTER ({c} IS NOT NULL), [NULL]) AS {c}"
            for c in columns
        )
        query = f"FROM {run.table(f'SELECT id{lists} FROM {records} GROUP BY id')}"
        size = " * ".join(["1::DOUBLE", *(f"len({column})" for column in columns)])
        too_many = f"SELECT id, {size} {query} WHERE {size} > {self.max_combinations}"
        if worst := run.first(f"{too_many} ORDER BY 2 DESC, 1 LIMIT 1"):
            raise PlanError(
                f"id {worst[0]} has {worst[1]:,.0f} combinations, and max_combinations is "
                f"{self.max_combinations}. Select fewer columns first, or raise it."
            )
        for column in columns:
            query = f"SELECT * REPLACE (unnest({column}) AS {column}) FROM ({query})"
        return query


def add_transformer_class(transformer_class: type[Transformer]) -> None:
    register("transformer", transformer_class, Transformer)


for _class in (Select, Clean, Group, Explode):
    add_transformer_class(_class)
