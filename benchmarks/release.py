"""Time `matchdb release`, stage by stage: cold, with nothing stale, after a month, after a year.

python -m benchmarks.release --scale 0.1
python -m benchmarks.release --months ../shared/data/bmf
"""

import os
import shlex
import shutil
import sys
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import click

from benchmarks.matching_respell import respelled
from benchmarks.timing import Run, command
from matchdb_assets import api, sample
from matchdb_assets.api.sourcing import SAMPLE_UPSTREAM
from matchdb_assets.catalog import all_tables
from matchdb_assets.core.cost import measured
from matchdb_assets.core.engine import PARQUET, literal
from matchdb_assets.lists import write_list
from matchdb_assets.manifests import distinct
from matchdb_assets.pins.index import applied_pins, enabled_sources
from matchdb_assets.references.spec import DEFAULT_EDITION, EDITIONS
from matchdb_assets.release.reading import Release
from matchdb_assets.sample.state import UpstreamState
from matchdb_assets.sources import reading
from matchdb_assets.sources.facts import OBS
from matchdb_assets.workspace import Workspace

BAR_WIDTH = 30
# One in a group has relations to show as well.
TYPICAL_EIN = "SELECT median(ein) AS ein FROM entity_group"
N_QUERIES = 100_000
# Each is as large as the rest together, so they are timed only on request.
BULKY = ("efile_officers", "efile_orgtext")
# `benchmarks.grants` times the IRS's zips.
USUAL_SOURCES = tuple(name for name in sample.SOURCES if name not in ("irs_xml", *BULKY))


def stored(workspace: Workspace) -> dict[str, int]:
    return {path.name: path.stat().st_size for path in workspace.objects.glob("*")}


def release(workspace: Workspace, title: str, by_table: bool, cold: Run | None = None) -> Run:
    before = stored(workspace)
    run = command(workspace.root, "release", "--json")
    added = {name: size for name, size in stored(workspace).items() if name not in before}
    share = f" ({run.seconds / cold.seconds:.0%} of cold)" if cold else ""
    print(
        f"\n{title}: {run}{share}, {len(run.printed['materialized'])} partitions,"
        f" {sum(added.values()) / 1e6:,.1f} MB added, build {run.printed['build']}",
        flush=True,
    )
    if run.printed["materialized"]:
        print_stages(Release(workspace), run, by_table, added)
    return run


def print_stages(built: Release, run: Run, by_table: bool, added: dict[str, int]) -> None:
    """A new file counts for the first stage that lists it."""
    stages = defaultdict(list)
    for each in run.printed["materialized"]:
        group = all_tables()[each["asset"]].group
        stages[each["asset"] if by_table else stage_of(each["asset"], group)].append(each)
    print(f"  {'':32}{'wall s':>8}{'checks s':>9}{'CPU s':>8}{'peak MB':>9}{'rows':>13}{'MB':>9}")
    accounted = 0.0
    for name, parts in stages.items():
        total = {
            figure: sum(part.get(figure, 0) for part in parts)
            for figure in ("seconds", "check_seconds", "cpu_seconds", "rows")
        }
        files = (e for part in parts for e in built.entries(part["asset"], part["partition"]))
        total["bytes"] = sum(added.pop(entry.name, 0) for entry in files)
        accounted += total["cpu_seconds"]
        print(
            f"  {name:32}{total['seconds']:8.1f}{total['check_seconds']:9.1f}"
            f"{total['cpu_seconds']:8.1f}{max(part['peak_mb'] for part in parts):9,.0f}"
            f"{total['rows']:13,}{total['bytes'] / 1e6:9,.1f}  "
            + "█"
            * round(BAR_WIDTH * total["cpu_seconds"] / run.cpu_seconds)
        )
    print(f"  {'starting; checks; notes':49}{run.cpu_seconds - accounted:8.1f}", flush=True)


def stage_of(table: str, group: str) -> str:
    if group == "people" or table.startswith("efile_officers"):
        return "officer linking"
    return "mission text" if "orgtext" in table else group


def floor(workspace: Workspace) -> None:
    """What any build must do: read the same pins, hash an id per row, write them sorted."""
    with measured() as cost:
        for source in enabled_sources(workspace):
            for pin in applied_pins(workspace, source) if OBS in source.facts else []:
                with workspace.connect() as con:
                    reading.scan(con, source, pin.paths(workspace), workspace.scratch)
                    target = literal(workspace.scratch / "floor.parquet")
                    con.execute(f"""
                        COPY (SELECT md5(concat_ws(chr(31), *COLUMNS(*))) AS id, * FROM raw
                              ORDER BY id) TO {target} ({PARQUET})
                    """)
    (workspace.scratch / "floor.parquet").unlink(missing_ok=True)
    print(f"\nFloor: {cost['seconds']:.1f} s, {cost['cpu_seconds']:.1f} CPU s", flush=True)


