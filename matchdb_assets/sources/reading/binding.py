"""Matching a file's headers to a source's columns."""

import re
from collections.abc import Sequence

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.sources.source import Layout, Source


def _is_ein(name: str) -> bool:
    return name == "ein" or name.endswith("_ein")


def _folded(header: str) -> str:
    return re.sub(r"[\W_]", "", header).casefold()


def loaded_columns(layout: Layout) -> list[str]:
    return [
        loaded
        for name in layout.columns
        for loaded in ([name, f"{name}_as_filed"] if _is_ein(name) else [name])
    ]


def projection(source: Source, file: str, headers: Sequence[str]) -> str:
    """A SELECT list that loads the layout's columns from a file whose own are c0, c1..."""
    positions = {_folded(header): n for n, header in reversed(list(enumerate(headers)))}
    selected, missing = [], []
    for name, spellings in source.layout.columns.items():
        found = [positions[_folded(each)] for each in spellings if _folded(each) in positions]
        if not found and name not in source.layout.optional:
            missing.append(spellings[0])
        value = f"c{found[0]}::VARCHAR" if found else "NULL::VARCHAR"
        selected += [f"to_ein({value})"] if _is_ein(name) else []
        selected.append(f"canon({value})")
    if missing:
        shown = ", ".join(header[:40] for header in headers[:8]) + ("..." * (len(headers) > 8))
        raise MatchdbError(
            f"{file} has no column {', '.join(missing)}, which {source.name} needs. "
            f"Its header is: {shown}. Check that it is a file of this source."
        )
    return ", ".join(selected)
