"""Printing results."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, is_dataclass

import click


def _plain(value: object) -> object:
    return asdict(value) if is_dataclass(value) and not isinstance(value, type) else str(value)


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2, default=_plain))


def print_columns(rows: Iterable[Sequence[object]], indent: str = "") -> None:
    """Align rows, leaving out columns that are empty throughout."""
    cells = [["" if value is None else str(value) for value in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = [cell.ljust(width) for cell, width in zip(row, widths, strict=True) if width]
        click.echo(indent + "  ".join(padded).rstrip())
