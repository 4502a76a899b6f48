"""What a maintainer reads before publishing: every check of the candidate, and what it changes."""

from dataclasses import dataclass, replace

from matchdb_assets.release import manifest as manifests
from matchdb_assets.release.assembly import candidate
from matchdb_assets.release.catalog import all_tables
from matchdb_assets.release.changes import Changes, compare
from matchdb_assets.release.documents import write_notes
from matchdb_assets.release.manifest import ListedCheck
from matchdb_assets.release.notes import notes
from matchdb_assets.release.reading import Release
from matchdb_assets.store import graph
from matchdb_assets.store.builder import Builder
from matchdb_assets.workspace import Workspace


@dataclass(frozen=True)
class Review:
    # None until the candidate has become the current release.
    build: str | None
    # Failures first, then accepted moves, then the gates, then the rest in the pipeline's order.
    checks: list[ListedCheck]
    # Partitions that the release has not reached. Their older results are left out.
    n_waiting: int
    changes: Changes
    notes: str

    @property
    def blockers(self) -> list[ListedCheck]:
        return [check for check in self.checks if check["is_blocking"] and not check["passed"]]

    @property
    def verdict(self) -> str:
        if self.build:
            return f"{self.build} passed its checks, and may be published."
        if self.blockers:
            return f"Stopped by {', '.join(dict.fromkeys(c['name'] for c in self.blockers))}."
        return "Not released yet. Launch the release job."


def measures(check: ListedCheck) -> dict[str, int | float]:
    """A check's figures, other than the count that every check of rows has."""
    return {name: value for name, value in check["figures"].items() if name != "offending_rows"}


def review(workspace: Workspace, is_released: bool = False) -> Review:
    """`is_released` spares the search for stale partitions, when a release has just found none."""
    builder, current = Builder(workspace), manifests.current_build(workspace)
    stale = [] if is_released else list(graph.stale(builder, list(all_tables().values())))
    waiting = {(s.asset, s.partition) for s in stale if not s.reason.startswith("checks")}
    manifest = candidate(builder)
    build = current if current and current[-8:] == manifest.build[-8:] and not stale else None
    if build:
        manifest = manifests.read_manifest(workspace, build)
    checks = [c for c in manifest.checks if (c["asset"], c["partition"]) not in waiting]
    gates = {name for name, table in all_tables().items() if table.group == "gates"}
    checks.sort(key=lambda c: (c["passed"], not c["accepted"], c["asset"] not in gates))
    previous = manifests.read_previous(workspace, manifest)
    if build:
        text = write_notes(Release(workspace)).read_text(encoding="utf-8")
    else:
        text = notes(workspace, replace(manifest, build="candidate"))
    if waiting:
        text = f"**Only so far: {len(waiting):,} partitions have not been reached.**\n\n{text}"
    return Review(build, checks, len(waiting), compare(previous, manifest), text)
