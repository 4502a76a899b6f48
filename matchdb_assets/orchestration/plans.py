"""An entity-resolution plan as Dagster assets."""

import os
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import dagster as dg

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.core.fingerprint import fingerprint
from matchdb_assets.plans import (
    DuckDBStore,
    PlanError,
    Resolver,
    Source,
    Step,
    collect_steps,
    rebuilt,
)


def plan_assets(
    plan: Step, name: str, store: DuckDBStore | str | os.PathLike[str], label: str | None = None
) -> dg.AssetsDefinition:
    """An asset for each step, in the group `name`. A step's fingerprint is its data version.

    Each run reads the sources afresh and computes only what the store lacks. With `label`, it
    also publishes the plan's output under that label.
    """
    if label and not isinstance(plan, Resolver):
        raise PlanError(f"Only a resolver can be published, and this plan ends in a {plan.kind}.")
    home = store if isinstance(store, DuckDBStore) else DuckDBStore(store)
    keys = {
        step: dg.AssetKey([name, f"{i}_{step.name if isinstance(step, Source) else step.kind}"])
        for i, step in enumerate(plan.lineage())
    }
    specs = [
        dg.AssetSpec(
            key,
            deps={keys[parent] for parent in step.parents},
            description=step.label,
            group_name=name,
            kinds={"duckdb"},
            code_version=fingerprint(step.spec)[:16],
            metadata={"settings": dg.MetadataValue.json(step.spec)},
            skippable=True,
        )
        for step, key in keys.items()
    ]

    # One op for all steps, so that a run reads each source once and has the store to itself.
    @dg.multi_asset(name=name, specs=specs, can_subset=True)
    def assets(context: dg.AssetExecutionContext) -> Iterator[dg.MaterializeResult[Any]]:
        fresh = dict(zip(rebuilt(plan), keys.values(), strict=True))
        wanted = {step: key for step, key in fresh.items() if key in context.selected_asset_keys}
        try:
            while wanted:
                with closing(collect_steps(list(wanted)[-1], home, interactive=False)) as finished:
                    for step, state in finished:
                        if key := wanted.pop(step, None):
                            if label and key == keys[plan]:
                                home.publish(label, step.stored()[1].fingerprint, overwrite=True)
                            yield _result(key, step, state.name.lower())
        except MatchdbError as error:
            raise dg.Failure(str(error)) from error
        finally:
            if home.path:
                home.close()

    return assets


def _result(key: dg.AssetKey, step: Step, state: str) -> dg.MaterializeResult[Any]:
    store, artifact = step.stored()
    rows = store.query(f"SELECT count(*) FROM ({artifact.query})")[0][0].as_py()
    return dg.MaterializeResult(
        asset_key=key,
        data_version=dg.DataVersion(artifact.fingerprint),
        metadata={"dagster/row_count": rows, "state": state, "store": store.location},
    )
