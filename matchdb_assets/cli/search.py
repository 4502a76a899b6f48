"""`matchdb search`: organizations by name."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from matchdb_assets.cli import data_option, json_option, matchdb
from matchdb_assets.cli.output import print_columns, print_json
from matchdb_assets.core.eins import bare_ein
from matchdb_assets.core.prose import dollars

if TYPE_CHECKING:
    from matchdb_assets.query.search.hits import Hit


@matchdb.command()
@click.argument("text", nargs=-1, required=True)
@click.option("--state", help="A state's code or name.")
@click.option("--town", "--city", "town", help="The town of its mailing address.")
@click.option("--subsection", help="Of section 501(c): 3 for charities, 4, 6...")
@click.option("--ntee", metavar="CODE", help="Its field: an NTEE code or its start, as B or B43.")
@click.option("--status", help="exempt, recognized again, revoked or no longer listed.")
@click.option("-n", "--limit", type=int, default=10, show_default=True, help="How many to show.")
@click.option("--offset", type=int, default=0, help="How many to skip, for a later page.")
@click.option("--build", metavar="ID", help="An earlier release. [default: the current one]")
@data_option
@json_option
def search(
    text: tuple[str, ...],
    limit: int,
    offset: int,
    build: str | None,
    data: str | None,
    as_json: bool,
    **filters: Any,
) -> None:
    """Find organizations by a name, a part of one or its first letters.

    Former and trade names count. The likeliest comes first. One that fits poorly is marked [weak].

    \b
    Examples:
      matchdb search vermont land tr
      matchdb search "food shelf" --state VT --status exempt
    """
    from matchdb_assets import api

    opened = api.open_release(data, build=build)
    hits = opened.search(" ".join(text), limit=limit, offset=offset, **filters)
    if as_json:
        print_json(hits)
    elif hits:
        _print_hits(hits)
        if hits[0].is_weak and not offset:
            click.echo(
                "The best hit is weak. The one you mean may have another legal name.", err=True
            )
        if lacking := opened.release.not_checked:
            click.echo(f"Not checked: {', '.join(lacking)}.", err=True)
        if len(hits) == limit:
            click.echo(f"For the next page, add --offset {offset + limit}", err=True)
    else:
        nothing = f"Nothing fits. Try fewer words.{opened.gaps()}"
        click.echo("No more fit." if offset else nothing, err=True)


def _print_hits(hits: Sequence["Hit"]) -> None:
    print_columns(
        (
            bare_ein(h.ein),
            "[weak] " * h.is_weak + h.title,
            h.place,
            h.exempt_status,
            h.org_type,
            dollars(h.revenue),
        )
        for h in hits
    )
