"""What was last built for each partition, from what, and how its checks went."""

import json
from copy import copy
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from pathlib import Path
from urllib.parse import quote

from matchdb_assets.core.files import written_aside
from matchdb_assets.core.fingerprint import fingerprint
from matchdb_assets.core.formats import DamagedError, parse_stamped
from matchdb_assets.store.objects import Blob, Files
from matchdb_assets.workspace import Workspace

FORMAT = "matchdb-record/1"


def digest(files: Files) -> str:
    return fingerprint({label: blob.name for label, blob in files.items()})


@dataclass(frozen=True)
class CheckResult:
    name: str
    fingerprint: str
    passed: bool
    is_blocking: bool
    note: str
    figures: dict[str, int | float]
    rows: list[dict[str, str | None]]
    # The maintainer's reason, when the check failed and was accepted.
    accepted: str | None = None


@dataclass
class Record:
    # A hash each for the code, settings, engine and normalizer.
    recipe: dict[str, str]
    inputs: dict[str, Files]
    files: Files
    # After an update: the files that it started from, and the keys whose rows changed.
    files_before: Files | None = None
    changed: Blob | None = None
    # The run that computed it, and what that cost. Neither is part of any fingerprint.
    run: str = ""
    cost: dict[str, float] = field(default_factory=dict)
    figures: dict[str, int | float] = field(default_factory=dict)
    checks: dict[str, CheckResult] = field(default_factory=dict)

    @property
    def rows(self) -> int:
        return sum(blob.rows for blob in self.files.values())

    @property
    def bytes(self) -> int:
        return sum(blob.bytes for blob in self.files.values())


def record_path(workspace: Workspace, table: str, partition: str, signature: str = "") -> Path:
    """Records of different normalizer signatures lie side by side."""
    name = quote(partition, safe="+") + (f"@{signature}" if signature else "")
    return workspace.records / "tables" / table / f"{name}.json"


def is_record(path: Path) -> bool:
    """Whether matchdb wrote the file, though it may be damaged."""
    return path.is_file() and b'"matchdb-record/' in path.read_bytes()[:64]


def read_record(path: Path) -> Record | None:
    """A missing or damaged record is none: the partition is simply built again."""
    try:
        record = _parsed(path.read_bytes(), path)
    except (FileNotFoundError, DamagedError):
        return None
    return Record(**{name: copy(value) for name, value in vars(record).items()})


@lru_cache(maxsize=4096)
def _parsed(content: bytes, path: Path) -> Record:
    """A release reads each record five times."""
    return parse_stamped(content, FORMAT, path, Record, advice="", unknown="ignore")


def write_record(path: Path, record: Record) -> None:
    with written_aside(path) as aside:
        aside.write_text(json.dumps({"format": FORMAT, **asdict(record)}), encoding="utf-8")
