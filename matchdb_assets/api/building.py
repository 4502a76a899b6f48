"""Building releases, and asking where a workspace stands."""

import logging
from dataclasses import dataclass
from typing import Any

from matchdb_assets.adoption.consent import require_adopted
from matchdb_assets.catalog import all_tables
from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.manifests import ListedCheck, current_build, read_current
from matchdb_assets.release import assembly
from matchdb_assets.releasing import accepting, running, writing
from matchdb_assets.releasing import status as holdings
from matchdb_assets.releasing.overview import overview
from matchdb_assets.releasing.writing import write_release
from matchdb_assets.store import graph
from matchdb_assets.store.builder import Builder
from matchdb_assets.workspace import Folder, Workspace

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Released:
    # None if the release was stopped.
    build: str | None
    # The partitions that this run computed: asset, partition, rows, bytes, and what each cost.
    materialized: list[dict[str, Any]]
    # Every check's result: name, partition, passed, figures, offending rows.
    checks: list[ListedCheck]


class ReleaseError(MatchdbError):
    """The release was stopped. `result` has what was built and checked until then."""

    def __init__(self, message: str, result: Released) -> None:
        super().__init__(message)
        self.result = result


def release(data: Folder = None) -> Released:
    """Build what is stale, check it, and make it the workspace's current release."""
    workspace = Workspace.existing(data)
    writing.require_pins(workspace)
    run_id, failures = _run(workspace)
    builder = Builder(workspace)
    materialized = [
        {"asset": table.name, "partition": partition, "rows": record.rows, "bytes": record.bytes}
        | {"is_update": record.files_before is not None, **record.figures, **record.cost}
        for table, partition, record in assembly.built(builder)
        if record.run == run_id
    ]
    build = None if failures else current_build(workspace)
    result = Released(build, materialized, assembly.check_results(builder))
    if failures:
        raise ReleaseError("\n".join(failures[:3]), result)
    return result


def _run(workspace: Workspace) -> tuple[str | None, list[str]]:
    """Telling Dagster can cost as much as building, so it is left out where nobody would look."""
    with workspace.locked():
        if overview(Builder(workspace)).is_released:
            write_release(workspace)
            return None, []
        if not workspace.has_platform:
            return running.run_release(workspace)
    from matchdb_assets.orchestration.launching import run_release

    return run_release(workspace)


def stale(data: Folder = None) -> list[graph.Stale]:
    """The partitions that a release would look at, and why."""
    workspace = Workspace.existing(data)
    try:
        require_adopted(workspace)
    except MatchdbError as error:
        logger.warning(f"Warning: a release would be refused. {error}")
    return list(graph.stale(Builder(workspace), all_tables().values()))


def unfinished(workspace: Workspace) -> list[graph.Stale]:
    """What is stale, apart from all that `setup` leaves for later if it made the release."""
    if not workspace.has_sources:
        return []
    if (current := read_current(workspace)) and current.left_for_later:
        from matchdb_assets.setting_up import building

        return building.stale(workspace)
    return stale(workspace.root)


def accept(check: str, reason: str, *, data: Folder = None) -> list[str]:
    """Accept a check's present failure, for these exact inputs. Return the partitions accepted."""
    return accepting.accept(Workspace.existing(data), check, reason)


def status(data: Folder = None) -> holdings.Status:
    """The current build and how much of it is here; for a maintainer, also what is stale."""
    workspace = Workspace(data)
    state = holdings.status(workspace)
    if workspace.config_path.exists():
        state["sources"] = workspace.config.sources
        state["n_stale"] = len(unfinished(workspace))
    return state
