"""Time every command, Python function and endpoint, and print a table. Generated data.

\b
python -m benchmarks.commands --scale 0.001 --every-source
python -m benchmarks.commands --data WORKSPACE

WORKSPACE is a sample that has a release. It is copied, and not changed.
"""

import json
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import click

from benchmarks import endpoints
from benchmarks.matching_respell import respelled
from benchmarks.release import USUAL_SOURCES
from benchmarks.timing import Run, command
from matchdb_assets import api
from matchdb_assets.lists import write_list
from matchdb_assets.normalizer.rulebook import RULES, RULES_VARIABLE
from matchdb_assets.references.spec import DEFAULT_EDITION
from matchdb_assets.release.reading import Release
from matchdb_assets.workspace import Workspace

QUERY = "SELECT source, variant_class, count(*) FROM name GROUP BY ALL"
QUERIES_AT_SCALE_1 = 1_000_000
# For `dedupe` and the web app.
SHORT_LIST_SHARE = 0.1
BUSIEST = """
    SELECT ein, name FROM profile JOIN name_compact USING (ein)
    WHERE name IS NOT NULL ORDER BY n_obs DESC, ein LIMIT 1
"""


class Bench:
    """A folder with a workspace, a remote and a reader of it. Capitals in a line are `values`."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.data, self.reader = folder, folder / "workspace", folder / "reader"
        self.values: dict[str, object] = {"REMOTE": folder / "remote", "QUERY": QUERY}
        self.values |= {"OUT": folder / "out.csv", "FOLDER": folder / "out", "NAMES": "FROM name"}

    def once(self, line: str, function: str, note: str = "", data: Path | None = None) -> None:
        """A slow step, or one that changes the workspace: its function is timed inside it."""
        file = self.folder / "seconds"
        file.unlink(missing_ok=True)
        prefix = [sys.executable, "-m", "benchmarks.inside", function, str(file)]
        run = command(data or self.data, *self._words(line), prefix=prefix)
        _row(f"`{line}`{note}", run, function, float(file.read_text()))

    def both(self, line: str, function: str, *arguments: object, **options: object) -> None:
        """A quick one, whose function is timed in this process, which has loaded it."""
        run = command(self.data, *self._words(line))
        _row(f"`{line}`", run, function, self._seconds(function, arguments, options))

    def function(self, function: str, *arguments: object, **options: object) -> None:
        _row("", None, function, self._seconds(function, arguments, options))

    def _seconds(self, function: str, arguments: tuple, options: dict[str, object]) -> float:
        return _timed(lambda: getattr(api, function)(*arguments, **options, data=self.data))

    def _words(self, line: str) -> list[object]:
        return [self.values.get(word, word) for word in line.split()]


def _timed(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def _row(line: str, run: Run | None, function: str, called: float) -> None:
    shown = f"{run.seconds:.2f} | {run.cpu_seconds:.2f}" if run else "|"
    print(f"| {line} | {shown} | `{function}` | {called:.2f} |", flush=True)


def prepare(bench: Bench) -> None:
    """An organization to ask about, and three misspelled lists."""
    [row] = api.sql(BUSIEST, data=bench.data).to_pylist()
    scale = json.loads((bench.data / "upstream/_truth/state.json").read_bytes())["scale"]
    index = Release(Workspace(bench.data)).files("match_index", DEFAULT_EDITION)
    rows = respelled(index, round(scale * QUERIES_AT_SCALE_1)).drop("true_ein")
    short = rows.slice(0, round(len(rows) * SHORT_LIST_SHARE))
    for name, each in {"LIST": rows, "SHORT": short, "TEN": rows.slice(0, 10)}.items():
        bench.values[name] = path = bench.folder / f"{name.lower()}.csv"
        write_list(each, path)
    bench.values |= {"EIN": row["ein"], "NAME": row["name"], "EDITION": DEFAULT_EDITION}


def set_up(bench: Bench) -> None:
    bench.values["MIRROR"], data = bench.data / "upstream", bench.folder / "set-up"
    bench.once("setup --mirror MIRROR", "setup", data=data)
    bench.once("setup", "setup", ", nothing new", data=data)


def month(bench: Bench) -> None:
    """Publish and fetch the release, then the next month's."""
    once, both, reader = bench.once, bench.both, bench.reader
    both("release --dry-run", "stale")
    once("release", "release", ", nothing stale")
    once("upload REMOTE --no-fetch-back", "upload", ", the first")
    once("fetch --remote REMOTE", "fetch", ", the first", reader)
    once("sample next-month", "move_sample")
    both("update --check", "update", check=True)
    once("update", "update")
    bench.values["MONTH"] = Workspace(bench.data).config.sources["irs_bmf"]
    once("unpin irs_bmf MONTH", "unpin")
    once("pin irs_bmf MONTH", "pin")
    once("release", "release", ", after a month")
    once("upload REMOTE --no-fetch-back", "upload", ", after a month")
    once("fetch", "fetch", ", after a month", reader)
    once("fetch-back REMOTE", "fetch_back")
    both("diff", "diff")
    both("diff -o OUT", "changed_organizations")
    bench.function("changes")


