"""A release's files in a workspace."""

import shlex
from collections.abc import Iterable
from pathlib import Path

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.manifests import (
    FAMILY_TABLES,
    Entry,
    current_build,
    lacking,
    last_remote,
    other_normalizer,
    read_local_files,
    read_manifest,
)
from matchdb_assets.release.migration import lacks, schema_of
from matchdb_assets.store.objects import Objects
from matchdb_assets.workspace import Workspace


class NotHereError(MatchdbError):
    """The release has the table, and this workspace lacks its files."""


class NoFamiliesError(NotHereError):
    """`setup` has left the table for later, with the families."""


class Release:
    """The workspace's current release, or the build named."""

    def __init__(self, workspace: Workspace, build: str | None = None) -> None:
        if not (build := build or current_build(workspace)):
            raise MatchdbError(
                f"{workspace.root} has no release yet. Run `matchdb setup`, which makes one from "
                "the IRS's files."
            )
        self.workspace, self.build = workspace, build
        self.manifest = read_manifest(workspace, build)
        self.schema = schema_of(self.manifest)
        local = read_local_files(workspace, build)
        self.was_built_here = bool(local)
        self.all_entries = [*self.manifest.files, *local]
        self.objects = Objects(workspace)

    def entries(self, table: str, partition: str | None = None) -> list[Entry]:
        found = self._listed(table, partition)
        if not found and table in self.manifest.left_for_later:
            left = (
                f"`matchdb setup` left {' of '.join(filter(None, [table, partition]))} for later."
            )
            if table in FAMILY_TABLES:
                raise NoFamiliesError(f"{left} `matchdb setup --families` makes a release with it.")
            raise NotHereError(f"{left} Run `matchdb release` to build it.")
        return found

    def why_lacking(self, tables: Iterable[str]) -> str | None:
        """What to tell a user who asks for stored tables of which one is newer than the release."""
        for table in (table for table in sorted(tables) if lacks(self.manifest, table)):
            return f"{self.build} is older than the table {table}. {self._how_to_rekey}"
        return None

    @property
    def not_checked(self) -> list[str]:
        return lacking.not_checked(self.manifest)

    def is_here(self, entry: Entry) -> bool:
        return self.objects.is_intact(entry.blob)

    def has(self, table: str | None = None, partition: str | None = None) -> bool:
        """Whether the release has files of that table and partition, and they are all here."""
        found = self._listed(table, partition)
        return bool(found) and all(map(self.is_here, found))

    @property
    def editions_here(self) -> list[str]:
        """Editions share files, so one that was never fetched can have some."""
        return [label for label in self.manifest.references if self.has(partition=label)]

    def path(self, entry: Entry) -> Path:
        if self.is_here(entry):
            return self.objects.path(entry.blob)
        remote = shlex.quote(last_remote(self.workspace) or "REMOTE")
        is_edition = entry.partition in self.manifest.references
        part = f"--reference {entry.partition}" if is_edition else "--tranches"
        origin = self.manifest.rekeyed_from
        fetch = f"matchdb fetch --remote {remote} --build {origin or self.build} {part}"
        fetch += " && matchdb rekey" if origin else ""
        cure = "matchdb release" if self.was_built_here else fetch
        raise NotHereError(f"{entry.path} of {self.build} is missing or damaged. Run `{cure}`.")

    def files(self, table: str, partition: str) -> dict[str, Path]:
        """A partition's files by label, each found whole."""
        if lack := self.why_lacking([table]):
            raise NotHereError(lack)
        entries = self.entries(table, partition)
        if self.manifest.rekeyed_from and partition in self.manifest.references and not entries:
            raise NotHereError(
                f"{partition} was not here when {self.build} was rekeyed. "
                f"Run `matchdb fetch --reference {partition} && matchdb rekey`."
            )
        return {entry.label: self.path(entry) for entry in entries}

    def require_installed_normalizer(self) -> None:
        """Keys made by other rules would fail to match, with no error to show for it."""
        if other := other_normalizer(self.manifest):
            raise MatchdbError(f"{other} {self._how_to_rekey}")

    def _listed(self, table: str | None, partition: str | None) -> list[Entry]:
        of_table = (entry for entry in self.all_entries if table in (None, entry.table))
        return [entry for entry in of_table if partition in (None, entry.partition)]

    @property
    def _how_to_rekey(self) -> str:
        return f"Run `matchdb {'normalizer adopt' if self.was_built_here else 'rekey'}`."
