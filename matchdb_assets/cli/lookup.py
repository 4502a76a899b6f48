"""lookup."""

import click

from matchdb_assets.cli import data_option, json_option, matchdb
from matchdb_assets.cli.lookup_text import print_organization
from matchdb_assets.cli.output import print_json


@matchdb.command()
@click.argument("eins", metavar="EIN...", nargs=-1, required=True)
@click.option("--as-of", metavar="DATE", help="Show what stood then: YYYY-MM-DD, YYYY-MM or YYYY.")
@click.option("--people", is_flag=True, help="Also show its officers and directors.")
@json_option
@data_option
def lookup(
    eins: tuple[str, ...], as_of: str | None, people: bool, as_json: bool, data: str | None
) -> None:
    """Show the standing of some EINs, and all that is on record for them."""
    from matchdb_assets import api
    from matchdb_assets.core.engine import records

    with api.open_release(data) as release:
        found = release.lookup(eins, as_of=as_of, people=people, fetch=records)
    if as_json:
        print_json({"build": release.build, **found})
    else:
        for entity in found["entity"]:
            print_organization(entity, found, as_of)
    release.require_found(eins, found["entity"])
