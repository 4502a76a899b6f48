"""Finding a list's header row, and the columns that a command needs."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from statistics import mode
from typing import NamedTuple

import pyarrow as pa

from matchdb_assets.core.errors import MatchdbError

HEAD_ROWS = 100
NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
WORDS = re.compile(r"(?!(true|false|yes|no|n/?a)$).*[^\W\d_]{2}", re.IGNORECASE)
NO_HEADER = "it has no header row. A list needs one that names its columns."


class Header(NamedTuple):
    row: int
    known_names: int
    is_certain: bool = False


def header_key(header: str) -> str:
    """A header without case, spacing or punctuation."""
    return NOT_ALPHANUMERIC.sub("", header.casefold())


def holds_names(column: pa.ChunkedArray) -> bool:
    """Whether most values are words. A column headed "Officer" may hold ticks or codes instead."""
    values = [str(value).strip() for value in column.drop_null()[:1000].to_pylist()]
    return 2 * sum(map(bool, map(WORDS.match, values))) > sum(map(bool, values))


def quoted(names: Iterable[str]) -> str:
    return ", ".join(repr(name[:60]) for name in names)


def find_header(head: Sequence[Sequence[str]], expect: Collection[str]) -> Header | None:
    """The row with most expected names, else the first that is about as wide as the table."""
    known = set(map(header_key, expect)) - {""}
    top = known.intersection(map(header_key, head[0])) if head else set()
    if len(top) > 4:
        return Header(0, len(top), is_certain=True)
    widths = [sum(bool(cell.strip()) for cell in row) for row in head]
    if not any(widths):
        return None
    widest = max(widths)
    usual = mode(len(row) for row in reversed(head) if row)
    candidates = []
    widest_above = 0
    for number, (row, width) in enumerate(zip(head, widths, strict=True)):
        names = len(known.intersection(map(header_key, row)))
        # One known word proves little: inside a table it may be a value, such as "Organization".
        if names > 1 or width > widest_above:
            is_title = all(len(each) < usual for each in head[number : number + 2])
            candidates.append((names, 2 * width > widest, not is_title, -number))
        widest_above = max(widest_above, width) if width else 0
    names, *_, negated_row = max(candidates)
    return Header(-negated_row, names)


def distinct_names(headers: Sequence[str]) -> list[str]:
    """Name blank headers by position and number repeats, leaving every other header as it is."""
    taken = set(map(header_key, headers))
    names: dict[str, None] = {}
    for position, header in enumerate(headers, 1):
        name = base = header or f"column {position}"
        repeat = 1
        while name in names or (name != header and header_key(name) in taken):
            repeat += 1
            name = f"{base} ({repeat})"
        names[name] = None
    return list(names)


def find_columns(
    headers: Iterable[str],
    wanted: Mapping[str, Sequence[str]],
    *,
    given: Mapping[str, str] | None = None,
    required: Collection[str] = (),
) -> dict[str, str]:
    """Map each field to its header. A field that is absent and not required is left out.

    `wanted` lists the spellings of each field, and `given` holds the user's own choices. Between
    several fitting headers, only one that is spelled as the field itself wins unasked.
    """
    headers = list(headers)
    found = given_columns(headers, wanted, given or {})
    for field, spellings in wanted.items():
        if field in found:
            continue
        free = [header for header in headers if header not in found.values()]
        if fitting := _spelled(free, [field]) or _spelled(free, spellings):
            found[field] = _only(field, fitting)
        elif field in required:
            raise MatchdbError(
                f"There is no column for {field}. Columns found: {quoted(headers)}. "
                f"Name the column to use, or head it {field!r}."
            )
    return {field: found[field] for field in wanted if field in found}


def given_columns(
    headers: Sequence[str], fields: Collection[str], given: Mapping[str, str]
) -> dict[str, str]:
    """The headers that the user's choices mean."""
    found = {}
    for field, choice in given.items():
        if field not in fields:
            raise MatchdbError(f"There is no field {field!r}. The fields are {quoted(fields)}.")
        fitting = [choice] if choice in headers else _spelled(headers, [choice])
        if not fitting:
            raise MatchdbError(
                f"There is no column {choice!r} for {field}. Columns found: {quoted(headers)}."
            )
        found[field] = _only(field, fitting)
    return found


def _spelled(headers: Sequence[str], spellings: Sequence[str]) -> list[str]:
    keys = set(map(header_key, spellings)) - {""}
    return [header for header in headers if header_key(header) in keys]


def _only(field: str, fitting: Sequence[str]) -> str:
    if len(fitting) > 1:
        raise MatchdbError(
            f"Several columns could hold {field}: {quoted(fitting)}. Name the column to use."
        )
    return fitting[0]
