"""Staleness, updates and checks, on a toy pipeline: numbers -> totals -> total_count."""

import random
from dataclasses import replace

import pytest

from matchdb_assets.store import graph
from matchdb_assets.store.builder import Builder
from matchdb_assets.store.checks import offending_rows, record_acceptance
from matchdb_assets.store.partitioning import BY_EIN, WHOLE
from matchdb_assets.store.table import Check, Column, Table
from matchdb_assets.workspace import Workspace
from matchdb_assets_tests.builders import build_tables, computed, rows_of

COLUMNS = (Column("ein", "VARCHAR", ""), Column("kind", "VARCHAR", ""), Column("n", "INTEGER", ""))
TOTALS = "SELECT ein, kind, sum(n) AS n FROM numbers GROUP BY ALL"
ROWS = [(1, "a", 5), (1, "a", 2), (2, "b", 1), (5, "a", None)]


@pytest.fixture
def pipeline(tmp_path):
    def declare(rows=ROWS, totals_sql=TOTALS, **changes):
        def sql(name, text):
            (path := tmp_path / f"{name}.sql").write_text(text)
            return path

        given = [{"ein": f"EIN-10-{ein:07}", "kind": kind, "n": n} for ein, kind, n in rows]
        numbers = Table(
            name="numbers", group="toy", grain="", key=(), columns=COLUMNS, partitioning=WHOLE,
            query=sql("numbers", "SELECT unnest(getvariable('rows'), recursive := true)"),
            settings=lambda workspace, partition: {"rows": given},
        )  # fmt: skip
        totals = Table(
            name="totals", group="toy", grain="", key=("ein", "kind"), columns=COLUMNS,
            partitioning=BY_EIN, inputs=(numbers,), query=sql("totals", totals_sql),
            local=("ein",), split_by=("kind",),
        )  # fmt: skip
        totals = replace(totals, **changes)
        largest = replace(
            totals, name="largest", inputs=(totals,), key=("ein",), split_by=(), checks=(),
            query=sql("largest", "SELECT ein, max(COLUMNS(['kind', 'n'])) FROM totals GROUP BY 1"),
        )  # fmt: skip
        return numbers, totals, largest

    return declare


def files(outcomes):
    return {key: outcome.record.files for key, outcome in outcomes.items()}


def test_a_second_build_computes_nothing_even_if_descriptions_changed(workspace, pipeline):
    assert len(computed(build_tables(workspace, *pipeline()))) == 9
    assert computed(build_tables(workspace, *pipeline(grain="Reworded."))) == set()


def test_an_edit_rebuilds_its_table_and_only_the_children_whose_inputs_changed(workspace, pipeline):
    build_tables(workspace, *pipeline())
    edited = pipeline(totals_sql=TOTALS.replace("sum(n)", "max(n)"))
    reasons = {
        (s.asset, s.reason.partition(" [")[0]) for s in graph.stale(Builder(workspace), edited)
    }
    assert reasons == {("totals", "its code changed"), ("largest", "waits on totals")}
    assert computed(build_tables(workspace, *edited)) == {("totals", k) for k in "0123"} | {
        ("largest", "1")
    }


@pytest.mark.parametrize("harm", ["delete", "flip a byte"])
def test_a_lost_or_damaged_file_is_rebuilt_alone(workspace, pipeline, harm):
    path = Builder(workspace).objects.path(
        build_tables(workspace, *pipeline())["totals", "2"].record.files["b"]
    )
    content = path.read_bytes()
    path.unlink() if harm == "delete" else path.write_bytes(b"X" + content[1:])
    assert ("totals", "2") in computed(build_tables(workspace, *pipeline()))
    assert path.read_bytes() == content


def test_an_update_rewrites_only_the_files_whose_rows_changed(workspace, pipeline):
    before = build_tables(workspace, *pipeline([*ROWS, (9, "b", 3)]))["totals", "1"].record
    outcomes = build_tables(workspace, *pipeline([*ROWS, (9, "b", 4)]))
    after = outcomes["totals", "1"].record
    assert after.changed.rows == 1
    assert (after.files["a"] == before.files["a"], after.files["b"] == before.files["b"]) == (
        True,
        False,
    )
    assert {key for table, key in computed(outcomes) if table == "largest"} == {"1"}


def test_a_child_that_reads_some_of_the_files_goes_by_its_parents_changes(workspace, pipeline):
    def build(n):
        _, totals, largest = pipeline([*ROWS, (9, "b", n)])
        doubled = "SELECT * REPLACE (2 * n AS n) FROM totals"
        return totals, replace(largest, inputs=(totals.input(prefix="b"),), query=lambda _: doubled)

    before = build_tables(workspace, build(3)[1])["totals", "1"].record
    totals, largest = build(4)
    build_tables(workspace, totals)
    # With the old file gone, only the parent's list can tell what has changed.
    Builder(workspace).objects.path(before.files["b"]).unlink()
    assert build_tables(workspace, largest)["largest", "1"].record.changed.rows == 1
    assert rows_of(workspace, largest, "SELECT n FROM largest ORDER BY ein") == [{"n": 2}, {"n": 8}]


