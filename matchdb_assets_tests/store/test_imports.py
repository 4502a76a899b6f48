"""Threads that import at once can meet a half-run module, so no worker may import anything."""

import ast
import random
import subprocess
import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import grimp
import pytest

from matchdb_assets import api, sample

OTHERS = sorted(set(sample.SOURCES) - {"irs_bmf"})
WATCHED_RELEASE = """
import sys, threading
from matchdb_assets import api

late = []

def watch(event, arguments):
    if event == "import" and threading.current_thread() is not threading.main_thread():
        late.append(arguments[0])

sys.addaudithook(watch)
assert api.release(sys.argv[1]).build
print(*(name for name in late if name.startswith("matchdb_assets")))
"""
SUBSETS = [[name] for name in OTHERS] + [random.Random(n).sample(OTHERS, 5) for n in range(4)]


@pytest.mark.parametrize(
    "sources",
    [pytest.param(s, marks=[] if s == ["f1023ez"] else pytest.mark.slow) for s in SUBSETS],
    ids="+".join,
)
def test_any_sources_release_in_a_fresh_process_with_no_import_in_a_worker(tmp_path, sources):
    api.init(tmp_path, sample=True, sources=["irs_bmf", *sources])
    command = [sys.executable, "-c", WATCHED_RELEASE, tmp_path]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, result.stdout.strip()) == (0, ""), result.stderr


def test_a_package_that_is_loaded_late_is_entered_only_by_its_front_door():
    """A thread that imports `a.b` waits for `a`, while one that imports `a` may wait for `a.b`.

    A caller's own threads, such as a web server's, would meet that through the API.
    """
    listing = "import sys, matchdb_assets.api; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", listing], text=True).split()
    graph = grimp.build_graph("matchdb_assets", exclude_type_checking_imports=True, cache_dir=None)
    side_doors = [
        (outsider, inner)
        for package in graph.modules - set(loaded)
        if (inside := graph.find_descendants(package))
        for inner in inside
        if any(
            not is_in_a_function(graph, package, first)
            and (first == inner or graph.chain_exists(first, inner))
            for first in graph.find_modules_directly_imported_by(package) & inside
        )
        for outsider in graph.find_modules_that_directly_import(inner) - inside - {package}
    ]
    assert not side_doors, "\n".join(f"{a} imports {b}" for a, b in side_doors)


def is_in_a_function(graph, importer, imported):
    text = Path(find_spec(importer).origin).read_text().splitlines()
    details = graph.get_import_details(importer=importer, imported=imported)
    return all(text[each["line_number"] - 1].startswith(" ") for each in details)


def test_each_name_of_the_api_is_the_one_that_type_checkers_are_told_of():
    """A module that is searched for a name may have imported another function of that name."""
    tree = ast.parse(Path(api.__file__).read_text())
    told = {
        alias.name: getattr(import_module(node.module), alias.name)
        for node in ast.walk(tree)
        if isinstance(node, ast.ImportFrom) and node.module.startswith("matchdb_assets")
        for alias in node.names
    }
    assert told == {name: getattr(api, name) for name in api.__all__}
    assert not hasattr(api, "Workspace")
