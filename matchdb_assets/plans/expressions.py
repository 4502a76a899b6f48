"""Users' SQL expressions, read with the engine's own parser."""

import json
import re
import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import duckdb

from matchdb_assets.core.engine import identifier, literal
from matchdb_assets.plans.errors import PlanError

Node = dict[str, Any]

# The engine calls these stable, since they hold still for the length of one query.
CLOCKS = re.compile(r"now|today|(get_)?current_\w+|transaction_timestamp|txid_current|getvariable")
CLOCK_KEYWORDS = re.compile(r"(current_|local)(date|time|timestamp)", re.IGNORECASE)
SYNTAX = {"unnest", "unlist", "coalesce", "ifnull", "if", "date", "count_star"}


def enclosed(sql: str) -> str:
    """An expression that is safe to embed: a trailing comment ends before the bracket does."""
    return f"({sql}\n)"


def unless_blank(column: str) -> str:
    """SQL for a column of any type, which is null where it is text with nothing to see."""
    text = f"{column}::VARCHAR"
    return (
        f"CASE WHEN typeof({column}) <> 'VARCHAR' OR {text} BETWEEN '!' AND '~' THEN {column} "
        rf"WHEN NOT regexp_full_match({text}, '[\pZ\pC]*') THEN {column} END"
    )


def with_quotes(sql: str, columns: Iterable[str]) -> str:
    """Quote each of these columns where it stands bare, as in `lower(crm_Account Name)`."""
    awkward = [name for name in columns if not name.isidentifier() and name in sql]
    if not awkward:
        return sql
    names = "|".join(map(re.escape, sorted(awkward, key=len, reverse=True)))
    pattern = rf"""(?<!\w)({names})(?:(?<!\w)|(?!\w))|'[^']*'|"[^"]*\""""
    return re.sub(pattern, lambda found: identifier(found[1]) if found[1] else found[0], sql)


@lru_cache(maxsize=1024)
def parse(sql: str) -> Node:
    """The syntax tree of exactly one expression."""
    # Only an expression with balanced brackets parses both with and without a pair around it.
    both = (f"json_serialize_sql({literal(f'SELECT {text}')})" for text in (sql, enclosed(sql)))
    [results] = _ask(f"SELECT {', '.join(both)}")
    for parsed in map(json.loads, results):
        if parsed["error"]:
            raise PlanError(f"{sql!r} is not one SQL expression: {parsed['error_message']}.")
    node: Node = parsed["statements"][0]["node"]["select_list"][0]
    return node


def is_repeatable(sql: str) -> bool:
    """Whether the value depends on the row alone: not on chance, clocks, tables or users' code."""
    repeatable = _functions().built_in - _functions().volatile
    return not any(
        ("function_name" in node and node["function_name"].lower() not in repeatable)
        or (node.get("function_name") == "age" and len(node["arguments"]) == 1)
        or CLOCK_KEYWORDS.fullmatch(".".join(node.get("column_names", [])))
        or node.get("type") in ("BASE_TABLE", "TABLE_FUNCTION")
        or node.get("sample")
        for node in _expanded(sql)
    )


def keeps_rows(sql: str) -> bool:
    """Whether the expression is known to give one value for each row."""
    names = {node["function_name"].lower() for node in _expanded(sql) if "function_name" in node}
    return names <= _functions().built_in - {"unnest", "unlist"}


def unqualified_columns(sql: str) -> set[str]:
    def names(node: Node) -> set[str]:
        paths = (child.get("column_names", []) for child in _walk(node))
        return {path[0].lower() for path in paths if len(path) == 1}

    lambdas = (node for node in _walk(parse(sql)) if node.get("class") == "LAMBDA")
    return names(parse(sql)).difference(*(names(node["lhs"]) for node in lambdas))


def has_default(sql: str) -> bool:
    """Whether the expression says what a missing value stands for, as `coalesce(unit, '')` does."""
    return any(
        node.get("type") == "OPERATOR_COALESCE" and node["children"][-1].get("class") == "CONSTANT"
        for node in _walk(parse(sql))
    )


