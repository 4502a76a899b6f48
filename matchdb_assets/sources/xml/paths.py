"""`paths.toml` as a tree of tags, which one walk of a return follows."""

import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

HERE = Path(__file__).parent
SHORT = {
    "$form": "ReturnData/IRS990|IRS990EZ|IRS990PF",
    "$grants": "ReturnData/IRS990PF/SupplementaryInformationGrp|SupplementaryInformation",
}
# Of the row for each member of a zip: why it was not read, or what its return says of money.
MEMBER_COLUMNS = (
    *("member", "fault", "found", "object_id", "filer_ein", "form", "tax_year", "time_stamp"),
    *("period_begin", "period_end", "is_amended", "group_return", "revenue", "expenses", "assets"),
    *("contributions", "program_revenue", "program_expenses", "management_expenses", "salaries"),
    *("fundraising_expenses", "grants_paid", "liabilities", "net_assets", "employees"),
    "is_preselected",
)

Paths = str | list[str]
# By a child's tag: the number of the column that its text fills, the tags to follow within it, or
# the table of which it is a row.
Tags = dict[str, "int | Tags | Rows"]


class Rows(NamedTuple):
    table: str
    width: int
    tags: Tags


@dataclass(frozen=True)
class ReturnTable:
    """One table that returns are read into."""

    source: str
    # The columns of a table that repeats within a return.
    columns: tuple[str, ...]
    # For any other: its columns, each with the return's that fills it. With none, it has all.
    takes: Mapping[str, str]


@dataclass(frozen=True)
class Plan:
    # What a return states once.
    columns: tuple[str, ...]
    tables: Mapping[str, ReturnTable]
    tags: Tags


@cache
def plan() -> Plan:
    declared = tomllib.loads((HERE / "paths.toml").read_text(encoding="utf-8"))
    once, tables = dict(_columns(declared, declared["return"])), {}
    tags = _tree(once)
    for name, table in declared["tables"].items():
        columns = dict(_columns(declared, table.get("columns", {})))
        tables[name] = ReturnTable(table["source"], tuple(columns), table.get("takes", {}))
        for path in _listed(table.get("rows", [])):
            _graft(tags, path, Rows(name, len(columns), _tree(columns)))
    return Plan(tuple(once), tables, tags)


def _columns(
    declared: Mapping[str, Any], columns: Mapping[str, Paths]
) -> Iterator[tuple[str, Paths]]:
    for key, path in columns.items():
        if key == "address":
            yield from ((name, f"{path}/{leaf}") for name, leaf in declared["address"].items())
        elif key.endswith("*"):
            yield from ((key[:-1] + n, f"{path}/{leaf}") for n, leaf in declared["name"].items())
        else:
            yield key, path


def _listed(paths: Paths) -> list[str]:
    parts = (path.partition("/") for path in ([paths] if isinstance(paths, str) else paths))
    return [SHORT.get(first, first) + slash + rest for first, slash, rest in parts]


def _tree(columns: Mapping[str, Paths]) -> Tags:
    tags: Tags = {}
    for number, paths in enumerate(columns.values()):
        for path in _listed(paths):
            _graft(tags, path, number)
    return tags


def _graft(tags: Tags, path: str, end: int | Rows) -> None:
    step, _, rest = path.partition("/")
    for tag in step.split("|"):
        within = tags.setdefault(tag, {} if rest else end)
        assert isinstance(within, dict) if rest else within is end, f"{tag} has two meanings"
        if isinstance(within, dict):
            _graft(within, rest, end)
