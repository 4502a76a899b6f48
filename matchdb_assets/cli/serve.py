"""`matchdb serve`: the web app and the APIs."""

import os
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from matchdb_assets.cli import data_option, matchdb

if TYPE_CHECKING:
    from matchdb_assets.setting_up.running import SetUp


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

    With no data yet, the web app offers to get it.

    \b
    Examples:
      matchdb serve
      matchdb serve --host 0.0.0.0 --public
    """
    from matchdb_assets.api.reading import open_release
    from matchdb_assets.manifests import current_build
    from matchdb_assets.serve import app
    from matchdb_assets.serve.freshness import other_update
    from matchdb_assets.serve.guard import Access
    from matchdb_assets.workspace import Workspace

    access, workspace = Access(host, token, public), Workspace(data)
    offers_setup = access.has_lists and not (current_build(workspace) or other_update(workspace))

    def announce(address: str) -> None:
        click.echo(f"Serving {address}", err=True)
        if access.is_for_this_machine:
            click.echo(f"  Open this   {address}/?token={access.lists_token}", err=True)
        click.echo(f"  API         {address}/docs\n  OpenRefine  {address}/reconcile", err=True)
        if offers_setup:
            click.echo(f"{workspace.root} has no data yet. The web app offers to get it.", err=True)
        click.echo("Press Ctrl-C to stop.", err=True)

    with suppress(KeyboardInterrupt):
        if not offers_setup:
            open_release(data, families=True)
        # From here on, whatever is written, even for a moment, is of somebody's list.
        umask = os.umask(0o077)
        set_up = partial(_set_up, workspace.root, umask)
        app.serve(workspace, reference, access, set_up, port, announce)


def _set_up(data: Path, umask: int, states: list[str] | None) -> "SetUp":
    """`matchdb setup --families`, for a process that the server starts."""
    from matchdb_assets.api.setting_up import setup

    # A release is public data, and whoever could read the last one must be able to read this.
    os.umask(umask)
    return setup(states=states, families=True, data=data)
