"""`matchdb match`: a list of names in, EINs out."""

from dataclasses import asdict
from pathlib import Path

import click

from matchdb_assets.cli import data_option, json_option, matchdb
from matchdb_assets.cli.output import print_json


def _columns(_: click.Context, __: click.Parameter, choices: tuple[str, ...]) -> dict[str, str]:
    if wrong := [choice for choice in choices if "=" not in choice]:
        raise click.BadParameter(f"{wrong[0]!r} should read FIELD=HEADER, such as name=Grantee.")
    pairs = (choice.split("=", 1) for choice in choices)
    return {field.strip().lower(): header for field, header in pairs}


@matchdb.command()
@click.argument("file", type=Path)
@click.option("-o", "--output", required=True, type=Path, help="A .csv, .xlsx or .parquet file.")
@click.option("--report", type=Path, help="Write a page on which to review the results.")
@click.option(
    "--verdicts", type=Path, multiple=True, help="Apply a file saved from a review. Repeatable."
)
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="FIELD=HEADER",
    callback=_columns,
    help="The column of name, dba, street, unit, city, state, zip or ein. FIELD= leaves it out.",
)
@click.option("--reference", default="unified-observed", show_default=True, metavar="LABEL")
@click.option("--build", metavar="ID", help="An earlier release. [default: the current one]")
@click.option("--sheet", help="The sheet of a workbook.")
@click.option("--encoding", help="For text that is not UTF-8, UTF-16 or Windows-1252.")
@data_option
@json_option
def match(
    file: Path,
    output: Path,
    report: Path | None,
    verdicts: tuple[Path, ...],
    columns: dict[str, str],
    reference: str,
    build: str | None,
    sheet: str | None,
    encoding: str | None,
    data: str | None,
    as_json: bool,
) -> None:
    """Find the EIN of each organization in a list.

    FILE is CSV, a workbook or Parquet, with at least a column of names. The output has its rows in
    order, then ein, tier (YES, MAYBE or NO), score, matched_name, reason and more.

    \b
    Examples:
      matchdb match grantees.xlsx -o matched.csv --report review.html
      matchdb match grantees.xlsx -o matched.csv --verdicts verdicts.json
      matchdb match payments.csv -o matched.xlsx --column name="Paid to"
    """
    from matchdb_assets.api.matching import match_and_report, open_matcher
    from matchdb_assets.lists import check_output, write_list
    from matchdb_assets.matching.listing import read_listing

    listing = read_listing(file, columns, sheet=sheet, encoding=encoding)
    check_output(output, [file, *verdicts], n_rows=len(listing.rows))
    mapping = ", ".join(f"{field} = {header!r}" for field, header in listing.columns.items())
    click.echo(f"Read {file} as {listing.read_as}. Columns: {mapping}", err=True)
    matcher = open_matcher(reference, build=build, data=data)
    matched = match_and_report(file, listing, matcher, reference, report, verdicts, data)
    write_list(matched.table, output)

    tiers, checks, n_rows = matched.counts(), matched.counts("ein_check"), len(listing.rows)
    n_reviewed = matched.verdicts.n_applied(matched.results)
    unapplied = matched.verdicts.unapplied(matched.results)
    if as_json:
        print_json(
            {
                "rows": n_rows,
                "tiers": tiers,
                "ein_checks": checks,
                "reviewed_rows": n_reviewed,
                "unapplied_verdicts": list(map(asdict, unapplied)),
                "columns": listing.columns,
                "read_as": listing.read_as,
                "renamed": matched.renamed,
                "reference": reference,
                "build": matcher.build,
                "signature": matcher.signature,
                "output": output,
                "report": report,
            }
        )
        return
    click.echo(f"{n_rows:,} rows against {reference} of {matcher.build}")
    for tier, n in tiers.items():
        click.echo(f"  {tier:<6}{n:>10,}  {n / n_rows:4.0%}")
    if checks:
        click.echo("EINs given: " + ", ".join(f"{what} {n:,}" for what, n in checks.items()))
    if verdicts:
        click.echo(f"Rows decided by verdicts: {n_reviewed:,}. Not applied: {len(unapplied):,}.")
    for ours, renamed in matched.renamed.items():
        click.echo(f"The list has a column {ours!r}, so the result's is {renamed!r}")
    click.echo(f"Wrote {output}")
    if report:
        click.echo(f"Review each MAYBE in {report.absolute()}")