def read(bench: Bench) -> None:
    once, both, values = bench.once, bench.both, bench.values
    ein, name = values["EIN"], values["NAME"]
    both("status", "status")
    both("log", "log")
    both("lookup EIN", "lookup", ein)
    both("lookup EIN --as-of 2025", "lookup", ein, as_of="2025")
    both("search NAME", "search", name)
    both("search NAME --status exempt", "search", name, status="exempt")
    both("search society", "search", "society")
    both("cluster EIN", "cluster", ein)
    if Release(Workspace(bench.data)).entries("grant_paid"):
        both("grants EIN", "grants", ein)
    both("sql QUERY", "sql", QUERY)
    both("sql QUERY -o OUT", "sql_to_file", QUERY, values["OUT"])
    both("sql NAMES -o OUT", "sql_to_file", values["NAMES"], values["OUT"])
    both("match NAME", "match", [{"name": name}])
    both("match TEN -o OUT", "match", values["TEN"])
    bench.function("open_release")
    bench.function("open_matcher")
    once("match LIST -o OUT", "match_list")
    values["PAGE"] = bench.folder / "review.html"
    once("match SHORT -o OUT --report PAGE", "match_list")
    values["STORE"] = bench.folder / "store.duckdb"
    once("dedupe SHORT -o OUT --store STORE", "dedupe")
    both("dedupe SHORT --show-plan", "dedupe_script", values["SHORT"])
    if officers := [*bench.data.glob("upstream/*/*/*/F9-P07-T01-*")]:
        values["YEAR"] = max(officers, key=os.path.getsize)
        once("people YEAR -o OUT", "link_people_to_file")


def export(bench: Bench) -> None:
    bench.once("compile EDITION -o FOLDER", "compile_reference")
    bench.once("compile EDITION --max-addresses 9 -o FOLDER", "compile_reference")
    bench.once("bundle EDITION -o FOLDER", "bundle")


def databases(bench: Bench) -> None:
    bench.once("database", "database")
    bench.once("database --full", "database")


def adopt(bench: Bench) -> None:
    """Change one rule of the normalizer, and take it up."""
    once, remote = bench.once, bench.values["REMOTE"]
    bench.values["BUILD"] = api.upload(remote, check=False, data=bench.data).build
    api.fetch(remote, data=bench.reader)
    rules = shutil.copytree(RULES, bench.folder / "rules") / "addresses.toml"
    heading = "[tables.street_words]\n"
    rules.write_text(rules.read_text("utf-8").replace(heading, f'{heading}MINE = "MN"\n'), "utf-8")
    os.environ[RULES_VARIABLE] = str(rules.parent)
    once("normalizer diff", "normalizer_diff")
    once("normalizer adopt", "adopt_normalizer")
    once("rekey", "rekey", data=bench.reader)
    api.upload(remote, check=False, data=bench.data)
    once("normalizer drop-old", "drop_old_keys")
    once("rollback BUILD --remote REMOTE", "rollback")
    once("prune", "prune")
    del os.environ[RULES_VARIABLE]


STEPS = {
    "setup": set_up,
    "month": month,
    "read": read,
    "export": export,
    "database": databases,
    "adopt": adopt,
}
PARTS = ["serve", *STEPS]


@click.command(help=__doc__)
@click.option("--data", type=click.Path(exists=True, path_type=Path), help="Start from this.")
@click.option("--scale", default=0.001, help="Or else generate and release this size.")
@click.option("--every-source", is_flag=True, help="Also the zips, officers and mission text.")
@click.option("--part", "parts", type=click.Choice(PARTS), multiple=True, default=PARTS)
@click.option("--folder", default=".bench", type=Path, help="Where to work.")
def main(
    data: Path | None, scale: float, every_source: bool, parts: tuple[str, ...], folder: Path
) -> None:
    folder.mkdir(exist_ok=True)
    print("| Command | s | CPU s | Function | s |\n|---|--:|--:|---|--:|")
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        bench = Bench(Path(scratch).resolve())
        if data:
            shutil.copytree(data, bench.data, symlinks=True)
            # Copied files are hashed again, and other code may have built them.
            command(bench.data, "release")
        else:
            bench.values["SCALE"] = scale
            chosen = "".join(f" --source {name}" for name in USUAL_SOURCES if not every_source)
            bench.once(f"init --sample --scale SCALE{chosen}", "init")
            bench.once("release", "release", ", cold")
        prepare(bench)
        served = (
            endpoints.rows(bench.data, Path(str(bench.values["SHORT"]))) if "serve" in parts else []
        )
        for name, step in STEPS.items():
            if name in parts:
                step(bench)
        if served:
            print("\n| Endpoint | ms |\n|---|--:|", *served, sep="\n")


if __name__ == "__main__":
    main()
