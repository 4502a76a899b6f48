"""Where things live in a workspace."""

import logging
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from matchdb_assets.core import engine, sessions
from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.core.files import typed_path, write_text

if TYPE_CHECKING:
    from matchdb_assets.workspace.config import Config

logger = logging.getLogger(__name__)

Folder = str | os.PathLike[str] | None
IN_USE = ".in-use"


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
        _ = workspace.config
        return workspace

    @property
    def config(self) -> "Config":
        # Imported here because pydantic is slow to load, and readers of a release need none.
        from matchdb_assets.workspace.config import read_config

        if not self.config_path.exists():
            raise MatchdbError(
                f"{self.root} is not a workspace. Run `matchdb init`, or name one with --data."
            )
        content = self.config_path.read_bytes()
        if not self._config or self._config[0] != content:
            self._config = content, read_config(self.config_path)
        return self._config[1]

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
        folder = self.root / "tmp"
        folder.mkdir(parents=True, exist_ok=True)
        return folder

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
        advice = (
            f"In {self.config_path}, raise memory_limit, now {limits.memory_limit or 'not set'}, "
            "or lower threads."
        )
        database = sessions.fresh_database(limits.threads, limits.memory_limit, self.scratch)
        with engine.explained(advice), database as con:
            yield con

    @property
    def is_locked(self) -> bool:
        return is_held(self.root / ".lock")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Be the workspace's only writer. The system frees the lock if the process dies."""
        from filelock import FileLock, Timeout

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
