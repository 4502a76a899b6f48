"""diff."""

from math import floor
from typing import TYPE_CHECKING

import click

from matchdb_assets.cli import data_option, json_option, matchdb
from matchdb_assets.cli.output import print_columns, print_json
from matchdb_assets.core.progress import size_text

if TYPE_CHECKING:
    from matchdb_assets.release.diffing import Diff

N_PINS_SHOWN = 6


@matchdb.command()
@click.argument("old", required=False)
@click.argument("new", required=False)
@click.option("--remote", help="Compare with what this remote serves, before fetching it.")
@click.option("-o", "--output", metavar="FILE", help="List every changed organization here.")
@json_option
@data_option
def diff(
    old: str | None,
    new: str | None,
    remote: str | None,
    output: str | None,
    as_json: bool,
    data: str | None,
) -> None:
    """Compare two releases: organizations added, gone, renamed and moved, and rows.

    OLD and NEW are build ids, or current, previous or candidate: what is built and not yet
    released. With neither, it shows what the candidate would change, or else what the current
    release did change. With --remote, NEW is that remote's build, by default its current one.
    """
    from matchdb_assets import api

    if remote and output:
        raise click.UsageError("-o needs the rows of both releases. Fetch first.")
    found = api.diff(old, new, remote=remote, data=data)
    if output:
        from matchdb_assets.lists import write_list

        write_list(api.changed_organizations(old, new, data=data), output)
    print_json(found) if as_json else print_diff(found)


def print_diff(found: "Diff") -> None:
    files = found.files
    click.echo("\n".join([f"{found.old or 'Nothing'} -> {found.new}", *found.notes, found.summary]))
    for label, pins in (("Pinned", files.pins_added), ("No longer from", files.pins_removed)):
        if pins:
            more = f" and {len(pins) - N_PINS_SHOWN} more" * (len(pins) > N_PINS_SHOWN)
            click.echo(f"{label}: {', '.join(pins[:N_PINS_SHOWN])}{more}.")
    for name, (was, now) in files.moved.items():
        click.echo(f"{name}: {was} -> {now}")
    if files.tables:
        click.echo(f"New files: {size_text(files.bytes_changed)} of {size_text(files.bytes)}.")
    _section(
        ("For example", "", ""),
        [(each["change"], each["ein"], _in_words(each)) for each in found.examples],
    )
    _section(
        ("Rows", "source", "class", "old", "new", "change"),
        [
            (c.table, c.source, c.variant_class, f"{c.rows_old:,}", f"{c.rows_new:,}", f"{n:+,}")
            for c in found.rows
            if (n := c.rows_new - c.rows_old)
        ],
    )
    _section(
        ("Matched", "source", "old in new", "new in old"),
        [
            (each.table, each.source, _percent(each.share_old), _percent(each.share_new))
            for each in found.matched
            if files.tables
        ],
    )


def _section(header: tuple[str, ...], rows: list[tuple[object, ...]]) -> None:
    if rows:
        click.echo()
        print_columns([header, *rows])


def _in_words(example: dict[str, str | None]) -> str:
    name, move = example["name"] or "(no name)", f"{example['was']} -> {example['now']}"
    return {"renamed": move, "moved": f"{name}: {move}"}.get(str(example["change"]), name)


def _percent(share: float | None) -> str:
    """Rounded down, so that 100% means every row."""
    return "" if share is None else f"{floor(share * 10_000) / 100:.2f}%"
