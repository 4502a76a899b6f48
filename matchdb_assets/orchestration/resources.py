"""The workspace, as runs see it."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import dagster as dg
import duckdb

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.store.builder import Builder
from matchdb_assets.workspace import Workspace


class Store(dg.ConfigurableResource["Store"]):
    """A workspace, of which the run is the only writer."""

    root: str
    # On workers, the process that hands out the steps holds the lock for them.
    is_on_workers: bool = False

    @property
    def workspace(self) -> Workspace:
        return Workspace(self.root)

    def builder(self, run_id: str) -> Builder:
        return Builder(self.workspace, run_id)

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator["Store"]:
        with nullcontext() if self.is_on_workers else self.workspace.locked():
            yield self


@contextmanager
def plain_failures() -> Iterator[None]:
    """Show a user's mistake, or a full disk, as its message."""
    try:
        yield
    except (MatchdbError, OSError, duckdb.IOException) as error:
        raise dg.Failure(str(error), allow_retries=False) from error
