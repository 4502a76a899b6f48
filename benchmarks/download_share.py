"""The share of a release's bytes that a user who has last month's downloads.

python -m benchmarks.download_share --scale 0.01
python -m benchmarks.download_share --data WORKSPACE
python -m benchmarks.download_share --months ../shared/data/bmf
"""

import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import click

from matchdb_assets import api, sample
from matchdb_assets.references.spec import DEFAULT_EDITION
from matchdb_assets.release.reading import Release
from matchdb_assets.workspace import Workspace

USERS = {
    "fetch": {},
    "fetch --tranches": {"tranches": True},
    "fetch --spec active-legal": {"spec": "active-legal"},
    f"fetch --reference {DEFAULT_EDITION}": {"reference": DEFAULT_EDITION},
}


def real_months(data: Path, folder: Path) -> Callable[[], object]:
    """Pin all months but the last. Return what pins the last."""

    def pin(month: Path) -> None:
        files = sorted(month.glob("*.csv*"))
        api.pin("irs_bmf", month.name, files, allow_shrink=True, data=data)

    api.init(data)
    *earlier, last = sorted(folder.iterdir())
    for month in earlier:
        pin(month)
    return lambda: pin(last)


def generated(data: Path, scale: float) -> Callable[[], object]:
    api.init(data, sample=True, scale=scale)
    return lambda: (sample.next_month(data / "upstream"), api.update(data=data))


def releases(data: Path, move_on: Callable[[], object]) -> None:
    api.release(data)
    move_on()
    api.release(data)


def publish(data: Path, remote: Path, build: str | None) -> None:
    start = time.process_time()
    done = api.upload(remote, build=build, check=False, data=data)
    print(
        f"upload of {done.build}, with no fetch-back: {done.bytes_sent / 1e6:,.1f} MB sent, "
        f"{time.process_time() - start:.1f} CPU s"
    )


@click.command(help=__doc__)
@click.option("--scale", default=0.01, help="The sample's size; 1 is national.")
@click.option("--months", type=click.Path(exists=True, path_type=Path), help="Real BMF months.")
@click.option("--data", "built", type=Path, help="Or a workspace with two monthly releases.")
def main(scale: float, months: Path | None, built: Path | None) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        data, remote = Path(scratch, "maintainer"), Path(scratch, "remote")
        if built:
            shutil.copytree(built, data, ignore=shutil.ignore_patterns("upstream", "dagster"))
        else:
            releases(data, real_months(data, months) if months else generated(data, scale))
        publish(data, remote, Release(Workspace(data)).manifest.previous)
        for number, options in enumerate(USERS.values()):
            api.fetch(remote, data=Path(scratch, str(number)), **options)
        publish(data, remote, None)
        print("\n| Command | MB | Files unchanged | Whole files | With patches | CPU s |")
        print("|---|--:|--:|--:|--:|--:|")
        for number, (command, options) in enumerate(USERS.items()):
            whole = api.fetch(data=Path(scratch, str(number)), patch=False, dry_run=True, **options)
            start = time.process_time()
            got = api.fetch(data=Path(scratch, str(number)), **options)
            n_bytes = got.bytes_downloaded + got.bytes_reused
            print(
                f"| `{command}` | {n_bytes / 1e6:,.1f} "
                f"| {got.reused} of {got.reused + got.downloaded} "
                f"| {whole.bytes_downloaded / n_bytes:.0%} | {got.bytes_downloaded / n_bytes:.0%} "
                f"| {time.process_time() - start:.1f} |"
            )


if __name__ == "__main__":
    main()
