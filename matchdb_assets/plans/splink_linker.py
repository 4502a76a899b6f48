"""Probabilistic linking with Splink, which is an optional extra."""

import importlib.metadata
from types import ModuleType
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, field_validator

from matchdb_assets.core.errors import needs_extra
from matchdb_assets.plans.errors import PlanError
from matchdb_assets.plans.expressions import unless_blank
from matchdb_assets.plans.models import Linker, add_model_class
from matchdb_assets.plans.run import Run

DIALECT = "duckdb"
SEEDED = ("estimate_u_using_random_sampling",)


def _splink() -> ModuleType:
    try:
        return importlib.import_module("splink")
    except ImportError:
        raise PlanError(needs_extra("SplinkLinker", "splink")) from None


def _as_json(value: Any) -> Any:
    """Splink's builders as the dictionaries that it also accepts, and that can be fingerprinted."""
    if hasattr(value, "create_blocking_rule_dict"):
        return value.create_blocking_rule_dict(DIALECT)
    return list(map(_as_json, value)) if isinstance(value, list | tuple) else value


class SplinkLinkerFunction(BaseModel):
    """A call to one of the methods of Splink's `linker.training`."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    function: str = Field(pattern="^estimate_")
    arguments: dict[str, Any] = Field(default_factory=dict)

    @field_validator("arguments")
    @classmethod
    def _plain(cls, arguments: dict[str, Any]) -> dict[str, Any]:
        return {name: _as_json(value) for name, value in arguments.items()}


class SplinkLinker(Linker):
    """Train a Splink model on two sides with the same columns, and keep its likely pairs."""

    linker_settings: dict[str, Any]
    linker_training_functions: list[SplinkLinkerFunction]
    threshold: float | None = Field(default=None, gt=0, le=1)

    @field_validator("linker_settings", mode="before")
    @classmethod
    def _link_only(cls, settings: Any) -> Any:
        creator = _splink().SettingsCreator
        if not isinstance(settings, creator):
            settings = creator.from_path_or_dict(settings)
        if settings.link_type != "link_only":
            raise ValueError("link_type must be 'link_only'")
        # An entity's rows share an id, and Splink needs one for each row.
        fixed = {"unique_id_column_name": "plan_row", "linker_uid": None}
        # Splink rewords settings when it reads them back, so a document would otherwise differ.
        plain = creator.from_path_or_dict(settings.create_settings_dict(DIALECT))
        return plain.create_settings_dict(DIALECT) | fixed

    def signature(self) -> object:
        return importlib.metadata.version("splink")

    def query(self, run: Run, left: str, right: str) -> str:
        splink = _splink()
        columns = run.types(left).keys()
        if odd := columns ^ run.types(right).keys():
            raise PlanError(
                f"Splink needs the same columns on both sides, and only one has {sorted(odd)}. "
                "Use clean() to give them one name, and select() to drop the rest."
            )
        order = ", ".join(quoted := run.columns(left, columns))
        values = ", ".join(f"{unless_blank(column)} AS {column}" for column in quoted)
        # Splink leaves its tables behind, so it gets a database that is then thrown away.
        run.con.execute("ATTACH ':memory:' AS splink; USE splink")
        try:
            for name, records in (("side_l", left), ("side_r", right)):
                run.con.execute(
                    f"CREATE TABLE {name} AS SELECT row_number() OVER (ORDER BY {order}) "
                    f"AS plan_row, {order} FROM (SELECT {values} FROM {records}) ORDER BY plan_row"
                )
            engine = splink.DuckDBAPI(run.con)
            sides = [engine.register(n, dataset_display_name=n) for n in ("side_l", "side_r")]
            linker = splink.Linker(sides, self.settings()["linker_settings"], log_level=None)
            for call in self.linker_training_functions:
                seed = {"seed": 0} if call.function in SEEDED else {}
                getattr(linker.training, call.function)(**seed | call.arguments)
                run.note(f"Trained with {call.function}")
            pairs = linker.inference.predict(threshold_match_probability=self.threshold)
            return "FROM " + run.table(
                "SELECT l.id AS left_id, r.id AS right_id, max(match_probability) AS score "
                f"FROM {pairs.physical_name} JOIN side_l l ON l.plan_row = plan_row_l "
                "JOIN side_r r ON r.plan_row = plan_row_r GROUP BY ALL"
            )
        finally:
            run.con.execute("USE store; DETACH splink")


add_model_class(SplinkLinker)
