"""Units that are settled side by side."""

import threading
import time
from dataclasses import replace

import pytest

from matchdb_assets.core.cost import measured
from matchdb_assets.core.engine import scalar
from matchdb_assets.core.sessions import n_cores
from matchdb_assets.store import graph
from matchdb_assets.store.builder import Builder
from matchdb_assets.store.parallel import build_units, n_at_once
from matchdb_assets.store.partitioning import WHOLE, Partitioning
from matchdb_assets.store.table import Check, Column, Table

ENDLESS = "SELECT max(hash(i)) % 2 AS n FROM range(10000000000000) AS rows (i)"


def limit(workspace, threads, memory):
    settings = workspace.config_path.read_text().replace("# threads = 2", f"threads = {threads}")
    workspace.config_path.write_text(settings.replace('# memory_limit = "3GB"', memory))
    return workspace


@pytest.fixture
def builder(workspace):
    return Builder(limit(workspace, 2, 'memory_limit = "4GB"'))


def unit(name, query, **fields):
    columns = (Column("n", "INTEGER", ""),)
    about = {"group": "toy", "grain": "", "key": (), "columns": columns, "partitioning": WHOLE}
    return [(Table(name=name, query=query, **about, **fields), "all")]


@pytest.mark.parametrize(("threads", "memory", "n"), [(1, "8GB", 1), (8, "1GB", 1), (8, "5GB", 3)])
def test_as_many_run_at_once_as_the_cores_and_the_memory_allow(workspace, threads, memory, n):
    assert n_at_once(limit(workspace, threads, f'memory_limit = "{memory}"')) == n


def test_two_units_run_at_once(builder):
    both = threading.Barrier(2, timeout=60)
    units = [unit(name, lambda step: f"SELECT {both.wait()} AS n") for name in "ab"]
    assert {table.name for table, *_ in build_units(builder, units)} == {"a", "b"}


def threads_of(con):
    return scalar(con, "SELECT current_setting('threads')")


def test_duckdb_takes_only_the_cores_that_the_units_leave(workspace):
    builder = Builder(limit(workspace, 3, 'memory_limit = "8GB"'))
    both, seen = threading.Barrier(2, timeout=60), {}

    def short(step):
        seen["beside another"] = threads_of(step.con), n_cores(step.con)
        return f"SELECT {both.wait()} AS n"

    def long(step):
        both.wait()
        deadline = time.monotonic() + 60
        while threads_of(step.con) < 3 and time.monotonic() < deadline:
            time.sleep(0.01)
        seen["alone"] = threads_of(step.con)
        return "SELECT 1 AS n"

    list(build_units(builder, [unit("short", short), unit("long", long)]))
    assert seen == {"beside another": (2, 3), "alone": 3}


def test_the_unit_that_took_longest_last_time_goes_first(workspace):
    builder = Builder(limit(workspace, 1, ""))
    units = [unit(name, lambda step: "SELECT 1 AS n") for name in "abc"]
    for (table, partition, outcome), seconds in zip(
        list(build_units(builder, units)), (1, 9, 5), strict=True
    ):
        builder.stored.save(table, partition, replace(outcome.record, cost={"seconds": seconds}))
    assert [table.name for table, *_ in build_units(builder, units)] == ["b", "c", "a"]


def test_in_a_first_build_a_run_of_years_goes_before_a_run_of_tables(workspace):
    builder = Builder(limit(workspace, 1, ""))
    tables = [pair for name in "abc" for pair in unit(name, lambda step: "SELECT 1 AS n")]
    yearly = replace(tables[0][0], name="d", partitioning=Partitioning("year", ("2025", "2026")))
    built = build_units(builder, [tables, [(yearly, "2025"), (yearly, "2026")]])
    assert "".join(table.name for table, *_ in built) == "ddabc"


def test_whole_tables_share_a_unit_only_if_one_reads_another(builder):
    [(a, _)], [(b, _)], [(c, _)] = (unit(name, None) for name in "abc")
    [(d, _)] = unit("d", None, inputs=(a, c))
    [stage] = graph.stages([a, b, c, d])
    found = graph.units(builder, stage)
    assert {name: [table for table, _ in each] for name, each in found.items()} == {
        "a": [a, c, d],
        "b": [b],
    }


def test_a_failure_stops_the_other_units_query(builder):
    has_begun, threads = threading.Event(), threading.active_count()

    def endless(step):
        has_begun.set()
        return ENDLESS

    def failing(step):
        has_begun.wait(60)
        raise KeyError("broken")

    units = [unit("endless", endless), unit("failing", failing), unit("later", failing)]
    with pytest.raises(KeyError, match="broken"):
        list(build_units(builder, units))
    time.sleep(0.2)
    assert threading.active_count() <= threads
    assert not any(builder.record(*each[0]) for each in units)
    with builder.workspace.connect() as con:
        assert threads_of(con) == 2


def test_a_unit_ends_at_a_failed_check(builder):
    refused = unit("a", lambda step: "SELECT 1 AS n", checks=(Check("none", "", "FROM a"),))
    below = unit("b", lambda step: "SELECT 1 AS n")
    assert [table.name for table, *_ in build_units(builder, [refused + below])] == ["a"]


def test_overlapping_work_shares_the_time():
    start = time.perf_counter()
    with measured() as outer, measured() as inner:
        time.sleep(0.1)
    assert 0.09 < outer["seconds"] + inner["seconds"] < time.perf_counter() - start + 0.01
