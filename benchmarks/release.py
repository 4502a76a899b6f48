"""Time `matchdb release`, stage by stage: cold, with nothing stale, after a month, after a year.

python -m benchmarks.release --scale 0.1
python -m benchmarks.release --months ../shared/data/bmf
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import click

from matchdb_assets import api, sample
from matchdb_assets.catalog import all_tables
from matchdb_assets.core.cost import measured
from matchdb_assets.core.engine import PARQUET, literal
from matchdb_assets.pins.index import applied_pins, enabled_sources
from matchdb_assets.sources import reading
from matchdb_assets.sources.facts import OBS
from matchdb_assets.workspace import Workspace

BAR_WIDTH = 30
# Each is as large as the rest together, so they are timed only on request.
BULKY = ("efile_officers", "efile_orgtext")


@dataclass(frozen=True)
class Run:
    seconds: float
    cpu_seconds: float
    printed: dict


def command(workspace: Workspace, *arguments: str) -> Run:
    """Run the real command, and take its cost from the operating system."""
    program = [str(Path(sys.executable).with_name("matchdb")), "--data", str(workspace.root)]
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        process = subprocess.Popen([*program, *arguments, "--json"], stdout=out, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        out.seek(0), errors.seek(0)
        if status:
            sys.exit(errors.read().decode()[-2000:])
        return Run(seconds, usage.ru_utime + usage.ru_stime, json.load(out))


def disk_mb(workspace: Workspace) -> float:
    return sum(path.stat().st_size for path in workspace.objects.glob("*")) / 1e6


def release(workspace: Workspace, title: str, by_table: bool, cold: Run | None = None) -> Run:
    before = disk_mb(workspace)
    run = command(workspace, "release")
    # The system's figure would start from this process's own peak, so the steps' is used.
    peak = max((part["peak_mb"] for part in run.printed["materialized"]), default=0)
    share = f" ({run.seconds / cold.seconds:.0%} of cold)" if cold else ""
    print(
        f"\n{title}: {run.seconds:.1f} s{share}, {run.cpu_seconds:.1f} CPU s, {peak:,.0f} MB"
        f" peak, {len(run.printed['materialized'])} partitions,"
        f" {disk_mb(workspace) - before:,.1f} MB added, build {run.printed['build']}"
    )
    if run.printed["materialized"]:
        print_stages(run, by_table)
    return run


def print_stages(run: Run, by_table: bool) -> None:
    stages = defaultdict(list)
    for each in run.printed["materialized"]:
        stages[each["asset"] if by_table else all_tables()[each["asset"]].group].append(each)
    print(f"  {'':32}{'wall s':>8}{'checks s':>9}{'CPU s':>8}{'peak MB':>9}{'rows':>13}{'MB':>9}")
    accounted = 0.0
    for name, parts in stages.items():
        total = {
            figure: sum(part.get(figure, 0) for part in parts)
            for figure in ("seconds", "check_seconds", "cpu_seconds", "rows", "bytes")
        }
        accounted += (spent := total["seconds"] + total["check_seconds"])
        print(
            f"  {name:32}{total['seconds']:8.1f}{total['check_seconds']:9.1f}"
            f"{total['cpu_seconds']:8.1f}{max(part['peak_mb'] for part in parts):9,.0f}"
            f"{total['rows']:13,}{total['bytes'] / 1e6:9,.1f}  "
            + "█"
            * round(BAR_WIDTH * spent / run.seconds)
        )
    print(f"  {'start-up, planning and Dagster':32}{run.seconds - accounted:8.1f}", flush=True)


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


def compare_with_clean(workspace: Workspace, build: str, threads: int) -> None:
    clean = Workspace(workspace.root.with_name(f"clean-{threads}"))
    shutil.copytree(workspace.pins, clean.pins, copy_function=os.link)
    settings = workspace.config_path.read_text().replace("# threads = 2", f"threads = {threads}")
    clean.config_path.write_text(settings)
    run = command(clean, "release")
    is_equal = run.printed["build"][-8:] == build[-8:]
    print(f"Clean build, {threads} thread(s): {run.seconds:.1f} s; the same hash: {is_equal}")
    shutil.rmtree(clean.root)
    if not is_equal:
        sys.exit("An update and a clean build differ.")


def time_reading(workspace: Workspace) -> None:
    [ein] = api.sql("SELECT max(ein) AS ein FROM entity", data=workspace.root)["ein"].to_pylist()
    folder = str(workspace.scratch / "compiled")
    for arguments in (["lookup", ein], ["status"], ["compile", "unified-observed", "-o", folder]):
        run = command(workspace, *arguments)
        print(f"{arguments[0]}: {run.seconds:.2f} s", flush=True)
    shutil.rmtree(folder)


@click.command(help=__doc__)
@click.option("--scale", default=0.01, help="The size of the generated upstream; 1 is national.")
@click.option("--months", type=Path, help="Use a folder of real BMF months instead.")
@click.option("--stepwise", is_flag=True, help="With --months, release after each one.")
@click.option("--bulky", is_flag=True, help="Also generate the officers and the mission text.")
@click.option("--by-table", is_flag=True, help="One line per table, not per stage.")
@click.option("--clean", multiple=True, type=int, help="Compare a clean build on N threads.")
@click.option("--folder", default=".bench", type=Path, help="Where to work.")
def main(
    scale: float,
    months: Path | None,
    stepwise: bool,
    bulky: bool,
    by_table: bool,
    clean: tuple[int, ...],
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
                    print(
                        f"{month.name}: {command(workspace, 'release').seconds:.1f} s", flush=True
                    )
        else:
            print(f"Generated data, at scale {scale}")
            sources = [name for name in sample.SOURCES if bulky or name not in BULKY]
            workspace = api.init(root, sample=True, scale=scale, sources=sources)
        run = cold = release(workspace, "The last month" if stepwise else "Cold", by_table)
        floor(workspace)
        release(workspace, "Nothing stale", by_table)
        time_reading(workspace)
        moves = {} if months else {"month": sample.next_month, "year": sample.next_year}
        for name, move in moves.items():
            move(root / api.sourcing.SAMPLE_UPSTREAM)
            api.update(data=root)
            run = release(workspace, f"After a {name}", by_table, cold)
        for threads in clean:
            compare_with_clean(workspace, run.printed["build"], threads)


if __name__ == "__main__":
    main()
