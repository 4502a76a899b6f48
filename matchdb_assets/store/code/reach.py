"""Following some values to all the functions, constants and files of ours that they reach.

A function reaches what it names, also through an import in its body. A class's method, and a
declaration's field, count once some reached code reads an attribute of that name. A module's
constant counts by its value, so it does not matter how that was worked out.
"""

import dataclasses
import importlib
import inspect
import re
import sys
from collections.abc import Collection, Iterator, Mapping, Set
from contextlib import suppress
from enum import Enum
from functools import cached_property, partial
from pathlib import Path
from struct import Struct
from types import BuiltinFunctionType, FunctionType, MethodType, ModuleType
from typing import Any

from matchdb_assets.core.discovery import declared_in
from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.core.fingerprint import fingerprint
from matchdb_assets.store.code.meaning import (
    Meaning,
    Mention,
    definition_meaning,
    file_meaning,
    text_meaning,
)

# Fields that are written for people.
PROSE = {"description", "grain", "meaning", "publisher"}
# A larger collection is a list of words, which has no order and is not worth following.
MANY_ENTRIES = 1000


@dataclasses.dataclass(frozen=True)
class Code:
    digest: str
    # The modules that it imports only when it runs.
    late_imports: frozenset[str]
    # The types of its values that count only by their type, such as a lock. A test lists them.
    opaque: frozenset[str]


def code_of(*values: object, leaving_out: Collection[object] = ()) -> Code:
    """The meaning of `values` and of all that they reach, but for the functions `leaving_out`."""
    return _Walk(leaving_out).code_of(values)


def members(cls: type) -> list[object]:
    """A class with all its methods, for one whose callers are not followed."""
    return [cls, *(member for name, member in vars(cls).items() if not name.startswith("__"))]


def _spelled(entry: object) -> str:
    if isinstance(entry, str):
        return entry
    if isinstance(entry, tuple):
        return repr([*map(_spelled, entry)])
    return repr(sorted(map(_spelled, entry)) if isinstance(entry, set | frozenset) else entry)


def _is_ours(thing: Any) -> bool:
    module = thing.__name__ if isinstance(thing, ModuleType) else thing.__module__
    return (module or "").startswith("matchdb_assets")


