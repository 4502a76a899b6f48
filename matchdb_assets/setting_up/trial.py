"""A run's pins and settings, which are the workspace's only once they have passed every check."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import tomlkit

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.core.files import remove, write_text
from matchdb_assets.pins.index import read_index, write_index
from matchdb_assets.pins.pinning import put_in_use
from matchdb_assets.setting_up.planning import ALL_SOURCES, SOURCES
from matchdb_assets.sources import source_named
from matchdb_assets.workspace import Workspace
from matchdb_assets.workspace.config import Config

# Unless `matchdb.toml` says otherwise. The process takes a fifth more than DuckDB counts.
MEMORY_LIMIT = "2.4GB"
MOST_THREADS = 4
REMEMBERED = ("states", "returns", "mirror")


class Trial(Workspace):
    """The workspace as a run would leave it. It leaves room for all else that runs on a laptop."""

    def __init__(self, real: Workspace, folder: Path, wanted: Config) -> None:
        super().__init__(real.root)
        self._real, self._folder, self._tried = real, folder, wanted
        if not (engine := real.config.engine).memory_limit:
            threads = engine.threads or min(os.cpu_count() or 1, MOST_THREADS)
            engine = engine.model_copy(update={"memory_limit": MEMORY_LIMIT, "threads": threads})
            self._tried = self._tried.model_copy(update={"engine": engine})

    @property
    def config(self) -> Config:
        return self._tried

    def record_version(self, source: str, version: str | None) -> None:
        sources = self.config.sources | {source: version}
        kept = {name: version for name, version in sources.items() if version is not None}
        self._tried = self._tried.model_copy(update={"sources": kept})

    def pin_index(self, source: str) -> Path:
        copy, real = self._folder / f"{source}.json", self._real.pin_index(source)
        return copy if source in ALL_SOURCES else real

    def reset(self, key: str) -> None:
        """Make a source, or one of its parts, what it is in the workspace."""
        source, _, part = key.partition("/")
        real, index = read_index(self._real, source), read_index(self, source)
        held = {pin.label for pin in (*real.pins, *real.withdrawn)}
        gone = [pin for pin in index.pins if pin.label not in held and part in ("", pin.part)]
        for pin in gone:
            for path in pin.paths(self).values():
                remove(path)
            for folder in (pin.folder(self), self.pins / source / pin.version, self.pins / source):
                with suppress(OSError):
                    folder.rmdir()
        if part and (left := tuple(pin for pin in index.pins if pin not in gone)):
            put_in_use(self, source_named(source), replace(index, pins=left), index.seen)
            return
        self.pin_index(source).unlink(missing_ok=True)
        if self._real.pin_index(source).exists():
            shutil.copy(self._real.pin_index(source), self.pin_index(source))
        self.record_version(source, self._real.config.sources.get(source))

    def keep(self, pinned: Iterable[str]) -> None:
        """Give the workspace the `pinned` sources. If that is cut short, the next run reads any
        of them again, so the states come first."""
        _remember(self._real, self.config)
        for name in pinned:
            index = read_index(self, name)
            put_in_use(self._real, source_named(name), index, index.seen)


@contextmanager
def tried(workspace: Workspace, wanted: Config) -> Iterator[Trial]:
    """Whatever the block does not `keep` is undone."""
    settings = workspace.config_path.read_bytes().decode()
    records = {path: path.read_bytes() for path in _records(workspace)}
    # So that a first run which is killed carries on without its options.
    if is_first := not workspace.has_sources:
        _remember(workspace, wanted)
    with workspace.scratch_folder() as folder:
        trial = Trial(workspace, folder, wanted)
        for name in ALL_SOURCES:
            trial.reset(name)
        try:
            yield trial
        except MatchdbError:
            if is_first and not workspace.has_sources:
                write_text(workspace.config_path, settings)
            # After any other stop, what was built spares the next run some work.
            for path in _records(workspace):
                path.write_bytes(records[path]) if path in records else path.unlink()
            raise
        finally:
            for name in ALL_SOURCES:
                trial.reset(name)


def _records(workspace: Workspace) -> list[Path]:
    return list(workspace.records.glob("tables/*/*.json"))


def _remember(workspace: Workspace, wanted: Config) -> None:
    """A later run needs no options. Files that were narrowed to fewer states are read anew."""
    config = workspace.config
    if not (changed := [s for s in REMEMBERED if getattr(wanted, s) != getattr(config, s)]):
        return
    for name in config.sources.keys() & SOURCES.keys() if "states" in changed else ():
        write_index(workspace, name, replace(read_index(workspace, name), seen={}))
    document = tomlkit.parse(workspace.config_path.read_text(encoding="utf-8-sig"))
    for setting in changed:
        document.pop(setting, None)
        if value := getattr(wanted, setting):
            document[setting] = value
    write_text(workspace.config_path, tomlkit.dumps(document))