def compare_with_clean(
    workspace: Workspace, build: str, threads: int, prefix: Sequence[str]
) -> None:
    clean = Workspace(workspace.root.with_name(f"clean-{threads}"))
    shutil.copytree(workspace.pins, clean.pins, copy_function=os.link)
    settings = workspace.config_path.read_text().replace("# threads = 2", f"threads = {threads}")
    clean.config_path.write_text(settings)
    run = command(clean.root, "release", "--json", prefix=prefix)
    is_equal = run.printed["build"][-8:] == build[-8:]
    print(f"\nClean build, {threads} thread(s): {run}; the same hash: {is_equal}", flush=True)
    if not is_equal:
        sys.exit("An update and a clean build differ.")
    shutil.rmtree(clean.root)


def time_reading(workspace: Workspace, databases: Sequence[str]) -> None:
    built, data = Release(workspace), workspace.root
    for title, is_bundle in {"Tranches": False, "Bundles": True}.items():
        files = [e for e in built.manifest.files if (e.partition in EDITIONS) == is_bundle]
        print(f"{title}: {sum(blob.bytes for blob in distinct(files)) / 1e6:,.0f} MB")
    [ein] = api.sql(TYPICAL_EIN, data=data)["ein"].to_pylist()
    print(f"lookup: {command(data, 'lookup', ein)}")
    with workspace.scratch_folder() as folder:
        for action, tier in [("compile", "active-legal"), ("compile", DEFAULT_EDITION)]:
            print(f"{action} {tier}: {command(data, action, tier, '-o', folder)}", flush=True)
        queries = respelled(built.files("match_index", DEFAULT_EDITION), N_QUERIES, seed=1)
        for asked in (queries[:10], queries):
            write_list(asked.drop("true_ein"), folder / "list.csv")
            run = command(data, "match", folder / "list.csv", "-o", folder / "matched.csv")
            print(f"match, {len(asked):,} queries: {run}", flush=True)
    for kind in databases:
        run = command(data, "database", *["--full"] * (kind == "full"))
        path = Path(run.output.decode().strip())
        print(f"{kind} database: {run}, {path.stat().st_size / 1e6:,.0f} MB", flush=True)
        path.unlink()


def on_upstream(root: Path, upstream: Path) -> Workspace:
    """A sample workspace on files that were generated before, which stay as they are."""
    workspace = api.init(root)
    shutil.copytree(upstream, root / SAMPLE_UPSTREAM, copy_function=os.link)
    format_line, settings = workspace.config_path.read_text().split("\n", 1)
    mirror = f'is_sample = true\nmirror = "{SAMPLE_UPSTREAM}"'
    workspace.config_path.write_text("\n".join([format_line, mirror, settings]))
    for source in UpstreamState.load(upstream).sources:
        workspace.record_version(source, "")
    api.update(data=root)
    return workspace


@click.command(help=__doc__)
@click.option("--scale", default=0.01, help="The size of the generated upstream; 1 is national.")
@click.option(
    "--upstream", type=Path, help="Use the `upstream` of a sample, to save generating it."
)
@click.option("--months", type=Path, help="Use a folder of real BMF months instead.")
@click.option("--stepwise", is_flag=True, help="With --months, release after each one.")
@click.option("--bulky", is_flag=True, help="Also generate the officers and the mission text.")
@click.option("--by-table", is_flag=True, help="One line per table, not per stage.")
@click.option("--clean", multiple=True, type=int, help="Compare a clean build on N threads.")
@click.option("--clean-under", default="", help="A command that runs it, as under a memory limit.")
@click.option("--database", "databases", multiple=True, help="Also write the slim or the full one.")
@click.option("--folder", default=".bench", type=Path, help="Where to work.")
def main(
    scale: float,
    upstream: Path | None,
    months: Path | None,
    stepwise: bool,
    bulky: bool,
    by_table: bool,
    clean: tuple[int, ...],
    clean_under: str,
    databases: tuple[str, ...],
    folder: Path,
) -> None:
    folder.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        root = Path(scratch) / "workspace"
        if months:
            workspace = api.init(root)
            *earlier, last = sorted(months.iterdir())
            for month in [*earlier, last]:
                api.pin("irs_bmf", month.name, sorted(month.iterdir()), data=root)
                if stepwise and month in earlier:
                    print(f"{month.name}: {command(root, 'release')}", flush=True)
        elif upstream:
            print(f"Generated data, at scale {UpstreamState.load(upstream).scale}")
            workspace = on_upstream(root, upstream)
        else:
            print(f"Generated data, at scale {scale}")
            sources = [*USUAL_SOURCES, *BULKY] if bulky else USUAL_SOURCES
            workspace = api.init(root, sample=True, scale=scale, sources=sources)
        run = cold = release(workspace, "The last month" if stepwise else "Cold", by_table)
        floor(workspace)
        release(workspace, "Nothing stale", by_table)
        time_reading(workspace, databases)
        moves = {} if months else {"month": sample.next_month, "year": sample.next_year}
        for name, move in moves.items():
            move(root / SAMPLE_UPSTREAM)
            api.update(data=root)
            run = release(workspace, f"After a {name}", by_table, cold)
        pruned = api.prune(data=root)
        left = sum(stored(workspace).values())
        print(f"\nprune: {pruned.bytes / 1e6:,.0f} MB freed, {left / 1e6:,.0f} MB left")
        for threads in clean:
            compare_with_clean(workspace, run.printed["build"], threads, shlex.split(clean_under))


if __name__ == "__main__":
    main()
