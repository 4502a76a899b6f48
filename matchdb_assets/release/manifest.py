"""A release's manifest, and the pointer to the current one."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Annotated, Any

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.core.fingerprint import fingerprint
from matchdb_assets.core.formats import read_stamped, write_stamped
from matchdb_assets.store.objects import Blob
from matchdb_assets.store.records import CheckResult
from matchdb_assets.workspace import Workspace

MANIFEST_FORMAT = "matchdb-release/2"
POINTER_FORMAT = "matchdb-pointer/1"
LOCAL_FORMAT = "matchdb-local-files/1"
BUILD_PATTERN = r"\d{4}-\d\d-\d\d-[0-9a-f]{8}"
# Only a name of this shape is ever joined to a folder, so no manifest can lead outside one.
OBJECT_PATTERN = r"[0-9a-f]{64}\.[a-z0-9]{1,12}"


@dataclass(frozen=True)
class Entry:
    """One file of a table's partition, stored as `objects/<name>`."""

    table: str
    partition: str
    label: str
    name: str
    rows: int
    bytes: int

    @property
    def blob(self) -> Blob:
        return Blob(self.name, self.rows, self.bytes)

    @property
    def path(self) -> str:
        return f"{self.table}/{self.partition}/{self.label}"


@dataclass(frozen=True)
class ListedPin:
    source: str
    version: str
    part: str | None


@dataclass(frozen=True, kw_only=True)
class ListedCheck(CheckResult):
    asset: str
    partition: str
    digest: str
    accepted: str | None = field()


@dataclass(frozen=True)
class Manifest:
    build: str
    # Of the published files, the signatures and `is_sample`. The build id ends in its start.
    content_hash: str
    built_at: str
    is_sample: bool
    versions: dict[str, str]
    signatures: dict[str, str]
    # Each edition's spec hash.
    references: dict[str, str]
    pins: list[Annotated[dict[str, Any], ListedPin]]
    checks: list[Annotated[dict[str, Any], ListedCheck]]
    files: list[Entry]
    # The release that was current when this one was first written.
    previous: str | None = None
    # For a copy whose keys were derived again locally, the published build.
    rekeyed_from: str | None = None

    @property
    def is_consistent(self) -> bool:
        """Whether the build id stands for these very files."""
        found = content_hash(self.files, self.signatures, self.is_sample)
        return self.content_hash == found and self.build.endswith(found[:8])

    @property
    def is_by_this_version(self) -> bool:
        """If not, today's declarations may differ from its columns and its checks."""
        return self.versions.get("matchdb-assets") == installed_versions()["matchdb-assets"]


@dataclass(frozen=True)
class LocalFiles:
    files: list[Entry]


@dataclass(frozen=True)
class Current:
    build: str
    remote: str | None = None


def content_hash(files: Iterable[Entry], signatures: Mapping[str, str], is_sample: bool) -> str:
    return fingerprint([(file.path, file.name) for file in files], signatures, is_sample)


def installed_versions() -> dict[str, str]:
    from importlib.metadata import version

    return {name: version(name) for name in ("matchdb-assets", "duckdb")}


def distinct(files: Iterable[Entry]) -> list[Blob]:
    """Equal files are stored, sent and fetched once."""
    return list({file.name: file.blob for file in files}.values())


def checked_build(build: object) -> str:
    if not (isinstance(build, str) and re.fullmatch(BUILD_PATTERN, build, re.ASCII)):
        raise MatchdbError(f"{build!r} is not a build id, which reads like 2026-11-01-67c0bd2f.")
    return build


def manifest_path(workspace: Workspace, build: str) -> Path:
    return workspace.releases / checked_build(build) / "manifest.json"


def builds(workspace: Workspace) -> list[str]:
    return sorted(path.parent.name for path in workspace.releases.glob("*/manifest.json"))


def read_manifest(workspace: Workspace, build: str) -> Manifest:
    path = manifest_path(workspace, build)
    advice = (
        "Restore it from a copy. Or delete it, and releases/current.json if that names this build, "
        "then run `matchdb fetch` or `matchdb release`."
    )
    if not (manifest := read_stamped(path, MANIFEST_FORMAT, Manifest, advice)):
        known = ", ".join(builds(workspace)) or "none"
        raise MatchdbError(f"{workspace.root} has no build {build}. Its builds: {known}.")
    return manifest


def read_previous(workspace: Workspace, manifest: Manifest) -> Manifest | None:
    is_here = manifest.previous in builds(workspace)
    return read_manifest(workspace, manifest.previous) if manifest.previous and is_here else None


def write_manifest(workspace: Workspace, manifest: Manifest) -> None:
    write_stamped(manifest_path(workspace, manifest.build), MANIFEST_FORMAT, asdict(manifest))


def read_local_files(workspace: Workspace, build: str) -> list[Entry]:
    """The build's unpublished files, such as the ledger: none if it was fetched."""
    path = manifest_path(workspace, build).with_name("local.json")
    local = read_stamped(path, LOCAL_FORMAT, LocalFiles, "Delete it, and run `matchdb release`.")
    return local.files if local else []


def write_local_files(workspace: Workspace, build: str, files: list[Entry]) -> None:
    path = manifest_path(workspace, build).with_name("local.json")
    write_stamped(path, LOCAL_FORMAT, asdict(LocalFiles(files)))


def _pointer(workspace: Workspace) -> Current | None:
    advice = "Delete it, then run `matchdb fetch` or `matchdb release`."
    return read_stamped(workspace.releases / "current.json", POINTER_FORMAT, Current, advice)


def current_build(workspace: Workspace) -> str | None:
    return pointer.build if (pointer := _pointer(workspace)) else None


def last_remote(workspace: Workspace) -> str | None:
    """The remote that was last fetched from."""
    return pointer.remote if (pointer := _pointer(workspace)) else None


def point_at(workspace: Workspace, build: str, remote: str | None = None) -> None:
    pointer = Current(build, remote or last_remote(workspace))
    write_stamped(workspace.releases / "current.json", POINTER_FORMAT, asdict(pointer))
