"""JSON values as typed ones. pydantic could do this, but takes longer to load than a lookup."""

import reprlib
from collections.abc import Callable
from dataclasses import MISSING, fields, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin, get_type_hints

Reader = Callable[[Any], Any]

WORDS = {
    str: "text",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    NoneType: "null",
    list: "a list",
    dict: "an object",
}


class ShapeError(ValueError):
    def __init__(self, fault: str, *place: object) -> None:
        self.fault, self.place = fault, place

    def __str__(self) -> str:
        return f"{'.'.join(map(str, self.place)) or 'it'} {self.fault}"


@cache
def reader(shape: Any, skips_unknown: bool) -> Reader:
    """A function that makes a `shape` of a JSON value, or raises `ShapeError`.

    `Annotated[dict, SomeDataclass]` stays a dict, which must have at least that class's fields.
    """
    origin, parts = get_origin(shape), get_args(shape)
    if shape is Any:
        return lambda value: value
    if origin is Annotated:
        check = reader(parts[1], True)
        return lambda value: check(value) and value
    if isinstance(shape, type) and is_dataclass(shape):
        return _dataclass(shape, skips_unknown)
    if origin is dict:
        each = reader(parts[1], skips_unknown)
        return lambda value: {k: _at(k, each, v) for k, v in _of((dict,), value).items()}
    if origin in (list, tuple):
        each = reader(parts[0], skips_unknown)
        return lambda value: origin(_at(n, each, v) for n, v in enumerate(_of((list,), value)))
    kinds = parts if origin in (Union, UnionType) else (shape,)
    if set(kinds) <= WORDS.keys():
        return lambda value: _of(kinds, value)
    [optional] = [reader(kind, skips_unknown) for kind in kinds if kind is not NoneType]
    return lambda value: None if value is None else optional(value)


def _dataclass(shape: Any, skips_unknown: bool) -> Reader:
    hints = get_type_hints(shape, include_extras=True)
    readers = {name: reader(hint, skips_unknown) for name, hint in hints.items()}
    required = {f.name for f in fields(shape) if f.default is f.default_factory is MISSING}

    def read(value: Any) -> Any:
        given = _of((dict,), value)
        if missing := required - given.keys():
            raise ShapeError("is missing", min(missing))
        if not skips_unknown and (unknown := given.keys() - readers.keys()):
            raise ShapeError("is not a known field", min(unknown))
        return shape(**{k: _at(k, readers[k], v) for k, v in given.items() if k in readers})

    return read


def _of(kinds: tuple[type, ...], value: Any) -> Any:
    if type(value) in kinds or (type(value) is int and float in kinds):
        return value
    wanted = " or ".join(WORDS[kind] for kind in kinds)
    raise ShapeError(f"should be {wanted}, not {reprlib.repr(value)}")


def _at(key: object, read: Reader, value: Any) -> Any:
    try:
        return read(value)
    except ShapeError as error:
        raise ShapeError(error.fault, key, *error.place) from None
