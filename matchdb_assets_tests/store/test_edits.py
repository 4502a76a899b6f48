"""An edit to the package makes stale every table whose bytes it changes, and prose makes none."""

import ast
import json
import os
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

import matchdb_assets
from matchdb_assets.store.code import code_of

PACKAGE = Path(matchdb_assets.__file__).parent
# Where the code of tables lives.
BUILDING = ["core", "ledger", "lists", "matching", "normalizer", "people", "references"]
BUILDING += ["sources", "store", "tables"]
OPPOSITES = {"min": "max", "max": "min", "AND": "OR", "DESC": "ASC", "true": "false", ">": "<"}


@pytest.fixture
def package(tmp_path):
    return shutil.copytree(PACKAGE, tmp_path / "edited" / PACKAGE.name)


def judged(package, workspace, *options):
    """What the edited package finds stale, or None if the edit has broken it."""
    script = Path(__file__).with_name("edited_copy.py")
    settings = os.environ | {"PYTHONPATH": str(package.parent), "PYTHONHASHSEED": "7"}
    command = [sys.executable, script, workspace.root, *options]
    result = subprocess.run(command, env=settings, capture_output=True, text=True)
    print(result.stderr)
    return None if result.returncode else json.loads(result.stdout)


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


class Rewording(ast.NodeTransformer):
    """Change every docstring, error message and description."""

    def visit_Expr(self, node):
        return self._reworded(node) if isinstance(node.value, ast.Constant) else node

    def visit_Raise(self, node):
        return self._reworded(node) if "MatchdbError" in ast.unparse(node) else node

    def visit_Call(self, node):
        described = [each.value for each in node.keywords if each.arg in ("grain", "description")]
        place = {"Column": 2, "supplied": 2, "Check": 1}.get(getattr(node.func, "id", ""), 99)
        for text in described + node.args[place : place + 1]:
            self._reworded(text)
        return self.generic_visit(node)

    def _reworded(self, node):
        for each in ast.walk(node):
            if isinstance(each, ast.Constant) and isinstance(each.value, str) and " " in each.value:
                each.value += " Reworded."
        return node


def test_comments_layout_and_wording_leave_nothing_stale(package, full_sample):
    for path in package.rglob("*.py"):
        path.write_text(
            f"# A comment.\n{ast.unparse(Rewording().visit(ast.parse(path.read_text())))}"
        )
    for path in package.rglob("*.sql"):
        text = path.read_text().replace("\nFROM ", "\n\n  /* Another. */ FROM   ")
        path.write_text(f"-- It's a comment.\n{text}")
    for path in package.rglob("*.toml"):
        path.write_text(f"# A comment.\n\n{path.read_text()}")
    edit(package / "matching/reasons.py", "It has another number.", "It has  another number.")
    assert judged(package, full_sample) == {"stale": [], "due": [], "differing": []}


def test_an_edit_makes_stale_only_the_tables_that_reach_it(package, full_sample):
    edit(package / "references/spec.py", "1 << n for", "8 >> n for")
    edit(package / "sources/registry/pub78.sql", "FROM kept", "FROM kept WHERE true")
    edit(package / "people/ids.py", "0x00040009", "0x00040008")
    stale = set(judged(package, full_sample)["stale"])
    assert {"index_names", "match_index", "pub78_ledger", "officer"} <= stale
    assert not stale & {"irs_bmf_ledger", "name", "entity", "family", "grant_match"}


def test_the_stores_own_code_counts(package, bmf_sample):
    edit(package / "store/checks.py", "N_ROWS_SHOWN = 10", "N_ROWS_SHOWN = 11")
    found = judged(package, bmf_sample)
    assert "key" in found["due"] and "name" not in found["stale"]
    edit(package / "store/changes.py", "changes[item] = queries", "changes[item] = queries[:1]")
    assert "name" in judged(package, bmf_sample)["stale"]


def test_a_process_runs_the_sql_that_it_hashed(package):
    script = """if True:
        from matchdb_assets.core.engine import script
        from matchdb_assets.store.fingerprints import table_code
        from matchdb_assets.tables.profile import PROFILE
        table_code(PROFILE)
        PROFILE.query.write_text("SELECT 'edited'")
        print(script(PROFILE.query))
    """
    used = subprocess.check_output([sys.executable, "-c", script], cwd=package.parent, text=True)
    assert "best_address" in used


