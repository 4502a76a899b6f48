"""What a caller may choose."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Rules:
    """How to link. See docs/query/people.md."""

    plain: bool = False
    """Decide by the score alone, as the R package synthid does."""
    jaro_first_names: bool = False
    """Compare first names by Jaro similarity only: no nicknames, initials or Soundex."""
    threshold: float = 7.0
    cache: bool = True
    """Compare each distinct pair of names once. It changes the time taken and nothing else."""


@dataclass(frozen=True)
class Options:
    """How to read the input and share out the work. Only `columns` can change an id."""

    columns: Mapping[str, str] = field(default_factory=dict)
    """Headers for the fields that are not found by themselves, such as {"name": "Who"}."""
    sheet: str | None = None
    encoding: str | None = None
    batch_rows: int = 100_000
    workers: int | None = None
    """By default, one for each core, up to four."""
    work: str | os.PathLike[str] | None = None
    """A folder that keeps finished batches, so that an interrupted run can go on from them."""
    header_row: int | None = None
    """The row that names the columns, counted from 1. By default it is found."""


def library_versions() -> dict[str, str]:
    """The libraries whose word lists and metrics shape the ids."""
    from importlib.metadata import version

    return {name: version(name) for name in ("jellyfish", "nicknames", "rapidfuzz")}
