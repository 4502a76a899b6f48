"""Time every command and Python function, in the order of a workspace's life. Generated data.

python -m benchmarks.commands --scale 0.1

What changes the workspace can be done once, so it is timed through one interface: see --through.
"""

import os
import shutil
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import click

from benchmarks.matching_respell import respelled
from benchmarks.timing import command
from matchdb_assets import api, sample
from matchdb_assets.lists import write_list
from matchdb_assets.normalizer.rulebook import RULES, RULES_VARIABLE
from matchdb_assets.references.spec import DEFAULT_EDITION
from matchdb_assets.release.reading import Release
from matchdb_assets.workspace import Workspace

QUERY = "SELECT source, variant_class, count(*) FROM name GROUP BY ALL"
QUERIES_AT_SCALE_1 = 1_000_000


@dataclass(frozen=True)
class Clock:
    through: str

    def both(self, data: Path, line: str, call: Callable[[], object], **values: object) -> None:
        self._show(line, self._typed(data, line, values), self._called(call))

    def once(self, data: Path, line: str, call: Callable[[], object], **values: object) -> None:
        if self.through == "command":
            self._show(line, self._typed(data, line, values), "")
        else:
            self._show(line, "", self._called(call))

    def _typed(self, data: Path, line: str, values: dict[str, object]) -> str:
        return f"{command(data, *(values.get(word, word) for word in line.split())).seconds:.2f}"

    def _called(self, call: Callable[[], object]) -> str:
        start = time.perf_counter()
        call()
        return f"{time.perf_counter() - start:.2f}"

    def _show(self, line: str, typed: str, called: str) -> None:
        print(f"{line:44}{typed:>10}{called:>10}", flush=True)


def build(clock: Clock, data: Path, scale: float) -> str:
    """Two releases, a month apart, of which the first is published and fetched."""
    remote, reader = data.with_name("remote"), data.with_name("reader")
    once, both = clock.once, clock.both
    once(data, "init --sample --scale X", lambda: api.init(data, sample=True, scale=scale), X=scale)
    both(data, "release --dry-run", lambda: api.stale(data))
    once(data, "release", lambda: api.release(data))
    first = Release(Workspace(data)).build
    both(data, "release", lambda: api.release(data))
    once(data, "upload REMOTE", lambda: api.upload(remote, data=data), REMOTE=remote)
    once(reader, "fetch --remote REMOTE", lambda: api.fetch(remote, data=reader), REMOTE=remote)
    once(data, "sample next-month", lambda: sample.next_month(data / "upstream"))
    both(data, "update --check", lambda: api.update(check=True, data=data))
    once(data, "update", lambda: api.update(data=data))
    month = {"MONTH": Workspace(data).config.sources["irs_bmf"]}
    once(
        data,
        "unpin irs_bmf MONTH",
        lambda: api.unpin("irs_bmf", *month.values(), data=data),
        **month,
    )
    once(data, "pin irs_bmf MONTH", lambda: api.pin("irs_bmf", *month.values(), data=data), **month)
    once(data, "release", lambda: api.release(data))
    once(data, "upload REMOTE", lambda: api.upload(remote, data=data), REMOTE=remote)
    once(reader, "fetch", lambda: api.fetch(data=reader))
    once(data, "fetch-back REMOTE", lambda: api.fetch_back(remote, data=data), REMOTE=remote)
    return first


def read(clock: Clock, data: Path, scale: float) -> None:
    out, listed, both = data.with_name("out"), data.with_name("list.csv"), clock.both
    [row] = api.sql("SELECT max(ein) AS ein FROM cluster_member", data=data).to_pylist()
    ein = row["ein"]
    both(data, "status", lambda: api.status(data))
    both(data, "log", lambda: api.log(data=data))
    both(data, "lookup EIN", lambda: api.lookup(ein, data=data), EIN=ein)
    both(data, "cluster EIN", lambda: api.cluster(ein, data=data), EIN=ein)
    both(data, "sql QUERY", lambda: api.sql(QUERY, data=data), QUERY=QUERY)
    both(data, "diff", lambda: api.diff(data=data))
    both(data, "diff -o OUT", lambda: api.changed_organizations(data=data), OUT=f"{out}.csv")
    tier = {"TIER": DEFAULT_EDITION, "OUT": out}
    both(
        data,
        "compile TIER -o OUT",
        lambda: api.compile_reference(DEFAULT_EDITION, out, data=data),
        **tier,
    )
    both(data, "bundle TIER -o OUT", lambda: api.bundle(DEFAULT_EDITION, out, data=data), **tier)
    index = Release(Workspace(data)).files("match_index", DEFAULT_EDITION)
    write_list(respelled(index, round(scale * QUERIES_AT_SCALE_1)).drop("true_ein"), listed)
    files = {"LIST": listed, "OUT": f"{out}.csv"}
    both(data, "match LIST -o OUT", lambda: api.match(listed, data=data), **files)
    officers = max(data.glob("upstream/*/*/*/F9-P07-T01-*"), key=os.path.getsize)
    files |= {"YEAR": officers}
    both(data, "people YEAR -o OUT", lambda: api.link_people(officers), **files)
    clock.once(data, "database", lambda: api.database(data=data))
    clock.once(data, "database --full", lambda: api.database("full", data=data))


def adopt(clock: Clock, data: Path, first: str) -> None:
    remote, reader, once = data.with_name("remote"), data.with_name("reader"), clock.once
    rules = shutil.copytree(RULES, data.with_name("rules")) / "addresses.toml"
    heading = "[tables.street_words]\n"
    rules.write_text(rules.read_text("utf-8").replace(heading, f'{heading}MINE = "MN"\n'), "utf-8")
    os.environ[RULES_VARIABLE] = str(rules.parent)
    once(data, "normalizer diff", lambda: api.normalizer_diff(data))
    once(data, "normalizer adopt", lambda: api.adopt_normalizer(data))
    once(reader, "rekey", lambda: api.rekey(reader))
    api.upload(remote, check=False, data=data)
    once(data, "normalizer drop-old", lambda: api.drop_old_keys(data))
    back = {"BUILD": first, "REMOTE": remote}
    once(
        data,
        "rollback BUILD --remote REMOTE",
        lambda: api.rollback(first, remote, data=data),
        **back,
    )
    once(data, "prune", lambda: api.prune(data=data))


@click.command(help=__doc__)
@click.option("--scale", default=0.001, help="The size of the generated upstream; 1 is national.")
@click.option("--through", type=click.Choice(["command", "python"]), default="command")
@click.option("--folder", default=".bench", type=Path, help="Where to work.")
def main(scale: float, through: str, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    print(f"{f'Generated data, at scale {scale}':44}{'command s':>10}{'Python s':>10}")
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        clock, data = Clock(through), Path(scratch).resolve() / "workspace"
        first = build(clock, data, scale)
        read(clock, data, scale)
        adopt(clock, data, first)


if __name__ == "__main__":
    main()
