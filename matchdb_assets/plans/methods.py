"""Methods: the classes that configure steps, and the names that documents call them by."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Generic, Self, TypeVar

import duckdb
from pydantic import BaseModel, ConfigDict, ValidationError

from matchdb_assets.plans.errors import PlanError
from matchdb_assets.plans.expressions import is_repeatable, with_quotes
from matchdb_assets.store.code import package_version

T = TypeVar("T")

_RESOURCE = object()

FromResources = Annotated[T, _RESOURCE]
"""Marks a field, such as a client, that is neither fingerprinted nor written to documents."""


@dataclass(frozen=True)
class Resource(Generic[T]):
    """A client or a frame, and the name that stands for it in a document."""

    name: str
    value: T


class Method(BaseModel):
    """Settings are fields. A class of your own is cached once it declares an integer `version`."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", arbitrary_types_allowed=True, defer_build=True
    )

    version: ClassVar[int | None] = None

    @classmethod
    def is_built_in(cls) -> bool:
        return cls.__module__.startswith(f"{__package__}.")

    @classmethod
    def resource_fields(cls) -> set[str]:
        return {name for name, field in cls.model_fields.items() if _RESOURCE in field.metadata}

    def settings(self) -> dict[str, Any]:
        """The fields that are not resources, as JSON values."""
        return self.model_dump(mode="json", exclude=self.resource_fields())

    def expressions(self) -> list[str]:
        """The SQL in the settings. If any of it is volatile, the step refreshes."""
        return []

    def quoting(self, columns: list[str]) -> Self:
        """The method, with quotes put around those of these columns that its SQL has bare."""
        quoted = {sql: with_quotes(sql, columns) for sql in self.expressions()}
        if all(sql == new for sql, new in quoted.items()):
            return self
        return self.model_validate(_replaced(dict(self), quoted))

    def signature(self) -> object:
        """Whatever else the output depends on, such as a library's version, as a JSON value."""
        return None

    def identity(self) -> object | None:
        """What goes into the fingerprint, or None if the output cannot be cached."""
        cls = type(self)
        code: object = vars(cls).get("version")  # A subclass may not rest on its parent's.
        if cls.is_built_in():
            code = "built in"
        signature = self.signature()
        if code is None or not all([is_repeatable(sql) for sql in self.expressions()]):  # noqa: C419
            return None
        # The order of settings can decide the order of columns, which sorted keys would hide.
        settings = self.model_dump_json(exclude=self.resource_fields())
        return [engine_identity(), cls.__module__, cls.__name__, code, settings, signature]


def _replaced(value: Any, texts: Mapping[str, str]) -> Any:
    match value:
        case str():
            return texts.get(value, value)
        case dict() | BaseModel():
            return {key: _replaced(each, texts) for key, each in dict(value).items()}
        case list():
            return [_replaced(each, texts) for each in value]
    return value


def engine_identity() -> tuple[str, str]:
    return duckdb.__version__, package_version()


_registered: dict[tuple[str, str], type[Method]] = {}


def register(role: str, cls: type[Method], *bases: type[Method]) -> None:
    if not (isinstance(cls, type) and issubclass(cls, bases)):
        raise PlanError(
            f"{cls!r} is not a subclass of {' or '.join(base.__name__ for base in bases)}."
        )
    current = _registered.get((role, cls.__name__), cls)
    if current is not cls and current.is_built_in():
        raise PlanError(f"{cls.__name__} is the name of a built-in {role}. Rename the class.")
    _registered[role, cls.__name__] = cls


def configure(
    role: str,
    base: type,
    cls: type[Method] | str,
    settings: Mapping[str, Any] | None,
    resources: Mapping[str, Any] | None,
) -> Method:
    """A method built from its class, or registered name, and a private copy of its settings."""
    found = _registered.get((role, cls)) if isinstance(cls, str) else cls
    if found is None:
        known = sorted(name for kind, name in _registered if kind == role)
        raise PlanError(
            f"No {role} class is registered as {cls!r}. Call add_{role}_class first, "
            f"or choose among {known}."
        )
    if not (isinstance(found, type) and issubclass(found, base)):
        name = getattr(found, "__name__", repr(found))
        raise PlanError(f"This step takes a {base.__name__} class, which {name} is not.")
    settings, resources = dict(settings or {}), dict(resources or {})
    allowed = found.resource_fields()
    if misplaced := (settings.keys() & allowed) | (resources.keys() - allowed):
        raise PlanError(
            f"{found.__name__}: {sorted(misplaced)} is in the wrong place. Its resources are "
            f"{sorted(allowed)}; its other fields are settings."
        )
    values = {k: v.value if isinstance(v, Resource) else v for k, v in resources.items()}
    try:
        return found(**copy.deepcopy(settings), **values)
    except ValidationError as error:
        faults = [f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()]
        raise PlanError(f"{found.__name__}: {'; '.join(faults)}.") from None