def alternatives(sql: str) -> list[str]:
    """The branches of a top-level OR. Apart, each can be a hash join."""
    node = parse(sql)
    return list(map(_text, node["children"])) if node["type"] == "CONJUNCTION_OR" else [sql]


@dataclass(frozen=True)
class Condition:
    """A join condition, restated over the values that it takes from each side.

    `lower(l.a) = r.b` becomes `l.k0 = r.k1`, with the keys `k0: lower(l.a)` and `k1: r.b`. Rows
    with equal keys are interchangeable, which is what lets a model avoid listing every pair.
    """

    sql: str
    keys: dict[str, dict[str, str]]


def split_sides(sql: str, prefix: str) -> Condition:
    keys: dict[str, dict[str, str]] = {"l": {}, "r": {}}

    def restate(node: Any, always_evaluated: bool) -> Any:
        if isinstance(node, list):
            return [restate(child, always_evaluated) for child in node]
        if not isinstance(node, dict):
            return node
        sides = _sides(node)
        whole = node.get("class") == "COLUMN_REF" or (always_evaluated and "class" in node)
        if whole and sides in ({"l"}, {"r"}):
            [side] = sides
            name = f"{prefix}_{len(keys['l']) + len(keys['r'])}"
            keys[side][name] = _text(node)
            return {"class": "COLUMN_REF", "type": "COLUMN_REF", "column_names": [side, name]}
        # Under a CASE or a function, an expression may be guarded against rows that would fail.
        inner = always_evaluated and node.get("class") in ("CONJUNCTION", "COMPARISON")
        return {field: restate(child, inner) for field, child in node.items()}

    restated = _text(restate(parse(sql), True))
    if not (keys["l"] and keys["r"]):
        raise PlanError(f"{sql!r} must compare an l. column with an r. column.")
    return Condition(restated, keys)


def _sides(node: Node) -> set[str]:
    """The qualifiers of the columns under a node; '' stands for an unqualified one."""
    return {
        names[0].lower() if len(names) > 1 else ""
        for child in _walk(node)
        if (names := child.get("column_names"))
    }


def _walk(node: object) -> Iterator[Node]:
    if isinstance(node, dict):
        yield node
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            yield from _walk(child)


def _expanded(sql: str) -> Iterator[Node]:
    """Every node of an expression, and of the built-in macros that it calls."""
    pending, seen = [sql], set()
    while pending:
        for node in _walk(parse(pending.pop())):
            yield node
            if (name := node.get("function_name", "").lower()) not in seen:
                seen.add(name)
                pending += [body for macro, body in _functions().macros if macro == name]


@dataclass(frozen=True)
class _Functions:
    built_in: set[str]
    volatile: set[str]
    macros: list[list[str]]


@cache
def _functions() -> _Functions:
    [(built_in, volatile, macros)] = _ask(
        "SELECT list(DISTINCT function_name), list(function_name) FILTER (stability = 'VOLATILE'), "
        "list([function_name, macro_definition]) FILTER (function_type = 'macro') "
        "FROM duckdb_functions()"
    )
    clocks = filter(CLOCKS.fullmatch, built_in)
    return _Functions({*built_in, *SYNTAX}, {*volatile, *clocks} - {"error"}, macros)


def _text(node: Node) -> str:
    select = {"type": "SELECT_NODE", "select_list": [node], "from_table": {"type": "EMPTY"}}
    select |= {"cte_map": {}, "aggregate_handling": "STANDARD_HANDLING"}
    query = json.dumps({"error": False, "statements": [{"node": select}]})
    [(text,)] = _ask(f"SELECT json_deserialize_sql({literal(query)})")
    return str(text).removeprefix("SELECT ")


def _ask(query: str) -> list[Any]:
    with _parser_lock:
        return _parser().execute(query).fetchall()


_parser_lock = threading.Lock()


@cache
def _parser() -> duckdb.DuckDBPyConnection:
    """An engine of its own, so that nothing a user has defined is taken for a built-in."""
    return duckdb.connect(config={"autoinstall_known_extensions": False, "threads": 1})
