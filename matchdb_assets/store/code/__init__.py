"""The hash of some values and of the code behind them.

Plain data count by value, a path by what its file says, and a dataclass by the fields that it
compares, less `Prose`. A function or class of ours counts by the `statements` that it reaches.
"""

import dataclasses
import inspect
from collections.abc import Collection, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from matchdb_assets.core.files import read_code
from matchdb_assets.core.fingerprint import fingerprint
from matchdb_assets.core.prose import Prose
from matchdb_assets.store.code.package import remembered
from matchdb_assets.store.code.package import version as package_version
from matchdb_assets.store.code.statements import (
    EVERY_NAME,
    Name,
    file_meaning,
    is_ours,
    reached_from,
)

__all__ = ["Code", "code_of", "package_version"]


class Code(NamedTuple):
    digest: str
    # The modules that it imports, some of them only once it runs.
    imports: Collection[str]


def code_of(*values: object) -> Code:
    names: set[Name] = set()
    data = [*_parts(values, names)]
    digest, imports = remembered(repr(sorted(names)), partial(reached_from, names))
    return Code(fingerprint(data, digest), imports)


def _parts(value: Any, names: set[Name]) -> Iterator[object]:
    """The value as JSON. Its functions and classes are added to `names`."""
    inner: Collection[object] = ()
    match value:
        case None | bool() | int() | float() | str():
            yield value
        case Path():
            yield file_meaning(value.name, read_code(value))
        case list() | tuple():
            inner = value
        case Mapping():
            inner = value.items()
        case partial():
            inner = [value.func, value.args, value.keywords]
        case _ if inspect.isfunction(value := inspect.unwrap(value)) or isinstance(value, type):
            outermost = value.__qualname__.partition(".")[0]
            names.add((value.__module__, outermost if outermost.isidentifier() else EVERY_NAME))
            if inspect.isfunction(value) and is_ours(value.__module__):
                inner = [cell.cell_contents for cell in value.__closure__ or ()]
            yield value.__qualname__
        case _:
            fields = [f.name for f in dataclasses.fields(value) if f.compare and f.type != Prose]
            inner = [type(value), *(getattr(value, name) for name in fields)]
    if inner:
        yield [[*_parts(each, names)] for each in inner]
