"""The workspace, as runs see it."""

from collections.abc import Iterator
from contextlib import contextmanager

import dagster as dg
import duckdb

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.store.builder import Builder
from matchdb_assets.workspace import Workspace


class WorkspaceResource(dg.ConfigurableResource["WorkspaceResource"]):
    """A workspace, of which the run is the only writer."""

    root: str

    @property
    def workspace(self) -> Workspace:
        return Workspace(self.root)

    def builder(self, run_id: str) -> Builder:
        return Builder(self.workspace, run_id)

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator["WorkspaceResource"]:
        with self.workspace.locked():
            yield self


class SharedWorkspaceResource(WorkspaceResource):
    """The workspace on a worker. The process that hands out the steps holds the lock for it."""

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator[WorkspaceResource]:
        yield self


@contextmanager
def plain_failures() -> Iterator[None]:
    """Show a user's mistake, or a full disk, as its message."""
    try:
        yield
    except (MatchdbError, OSError, duckdb.IOException) as error:
        raise dg.Failure(str(error), allow_retries=False) from error
