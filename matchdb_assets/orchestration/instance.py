"""A workspace's Dagster instance, and its UI."""

import glob
import logging
import os
import signal
import socket
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import NoReturn
from urllib.parse import unquote

import yaml
from platformdirs import user_cache_path

from matchdb_assets.core.errors import MatchdbError, needs_extra
from matchdb_assets.core.files import write_text, written_aside
from matchdb_assets.core.fingerprint import fingerprint
from matchdb_assets.workspace import Workspace

logger = logging.getLogger(__name__)

HERE = Path(__file__).parent
LOCATION = "matchdb"
# Where the UI listens, for the sensor that reloads the definitions.
PORT_VARIABLE = "MATCHDB_UI_PORT"


def dagster_home(workspace: Workspace) -> Path:
    """The instance's folder. Its dagster.yaml is the maintainer's to edit once it is there."""
    workspace.dagster_home.mkdir(exist_ok=True)
    path, ours = workspace.dagster_home / "dagster.yaml", (HERE / "dagster.yaml").read_text("utf-8")
    if not path.exists():
        write_text(path, ours)
    elif "python_logs" not in (theirs := path.read_text("utf-8")):
        # Dagster's own default prints every event of every run.
        quiet = {"python_logs": yaml.safe_load(ours)["python_logs"]}
        write_text(path, f"{theirs}\n{yaml.safe_dump(quiet)}")
    if not ((celery := workspace.config.celery) and celery.postgres):
        return _plainly_named(workspace.dagster_home)
    settings = yaml.safe_load(path.read_bytes())
    url = celery.postgres.replace("://", "+psycopg2://", 1)  # the driver that Dagster installs
    settings["storage"] = {"postgres": {"postgres_url": url}}
    shared = workspace.dagster_home / "shared"
    write_text(shared / "dagster.yaml", yaml.safe_dump(settings))
    return _plainly_named(shared)


def _plainly_named(folder: Path) -> Path:
    """The folder, or a link to it.

    Dagster puts its path unescaped into SQLite URLs, and into the glob that finds dagster.yaml. A
    glob that finds nothing leaves the defaults, with telemetry on.
    """
    if glob.escape(str(folder)) == unquote(str(folder)) == str(folder):
        return folder
    link = user_cache_path("matchdb") / "dagster" / fingerprint(str(folder))[:16]
    with written_aside(link) as aside:
        aside.symlink_to(folder, target_is_directory=True)
    return link


def celery_workers() -> ModuleType:
    try:
        return import_module("matchdb_assets.orchestration.workers")
    except ModuleNotFoundError as error:
        raise MatchdbError(needs_extra("Celery", "celery")) from error


def serve_ui(workspace: Workspace, port: int) -> NoReturn:
    """Become the web server and its daemon, so that signals reach them directly."""
    try:
        # Dagster would find out too late: it leaves a daemon running, with no page.
        with socket.create_server(("127.0.0.1", port)) as listener:
            port = listener.getsockname()[1]
    except OSError as error:
        raise MatchdbError(
            f"Port {port} cannot be used ({error.strerror}). If `matchdb ui` is not running "
            "already, choose another with --port."
        ) from error
    logger.info(f"Serving http://127.0.0.1:{port}")
    environment = {
        **os.environ,
        "DAGSTER_HOME": str(dagster_home(workspace)),
        "MATCHDB_DATA": str(workspace.root),
        # The sensor downloads what it pins, which takes longer than the default minute.
        "DAGSTER_SENSOR_GRPC_TIMEOUT_SECONDS": str(6 * 60 * 60),
        PORT_VARIABLE: str(port),
        "PYTHONWARNINGS": "ignore",
    }
    command = [sys.executable, "-m", "dagster", "dev", "--workspace", str(HERE / "workspace.yaml")]
    options = ["--host", "127.0.0.1", "--port", str(port), "--log-level", "warning"]
    # A shell's background job ignores SIGINT, and Dagster would then ignore SIGTERM too.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    relay = subprocess.Popen([sys.executable, "-I", HERE / "relay.py"], stdin=subprocess.PIPE)
    assert relay.stdin
    os.dup2(relay.stdin.fileno(), sys.stderr.fileno())
    if sys.platform == "win32":  # There the shell would take an exec for the end of the command.
        sys.exit(subprocess.call([*command, *options], env=environment))
    os.execve(sys.executable, [*command, *options], environment)
