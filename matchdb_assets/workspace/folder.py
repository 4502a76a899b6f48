"""Where things live in a workspace."""

import logging
import os
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from matchdb_assets.core import engine, sessions
from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.core.files import STORED_FOLDERS, typed_path, write_text
from matchdb_assets.workspace.config import Config, read_config
from matchdb_assets.workspace.owning import own, taken

logger = logging.getLogger(__name__)

Folder = str | os.PathLike[str] | None
IN_USE = ".in-use"
SCRATCH = ".matchdb-scratch"
LOG_START = b'{"format": "matchdb-log/'


def is_held(lock: Path) -> bool:
    from filelock import FileLock, Timeout

    try:
        with FileLock(lock, blocking=False):
            return False
    except Timeout:
        return True


class Workspace:
    """The folder `root`, else `MATCHDB_DATA`, else the platform's user data folder."""

    def __init__(self, root: Folder = None) -> None:
        root = root or os.environ.get("MATCHDB_DATA")
        if not root:
            from platformdirs import user_data_path

            root = user_data_path("matchdb")
        self.root = typed_path(root).resolve()
        self.config_path = self.root / "matchdb.toml"
        self.pins = self.root / "pins"
        self.objects = self.root / "objects"
        self.records = self.root / "records"
        self.releases = self.root / "releases"
        self.dagster_home = self.root / "dagster"
        self._config: tuple[bytes, Config] | None = None

    def __repr__(self) -> str:
        return f"Workspace({str(self.root)!r})"

    @classmethod
    def existing(cls, root: Folder = None) -> "Workspace":
        """A workspace that `init` has made, with valid settings."""
        workspace = cls(root)
        if not workspace.config_path.exists():
            raise MatchdbError(
                f"{workspace.root} is not a workspace. Run `matchdb setup` or `matchdb init`, or "
                "name one with --data."
            )
        _ = workspace.config
        return workspace

    @property
    def config(self) -> Config:
        """The settings. A workspace that has only fetched needs none, and has the defaults."""
        if not self.config_path.exists():
            return Config()
        content = self.config_path.read_bytes()
        if not self._config or self._config[0] != content:
            self._config = content, read_config(self.config_path)
        return self._config[1]

    @property
    def has_sources(self) -> bool:
        """Whether releases are built here."""
        return any(self.config.sources.values())

    @property
    def has_platform(self) -> bool:
        """Whether the UI has been opened here, or workers build."""
        return (self.dagster_home / "dagster.yaml").exists() or bool(self.config.celery)

    def claim(self) -> None:
        """Make the workspace's folders, unless something of the user's has one of their names."""
        # A workspace that was made before folders were marked is known by its own documents.
        is_known = self.config_path.exists() or (self.releases / "current.json").exists()
        if not is_known and (log := self.root / "log.jsonl").exists():
            is_known = log.is_file() and log.read_bytes().startswith(LOG_START)
            if not is_known:
                raise taken(log)
        own([self.root / name for name in STORED_FOLDERS], is_known=is_known)

    def own_folder(self, name: str) -> Path:
        """A further folder of the workspace, made and marked if need be."""
        own([self.root / name])
        return self.root / name

    def pin_index(self, source: str) -> Path:
        return self.pins / source / "index.json"

    def address(self, setting: str | None) -> str | None:
        """A remote as matchdb.toml names it, where a relative folder lies in the workspace."""
        if not setting or "://" in setting:
            return setting.rstrip("/") if setting else None
        return str((self.root / typed_path(setting)).resolve())

    def record_version(self, source: str, version: str | None) -> None:
        """Enable `source` at `version`, or disable it with None. The file's comments survive."""
        import tomlkit

        document = tomlkit.parse(self.config_path.read_text(encoding="utf-8-sig"))
        sources = document.setdefault("sources", tomlkit.table())
        if version is None:
            sources.pop(source, None)
        else:
            sources[source] = version
        write_text(self.config_path, tomlkit.dumps(document))

    @property
    def scratch(self) -> Path:
        """Temporary space on the workspace's own disk, so that renames are atomic."""
        return self.own_folder(SCRATCH)

    @contextmanager
    def scratch_folder(self) -> Iterator[Path]:
        """A temporary folder for work done without the writer's lock, which `prune` spares."""
        from filelock import FileLock

        with (
            tempfile.TemporaryDirectory(dir=self.scratch) as folder,
            FileLock(Path(folder) / IN_USE),
        ):
            yield Path(folder)

    @contextmanager
    def connect(self) -> Iterator[engine.Connection]:
        """An empty database under this workspace's limits, with the text macros."""
        limits = self.config.engine
        database = sessions.fresh_database(limits.threads, limits.memory_limit, self.scratch)
        with self.limits_explained(), database as con:
            yield con

    @contextmanager
    def plain_engine(self, spill: Path | None = None) -> Iterator[engine.Connection]:
        """A DuckDB of its own under the same limits. A reader may not be able to write here, so
        by default it spills to the system's temporary folder."""
        limits = self.config.engine
        with (
            engine.connect(
                limits.threads, limits.memory_limit or engine.READER_MEMORY, spill
            ) as con,
            self.limits_explained(),
        ):
            yield con

    def limits_explained(self) -> AbstractContextManager[None]:
        limit = self.config.engine.memory_limit or "not set"
        advice = f"In {self.config_path}, raise memory_limit, now {limit}, or lower threads."
        return engine.explained(advice)

    @property
    def is_locked(self) -> bool:
        return is_held(self.root / ".lock")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Be the workspace's only writer. The system frees the lock if the process dies."""
        from filelock import FileLock, Timeout

        self.claim()
        lock = FileLock(self.root / ".lock", is_singleton=True)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            logger.warning(f"Waiting for another matchdb command that is writing to {self.root}")
            lock.acquire()
        try:
            yield
        finally:
            lock.release()
