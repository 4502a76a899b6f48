"""A release's manifest, and the pointer to the current one."""

import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path

from typing_extensions import TypedDict

from matchdb_assets import normalizer
from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.core.fingerprint import fingerprint
from matchdb_assets.core.formats import DamagedError, read_stamped, write_stamped
from matchdb_assets.manifests.schema import Schema
from matchdb_assets.store.objects import Blob
from matchdb_assets.workspace import Workspace

MANIFEST_FORMAT = "matchdb-release/3"
POINTER_FORMAT = "matchdb-pointer/1"
LOCAL_FORMAT = "matchdb-local-files/2"
BUILD_PATTERN = r"\d{4}-\d\d-\d\d-[0-9a-f]{8}"
# Only a name of this shape is ever joined to a folder, so no manifest can lead outside one.
OBJECT_PATTERN = r"[0-9a-f]{64}\.[a-z0-9]{1,12}"
# The families, and the keys and counts that they are made from. They decide no match.
FAMILY_TABLES = frozenset(
    {
        *("name_derived", "address_derived", "name_compact", "address_compact"),
        *("stat_name_cell", "stat_token_cell", "stat_cell"),
        *("entity_group", "shared_key", "place", "family"),
    }
)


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


class ListedFile(TypedDict):
    name: str
    # None unless it is the publisher's own address.
    url: str | None
    modified: str | None
    etag: str | None
    size: int
    md5: str


class ListedPin(TypedDict):
    source: str
    version: str
    part: str | None
    pinned_at: str
    files: list[ListedFile]


class ListedCheck(TypedDict):
    """A check's result on one partition, with the digest of the files that it judged."""

    name: str
    asset: str
    partition: str
    digest: str
    fingerprint: str
    passed: bool
    is_blocking: bool
    note: str
    figures: dict[str, int | float]
    rows: list[dict[str, str | None]]
    # The maintainer's reason, when the check failed and was accepted.
    accepted: str | None


@dataclass(frozen=True, kw_only=True)
class Manifest:
    # The first four are set by `identified`.
    build: str = ""
    # Of the published files, the schema, the signatures and `is_sample`. The id ends in its start.
    content_hash: str = ""
    built_at: str = ""
    versions: dict[str, str] = field(default_factory=dict)
    is_sample: bool
    signatures: dict[str, str]
    # Each edition's spec hash.
    references: dict[str, str]
    pins: list[ListedPin]
    checks: list[ListedCheck]
    files: list[Entry]
    # The release that was current when this one was first written.
    previous: str | None = None
    # For a copy whose keys were derived again locally, the published build.
    rekeyed_from: str | None = None
    # See `migration` for a release that has none.
    schema: Schema | None = None
    # For a release by `matchdb setup`, the tables that it lacks, wholly or in part.
    left_for_later: list[str] = field(default_factory=list)

    @property
    def has_families(self) -> bool:
        return "family" not in self.left_for_later

    @property
    def is_consistent(self) -> bool:
        """Whether the build id stands for these very files."""
        found = _content_hash(self)
        return self.content_hash == found and self.build.endswith(found[:8])


@dataclass(frozen=True)
class LocalFiles:
    files: list[Entry]
    # So that a lost entry is noticed.
    digest: str | None = None


@dataclass(frozen=True)
class Current:
    build: str
    remote: str | None = None


def _listed(files: Iterable[Entry]) -> list[tuple[str, str]]:
    return [(file.path, file.name) for file in files]


def _content_hash(manifest: Manifest) -> str:
    schema = [manifest.schema.digest] if manifest.schema else []
    return fingerprint(_listed(manifest.files), manifest.signatures, manifest.is_sample, *schema)


def identified(manifest: Manifest, previous: str | None) -> Manifest:
    """The manifest with the id that its content gives it, as a build made now."""
    now, content_hash = datetime.now(UTC), _content_hash(manifest)
    return replace(
        manifest,
        build=f"{now:%Y-%m-%d}-{content_hash[:8]}",
        content_hash=content_hash,
        built_at=now.isoformat(timespec="seconds"),
        versions=installed_versions(),
        previous=previous,
    )


def object_key(blob: Blob) -> str:
    """A file's path from the root of a workspace or a remote."""
    require_safe_names([blob])
    return f"objects/{blob.name}"


def require_safe_names(blobs: Iterable[Blob]) -> None:
    for blob in blobs:
        if not re.fullmatch(OBJECT_PATTERN, blob.name) or blob.bytes < 0:
            raise MatchdbError(f"The remote names {blob.name!r}, which no matchdb would write.")


def installed_versions() -> dict[str, str]:
    from importlib.metadata import version

    return {name: version(name) for name in ("matchdb-assets", "duckdb")}


def installed_signatures() -> dict[str, str]:
    return asdict(normalizer.signatures())


def other_normalizer(manifest: Manifest) -> str | None:
    """If other rules than the installed ones keyed the release, a sentence that says so."""
    if manifest.signatures == installed_signatures():
        return None
    return (
        f"{manifest.build} was keyed by the normalizer {spelled(manifest.signatures)}, and the "
        f"installed one is {spelled(installed_signatures())}."
    )


def spelled(signatures: dict[str, str]) -> str:
    return " ".join(signatures.values())


def are_twins(build: str | None, other: str | None) -> bool:
    """The same files may have been released, here or by another maintainer, on another day."""
    return bool(build and other and build[-8:] == other[-8:])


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
    if manifest.build != build or not manifest.is_consistent:
        raise DamagedError(f"{path} is damaged (it is not what its build id stands for). {advice}")
    return manifest


def read_current(workspace: Workspace) -> Manifest | None:
    return read_manifest(workspace, build) if (build := current_build(workspace)) else None


def read_previous(workspace: Workspace, manifest: Manifest) -> Manifest | None:
    is_here = manifest.previous in builds(workspace)
    return read_manifest(workspace, manifest.previous) if manifest.previous and is_here else None


def write_manifest(workspace: Workspace, manifest: Manifest) -> None:
    write_stamped(manifest_path(workspace, manifest.build), MANIFEST_FORMAT, asdict(manifest))


def read_local_files(workspace: Workspace, build: str) -> list[Entry]:
    """The build's unpublished files, such as the ledger: none if it was fetched."""
    path = manifest_path(workspace, build).with_name("local.json")
    advice = "Delete it, and run `matchdb release`."
    local = read_stamped(path, LOCAL_FORMAT, LocalFiles, advice)
    if local and local.digest not in (None, fingerprint(_listed(local.files))):
        raise DamagedError(f"{path} is damaged (it has lost or gained a file). {advice}")
    return local.files if local else []


def write_local_files(workspace: Workspace, build: str, files: list[Entry]) -> None:
    path = manifest_path(workspace, build).with_name("local.json")
    write_stamped(path, LOCAL_FORMAT, asdict(LocalFiles(files, fingerprint(_listed(files)))))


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
