"""`matchdb serve`: the web app and the APIs."""

import os
from contextlib import suppress

import click

from matchdb_assets.cli import data_option, matchdb


@matchdb.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="The address to listen on. Any but loopback needs a token or --public.",
)
@click.option(
    "--token",
    envvar="MATCHDB_TOKEN",
    show_envvar=True,
    help="A secret that every request for data must carry.",
)
@click.option("--public", is_flag=True, help="Serve the release to anyone. Lists need a token.")
@click.option("--reference", default="unified-observed", show_default=True, metavar="LABEL")
@data_option
def serve(
    port: int, host: str, token: str | None, public: bool, reference: str, data: str | None
) -> None:
    """Serve the web app, a JSON API and a reconciliation service for OpenRefine.

    \b
    Examples:
      matchdb serve
      matchdb serve --host 0.0.0.0 --public
    """
    from matchdb_assets.api.reading import open_release
    from matchdb_assets.serve import app
    from matchdb_assets.serve.guard import Access
    from matchdb_assets.workspace import Workspace

    access = Access(host, token, public)

    def announce(address: str) -> None:
        click.echo(f"Serving {address}", err=True)
        if access.is_for_this_machine:
            click.echo(f"  Open this   {address}/?token={access.lists_token}", err=True)
        click.echo(f"  API         {address}/docs\n  OpenRefine  {address}/reconcile", err=True)
        click.echo("Press Ctrl-C to stop.", err=True)

    with suppress(KeyboardInterrupt):
        open_release(data, families=True)
        # From here on, whatever is written, even for a moment, is of somebody's list.
        os.umask(0o077)
        app.serve(Workspace(data), reference, access, port, announce)
