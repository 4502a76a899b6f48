"""The current release, as checks see it.

Only checks may read it, and it is no part of their fingerprints: a table that read it would differ
between an update and a clean build, and a release would make its own checks due again.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from matchdb_assets.pins.index import applied_pins, base_version, enabled_sources
from matchdb_assets.release.manifest import Manifest, current_build, read_local_files, read_manifest
from matchdb_assets.store.step import Step
from matchdb_assets.workspace import Workspace


def current_release(workspace: Workspace) -> Manifest | None:
    build = current_build(workspace)
    return read_manifest(workspace, build) if build else None


def candidate_pins(workspace: Workspace) -> list[dict[str, Any]]:
    """The pins being built from, with the fields that a manifest has for them."""
    sources = enabled_sources(workspace)
    return [vars(pin) for source in sources for pin in applied_pins(workspace, source)]


def has_withdrawn_pins(workspace: Workspace, release: Manifest) -> bool:
    """Whether the maintainer has since taken out a pin or a source, which explains any loss."""

    def versions(pins: Iterable[Mapping[str, Any]]) -> set[tuple[str, str, str | None]]:
        return {(pin["source"], base_version(pin["version"]), pin["part"]) for pin in pins}

    return not versions(release.pins) <= versions(candidate_pins(workspace))


def bind_released(step: Step, release: Manifest) -> bool:
    """Make `released` a view of the step's table as that release had it, if it is here."""
    entries = read_local_files(step.workspace, release.build)
    blobs = [entry.blob for entry in entries if entry.table == step.table.name]
    if not blobs or not all(map(step.objects.is_intact, blobs)):
        return False
    rows = step.table.input().select([step.objects.path(blob) for blob in blobs])
    step.con.execute(f"CREATE OR REPLACE TEMP VIEW released AS {rows}")
    return True
