"""Partitions are built side by side, each as soon as it can be."""

import threading
import time
from dataclasses import replace

import pytest

from matchdb_assets.core.cost import measured
from matchdb_assets.core.engine import scalar
from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.core.sessions import n_cores
from matchdb_assets.store.builder import Builder
from matchdb_assets.store.partitioning import WHOLE
from matchdb_assets.store.runner import Crew, run
from matchdb_assets.store.table import Check, Column, Partition, Table

ENDLESS = "SELECT max(hash(i)) % 2 AS n FROM range(10000000000000) AS rows (i)"


def limit(workspace, threads, memory):
    settings = workspace.config_path.read_text().replace("# threads = 2", f"threads = {threads}")
    workspace.config_path.write_text(settings.replace('# memory_limit = "3GB"', memory))
    return workspace


@pytest.fixture
def builder(workspace):
    return Builder(limit(workspace, 2, 'memory_limit = "4GB"'))


def toy(name, query=lambda task: "SELECT 1 AS n", **fields):
    columns = (Column("n", "INTEGER", ""),)
    about = {"group": "toy", "grain": "", "key": (), "columns": columns, "partitioning": WHOLE}
    return Partition(Table(name=name, query=query, **about, **fields), "all")


def built(builder, *targets):
    return "".join(partition.table.name for partition, _ in run(builder, targets))


@pytest.mark.parametrize(("threads", "memory", "n"), [(1, "8GB", 1), (8, "1GB", 1), (8, "5GB", 4)])
def test_as_many_run_at_once_as_the_cores_and_the_memory_allow(workspace, threads, memory, n):
    assert Crew(Builder(limit(workspace, threads, f'memory_limit = "{memory}"'))).size() == n


def test_a_partition_waits_only_for_what_it_reads(builder):
    """`a` cannot end before `c` has begun, which reads `b` whole."""
    both = threading.Barrier(2, timeout=60)
    a, b = toy("a", lambda task: f"SELECT {both.wait()} AS n"), toy("b")
    c = toy("c", a.table.query, inputs=(b.table.input("whole"),))
    d = toy("d", inputs=(a.table, c.table))
    assert built(builder, d) in ("bacd", "bcad")


def test_only_the_targets_and_what_they_read_are_built(builder):
    a = toy("a")
    b, c = (toy(name, inputs=(a.table,)) for name in "bc")
    assert built(builder, b) == "ab"
    assert not builder.record(*c)


def threads_of(con):
    return scalar(con, "SELECT current_setting('threads')")


def test_duckdb_takes_only_the_cores_that_the_tasks_leave(workspace):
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

    built(builder, toy("short", short), toy("long", long))
    assert seen == {"beside another": (2, 3), "alone": 3}


def test_a_judgement_goes_first_and_then_what_took_longest(workspace):
    builder = Builder(limit(workspace, 1, ""))
    judging = Check("fine", "", "FROM d WHERE false", can_be_accepted=True)
    targets = [*map(toy, "abc"), toy("d", checks=(judging,))]
    for partition, outcome in list(run(builder, targets)):
        seconds = {"a": 1, "b": 9, "c": 5, "d": 0}[partition.table.name]
        builder.stored.save(*partition, replace(outcome.record, cost={"seconds": seconds}))
    assert built(builder, *targets) == "dbca"


def test_a_failure_stops_the_other_tasks_query(builder):
    has_begun, threads = threading.Event(), threading.active_count()

    def endless(step):
        has_begun.set()
        return ENDLESS

    def failing(step):
        has_begun.wait(60)
        raise KeyError("broken")

    targets = [toy("endless", endless), toy("failing", failing), toy("later", failing)]
    with pytest.raises(KeyError, match="broken"):
        built(builder, *targets)
    assert threading.active_count() <= threads
    assert not any(builder.record(*each) for each in targets)
    with builder.workspace.connect() as con:
        assert threads_of(con) == 2


def test_a_second_interruption_leaves_no_thread_at_work(builder):
    is_asked, ended = threading.Event(), []

    class Impatient(Crew):
        def interrupt(self, thread):
            is_asked.set()
            raise KeyboardInterrupt

    def slow(task):
        ended.append(is_asked.wait(60) and not time.sleep(0.2))
        return "SELECT 1 AS n"

    running = run(builder, [toy("slow", slow), toy("quick")], Impatient(builder))
    next(running)
    running.close()
    assert ended == [True]


def test_a_failed_check_stops_all_that_was_not_yet_waiting(workspace):
    refused, beside = toy("a", checks=(Check("none", "", "FROM a"),)), toy("b")
    below = toy("c", inputs=(refused.table,)), toy("d", inputs=(beside.table,))
    assert built(Builder(limit(workspace, 1, "")), *below) == "ab"


def test_a_mistake_in_sql_names_its_partition(builder):
    with pytest.raises(MatchdbError, match=r"The SQL of a \[all\] failed.*nowhere"):
        built(builder, toy("a", lambda task: "FROM nowhere"))


def test_overlapping_work_shares_the_time():
    start = time.perf_counter()
    with measured() as outer, measured() as inner:
        time.sleep(0.1)
    assert 0.09 < outer["seconds"] + inner["seconds"] < time.perf_counter() - start + 0.01
