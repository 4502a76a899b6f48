"""lookup."""

import click

from matchdb_assets.cli import data_option, json_option, matchdb
from matchdb_assets.cli.lookup_text import print_organization
from matchdb_assets.cli.output import print_json


@matchdb.command()
@click.argument("typed", metavar="EIN...|NAME", nargs=-1, required=True)
@click.option("--as-of", metavar="DATE", help="Show what stood then: YYYY-MM-DD, YYYY-MM or YYYY.")
@click.option("--people", is_flag=True, help="Also show its officers and directors.")
@json_option
@data_option
def lookup(
    typed: tuple[str, ...], as_of: str | None, people: bool, as_json: bool, data: str | None
) -> None:
    """Show the standing of some EINs, or of one name, and all that is on record."""
    from matchdb_assets.core.engine import records
    from matchdb_assets.query.naming import eins_meant
    from matchdb_assets.query.opened import OpenRelease

    # As `api.open_release` does. Loading the rest of the API would take a tenth of the time.
    with OpenRelease(data) as release:
        eins = eins_meant(release, typed)
        found = release.lookup(eins, as_of=as_of, people=people, fetch=records)
    if as_json:
        print_json({"build": release.build, **found})
    else:
        for entity in found["entity"]:
            print_organization(entity, found, as_of)
    release.require_found(eins, found["entity"])
