"""The `matchdb` command. Modules here import the product inside each command, to start fast."""

import gc
import importlib
import pkgutil

import click

from matchdb_assets.cli.output import messages_on_stderr
from matchdb_assets.core.errors import MatchdbError

DATA_HELP = "The workspace. [default: $MATCHDB_DATA, else the user's data folder]"


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> object:
        try:
            with messages_on_stderr():
                return super().invoke(ctx)
        except (MatchdbError, OSError) as error:
            if isinstance(error, BrokenPipeError):
                raise
            raise click.ClickException(str(error)) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="matchdb-assets")
@click.option("--data", type=click.Path(file_okay=False), help=DATA_HELP)
def matchdb(data: str | None) -> None:
    """Every name and address on record for each US nonprofit.

    \b
    Examples:
      matchdb init --sample && matchdb release
      matchdb lookup 53-0196605
      matchdb match grantees.xlsx -o matched.csv --report review.html
    """


data_option = click.option(
    "--data",
    type=click.Path(file_okay=False),
    help=DATA_HELP,
    # It may stand before the command's name or after it.
    callback=lambda context, _, value: value or context.find_root().params.get("data"),
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def main() -> None:
    # Imports make many objects and little garbage, so collecting often only slows a short command.
    gc.set_threshold(100_000)
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")
    matchdb(prog_name="matchdb")
