"""The `matchdb` command. Modules here import the API inside each command, to start fast.

An option that a command only hands on has the name of the API's keyword, and goes in `**options`.
"""

import atexit
import gc
import importlib
import io
import pkgutil
import sys

import click

from matchdb_assets.cli.output import messages_on_stderr
from matchdb_assets.core.errors import MatchdbError

DATA_HELP = "The workspace. [default: $MATCHDB_DATA, else the user's data folder]"
# For `--exit-code`. 1 is a failure, and 2 a mistake in the command.
ATTENTION_EXIT_CODE = 3

# By who uses them. A command that is not listed here is shown under the last heading.
HEADINGS = {
    "Match a list": "setup check match serve mcp search lookup diff",
    "Explore the data": "funders grants years cluster sql people dedupe compile bundle database",
    "Keep a copy": "fetch status log prune rekey",
    "Build and publish releases": "init pin unpin update release accept upload rollback fetch-back",
    "Run the platform": "ui worker normalizer sample",
}


class _Commands(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        left, width = dict(self.commands), max(map(len, self.commands))
        for number, (heading, listed) in enumerate(HEADINGS.items(), 1):
            names = dict.fromkeys([*listed.split(), *(left if number == len(HEADINGS) else ())])
            commands = {name.ljust(width): left.pop(name) for name in names if name in left}
            with formatter.section(heading):
                formatter.write_dl([(n, c.get_short_help_str(100)) for n, c in commands.items()])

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
    Start here:
      matchdb setup
      matchdb match grantees.xlsx
    """


data_option = click.option(
    "--data",
    type=click.Path(file_okay=False),
    help=DATA_HELP,
    # It may stand before the command's name or after it.
    callback=lambda context, _, value: value or context.find_root().params.get("data"),
)
build_option = click.option(
    "--build", metavar="ID", help="An earlier release. [default: the current one]"
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


class _WithoutPandas:
    """No command needs pandas, yet Arrow imports it if it is installed, which is slow."""

    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError("The matchdb command does not load pandas.", name=name)


def main() -> None:
    # Imports make many objects and little garbage, so collecting often only slows a short command.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # Windows would write a pipe or a file in its code page, which lacks most letters.
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8")
    sys.meta_path.insert(0, _WithoutPandas())
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")
    matchdb(prog_name="matchdb")
