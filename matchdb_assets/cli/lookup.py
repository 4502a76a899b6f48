"""lookup."""

from collections.abc import Callable, Sequence
from typing import Any

import click

from matchdb_assets.cli import data_option, json_option, matchdb, standing
from matchdb_assets.cli.output import print_columns, print_json

Row = dict[str, Any]

# A large group has thousands of members.
MAX_RELATIONS = 20


def _dates(row: Row) -> str:
    """The row's runs of months, with those that touch joined: two sources may share one."""
    runs = row["spells"] or [{"since": row["first_vintage"], "until": row["last_vintage"]}]
    spans: list[list[str]] = []
    for run in runs:
        since, until = run["since"] or "", run["until"] or row["last_vintage"] or ""
        if spans and _month_number(since) <= _month_number(spans[-1][1]) + 1:
            spans[-1][1] = max(spans[-1][1], until)
        else:
            spans.append([since, until])
    return ", ".join(" to ".join(dict.fromkeys(filter(None, span))) for span in spans)


def _month_number(month: str) -> int:
    return int(month[:4] or 0) * 12 + int(month[5:7] or 0)


def _said_by(row: Row) -> str:
    n_filers = row["n_corroborators"]
    return str(row["source"]) + (f", {n_filers} filer{'s' * (n_filers > 1)}" if n_filers else "")


def _address(row: Row) -> str:
    zip_code = "-".join(filter(None, [row["zip5"], row["zip_plus4"]]))
    parts = [row["street"], row["unit"], row["city"], f"{row['state']} {zip_code}".strip()]
    return ", ".join(filter(None, parts))


def _person(row: Row) -> Sequence[object]:
    years = " to ".join(dict.fromkeys([str(row["first_year"]), str(row["last_year"])]))
    return row["name"], row["title"] or "", years, row["emp_id"]


def _sharing(row: Row) -> str:
    n_others = row["n_eins_sharing"] - 1
    return f"shared with {n_others:,} other{'s' * (n_others > 1)}" if n_others else ""


# The cells in which each section's rows are shown.
LAYOUTS: dict[str, Callable[[Row], Sequence[object]]] = {
    "names": lambda row: (
        *(row["variant_class"], row["name"], _dates(row), _said_by(row)),
        row["guard"] and f"guarded: {row['guard']}",
    ),
    "addresses": lambda row: (row["variant_class"], _address(row), _dates(row), _said_by(row)),
    "deductibility": standing.deductibility_cells,
    "events": standing.event_cells,
    "websites": standing.website_cells,
    "relations": standing.relation_cells,
    "clusters": lambda row: (
        *(row["cluster_type"], row["cluster_id"], f"{row['size']:,} members", row["role"]),
        row["central_ein"] and row["label"],
    ),
    "keys": lambda row: (row["kind"], row["key"], _sharing(row)),
    "people": _person,
}


def _print_entity(entity: Row, found: dict[str, list[Row]]) -> None:
    own = {
        name: [row for row in found.get(name, []) if row["ein"] == entity["ein"]]
        for name in LAYOUTS
    }
    name = own["names"][0]["name"] if own["names"] else ""
    click.secho(f"{entity['ein'].removeprefix('EIN-')}  {name}", bold=True)
    facts = [
        "active" if entity["active"] else "not active",
        standing.revoked(own["events"]),
        entity["layer"],
        entity["subsection"] and f"subsection {entity['subsection']}",
        entity["ntee_code"] and f"NTEE {entity['ntee_code']}",
        entity["first_vintage"] and f"listed {entity['first_vintage']} to {entity['last_vintage']}",
    ]
    click.echo("  " + "; ".join(filter(None, facts)))
    for section, rows in own.items():
        if rows:
            click.echo(f"\n  {section.capitalize()}")
            shown = rows[:MAX_RELATIONS] if section == "relations" else rows
            print_columns(map(LAYOUTS[section], shown), indent="    ")
            if n_more := len(rows) - len(shown):
                click.echo(f"    and {n_more:,} more, which --json lists")
    click.echo()


@matchdb.command()
@click.argument("eins", metavar="EIN...", nargs=-1, required=True)
@click.option("--as-of", metavar="DATE", help="Show what stood then: YYYY-MM-DD, YYYY-MM or YYYY.")
@click.option("--people", is_flag=True, help="Also show its officers and directors.")
@json_option
@data_option
def lookup(
    eins: tuple[str, ...], as_of: str | None, people: bool, as_json: bool, data: str | None
) -> None:
    """Show all that is on record for some EINs."""
    from matchdb_assets.core.engine import records
    from matchdb_assets.query.lookup import parse_eins, sections
    from matchdb_assets.release.reading import Release
    from matchdb_assets.workspace import Workspace

    wanted, release = parse_eins(eins), Release(Workspace(data))
    with release.connect() as session:
        queries = sections(session, wanted, as_of, people)
        found = {name: records(session.con, sql) for name, sql in queries}
    if as_json:
        print_json({"build": release.build, **found})
    else:
        for entity in found["entity"]:
            _print_entity(entity, found)
    known = {entity["ein"] for entity in found["entity"]}
    if unknown := [ein for ein in wanted if ein not in known]:
        raise click.ClickException(f"{release.build} has nothing on {', '.join(unknown)}.")
