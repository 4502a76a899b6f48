"""The code location that workspace.yaml names."""

import dagster as dg

from matchdb_assets.orchestration.assets import all_assets
from matchdb_assets.orchestration.job import release_job
from matchdb_assets.orchestration.publishing import publishing_definitions
from matchdb_assets.orchestration.recovery import recovery_sensor
from matchdb_assets.orchestration.resources import WorkspaceResource
from matchdb_assets.orchestration.watching import watching_definitions
from matchdb_assets.workspace import Workspace


def definitions_for(workspace: Workspace) -> dg.Definitions:
    release = release_job(str(workspace.root))
    building = dg.Definitions(
        assets=all_assets(),
        jobs=[release],
        sensors=[recovery_sensor(workspace, release)],
        resources={"store": WorkspaceResource(root=str(workspace.root))},
        executor=dg.in_process_executor,
    )
    return dg.Definitions.merge(
        building, watching_definitions(workspace, release), publishing_definitions(workspace)
    )


@dg.definitions
def defs() -> dg.Definitions:
    return definitions_for(Workspace())
