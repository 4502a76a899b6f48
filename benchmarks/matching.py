"""Accuracy and speed of `matchdb match`.

    python -m benchmarks.matching --data WORKSPACE accuracy BENCHMARK...
    python -m benchmarks.matching --data WORKSPACE splink PYTHON_WITH_SPLINK BENCHMARK...
    python -m benchmarks.matching --data WORKSPACE changes
    python -m benchmarks.matching --data WORKSPACE speed [--beside PROGRAM WORKSPACE]
    python -m benchmarks.matching --data WORKSPACE latency

For the first two, WORKSPACE is the one that benchmarks.matching_fit makes for those benchmarks,
after `matchdb release`.
"""

import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click
import numpy as np
import psutil
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from benchmarks import matching_changes
from benchmarks.matching_examples import ADDRESS
from benchmarks.matching_labels import DATA, labelled
from benchmarks.matching_respell import draw, index_rows, respelled
from benchmarks.matching_scores import show, show_calibration
from matchdb_assets import api, normalizer
from matchdb_assets.core.engine import connect
from matchdb_assets.lists import read_list, write_list
from matchdb_assets.matching.places import STATES, town_of
from matchdb_assets.matching.words import words_of
from matchdb_assets.references.spec import DEFAULT_EDITION
from matchdb_assets.release.reading import Release
from matchdb_assets.workspace import Workspace

MATCHDB = Path(sys.executable).with_name("matchdb")


@click.group(help=__doc__)
@click.option("--data", required=True, type=Path)
@click.pass_context
def main(context: click.Context, data: Path) -> None:
    context.obj = Bench(data)


class Bench:
    def __init__(self, data: Path) -> None:
        self.data = data
        self.files = Release(Workspace(data)).files("match_index", DEFAULT_EDITION)
        self.matcher = api.open_matcher(data=data)
        self._scratch = tempfile.TemporaryDirectory()
        self.folder = Path(self._scratch.name)

    def command(
        self, queries: pa.Table, beside: tuple[Path, Path] | None = None
    ) -> tuple[pa.Table, str]:
        """Run the whole command, from CSV to CSV. Gives its output and what it cost."""
        program, data = beside or (MATCHDB, self.data)
        given, output = self.folder / "queries.csv", self.folder / "matched.csv"
        fields = [name for name in ("name", "dba", *ADDRESS) if name in queries.schema.names]
        write_list(queries.select(fields), given)
        cost = timed([program, "match", given, "-o", output, "--data", data], len(queries))
        return answered(queries, read_list(output)), cost


def timed(command: list[str | Path], n_queries: int) -> str:
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise click.ClickException(f"{command[:2]} failed")
    wall, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    return (
        f"{n_queries:,} queries: {wall:.1f} s wall, {cpu:.1f} CPU s, {n_queries / cpu:,.0f} per "
        f"CPU s, {n_queries / wall:,.0f} per s, {usage.ru_maxrss / 2**20:.2f} GB"
    )


def answered(queries: pa.Table, results: pa.Table) -> pa.Table:
    for name in {"ein", "tier", "score", "row_kind"}.intersection(results.column_names):
        column = results[name].cast(pa.float64()) if name == "score" else results[name]
        queries = queries.append_column(name, column)
    return queries


BESIDE = click.option(
    "--beside", type=(Path, Path), help="Another matchdb program and its workspace, to compare."
)


NAMED = click.argument("folders", nargs=-1, callback=lambda _, __, names: [DATA / n for n in names])


@main.command()
@NAMED
@BESIDE
@click.pass_obj
def accuracy(bench: Bench, folders: list[Path], beside: tuple[Path, Path] | None) -> None:
    """Score the command on the queries that were set aside."""
    queries = labelled(folders, set_aside=True)
    results = bench.command(queries)[0]
    show("The command, with the shipped model", results, "benchmark", "set")
    show_calibration(results)
    click.echo(results.group_by(["set", "row_kind"]).aggregate([([], "count_all")]).to_pandas())
    if beside:
        show(str(beside[0]), bench.command(queries, beside)[0], "benchmark", "set")


@main.command()
@click.option("--size", default=60_000, show_default=True, help="Names to draw changes from.")
@click.option("--seed", default=1, show_default=True)
@click.pass_obj
def changes(bench: Bench, size: int, seed: int) -> None:
    """Change real names in meaning and in form, and count those that are still a YES."""
    drawn = draw(bench.files, size, seed)
    for title, kinds in (("meaning", matching_changes.MEANING), ("form", matching_changes.FORM)):
        for name, change in kinds.items():
            n_yes, n_tried, _ = matching_changes.survivors(bench.matcher, drawn, change, seed)
            click.echo(f"{title}, {name}: {n_yes} of {n_tried}")


