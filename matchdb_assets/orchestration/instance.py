"""A workspace's Dagster instance, and its UI."""

import os
import shutil
import sys
from pathlib import Path
from typing import NoReturn

from matchdb_assets.workspace import Workspace

HERE = Path(__file__).parent


def dagster_home(workspace: Workspace) -> Path:
    """The instance's folder. Its dagster.yaml is the maintainer's to edit once it is there."""
    workspace.dagster_home.mkdir(exist_ok=True)
    if not (workspace.dagster_home / "dagster.yaml").exists():
        shutil.copyfile(HERE / "dagster.yaml", workspace.dagster_home / "dagster.yaml")
    return workspace.dagster_home


def serve_ui(workspace: Workspace, port: int) -> NoReturn:
    """Become the web server and its daemon, so that signals reach them directly."""
    environment = {
        **os.environ,
        "DAGSTER_HOME": str(dagster_home(workspace)),
        "MATCHDB_DATA": str(workspace.root),
        "PYTHONWARNINGS": "ignore",
    }
    command = [sys.executable, "-m", "dagster", "dev", "--workspace", str(HERE / "workspace.yaml")]
    options = ["--host", "127.0.0.1", "--port", str(port), "--log-level", "warning"]
    os.execve(sys.executable, [*command, *options], environment)
