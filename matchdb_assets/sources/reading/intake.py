"""Matching a file's headers to a source's columns, and taking its rows in."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa

from matchdb_assets.core.engine import Connection, identifier, literal
from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.lists import header_key
from matchdb_assets.sources.source import Source

# Where each wanted column is in a file; None if the file lacks it.
Positions = tuple[int | None, ...]


@dataclass(frozen=True)
class Intake:
    con: Connection
    source: Source
    wanted: Sequence[str]
    scratch: Path
    # Wanted columns that are only checked, for which it is enough to tidy each distinct value.
    untidied: Collection[str] = ()
    # For each file, the number that a spreadsheet shows beside its first row of data.
    first_rows: dict[str, int] = field(default_factory=dict)
    # For each file, its own header of each column that it has.
    headers: dict[str, dict[str, str]] = field(default_factory=dict)

    @property
    def spellings(self) -> list[str]:
        return [each for spellings in self.source.layout.columns.values() for each in spellings]

    @property
    def stored_columns(self) -> list[str]:
        return [
            identifier(stored)
            for name in self.wanted
            for stored in ([name, f"{name}_as_filed"] if _is_ein(name) else [name])
        ]

    @property
    def text_columns(self) -> list[str]:
        return [f"{name}_as_filed" if _is_ein(name) else name for name in self.wanted]

    def create_tables(self) -> None:
        columns = ", ".join(f"{name} VARCHAR" for name in ["file", *self.stored_columns])
        self.con.execute(f"""
            CREATE TEMP TABLE raw ({columns});
            CREATE TEMP TABLE malformed (file VARCHAR, line BIGINT, detail VARCHAR)
        """)

    def find(self, file: str, headers: Sequence[str]) -> dict[str, int]:
        """The position of each column that the file has. A file of another table is refused."""
        layout = self.source.layout
        positions = {header_key(header): n for n, header in reversed(list(enumerate(headers)))}
        found = {
            name: positions[key]
            for name, spellings in layout.columns.items()
            for key in map(header_key, reversed(spellings))
            if key in positions
        }
        missing = [s[0] for n, s in layout.columns.items() if n not in (*found, *layout.optional)]
        if missing:
            raise MatchdbError(
                f"{file} has no column {', '.join(missing)}, which {self.source.name} needs. "
                f"Its header is: {_shown(headers)}. Check that it is a file of this source."
            )
        if pattern := layout.form_headers:
            form = {n: header for n, header in enumerate(headers) if re.match(pattern, header)}
            if form and form.keys().isdisjoint(found.values()):
                own = [each for each in self.spellings if re.match(pattern, each)]
                raise MatchdbError(
                    f"{file} is of another table than {self.source.name}: it has "
                    f"{_shown(list(form.values()), 2)}, not {_shown(own, 2)}. Check its name."
                )
        return found

    def positions(self, file: str, headers: Sequence[str], first_row: int) -> Positions:
        found = self.find(file, headers)
        self.first_rows[file] = first_row
        self.headers[file] = {name: headers[n] for name, n in found.items()}
        return tuple(map(found.get, self.wanted))

    def insert(self, file: str, positions: Positions, rows: str) -> None:
        """Take in `rows`, whose columns are c0, c1... `file` is SQL for each row's file."""
        selected = [file]
        for name, position in zip(self.wanted, positions, strict=True):
            value = f"c{position}::VARCHAR"
            if position is None:
                selected += ["NULL", "''"] if _is_ein(name) else ["''"]
            elif _is_ein(name):
                selected += [f"ein_of({value})", f"coalesce({value}, '')"]
            elif name in self.untidied and self.source.layout.read_by[name] == "dollars_of":
                # Amounts are mostly distinct and mostly plain, and plain ones need no look.
                selected.append(f"if(regexp_matches({value}, '[^0-9]'), {value}, '')")
            elif name in (*self.source.layout.verbatim, *self.untidied):
                selected.append(f"coalesce({value}, '')")
            else:
                selected.append(f"canon({value})")
        self.con.execute(f"INSERT INTO raw SELECT {', '.join(selected)} FROM {rows}")

    def insert_cells(
        self, file: str, positions: Positions, columns: Mapping[int, Sequence[str]]
    ) -> None:
        cells = {f"c{n}": pa.array(column, pa.string()) for n, column in columns.items()}
        self.con.register("cells", pa.table(cells))
        self.insert(literal(file), positions, "cells")
        self.con.unregister("cells")


def _is_ein(name: str) -> bool:
    return name == "ein" or name.endswith("_ein")


def _shown(headers: Sequence[str], n: int = 8) -> str:
    return ", ".join(header[:40] for header in headers[:n]) + "..." * (len(headers) > n)