@pytest.mark.parametrize("seed", range(3))
def test_updates_give_the_bytes_of_a_clean_build(workspace, pipeline, tmp_path, seed):
    rng, rows = random.Random(seed), ROWS
    for step in range(4):
        added = [(rng.randrange(12), rng.choice("abc"), rng.choice([1, 2, None])) for _ in range(5)]
        rows = rng.sample(rows, len(rows) - 3) + added
        _, totals, largest = pipeline(rows)
        # Leaving a child behind makes it compare files, with no list of changes to go by.
        updated = build_tables(workspace, totals if step == 1 else largest)
    clean = Workspace(tmp_path / "clean")
    clean.root.mkdir()
    clean.config_path.write_text(
        workspace.config_path.read_text().replace("# threads = 2", "threads = 1")
    )
    assert any(outcome.record.files_before for outcome in updated.values())
    assert files(updated) == files(build_tables(clean, largest))


def test_the_key_check_shows_repeated_keys(workspace, pipeline):
    [blocker] = build_tables(workspace, *pipeline(totals_sql="FROM numbers"))[
        "totals", "1"
    ].blockers
    assert blocker.rows == [{"ein": "EIN-10-0000001", "kind": "a", "n_rows": "2"}]


SMALL = Check("small", "", "FROM totals WHERE n > 6", can_be_accepted=True)


def test_a_failed_check_fails_again_and_a_passed_one_is_not_run_again(workspace, pipeline):
    build_tables(workspace, *pipeline(checks=(SMALL,)))
    again = build_tables(workspace, *pipeline(checks=(SMALL,)))
    assert {key: [c.name for c in o.checked] for key, o in again.items() if o.checked} == {
        ("totals", "1"): ["small"]
    }
    assert again["totals", "1"].blockers


def test_a_warning_that_is_made_blocking_blocks(workspace, pipeline):
    warned = build_tables(workspace, *pipeline(checks=(replace(SMALL, is_blocking=False),)))
    assert warned["totals", "1"].blockers == []
    assert build_tables(workspace, *pipeline(checks=(SMALL,)))["totals", "1"].blockers


def test_an_acceptance_holds_for_the_same_inputs_only(workspace, pipeline):
    [blocker] = build_tables(workspace, *pipeline(checks=(SMALL,)))["totals", "1"].blockers
    record_acceptance(workspace, "totals.small", blocker.fingerprint, "A merger.")
    accepted = build_tables(workspace, *pipeline(checks=(SMALL,)))["totals", "1"]
    assert (accepted.blockers, accepted.record.checks["small"].accepted) == ([], "A merger.")
    assert build_tables(workspace, *pipeline([(1, "a", 8)], checks=(SMALL,)))[
        "totals", "1"
    ].blockers


def test_a_step_that_fails_leaves_the_last_output(workspace, pipeline):
    before = rows_of(workspace, pipeline()[1])
    with pytest.raises(Exception, match="halfway"):
        build_tables(
            workspace, *pipeline(totals_sql="SELECT ein, kind, error('halfway') AS n FROM numbers")
        )
    assert rows_of(workspace, pipeline()[1]) == before


def test_after_an_update_a_local_check_judges_only_the_changed_rows(workspace, pipeline):
    def is_positive(task):
        task.bind()
        figures = {"seen": task.con.execute("SELECT count(*) FROM totals").fetchall()[0][0]}
        return replace(offending_rows(task.con, "FROM totals WHERE n < 0"), figures=figures)

    def blockers(rows):
        check = Check("positive", "", is_positive, is_local=True)
        outcome = build_tables(workspace, pipeline(rows, checks=(check,))[1])["totals", "0"]
        seen = outcome.record.checks["positive"].figures["seen"]
        return [blocker.name for blocker in outcome.blockers], seen

    rows = [(ein, "a", 1) for ein in (4, 8, 12)]
    blockers(rows)
    assert blockers([*rows, (16, "a", 1)]) == ([], 1)
    assert blockers([*rows, (16, "a", -1)]) == (["positive"], 1)
    # The row that failed is not among those that change next, and is judged all the same.
    assert blockers([*rows, (16, "a", -1), (20, "a", 1)]) == (["positive"], 5)


def test_a_key_with_a_part_missing_fails(workspace, pipeline):
    _, totals, _ = pipeline(rows=[(1, "a", 5), (1, None, 2)], split_by=())
    [blocker] = build_tables(workspace, totals)["totals", "1"].blockers
    assert blocker.rows == [{"ein": "EIN-10-0000001", "kind": None, "n_rows": "1"}]
