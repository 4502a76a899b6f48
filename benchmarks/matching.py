"""Accuracy and speed of `matchdb match`, and the refit of its model.

    python -m benchmarks.matching --data WORKSPACE accuracy
    python -m benchmarks.matching --data WORKSPACE speed
    python -m benchmarks.matching --data WORKSPACE splink PYTHON_WITH_SPLINK
    python -m benchmarks.matching --data WORKSPACE fit

WORKSPACE holds a release of the four BMF months of ../shared/data, and nothing else.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import asdict, replace
from pathlib import Path

import click
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from benchmarks import matching_fit
from benchmarks.matching_respell import index_rows, respelled
from matchdb_assets import api, normalizer
from matchdb_assets.core.engine import connect
from matchdb_assets.lists import read_list, write_list
from matchdb_assets.matching.model import MODEL_FILE
from matchdb_assets.matching.words import install, state_names
from matchdb_assets.references.spec import DEFAULT_EDITION
from matchdb_assets.release.reading import Release
from matchdb_assets.workspace import Workspace

LABELLED = Path(__file__).parents[2] / "shared" / "data" / "match"
N_SYNTHETIC = 3000
SCORES = """
    SELECT
        coalesce({by}, 'all') AS "{by}",
        count(*) AS queries,
        count_if(tier = 'YES' AND NOT is_right) AS wrong_yes,
        round(avg((tier = 'MAYBE')::INT), 3) AS maybe,
        round(count_if(tier = 'YES' AND is_right) / count_if(tier = 'YES'), 3) AS "precision",
        round(count_if(tier = 'YES' AND is_right) / count(true_ein), 3) AS recall,
        round(count_if(tier <> 'NO' AND is_right) / count(true_ein), 3) AS reviewed_recall
    FROM (SELECT *, coalesce(ein = true_ein, false) AS is_right FROM results)
    GROUP BY {groups} ORDER BY grouping({by}), 1
