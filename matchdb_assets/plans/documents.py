"""Plans as JSON. A document names clients and frames, and never holds them."""

import json
from collections.abc import Mapping
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from matchdb_assets.core.formats import require_format
from matchdb_assets.plans.errors import PlanError, StepError
from matchdb_assets.plans.methods import Resource
from matchdb_assets.plans.sources import Source
from matchdb_assets.plans.step import Step
from matchdb_assets.plans.steps import Model, Resolver, Transform

FORMAT = "matchdb-plan/1"


class StepNode(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    kind: Literal["source", "transform", "model", "resolver"]
    spec: dict[str, Any]
    inputs: tuple[int, ...] = ()
    resources: dict[str, str] = Field(default_factory=dict)


class PlanDocument(BaseModel):
    """`steps` is the plan's lineage, so an index is a position."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    format: str = FORMAT
    steps: tuple[StepNode, ...] = Field(min_length=1)

    def required_resources(self) -> set[str]:
        return {name for step in self.steps for name in step.resources.values()}


def dump(root: Step, *, indent: int | None = None) -> str:
    positions = {step: position for position, step in enumerate(root.lineage())}
    values: dict[str, object] = {}
    nodes = []
    for step, position in positions.items():
        for field, resource in step.resources.items():
            if not isinstance(resource, Resource):
                advice = f"its {field} has no name. Pass {field}=Resource('a_name', ...)."
                raise StepError(position, step.label, advice)
            if values.setdefault(resource.name, resource.value) is not resource.value:
                cause = f"two different resources are named {resource.name!r}. Rename one."
                raise StepError(position, step.label, cause)
        nodes.append(
            {
                "kind": step.kind,
                "spec": step.spec,
                "inputs": [positions[parent] for parent in step.parents],
                "resources": {field: resource.name for field, resource in step.resources.items()},
            }
        )
    return PlanDocument.model_validate({"steps": nodes}).model_dump_json(indent=indent)


def load(document: str | bytes, resources: Mapping[str, Any] | None = None) -> Step:
    """The last step of a dumped plan. Its SQL will run, so trust it as you would code."""
    try:
        fields = json.loads(document)
        if isinstance(fields, dict):
            require_format(fields.get("format", FORMAT), FORMAT, "The document")
        nodes = PlanDocument.model_validate(fields).steps
    except (json.JSONDecodeError, UnicodeDecodeError, RecursionError, ValidationError) as error:
        raise PlanError(f"This is not a plan document: {error}") from None
    steps: list[Step] = []
    for position, node in enumerate(nodes):
        try:
            steps.append(_build(node, steps, resources or {}))
        except (PlanError, TypeError) as error:
            raise StepError(position, node.kind, str(error)) from error
    return steps[-1]


def _build(node: StepNode, earlier: list[Step], supplied: Mapping[str, Any]) -> Step:
    if missing := sorted(set(node.resources.values()) - supplied.keys()):
        raise PlanError(f"it needs the resource {missing[0]!r}. Pass it to load() in resources.")
    if not all(0 <= position < len(earlier) for position in node.inputs):
        raise PlanError(f"its inputs {list(node.inputs)} are not all earlier steps.")
    counts = {"source": [0], "transform": [1], "model": [1, 2]}.get(node.kind)
    if counts and len(node.inputs) not in counts:
        raise PlanError(f"it cannot have {len(node.inputs)} inputs.")
    resources = {
        field: value if isinstance(value := supplied[name], Resource) else Resource(name, value)
        for field, name in node.resources.items()
    }
    inputs: list[Any] = [earlier[position] for position in node.inputs]
    spec = dict(node.spec)
    if node.kind == "source":
        return Source(**spec, location_resources=resources)
    if node.kind == "transform":
        cls = spec.pop("transformer_class", None)
        return Transform(inputs[0], cls, **spec, transformer_resources=resources)
    if node.kind == "model":
        spec.pop("model_type", None)  # The number of inputs says the same.
        right = inputs[1] if inputs[1:] else None
        return Model(inputs[0], **spec, right=right, model_resources=resources)
    return Resolver(*inputs, **spec, resolver_resources=resources)