@main.command()
@click.option("--size", default=100_000, show_default=True)
@BESIDE
@click.pass_obj
def speed(bench: Bench, size: int, beside: tuple[Path, Path] | None) -> None:
    """Time the whole command on synthetic queries, each about another EIN."""
    queries = respelled(bench.files, size, seed=1)
    for n_queries in (10, 1000, size):
        if beside:
            click.echo(f"{beside[0]}: {bench.command(queries[:n_queries], beside)[1]}")
        results, cost = bench.command(queries[:n_queries])
        click.echo(cost)
    show("Synthetic, by respelling", results, "spelling")
    show("Synthetic, by what is given of the address", results, "place")


@main.command()
@click.pass_obj
def latency(bench: Bench) -> None:
    """Time a long-lived matcher on one name and on ten, and on one name from 16 threads."""
    queries, matcher = respelled(bench.files, 2000, seed=2), bench.matcher
    start, before = time.perf_counter(), psutil.Process().memory_info().rss
    matcher.load()
    grown = (psutil.Process().memory_info().rss - before) / 2**30
    click.echo(f"Loading: {time.perf_counter() - start:.1f} s, {grown:.2f} GB more")
    for size in (1, 10):
        costs = []
        for row in range(0, 200 * size, size):
            start, cpu = time.perf_counter(), time.process_time()
            matcher.match(queries[row : row + size])
            costs.append((time.perf_counter() - start, time.process_time() - cpu))
        wall, cpu = 1000 * np.median(costs, axis=0)
        click.echo(f"{size} at a time: median {wall:.1f} ms, {cpu:.1f} CPU ms")
    with ThreadPoolExecutor(16) as pool:
        start = time.perf_counter()
        list(pool.map(lambda row: matcher.match(queries[row : row + 1]), range(500)))
    click.echo(f"16 threads: {500 / (time.perf_counter() - start):.0f} single matches a second")


@main.command()
@click.argument("python", type=Path)
@NAMED
@click.pass_obj
def splink(bench: Bench, python: Path, folders: list[Path]) -> None:
    """Train Splink on the labelled queries that the model had, and score it on the others."""
    folder, script = bench.folder, Path(__file__).with_name("matching_splink.py")
    queries = labelled(folders, set_aside=True)
    _export_for_splink(bench, {"labelled": labelled(folders, set_aside=False), "held_out": queries})
    subprocess.run([python, script, "train", folder], check=True)
    cost = timed([python, script, "predict", folder, "held_out"], len(queries))
    best = pq.read_table(folder / "best.parquet")
    best = best.take(pc.index_in(pa.arange(0, len(queries)), best["unique_id"]))
    # Its threshold is not tuned in advance: every level is shown.
    levels = []
    for weight in range(-4, 20, 2):
        tier = pc.if_else(pc.greater_equal(best["match_weight"], weight), "YES", "NO")
        result = answered(queries, pa.table({"ein": best["ein"], "tier": tier.fill_null("NO")}))
        levels.append(result.append_column("weight", pa.repeat(f"from {weight:+03}", len(result))))
    show(f"Splink: {cost}", pa.concat_tables(levels), "benchmark", "weight")
    results, cost = bench.command(queries)
    show(f"matchdb: {cost}", results, "benchmark")


def _export_for_splink(bench: Bench, lists: dict[str, pa.Table]) -> None:
    """Give Splink every name and address of the index, and queries cleaned as the index is."""
    names, addresses = (index_rows(bench.files, name) for name in ("names", "addresses"))
    with connect() as con:
        con.sql(f"""
            SELECT
                row_number() OVER (ORDER BY ein, words, place, town, street_key) AS unique_id,
                printf('EIN-%02d-%07d', ein // 10000000, ein % 10000000) AS ein, words AS name,
                street_key AS street, town AS city, {STATES[1:]}[place >> 17] AS state,
                lpad((place & 131071)::VARCHAR, 5, '0') AS zip
            FROM {names} AS names JOIN {addresses} AS addresses USING (ein)
        """).write_parquet(str(bench.folder / "reference.parquet"))
    for name, queries in lists.items():
        cells = {field: queries[field].fill_null("").to_pylist() for field in ("name", *ADDRESS)}
        lines = zip(cells["street"], [""] * len(queries), cells["state"], cells["zip"], strict=True)
        street, state, zip5 = zip(*normalizer.address_keys([*lines]), strict=True)
        cleaned = {
            "unique_id": pa.arange(0, len(queries)),
            "ein": queries["true_ein"],
            "name": [*map(words_of, normalizer.full_names(cells["name"]))],
            "street": [each or None for each in street],
            "city": [town_of(each) or None for each in cells["city"]],
            "state": state,
            "zip": zip5,
        }
        pq.write_table(pa.table(cleaned), bench.folder / f"{name}.parquet")


if __name__ == "__main__":
    main()
