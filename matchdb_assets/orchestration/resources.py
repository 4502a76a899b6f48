"""The workspace, as runs see it, and the names that it has in Dagster."""

from collections.abc import Iterator
from contextlib import contextmanager

import dagster as dg
from pydantic import PrivateAttr

from matchdb_assets.orchestration.history import History
from matchdb_assets.releasing.running import PLAIN_ERRORS
from matchdb_assets.store.partitioning import Partitioning
from matchdb_assets.workspace import Workspace

# On every run that uses a workspace, which tells it from the other runs of an instance.
RUN_TAG = "matchdb/key_prefix"


class WorkspaceResource(dg.ConfigurableResource["WorkspaceResource"]):
    """A workspace, of which the run is the only writer."""

    root: str
    key_prefix: str = ""
    _history: History | None = PrivateAttr(default=None)

    @property
    def workspace(self) -> Workspace:
        return Workspace(self.root)

    @property
    def run_tags(self) -> dict[str, str]:
        return {RUN_TAG: self.key_prefix or "none"}

    def history(self, instance: dg.DagsterInstance) -> History:
        """The steps of a run share one, while they hold the lock."""
        return self._history or History(instance)

    def key(self, *path: str) -> dg.AssetKey:
        return dg.AssetKey([self.key_prefix, *path] if self.key_prefix else path)

    def named(self, name: str) -> str:
        """The name of a job, step, sensor, group or set of partitions."""
        return f"{self.key_prefix}_{name}" if self.key_prefix else name

    def job(self, name: str, step: dg.OpDefinition, description: str) -> dg.JobDefinition:
        @dg.job(
            name=self.named(name),
            description=description,
            executor_def=dg.in_process_executor,
            resource_defs={"matchdb": self},
            tags=self.run_tags,
        )
        def one_step() -> None:
            step()

        return one_step

    def partitions(self, partitioning: Partitioning) -> dg.PartitionsDefinition[str]:
        if callable(partitioning.keys):
            return dg.DynamicPartitionsDefinition(name=self.named(partitioning.name))
        return dg.StaticPartitionsDefinition(list(partitioning.keys))

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator["WorkspaceResource"]:
        if context.instance and context.run:
            context.instance.add_run_tags(context.run.run_id, self.run_tags)
            self._history = History(context.instance)
        with self.workspace.locked():
            yield self


@contextmanager
def plain_failures() -> Iterator[None]:
    """Show a user's mistake, or a full disk, as its message."""
    try:
        yield
    except PLAIN_ERRORS as error:
        raise dg.Failure(str(error), allow_retries=False) from error