"""


@click.group(help=__doc__)
@click.option("--data", required=True, type=Path)
@click.option("--labelled", default=LABELLED, type=Path, help="Has queries.csv and answers.csv.")
@click.pass_context
def main(context: click.Context, data: Path, labelled: Path) -> None:
    context.obj = Bench(data, labelled)


class Bench:
    def __init__(self, data: Path, labelled: Path) -> None:
        self.data, self._labelled = data, labelled
        self.files = Release(Workspace(data)).files("match_index", DEFAULT_EDITION)
        self.matcher = api.open_matcher(data=data)
        self._scratch = tempfile.TemporaryDirectory()
        self.folder = Path(self._scratch.name)

    def labelled(self) -> pa.Table:
        queries, answers = (read_list(self._labelled / f"{n}.csv") for n in ("queries", "answers"))
        answers = answers.take(pc.index_in(queries["id"], answers["id"]))
        eins = pc.replace_substring_regex(answers["true_ein"], r"^(\d\d)", r"EIN-\1-")
        return queries.append_column("set", answers["set"]).append_column("true_ein", eins)

    def examples(self) -> matching_fit.Examples:
        synthetic = respelled(self.files, N_SYNTHETIC)
        return matching_fit.examples(self.matcher, self.labelled(), synthetic)

    def command(self, queries: pa.Table) -> tuple[pa.Table, str]:
        """Run the whole command, from CSV to CSV. Gives its output and what it cost."""
        given, output = self.folder / "queries.csv", self.folder / "matched.csv"
        write_list(queries, given)
        program = Path(sys.executable).with_name("matchdb")
        cost = timed([program, "match", given, "-o", output, "--data", self.data], len(queries))
        return read_list(output), cost


def timed(command: list[str | Path], n_queries: int) -> str:
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise click.ClickException(f"{command[:2]} failed")
    wall, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    return (
        f"{n_queries:,} queries: {wall:.1f} s wall, {cpu:.1f} CPU s, {n_queries / cpu:,.0f} per "
        f"CPU s, {n_queries / wall:,.0f} per s, {usage.ru_maxrss / 2**20:.2f} GB"
    )


def show(title: str, results: pa.Table, by: str = "set", has_total: bool = True) -> None:
    with connect() as con:
        con.register("results", results)
        groups = f"ROLLUP ({by})" if has_total else by
        click.echo(f"{title}\n{con.sql(SCORES.format(by=by, groups=groups))}")


def beside(queries: pa.Table, results: pa.Table) -> pa.Table:
    return queries.append_column("ein", results["ein"]).append_column("tier", results["tier"])


@main.command()
@click.pass_obj
def fit(bench: Bench) -> None:
    """Refit the weights, and write them into the package. The thresholds stay."""
    model = replace(bench.matcher.model, weights=matching_fit.fit(bench.examples()))
    MODEL_FILE.write_text(json.dumps(asdict(model), indent=2) + "\n", encoding="utf-8")
    click.echo(f"Wrote {MODEL_FILE}")


@main.command()
@click.pass_obj
def accuracy(bench: Bench) -> None:
    """Score the shipped model, then models that did not see the queries they are scored on."""
    queries, matcher = bench.labelled(), bench.matcher
    show("The command, with the shipped model", bench.command(queries)[0])
    examples, folds = bench.examples(), matching_fit.fold_of(queries)
    whole, name_alone = [], []
    for fold in range(matching_fit.FOLDS):
        matcher.model = replace(matcher.model, weights=matching_fit.fit(examples, fold))
        unseen = queries.filter(folds == fold)
        whole.append(beside(unseen, matcher.match(unseen)))
        name_alone.append(beside(unseen, matcher.match(unseen.select(["name"]))))
    show("Cross-validated", pa.concat_tables(whole))
    show("Cross-validated, the name alone", pa.concat_tables(name_alone))


@main.command()
@click.option("--size", default=100_000, show_default=True)
@click.pass_obj
def speed(bench: Bench, size: int) -> None:
    """Time the whole command on synthetic queries, each about another EIN."""
    queries = respelled(bench.files, size, seed=1)
    for n_queries in (10, 10, 1000, size):
        results, cost = bench.command(queries[:n_queries])
        click.echo(cost)
    show("Synthetic, by respelling", results, "spelling")
    show("Synthetic, by what is given of the address", results, "place")


@main.command()
@click.argument("python", type=Path)
@click.option("--size", default=100_000, show_default=True)
@click.pass_obj
def splink(bench: Bench, python: Path, size: int) -> None:
    """Train Splink on the labelled queries, then run both on those and on synthetic ones."""
    folder, script = bench.folder, Path(__file__).with_name("matching_splink.py")
    lists = {"labelled": bench.labelled(), "synthetic": respelled(bench.files, size, seed=1)}
    _export_for_splink(bench, lists)
    subprocess.run([python, script, "train", folder], check=True)
    for name, queries in lists.items():
        cost = timed([python, script, "predict", folder, name], len(queries))
        best = pq.read_table(folder / "best.parquet")
        best = best.take(pc.index_in(pa.arange(0, len(queries)), best["unique_id"]))
        click.echo(f"Splink, {name}: {cost}")
        # Its threshold is not tuned in advance: every level is shown.
        levels = []
        for weight in range(-4, 10, 2):
            tier = pc.if_else(pc.greater_equal(best["match_weight"], weight), "YES", "NO")
            result = beside(queries, pa.table({"ein": best["ein"], "tier": tier.fill_null("NO")}))
            levels.append(
                result.append_column("weight", pa.repeat(f"from {weight:+}", len(result)))
            )
        show("Splink, by match weight", pa.concat_tables(levels), "weight", has_total=False)
        results, cost = bench.command(queries)
        show(f"matchdb, {name}: {cost}", results, "set" if name == "labelled" else "place")


def _export_for_splink(bench: Bench, lists: dict[str, pa.Table]) -> None:
    """Give Splink every name and address of the index, and queries cleaned as the index is."""
    names, addresses = (index_rows(bench.files, name) for name in ("names", "addresses"))
    with connect() as con:
        install(con)
        con.sql(f"""
            SELECT
                row_number() OVER (ORDER BY ein, words, place, town, street_key) AS unique_id,
                match_ein_text(ein) AS ein, words AS name, street_key AS street, town AS city,
                {sorted(state_names())}[place >> 17] AS state,
                lpad((place & 131071)::VARCHAR, 5, '0') AS zip
            FROM {names} AS names JOIN {addresses} AS addresses USING (ein)
        """).write_parquet(str(bench.folder / "reference.parquet"))
        for name, queries in lists.items():
            con.register("given", queries.append_column("unique_id", pa.arange(0, len(queries))))
            raw = """(SELECT *, name AS name_raw, street AS street_raw, NULL AS unit_raw,
                state AS state_raw, zip AS zip_raw, NULL AS zip_plus4_raw FROM given)"""
            con.sql(f"""
                SELECT
                    unique_id, true_ein AS ein,
                    array_to_string(match_words(name_core), ' ') AS name,
                    street_key AS street, upper(city) AS city, state_abb AS state, zip5 AS zip
                FROM ({normalizer.addresses_sql(f"({normalizer.names_sql(raw)})")})
            """).write_parquet(str(bench.folder / f"{name}.parquet"))


if __name__ == "__main__":
    main()
