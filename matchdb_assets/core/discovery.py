"""Finding declarations, so that adding one needs no edit elsewhere."""

import importlib
import pkgutil
from typing import TypeVar

T = TypeVar("T")


def declared_in(name: str, kind: type[T]) -> list[T]:
    """The module-level values of `kind`, alone or in tuples, in a module or a package."""
    modules = [importlib.import_module(name)]
    for found in pkgutil.walk_packages(getattr(modules[0], "__path__", []), f"{name}."):
        modules.append(importlib.import_module(found.name))
    values = [
        each
        for module in modules
        for value in vars(module).values()
        for each in (value if isinstance(value, tuple) else [value])
    ]
    return list(dict.fromkeys(value for value in values if isinstance(value, kind)))