class _Walk:
    def __init__(self, leaving_out: Collection[object]) -> None:
        # Each object is kept, so that its id is not used again.
        self._places: dict[int, tuple[int, object]] = {id(f): (-1, f) for f in leaving_out}
        self._parts: list[object] = []
        self._attributes: set[str] = set()
        self._late_imports: set[str] = set()
        self._opaque: set[str] = set()
        # Methods and fields that nothing has read yet: the owner's place, the name, the value.
        self._unread: list[tuple[int, str, object]] = []

    def code_of(self, values: object) -> Code:
        self._parts.append(self._value(values))
        while read := [member for member in self._unread if member[1] in self._attributes]:
            self._unread = [member for member in self._unread if member[1] not in self._attributes]
            self._parts += [(place, name, self._value(value)) for place, name, value in read]
        return Code(
            fingerprint(self._parts), frozenset(self._late_imports), frozenset(self._opaque)
        )

    def _value(self, value: Any) -> object:
        match value:
            case Enum():
                return [value.name, self._value(value.value)]
            case str():
                return text_meaning(value)
            case None | bool() | int() | float():
                return value
            case Path():
                return [file_meaning(file) for file in _data_files(value)]
            case Set() | Mapping() if len(value) > MANY_ENTRIES:
                entries = value.items() if isinstance(value, Mapping) else value
                return fingerprint(sorted(map(_spelled, entries)))
            case Mapping():
                return [[self._value(key), self._value(each)] for key, each in value.items()]
            case Set():
                return [self._value(each) for each in sorted(value, key=repr)]
            case list() | tuple():
                return [self._value(type(value)), *map(self._value, value)]
            case re.Pattern():
                return [repr(value.pattern), value.flags]
            case partial():
                return self._value([value.func, value.args, value.keywords])
            case MethodType():
                return self._value([value.__func__, value.__self__])
            case property():
                return self._value([value.fget, value.fset])
            case cached_property():
                return self._value(value.func)
            case Struct():
                return value.format
            case BuiltinFunctionType():
                return [value.__qualname__, self._value(value.__self__)]
            case ModuleType():
                return value.__name__
            case _ if not isinstance(value, type) and hasattr(value, "__wrapped__"):
                return self._value(value.__wrapped__)
            case FunctionType() | type() if not _is_ours(value):
                return value.__qualname__
            case _ if isinstance(value, FunctionType | type) or _is_ours(type(value)):
                return self._place(value)
            case _ if hasattr(value, "tolist"):
                return repr(value.tolist())
        # A representation in angle brackets holds an address or a passing state.
        if (text := repr(value)).startswith("<"):
            self._opaque.add(text := type(value).__name__)
        return text

    def _place(self, thing: Any) -> int:
        """Describe a function, class or instance of ours once. It is then known by its place."""
        if id(thing) not in self._places:
            self._places[id(thing)] = (place := len(self._places)), thing
            if isinstance(thing, FunctionType):
                self._parts.append(self._function(thing))
            elif isinstance(thing, type):
                self._parts.append(self._class(thing, place))
            else:
                self._parts.append(self._instance(thing, place))
        return self._places[id(thing)][0]

    def _function(self, function: FunctionType) -> object:
        code, enclosed = function.__code__, {}
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            with suppress(ValueError):
                enclosed[name] = cell.cell_contents
        if code.co_filename.startswith("<"):
            return None  # Generated, as a dataclass's __init__ is.
        # Python 3.11 gives a comprehension a scope, and later versions do not.
        name = re.sub(r"<(\w+comp|genexpr)>\.", "", code.co_qualname)
        parts = [self._value([enclosed, function.__defaults__, function.__kwdefaults__])]
        if function.__globals__.get("declared_in") is declared_in and not code.co_argcount:
            parts.append(self._value(function() if "declared_in" in code.co_names else None))
        return [parts, self._definition(code.co_filename, name, function.__globals__)]

    def _class(self, cls: type, place: int) -> object:
        # A library's base class may call any method.
        is_extension = any(not _is_ours(base) and base is not object for base in cls.__mro__)
        for name, member in vars(cls).items():
            if inspect.isroutine(member) or isinstance(member, property | cached_property):
                self._unread.append((place, name, member))
                self._attributes |= {name} if is_extension or name.startswith("__") else set()
        module = vars(sys.modules[cls.__module__])
        return self._definition(module["__file__"], cls.__qualname__, module)

    def _instance(self, thing: Any, place: int) -> object:
        if not dataclasses.is_dataclass(thing):
            return self._value([type(thing), vars(thing)])
        names = [each.name for each in dataclasses.fields(thing) if each.name not in PROSE]
        fields = {name: getattr(thing, name) for name in names}
        # A declaration, such as a table or a source, has an identity; a plain value has none.
        if type(thing).__eq__ is object.__eq__:
            self._unread += [(place, name, value) for name, value in fields.items()]
            return self._value(type(thing))
        return self._value([type(thing), fields])

    def _definition(self, file: str, name: str, scope: Mapping[str, Any]) -> object:
        return self._meant(definition_meaning(file, name), scope)

    def _meant(self, meaning: Meaning, scope: Mapping[str, Any]) -> object:
        imported = {}
        self._attributes |= meaning.attributes
        for local, (module, member) in meaning.imports.items():
            self._late_imports.add(module)
            if module.startswith("matchdb_assets"):
                imported[local] = _imported(module, member)
        named = (_named(mention, imported, scope) for mention in meaning.mentions)
        parts = [meaning.digest, *(self._value(value) for values in named for value in values)]
        return parts + [
            self._meant(arguments, scope)
            for exception, arguments in meaning.raised.items()
            if any(map(_carries_data, _named(exception, imported, scope)))
        ]


def _carries_data(raised: object) -> bool:
    """An exception of ours that is not for a user to read may be caught, and become a row."""
    return isinstance(raised, type) and _is_ours(raised) and not issubclass(raised, MatchdbError)


def _imported(module: str, member: str | None) -> object:
    found = importlib.import_module(module)
    if member and not hasattr(found, member):
        return importlib.import_module(f"{module}.{member}")
    return getattr(found, member) if member else found


def _named(
    mention: Mention, imported: Mapping[str, Any], scope: Mapping[str, Any]
) -> Iterator[Any]:
    """What a name outside the function stands for, if anything."""
    name, *rest = mention.names
    if name not in imported and name not in scope:
        return
    value = imported[name] if name in imported else scope[name]
    while rest and isinstance(value, ModuleType) and _is_ours(value):
        value = getattr(value, name := rest.pop(0), None)
    if name == "__file__":
        value = Path(str(value)).parent
    if isinstance(value, Path) and "parent" in rest:
        yield value.parent
    elif isinstance(value, Path) and mention.pattern:
        yield from sorted(path for path in value.glob(mention.pattern) if _is_data(path))
    elif not (name.islower() and isinstance(value, dict | list | set)):
        yield value  # Constants are in capitals. Any other collection holds a passing state.


def _data_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path] if path.exists() else []
    return [file for each in sorted(path.iterdir()) if _is_data(each) for file in _data_files(each)]


def _is_data(path: Path) -> bool:
    is_python = path.suffix == ".py" or (path / "__init__.py").exists()
    return not (is_python or path.name.startswith((".", "__")))
