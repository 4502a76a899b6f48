"""Installing as users do: outside the checkout, and with no compiler."""

import csv
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest
import requests

from matchdb_assets import sample
from matchdb_assets_tests.remote.servers import free_port

ROOT = Path(__file__).parents[1]
UV = ROOT / ".tools" / "bin" / "uv"
PATIENCE_SECONDS = 240
PLATFORMS = [
    "x86_64-manylinux_2_28",
    "aarch64-manylinux_2_28",
    "x86_64-pc-windows-msvc",
    "x86_64-apple-darwin",
    "aarch64-apple-darwin",
]

pytestmark = pytest.mark.skipif(not UV.exists(), reason="run `make setup` first")


def run(*command, cwd, **environment):
    environment = {**os.environ, "PYTHONPATH": "", **environment}
    command = list(map(str, command))
    result = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


def install(installer, origin, folder):
    if origin == "wheel":
        run(UV, "build", "--wheel", "--out-dir", folder, ROOT, cwd=folder)
    requirement = next(folder.glob("*.whl"), f"git+{ROOT.as_uri()}")
    places = dict.fromkeys(("UV_TOOL_DIR", "PIPX_HOME"), folder / "tools")
    places |= dict.fromkeys(("UV_TOOL_BIN_DIR", "PIPX_BIN_DIR", "PIPX_MAN_DIR"), folder / "bin")
    command = [UV, "tool"] if installer == "uv" else [UV, "tool", "run", "pipx"]
    # Without bytecode, each of the UI's processes would compile Dagster.
    options = ["--compile-bytecode"] * (installer == "uv")
    run(
        *command, "install", "--python", sys.executable, *options, requirement, cwd=folder, **places
    )
    return folder / "bin" / "matchdb"


@pytest.fixture(scope="module")
def locked(tmp_path_factory):
    """What a user installs, with every extra. The lock lists each version's wheels."""
    path = tmp_path_factory.mktemp("lock") / "pylock.toml"
    options = ["--frozen", "--all-extras", "--no-dev", "--no-emit-project"]
    run(UV, "export", *options, "-o", path, cwd=ROOT)
    return path


def install_wheels(locked, platform, python):
    target = ["--python", sys.executable, "--python-platform", platform, "--python-version", python]
    only_wheels = ["--dry-run", "--offline", "--only-binary", ":all:", "--target", "nowhere"]
    run(UV, "pip", "install", *target, *only_wheels, "-r", locked, cwd=locked.parent)


@pytest.mark.parametrize("python", ["3.11", "3.12", "3.13"])
@pytest.mark.parametrize("platform", PLATFORMS)
def test_every_dependency_has_a_wheel(locked, platform, python):
    install_wheels(locked, platform, python)


def test_a_lacking_wheel_is_noticed(locked):
    with pytest.raises(AssertionError, match="has no binary distribution"):
        install_wheels(locked, "i686-pc-windows-msvc", "3.11")


def asset_names(port):
    query = {"query": "{ assetNodes { assetKey { path } } }"}
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        with suppress(requests.ConnectionError):
            reply = requests.post(f"http://127.0.0.1:{port}/graphql", json=query, timeout=60)
            if nodes := reply.json()["data"]["assetNodes"]:
                return {node["assetKey"]["path"][0] for node in nodes}
        time.sleep(0.5)
    pytest.fail("The UI never listed its assets.")


@pytest.mark.parametrize("installer", ["uv", pytest.param("pipx", marks=pytest.mark.slow)])
@pytest.mark.parametrize("origin", ["wheel", pytest.param("git", marks=pytest.mark.slow)])
def test_an_install_releases_matches_and_serves_the_ui(installer, origin, tmp_path):
    matchdb = [install(installer, origin, tmp_path), "--data", "data"]
    run(*matchdb, "init", "--sample", "--source", "irs_bmf", cwd=tmp_path)
    assert "Released" in run(*matchdb, "release", cwd=tmp_path)
    demo = Path("data", "upstream", sample.DEMO_LIST)
    run(*matchdb, "match", demo, "-o", "out.csv", "--report", "review.html", cwd=tmp_path)
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        ein = next(row["ein"] for row in csv.DictReader(file) if row["tier"] == "YES")
    assert "Names" in run(*matchdb, "lookup", ein, cwd=tmp_path)

    port = free_port()
    ui = subprocess.Popen([*matchdb, "ui", "--port", str(port)], cwd=tmp_path, process_group=0)
    try:
        assert {"irs_bmf_ledger", "name", "reference"} <= asset_names(port)
    finally:
        os.killpg(ui.pid, signal.SIGKILL)
        ui.wait()
