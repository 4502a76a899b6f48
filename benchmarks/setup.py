"""`matchdb setup` on generated files, and the first commands after it.

python -m benchmarks.setup --scale 1 --folder FOLDER

FOLDER keeps the generated `mirror`, which a later run reuses, and the workspace `data`.
"""

import argparse
import shutil
import statistics
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.search import print_speed
from benchmarks.timing import command
from matchdb_assets import api, sample
from matchdb_assets.core.progress import size_text
from matchdb_assets.release import assembly
from matchdb_assets.setting_up.planning import SOURCES
from matchdb_assets.store.builder import Builder
from matchdb_assets.workspace import Workspace

SHOWN_TABLES = 16


def size_of(folder: Path, pattern: str = "*") -> str:
    return size_text(sum(path.stat().st_size for path in folder.rglob(pattern) if path.is_file()))


def print_tables(data: Path, cpu_seconds: float) -> None:
    spent, peaks = Counter[str](), Counter[str]()
    for table, _, record in assembly.built(Builder(Workspace(data))):
        spent[table.name] += record.cost["cpu_seconds"]
        peaks[table.name] = max(peaks[table.name], record.cost["peak_mb"])
    for name, seconds in spent.most_common(SHOWN_TABLES):
        print(f"  {name:<22}{seconds:7.1f} CPU s {peaks[name]:7,.0f} MB")
    print(f"  {'all tables':<22}{spent.total():7.1f} CPU s")
    print(f"  {'pins and checks':<22}{cpu_seconds - spent.total():7.1f} CPU s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=0.05, help="1 is national size")
    parser.add_argument("--folder", type=Path, required=True)
    options = parser.parse_args()
    mirror, data = options.folder / f"mirror-{options.scale}", options.folder / "data"
    if not mirror.exists():
        sample.generate(mirror, options.scale, sources=[*SOURCES])
    shutil.rmtree(data, ignore_errors=True)

    run = command(data, "setup", "--mirror", mirror)
    [counted] = api.sql("SELECT count(*) AS n, max(ein) AS ein FROM entity", data=data).to_pylist()
    print(f"setup, {counted['n']:,} EINs: {run}")
    bmf, lists = size_of(mirror, "eo?.csv"), size_of(mirror, "*.zip")
    print(f"BMF {bmf}, lists {lists}, stored {size_of(data)}")
    print_tables(data, run.cpu_seconds)
    print(f"setup, nothing new: {command(data, 'setup')}")
    lookups = [command(data, "lookup", counted["ein"]).seconds for _ in range(3)]
    print(f"lookup: {statistics.median(lookups):.2f} s")
    print_speed(data)
    with tempfile.TemporaryDirectory(dir=options.folder) as scratch:
        moved = shutil.copytree(mirror, Path(scratch) / "mirror")
        for month in ("second", "third"):
            sample.next_month(moved)
            run = command(data, "setup", "--mirror", moved)
            print(f"a {month} month: {run}, stored {size_of(data)}", flush=True)
        print(f"the families: {command(data, 'setup', '--families')}, stored {size_of(data)}")


if __name__ == "__main__":
    main()
