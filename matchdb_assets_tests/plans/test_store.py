import gc
import signal
import subprocess
import sys
import threading
from pathlib import Path

import duckdb
import pytest

from matchdb_assets import plans
from matchdb_assets.core.errors import MatchdbError

BIG = "SELECT range AS id, md5(id::VARCHAR) AS text FROM range({})"


@pytest.fixture
def on_disk(tmp_path):
    with plans.DuckDBStore(tmp_path / "store.duckdb") as store:
        yield store


def big(rows=70_000):
    return plans.read_database("big", BIG.format(rows), duckdb.connect())


def start(store, body):
    """Run `body` in another process, which has the store as `store` and a source as `big`."""
    store.close()
    script = f"""
import duckdb, os, sys, pathlib, threading, time
from matchdb_assets import plans
store = plans.DuckDBStore({str(store.path)!r})
big = plans.read_database("big", {BIG.format(70_000)!r}, duckdb.connect())
{body}
"""
    pipe = subprocess.PIPE
    return subprocess.Popen([sys.executable, "-c", script], stdin=pipe, stdout=pipe, text=True)


def test_superseded_and_forgotten_artifacts_stay(source, store):
    for n in range(3):
        source("x", n=[n]).select("x_n").collect()
    gc.collect()
    assert store.stats().artifacts == {"source": 3, "transform": 3}


def test_stats_say_where_how_big_and_what(linked, on_disk):
    stats = linked.collect(on_disk) and on_disk.stats()
    assert (stats.location, stats.bytes) == (str(on_disk.path), on_disk.path.stat().st_size)
    assert stats.artifacts == {"source": 2, "transform": 1, "model": 2, "resolver": 2}
    assert stats.describe() == f"Store {stats.bytes / 10**6:.1f} MB, 7 artifacts"


def test_fingerprints_name_the_artifacts_of_a_collected_plan(linked, deduped, store):
    deduped.collect()
    with pytest.raises(plans.StepError, match=r"\[step 3\].*Collect"):
        linked.fingerprints()
    assert deduped.fingerprints() < linked.collect().fingerprints()
    assert [store.has(name) for name in linked.fingerprints()] == [True] * 7


@pytest.mark.parametrize("in_memory", [False, True])
def test_prune_keeps_what_is_listed_and_not_what_is_held(
    linked, deduped, on_disk, store, computed, in_memory
):
    store = store if in_memory else on_disk
    entities = linked.collect(store).entities()
    result = store.prune(keep=deduped.fingerprints())
    assert (result.removed, result.kept) == (4, 3)
    assert result.describe().startswith("Removed 4 artifacts, kept 3, reclaimed ")
    assert computed(deduped, store) == []
    assert linked.entities() == entities
    with pytest.raises(plans.PlanError, match="keep takes fingerprints"):
        store.prune(keep=[linked])


def test_published_outputs_their_sources_and_judgements_survive_a_prune(linked, on_disk):
    data = linked.collect(on_disk).publish("final").data()
    leaves = linked.leaf_sets()[0] + linked.leaf_sets()[1]
    on_disk.store_judgement(plans.eval.Judgement(leaves, [leaves]))
    on_disk.prune()
    assert on_disk.stats().artifacts == {"source": 2, "resolver": 1}
    assert on_disk.published("final").data() == data
    assert plans.eval.EvalData(on_disk).precision_recall("final").recall < 1
    on_disk.unpublish("final")
    assert on_disk.prune().kept == 0


def test_a_kept_transform_keeps_the_tables_that_it_reads(on_disk):
    step = big().clean({"copy": "big_text"}).select("big_text", "copy").collect(on_disk)
    big(10).collect(on_disk)
    assert on_disk.prune([step.stored()[1].fingerprint]).removed == 1
    rows = step.data()
    assert (len(rows), rows["copy"]) == (70_000, rows["big_text"])


def test_prune_shrinks_the_file_and_keeps_the_connection_and_its_settings(a, on_disk, tmp_path):
    con = on_disk.conn
    con.execute(f"SET memory_limit = '300MiB'; SET temp_directory = '{tmp_path}/spill'")
    con.execute("CREATE TABLE mine AS SELECT 1 AS n; CREATE MACRO twice(x) AS x * 2")
    big().collect(on_disk)
    before = a.collect(on_disk) and on_disk.path.stat().st_size
    result = on_disk.prune(a.fingerprints())
    assert result.reclaimed == before - on_disk.path.stat().st_size > 1_000_000
    settings = "current_setting('memory_limit'), current_setting('temp_directory')"
    assert con.execute(f"SELECT {settings}, twice(n) FROM mine").fetchall() == [
        ("300.0 MiB", f"{tmp_path}/spill", 2)
    ]


def test_past_the_memory_limit_data_spill_and_nothing_is_evicted(store, tmp_path):
    store.conn.execute(
        f"SET memory_limit = '60MB'; SET temp_directory = '{tmp_path}'; SET threads = 1"
    )
    wide = big(100_000).clean({"wide": "repeat(big_text, 30)"})
    total = wide.clean({"n": "len(wide)"}).select("n").collect()
    assert any(tmp_path.iterdir())
    assert store.stats().artifacts == {"source": 1, "transform": 3}
    assert total.data()["n"].to_pylist() == [960] * 100_000


