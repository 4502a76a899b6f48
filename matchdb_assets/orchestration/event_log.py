"""Dagster's SQLite event log, with its connections kept open."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import dagster as dg
import sqlalchemy
import yaml
from dagster._core.instance.ref import InstanceRef
from dagster._core.storage.event_log import SqliteEventLogStorage

BUSY_SECONDS = 60


class OpenEventLog(SqliteEventLogStorage):
    """The stock class opens a database and compiles its SQL anew for each event, which is most of
    a small release's time. The files are the same, so the UI reads them with the stock class."""

    @classmethod
    def from_config_value(cls, inst_data: Any, config_value: Any) -> "OpenEventLog":
        return cls(inst_data=inst_data, **config_value)

    @cached_property
    def _engines(self) -> dict[str, sqlalchemy.Engine]:
        return {}

    @contextmanager
    def _connect(self, shard: str) -> Iterator[sqlalchemy.Connection]:
        if shard not in self._engines:
            # The stock way creates the database, if it is new.
            with super()._connect(shard):
                url = self.conn_string_for_shard(shard)
            self._engines[shard] = sqlalchemy.create_engine(
                url, connect_args={"timeout": BUSY_SECONDS}
            )
        with self._db_lock, self._engines[shard].begin() as connection:
            yield connection

    def dispose(self) -> None:
        for engine in self._engines.values():
            engine.dispose()
        super().dispose()


def open_instance(home: Path) -> dg.DagsterInstance:
    """The instance in `home`, with this event log unless its settings name another storage."""
    settings = yaml.safe_load((home / "dagster.yaml").read_bytes()) or {}
    event_log = {
        "module": __name__,
        "class": OpenEventLog.__name__,
        "config": {"base_dir": str(home / "history" / "runs")},
    }
    is_default = not settings.keys() & {"storage", "event_log_storage"}
    overrides = {"event_log_storage": event_log} if is_default else None
    return dg.DagsterInstance.from_ref(InstanceRef.from_dir(str(home), overrides=overrides))
