"""The keys of a few values in a few milliseconds. Planning the SQL takes ten times as long as
running it, so connections are kept with their statements prepared."""

import os
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

import duckdb

from matchdb_assets.core.engine import Connection, literal
from matchdb_assets.normalizer.queries import addresses_sql, install, names_sql
from matchdb_assets.normalizer.rulebook import rules_folder

FIELD, ROW = "\x1f", "\x1e"
_LINES = """(
    SELECT unnest(lines) AS line, generate_subscripts(lines, 1) AS place
    FROM (SELECT string_split($1::VARCHAR, chr(30)) AS lines)
)"""
_CONTROL = re.compile(f"[{FIELD}{ROW}\0]")


def full_names(names: Sequence[str]) -> list[str]:
    """The name_full of each name. That of a placeholder is empty."""
    return [name for _, name in _run("names", [_CONTROL.sub(" ", name) for name in names])]


def address_keys(
    addresses: Sequence[tuple[str, str, str, str]],
) -> list[tuple[str, str | None, str | None]]:
    """The street_key, state_abb and zip5 of each street, unit, state and ZIP code."""
    lines = [FIELD.join([_CONTROL.sub(" ", cell) for cell in cells]) for cells in addresses]
    if not any(map(any, addresses)):
        return [("", None, None)] * len(lines)
    return [row[1:] for row in _run("addresses", lines)]


def _run(statement: str, lines: list[str]) -> list[tuple[Any, ...]]:
    if not lines:
        return []
    idle = _idle(os.getpid(), rules_folder(), statement)
    try:
        con = idle.get_nowait()
    except Empty:
        con = _prepare(statement)
    rows = con.execute(f"EXECUTE keys({literal(ROW.join(lines))})").fetchall()
    idle.put(con)
    return sorted(rows)


@cache
def _idle(process: int, folder: Path, statement: str) -> "SimpleQueue[Connection]":
    """Keyed by process, because a forked worker cannot use its parent's connections."""
    return SimpleQueue()


@cache
def _database(process: int) -> Connection:
    return duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})


def _prepare(statement: str) -> Connection:
    if statement == "names":
        keys, query = "if(name_placeholder, '', name_full)", names_sql(_LINES, "line")
    else:
        raw = ", ".join(
            f"nullif(split_part(line, chr(31), {number}), '') AS {name}_raw"
            for number, name in enumerate(("street", "unit", "state", "zip"), 1)
        )
        keys = "street_key, state_abb, zip5"
        query = addresses_sql(f"(SELECT place, {raw}, NULL AS zip_plus4_raw FROM {_LINES})")
    con = _database(os.getpid()).cursor()
    install(con)
    con.execute(f"PREPARE keys AS SELECT place, {keys} FROM ({query})")
    return con
