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
            print_organization(entity, found, as_of)
    known = {entity["ein"] for entity in found["entity"]}
    if unknown := [ein for ein in wanted if ein not in known]:
        raise click.ClickException(f"{release.build} has nothing on {', '.join(unknown)}.")
