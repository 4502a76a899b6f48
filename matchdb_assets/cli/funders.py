"""`matchdb funders`: who funds such grantees."""

from textwrap import shorten
from typing import TYPE_CHECKING, Any

import click

from matchdb_assets.cli import build_option, data_option, json_option, matchdb
from matchdb_assets.cli.output import print_columns, print_json, print_page_end
from matchdb_assets.core.eins import bare_ein
from matchdb_assets.core.prose import counted, dollars, span

if TYPE_CHECKING:
    from matchdb_assets.query.funders import Funder


@matchdb.command()
@click.option("--state", help="The grantees' state.")
@click.option("--town", "--city", "town", help="The grantees' town.")
@click.option("--ntee", metavar="CODE", help="The grantees' field: an NTEE code or its start.")
@click.option("--like", metavar="EIN|NAME", help="Grantees of this body's place and field.")
@click.option("--purpose", metavar="TEXT", help="Words that a grant's purpose must have.")
@click.option("-n", "--limit", type=int, default=10, show_default=True, help="How many to show.")
@click.option("--offset", type=int, default=0, help="How many to skip, for a later page.")
@build_option
@data_option
@json_option
def funders(as_json: bool, **options: Any) -> None:
    """Find the funders of a place, a field or a purpose, or of bodies like yours.

    \b
    matchdb funders --state VT --ntee K
    matchdb funders --like "Vermont Foodbank"
    matchdb funders --purpose "food pantry"
    """
    from matchdb_assets import api

    found = api.funders(**options)
    if as_json:
        print_json(found.funders)
    for funder in () if as_json else found.funders:
        _print_funder(funder)
    print_page_end(found.total, "funder", options["offset"], len(found.funders))
    click.echo(api.open_release(options["data"], build=options["build"]).coverage(), err=True)


def _print_funder(funder: "Funder") -> None:
    from matchdb_assets.query.lookup.wording import applying_in_words

    place = ", ".join(filter(None, [funder.city, funder.state]))
    click.secho(f"{bare_ein(funder.ein)}  {funder.name or ''}  {place}", bold=True)
    figures = [
        f"{counted(funder.n_grants, 'grant')} to {counted(funder.n_grantees, 'grantee')}",
        funder.total is not None and f"{dollars(funder.total)} in cash",
        funder.median is not None and f"median {dollars(funder.median)}",
        funder.in_kind > 0 and f"{dollars(funder.in_kind)} more in kind",
        span(funder.first_year, funder.last_year),
        funder.has_funded and "has given to it already",
    ]
    click.echo("  " + "; ".join(text for text in figures if text))
    print_columns(
        (
            (dollars(e.amount), e.name, e.tax_year, shorten(e.purpose or "", 50, placeholder="..."))
            for e in funder.examples
        ),
        indent="    ",
    )
    applying = applying_in_words([vars(program) for program in funder.how_to_apply])
    print_columns(applying.items(), indent="  ")
    click.echo()