def test_a_step_is_held_to_the_stores_memory_limit(a, store):
    store.conn.execute("SET memory_limit = '20MB'")
    with pytest.raises(plans.StepError, match=r"\[step 1\].*Out of Memory"):
        a.group({"n": "len(list(range(len(a_city) * 400000)))"}).collect()


def test_finished_steps_stay_cached_when_one_fails(a, computed, on_disk):
    tidy = a.clean({"n": "lower(a_city)"})
    with pytest.raises(plans.StepError) as failure:
        tidy.clean({"m": "n::INT"}).collect(on_disk)
    assert failure.value.position == 2
    assert computed(tidy.clean({"m": "try_cast(n AS INT)"}), on_disk) == [2]


SLOW = """
import signal
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.alarm(60)  # Should the test fail, this process must still end.
step = big.clean({"n": "1"}).collect(store)
create = store.add
def say_when_busy(since):
    # By the clock, a loaded machine may not have begun the query yet.
    while time.process_time() < since + 0.5:
        time.sleep(0.05)
    print("writing", flush=True)
def add(*arguments):
    threading.Thread(target=say_when_busy, args=[time.process_time()]).start()
    create(*arguments)
store.add = add
try:
    step.clean({"x": "(SELECT max(md5(range::VARCHAR)) FROM range(10000000000))"}).collect(store)
except KeyboardInterrupt:
    print("interrupted", sum(store.stats().artifacts.values()))
"""


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_step_leaves_no_artifact(on_disk, computed, how):
    with start(on_disk, SLOW) as process:
        assert process.stdout.readline() == "writing\n"
        process.send_signal(how)
        assert process.stdout.read() == ("interrupted 2\n" if how == signal.SIGINT else "")
    assert on_disk.stats().artifacts == {"source": 1, "transform": 1}
    assert len(on_disk.query("FROM duckdb_tables() WHERE table_name ^@ 'artifact_'")) == 2
    assert computed(big().clean({"n": "1"}), on_disk) == []


@pytest.mark.parametrize(
    ("victim", "artifacts"),
    [("plans.stores._drop", 8), ("pathlib.Path.replace", 8), ("store._remove_rewrite", 3)],
)
def test_a_prune_killed_at_any_stage_leaves_the_store_whole(linked, on_disk, victim, artifacts):
    entities = linked.collect(on_disk).publish("final").entities()
    big(10).collect(on_disk)
    body = f"store.conn\n{victim} = lambda *_: os.kill(os.getpid(), 9)\nstore.prune()"
    with start(on_disk, body) as process:
        assert process.wait() == -signal.SIGKILL
    assert on_disk.published("final").entities() == entities
    assert sum(on_disk.stats().artifacts.values()) == artifacts
    assert not list(on_disk.path.parent.glob("*.pruning*"))


def test_a_second_process_waits_or_says_why_not(on_disk, a):
    with start(on_disk, "store.conn; print('open', flush=True); input()") as process:
        assert process.stdout.readline() == "open\n"
        with pytest.raises(plans.PlanError, match="Another process still has the store"):
            a.collect(plans.DuckDBStore(on_disk.path, wait=0.1))
        threading.Timer(0.2, print, kwargs={"file": process.stdin, "flush": True}).start()
        assert len(a.collect(plans.DuckDBStore(on_disk.path, wait=60)).data()) == 4


def test_a_file_that_is_not_our_store_is_refused_and_left_alone(on_disk, tmp_path):
    (text := tmp_path / "list.csv").write_text("name\nElks\n")
    with duckdb.connect(other := tmp_path / "other.duckdb") as con:
        con.execute("CREATE TABLE mine (n INT)")
    on_disk.conn.execute("UPDATE format SET format = 'matchdb-plan-store/2'")
    on_disk.close()
    for path, message in [
        (text, "cannot be opened as a store"),
        (other, "not a store"),
        (on_disk.path, "matchdb-plan-store/2.*upgrade"),
    ]:
        content = path.read_bytes()
        with pytest.raises(MatchdbError, match=message):
            plans.DuckDBStore(path).stats()
        assert path.read_bytes() == content


def test_no_other_user_can_read_a_store_its_log_or_its_spill(tmp_path, linked, a):
    def open_files():
        return [p.name for p in tmp_path.iterdir() if p.stat().st_mode & 0o077 and p.stat().st_size]

    path = tmp_path / "store.duckdb"
    with plans.DuckDBStore(path) as store:
        linked.collect(store)
        assert not open_files()
        assert store.prune(keep=a.fingerprints()).removed
        assert not open_files()
        [(spill,)] = store.conn.sql("SELECT current_setting('temp_directory')").fetchall()
        assert Path(spill).parent.stat().st_mode & 0o077 == 0
    path.chmod(0o644)
    with plans.DuckDBStore(path) as store:
        assert store.stats().bytes and not open_files()
