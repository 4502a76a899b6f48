"""The code location that workspace.yaml names."""

import dagster as dg

from matchdb_assets.orchestration.assets import all_assets
from matchdb_assets.orchestration.job import release_job
from matchdb_assets.orchestration.resources import Store
from matchdb_assets.workspace import Workspace


def definitions_for(workspace: Workspace) -> dg.Definitions:
    store = Store(root=str(workspace.root))
    return dg.Definitions(
        assets=all_assets(),
        jobs=[release_job(store)],
        resources={"store": store},
        executor=dg.in_process_executor,
    )


@dg.definitions
def defs() -> dg.Definitions:
    return definitions_for(Workspace())
