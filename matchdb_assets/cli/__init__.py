"""The `matchdb` command. Modules here import the product inside each command, to start fast."""

import importlib
import pkgutil

import click

from matchdb_assets.core.errors import MatchdbError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except (MatchdbError, OSError) as error:
            if isinstance(error, BrokenPipeError):
                raise
            raise click.ClickException(str(error)) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="matchdb-assets")
def matchdb() -> None:
    """Every name and address on record for each US nonprofit."""


def main() -> None:
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")
    matchdb(prog_name="matchdb")