TOY = {
    "toy/__init__.py": "",
    "toy/rows.sql": "SELECT 1",
    "toy/inner/__init__.py": "",
    "toy/inner/other.sql": "SELECT 2",
    "toy/parts.py": """
limits = {"most": 3}
limits["least"] = 1
FIRST, SECOND = 10, 20
UNUSED = 30

class Counter:
    def count(self):
        return FIRST

def late():
    return 40
""",
    "toy/steps.py": """
from pathlib import Path
from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.toy import parts
from matchdb_assets.toy.parts import Counter as Renamed

def step(name="rows"):
    from matchdb_assets.toy.parts import late

    if not parts.limits:
        raise MatchdbError("It is empty.")
    if not name:
        raise KeyError("blank")
    return getattr(Renamed(), "count")(), late(), Path(__file__).with_name(f"{name}.sql")
""",
}


def test_a_function_counts_by_all_that_it_can_reach_and_by_nothing_else(package):
    script = """if True:
        from matchdb_assets.store.code import code_of
        from matchdb_assets.toy.steps import step
        print(code_of(step).digest)
    """

    def digest():
        return subprocess.check_output([sys.executable, "-c", script], cwd=package.parent)

    for name, text in TOY.items():
        (package / name).parent.mkdir(exist_ok=True)
        (package / name).write_text(text)
    seen = [digest()]
    edit(package / "toy/parts.py", "UNUSED = 30", "UNUSED = 31")
    edit(package / "toy/steps.py", "It is empty.", "There is nothing.")
    edit(package / "toy/inner/other.sql", "2", "3")
    assert digest() == seen[0]
    for name, old, new in [
        ("parts.py", '"most": 3', '"most": 4'),
        ("parts.py", '["least"] = 1', '["least"] = 2'),
        ("parts.py", "= 10,", "= 11,"),
        ("parts.py", "return 40", "return 41"),
        ("steps.py", '"blank"', '"none"'),
        ("rows.sql", "1", "2"),
    ]:
        edit(package / "toy" / name, old, new)
        seen.append(digest())
        assert seen[-1] not in seen[:-1], new


def test_a_value_that_cannot_be_hashed_is_refused():
    with pytest.raises(TypeError):
        code_of(object())


def python_mutants(path):
    lines = path.read_bytes().splitlines(keepends=True)
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Constant) and type(node.value) in (int, float, bool):
            start = sum(map(len, lines[: node.lineno - 1])) + node.col_offset
            new = not node.value if isinstance(node.value, bool) else node.value * 2 + 1
            yield path, start, start + node.end_col_offset - node.col_offset, str(new)


def sql_mutants(path):
    text = path.read_bytes()
    for start, kind in duckdb.tokenize(text.decode()):
        found = re.match(rb"\w+|>(?= )", text[start:])
        token = found[0].decode() if found and kind != duckdb.token_type.comment else ""
        if new := str(int(token) + 1) if token.isdecimal() else OPPOSITES.get(token):
            yield path, start, start + len(token), new


def mutant_of(package, seed):
    files = [path for folder in BUILDING for path in sorted((package / folder).rglob("*"))]
    ending, mutants = (".py", python_mutants) if seed % 2 else (".sql", sql_mutants)
    found = [each for path in files if path.suffix == ending for each in mutants(path)]
    return random.Random(seed).choice(found)


SLOW = [pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 60)]


@pytest.mark.parametrize("seed", [0, 1, *SLOW])
def test_no_mutant_changes_the_bytes_of_a_table_that_seems_fresh(
    package, full_sample, copy_of, seed
):
    workspace = copy_of(full_sample)
    for attempt in range(5):
        path, start, stop, new = mutant_of(package, seed + 100 * attempt)
        text = path.read_bytes()
        path.write_bytes(text[:start] + new.encode() + text[stop:])
        if found := judged(package, workspace, "--rebuild"):
            assert found["differing"] == [], f"{path} at {start}: {text[start:stop]} became {new}"
            return
        # A fresh table that fails to build is as wrong as one with other bytes.
        assert judged(package, workspace) is None, f"{path} at {start} breaks a fresh table"
        path.write_bytes(text)
    pytest.fail("Every mutant broke the package.")


def test_the_rebuild_would_show_an_edit_that_was_missed(package, bmf_sample, copy_of):
    edit(package / "store/builder.py", "compute.compute(task)", "task.write('rows', 'SELECT 1')")
    assert "name" in judged(package, copy_of(bmf_sample), "--rebuild")["differing"]
