"""The generated organizations, in a scratch database from which each source is written."""

import os
import tempfile
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from matchdb_assets.core.engine import Connection, connect, literal, path_literal, sql_beside
from matchdb_assets.core.files import written_aside
from matchdb_assets.sample.state import State

HERE = Path(__file__).parent


@dataclass
class Nation:
    con: Connection
    folder: Path
    state: State
    _defined: set[str] = field(default_factory=set)

    def run(self, script: str) -> None:
        self.con.execute(sql_beside(__file__, f"sql/{script}.sql"))

    def need(self, script: str) -> None:
        """Run a script that several sources rest on, unless it has been run."""
        if script not in self._defined:
            self.run(script)
            self._defined.add(script)

    @contextmanager
    def publishing(self, address: str, date: datetime) -> Iterator[Path]:
        """Yield a path to write; it then appears at `address`, modified on `date`."""
        with written_aside(self.folder / address) as aside:
            yield aside
            os.utime(aside, (date.timestamp(), date.timestamp()))

    def copy(self, query: str, path: Path, options: str) -> None:
        self.con.execute(f"COPY ({query}) TO {literal(path)} ({options})")

    def publish(self, query: str, address: str, date: datetime, options: str) -> None:
        with self.publishing(address, date) as path:
            self.copy(query, path, options)


@contextmanager
def open_nation(folder: Path, state: State) -> Iterator[Nation]:
    folder.mkdir(parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory(prefix=".scratch-", dir=folder) as scratch,
        connect(memory_limit="2500MB", spill=Path(scratch)) as con,
    ):
        con.execute(f"""
            SET VARIABLE seed = {state.seed:d}::BIGINT;
            SET VARIABLE scale = {state.scale!r}::DOUBLE;
            SET VARIABLE months = {state.months:d};
            SET VARIABLE edition = {state.efile_edition:d};
            CREATE TABLE state AS
            SELECT row_number() OVER (ORDER BY state) AS state_no, *
            FROM read_csv({path_literal(HERE / "states.csv")}, hive_partitioning = false);
        """)
        for name, words in _pools().items():
            con.execute(f"SET VARIABLE \"{name}\" = string_split({literal('|'.join(words))}, '|')")
        nation = Nation(con, folder, state)
        for script in ("chance", "text", "nation"):
            nation.run(script)
        yield nation


def _pools() -> dict[str, list[str]]:
    words = tomllib.loads((HERE / "words.toml").read_text(encoding="utf-8"))
    pools = {
        name: [word.replace("_", " ").replace("~", "") for word in text.split()]
        for name, text in words["pools"].items()
    }
    patterns = [pattern for pattern, weight in words["patterns"].items() for _ in range(weight)]
    return {**pools, "patterns": patterns}
