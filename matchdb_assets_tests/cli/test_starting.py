"""A quick command spends most of its time on imports, so it loads only what it needs."""

import subprocess
import sys

import pytest

from matchdb_assets import api

LISTING = """
import atexit, sys
from matchdb_assets.cli import main

atexit.register(lambda: print(*sys.modules))
main()
"""


@pytest.mark.parametrize(
    ("command", "unneeded"), [("lookup", "pyarrow"), ("search", "pandas"), ("match", "pandas")]
)
def test_a_command_that_reads_loads_nothing_that_builds(bmf_sample, command, unneeded):
    [ein] = api.sql("SELECT min(ein) FROM profile", data=bmf_sample.root)[0].to_pylist()
    line = [sys.executable, "-c", LISTING, command, ein, "--data", bmf_sample.root]
    loaded = subprocess.check_output(line, text=True).split()
    assert "duckdb" in loaded
    assert not {unneeded, "matchdb_assets.catalog", "matchdb_assets.store.runner"} & {*loaded}
