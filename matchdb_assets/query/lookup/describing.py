"""What a lookup found on an organization, as people read it."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, cast

from matchdb_assets.core.eins import bare_ein
from matchdb_assets.core.prose import counted, dollars, span
from matchdb_assets.manifests.lacking import month_number
from matchdb_assets.query.lookup import parse_month
from matchdb_assets.query.lookup.wording import (
    WORDS,
    Standing,
    applying_in_words,
    in_words,
    left_open,
)

Row = dict[str, Any]
TOTALS = ("revenue", "expenses", "assets")


class Description(NamedTuple):
    title: str
    # Sentences on its standing, by heading.
    opening: dict[str, str]
    # The rows of each section that has any, as cells.
    sections: dict[str, list[Sequence[object]]]


def _dates(row: Row) -> str:
    """The row's runs of months, with those that touch joined: two sources may share one."""
    runs = row["spells"] or [{"since": row["first_vintage"], "until": row["last_vintage"]}]
    spans: list[list[str]] = []
    for run in runs:
        since, until = run["since"] or "", run["until"] or row["last_vintage"] or ""
        if spans and month_number(since) <= month_number(spans[-1][1]) + 1:
            spans[-1][1] = max(spans[-1][1], until)
        else:
            spans.append([since, until])
    return ", ".join(span(*ends) for ends in spans)


def _said_by(row: Row) -> str:
    n_filers = row["n_corroborators"]
    return str(row["source"]) + (f", {counted(n_filers, 'filer')}" if n_filers else "")


def _name_class(row: Row) -> str:
    is_number = row["role"] == "dba" and not any(map(str.isalpha, row["name"]))
    return "chapter number" if is_number else str(row["variant_class"])


def _address(row: Row) -> str:
    zip_code = "-".join(filter(None, [row["zip5"], row["zip_plus4"]]))
    parts = [row["street"], row["unit"], row["city"], f"{row['state']} {zip_code}".strip()]
    return ", ".join(filter(None, parts))


def _person(row: Row) -> Sequence[object]:
    return row["name"], row["title"] or "", _years(row), row["emp_id"]


def _sharing(row: Row) -> str:
    n_others = row["n_eins_sharing"] - 1
    return f"shared with {counted(n_others, 'other')}" if n_others else ""


def _years(row: Row) -> str:
    return span(row["first_year"], row["last_year"])


def _event(row: Row) -> Sequence[object]:
    gone = row["retracted_in_version"] and f": gone from {row['retracted_in_version']}"
    return row["event_date"], WORDS["event"][row["event"]] + (gone or "")


def _relation(row: Row) -> Sequence[object]:
    role = row["role"].replace("_", " ")
    return role, bare_ein(row["related_ein"]), row["name"], _years(row), row["evidence"]


def _website(row: Row) -> Sequence[object]:
    return "@" * (row["kind"] == "email_domain") + row["site_key"], _years(row), row["source"]


def _return(row: Row) -> Sequence[object]:
    cells = (row[name] is not None and f"{name} {dollars(row[name])}" for name in TOTALS)
    form = row["form"] and row["form"].replace("990", "990-").removesuffix("-")
    return row["tax_year"], form, *(cell or "" for cell in cells)


def _year(row: Row) -> Sequence[object]:
    cells = (row[name] is not None and f"{name} {dollars(row[name])}" for name in TOTALS)
    return f"to {row['tax_period']}", *(cell or "" for cell in cells), row["source"]


def _funding(row: Row) -> Sequence[object]:
    grants = counted(row["n_grants"], "grant")
    return bare_ein(row["other_ein"]), row["name"], dollars(row["amount"]), grants, _years(row)


# The cells in which each section's rows are shown.
LAYOUTS: dict[str, Callable[[Row], Sequence[object]]] = {
    "names": lambda row: (
        *(_name_class(row), row["name"], _dates(row), _said_by(row)),
        row["guard"] and f"guarded: {row['guard']}",
    ),
    "addresses": lambda row: (row["variant_class"], _address(row), _dates(row), _said_by(row)),
    "events": _event,
    "websites": _website,
    "relations": _relation,
    "clusters": lambda row: (
        *(row["cluster_type"], row["cluster_id"], f"{row['size']:,} members", row["role"]),
        row["central_ein"] and row["label"],
    ),
    "keys": lambda row: (row["kind"], row["key"], _sharing(row)),
    "years": _year,
    "returns": _return,
    "funders": _funding,
    "unsure_funding": _funding,
    "grantees": _funding,
    "people": _person,
}


def _then(entity: Row, month: str) -> str:
    before, after = entity["month_before"], entity["month_after"]
    if entity["active"] is not None:
        verb = "lists" if entity["active"] else "does not list"
        return f"The Business Master File of {month} {verb} it."
    known = {
        (True, True): f"It was listed in {before}, and again in {after}.",
        (True, False): f"It was last seen {before}, gone by {after}.",
        (True, None): f"It was last seen {before}, the newest month on record.",
        (False, True): f"It was not listed in {before}, and was by {after}.",
        (False, False): f"It was listed neither in {before} nor in {after}.",
        (False, None): f"It was not listed in {before}, the newest month on record.",
        (None, True): f"It was listed in {after}, the first month on record.",
        (None, False): f"It was not listed in {after}, the first month on record.",
    }.get((entity["is_listed_before"], entity["is_listed_after"]), "")
    return f"Unknown: no Business Master File of {month} is on record. {known}".strip()


def _opening(
    entity: Row, standing: list[Row], suggestions: list[Row], as_of: str | None
) -> dict[str, str]:
    said = in_words(cast(Standing, standing[0])) if standing else {}
    if as_of:
        said = {"Then": _then(entity, parse_month(as_of))} | said
    elif not standing:
        verb = "lists" if entity["active"] else "does not list"
        said["Status"] = f"The newest Business Master File {verb} it. A newer release says more."
    for row in suggestions:
        other = f"{bare_ein(row['suggested_ein'])} {row['suggested_name']}".strip()
        said["See also"] = f"{other}. {row['suggestion_reason']}"
    if entity["first_vintage"]:
        months = span(entity["first_vintage"], entity["last_vintage"])
        said["Listed"] = f"{months}, in the months on record."
    said.pop("Not checked", None)
    if lacking := " ".join(left_open(entity["not_checked"])):
        said["Not checked"] = lacking
    return said


def described(entity: Row, found: dict[str, list[Row]], as_of: str | None) -> Description:
    """One organization of a lookup."""
    own = {
        name: [row for row in found.get(name, []) if row["ein"] == entity["ein"]]
        for name in ("standing", "suggestions", "mission", "how_to_apply", *LAYOUTS)
    }
    name = own["names"][0]["name"] if own["names"] else entity["name"] or ""
    opening = _opening(entity, own.pop("standing"), own.pop("suggestions"), as_of)
    for row in own.pop("mission"):
        opening = {"Mission": row["text"]} | opening
    opening |= applying_in_words(own.pop("how_to_apply"))
    return Description(
        f"{bare_ein(entity['ein'])}  {name}",
        opening,
        {section: list(map(LAYOUTS[section], rows)) for section, rows in own.items() if rows},
    )
