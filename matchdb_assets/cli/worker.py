"""worker."""

import click

from matchdb_assets.cli import data_option, matchdb


@matchdb.command()
@click.option("--steps", default=1, type=click.IntRange(1), show_default=True, help="At a time.")
@data_option
def worker(steps: int, data: str | None) -> None:
    """Run release steps from the Celery queue that matchdb.toml names."""
    from matchdb_assets.orchestration.instance import celery_workers
    from matchdb_assets.workspace import Workspace

    celery_workers().serve(Workspace.existing(data), steps)
