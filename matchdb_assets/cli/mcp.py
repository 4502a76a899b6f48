"""`matchdb mcp`: tools for an assistant."""

from contextlib import suppress
from importlib.util import find_spec

import click

from matchdb_assets.cli import data_option, matchdb
from matchdb_assets.core.errors import needs_extra


@matchdb.command()
@data_option
def mcp(data: str | None) -> None:
    """Serve an assistant, over the Model Context Protocol.

    The assistant's program starts this command, and talks to it on standard input and output.
    """
    if not find_spec("mcp"):
        raise click.ClickException(needs_extra("This command", "mcp"))
    from matchdb_assets.assistant.server import serve

    with suppress(KeyboardInterrupt):
        serve(data)
