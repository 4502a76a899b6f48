import re
import shutil
from dataclasses import asdict, replace

import pytest

from matchdb_assets import normalizer
from matchdb_assets.core.engine import connect, sql_beside
from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.normalizer import queries
from matchdb_assets.normalizer.rulebook import RULES_VARIABLE, read_rules
from matchdb_assets.normalizer.signature import probe


@pytest.fixture
def moved(tmp_path, monkeypatch):
    """Edit a copy of the rules, or the SQL, and name the signatures that move."""
    before = asdict(normalizer.signatures())

    def edit(file, old, new):
        path = shutil.copytree(normalizer.RULES, tmp_path / "rules") / file
        monkeypatch.setenv(RULES_VARIABLE, str(path.parent))
        if file.endswith(".sql"):
            assert old in sql_beside(queries.__file__, file)
            monkeypatch.setattr(
                queries, "sql_beside", lambda *at: sql_beside(*at).replace(old, new)
            )
        else:
            assert old in path.read_text("utf-8")
            path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")
        return [
            part for part, now in asdict(normalizer.signatures()).items() if now != before[part]
        ]

    return edit


def test_form():
    assert re.fullmatch(r"n1-\w{16} a1-\w{16} s1-\w{16}", str(normalizer.signatures()))


@pytest.mark.parametrize(
    ("file", "old", "new", "expected"),
    [
        ("names.toml", "# Rules for", "# The rules for", []),
        ("names.toml", '"SEE REFER PER"', '"PER  SEE REFER"', []),
        ("addresses.toml", 'N = "NORTH"\nS = "SOUTH"', 'S = "SOUTH"\nN = "NORTH"', []),
        ("names.sql", "norm_cleaned", "norm_tidied", []),
        ("names.sql", "-- One row", "-- A row", []),
        ("names.toml", '"ACAD"', '"ACAD ACDMY"', ["name"]),
        ("names.sql", "substr(norm_stem, 5)", "norm_stem", ["name"]),
        ("addresses.toml", '"AVENUE"', '"AVENUE AVENIDA"', ["address"]),
        ("addresses.sql", "] > ", "] >= ", ["address"]),
        ("statistics.toml", "BY WITH", "BY", ["statistics"]),
        ("macros.sql", " AND NOT is_mail_only", "", ["statistics"]),
        ("text.toml", "\\u2116", "", ["name", "address"]),
    ],
)
def test_an_edit_moves_only_its_own_signature(moved, file, old, new, expected):
    assert moved(file, old, new) == expected


def test_edited_rules_change_keys(moved):
    moved("names.toml", '"ACAD"', '"ACAD ACDMY"')
    assert normalizer.normalize_names(["Elm Acdmy"])["name_key"].to_pylist() == ["ELM ACADEMY"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[lists]", "[lists", "names.toml"),
        ("not_core =", "other =", "lack 'not_core'"),
        ("{saints}", "{sinners}", "sinners"),
        ('"ACAD"', '"ACAD CTR"', "CTR is listed under both"),
        ("0*([0-9]+)", "0*([0-9]+", "does not run"),
    ],
)
def test_broken_rules_are_named(moved, old, new, message):
    with pytest.raises(MatchdbError, match=message):
        moved("names.toml", old, new)


@pytest.mark.parametrize(
    ("file", "part", "probes"),
    [
        ("macros", "text", "names"),
        ("macros", "statistics", "statistics"),
        ("names", "names", "names"),
        ("addresses", "addresses", "addresses"),
    ],
)
def test_the_probes_exercise_every_pattern(monkeypatch, file, part, probes):
    rules = read_rules(normalizer.RULES, part)
    used = set(re.findall(r"\$(\w+)", sql_beside(queries.__file__, f"{file}.sql")))

    def outputs(**patterns):
        changed = replace(rules, patterns=rules.patterns | patterns)
        monkeypatch.setattr(
            queries,
            "read_rules",
            lambda at, name: changed if name == part else read_rules(at, name),
        )
        normalizer.install(con)
        return probe(con, probes)

    with connect(threads=1) as con:
        right = outputs()
        for name in used & set(rules.patterns):
            # A fast path that never matches changes nothing, so those are made to match wrongly.
            broken = {"clean": "", "usual_zip": "", "last_legal_word": "^[A-Z]+"}.get(
                name, "(~)(~)(~)"
            )
            assert outputs(**{name: broken}) != right, name
