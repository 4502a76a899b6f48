import subprocess
import sys

import pytest

from matchdb_assets import plans


@pytest.fixture
def on_disk(tmp_path):
    with plans.DuckDBStore(tmp_path / "it's a [store].duckdb") as store:
        yield store


def test_collect_goes_inputs_first_and_runs_only_what_is_absent(linked, deduped, computed):
    assert computed(deduped) == [0, 1, 2]
    assert computed(linked) == [3, 4, 5, 6]


def test_a_fingerprint_covers_settings_inputs_and_data(source):
    def last(n, sql):
        step = source("x", n=[n]).clean({"m": sql}).select("m").collect()
        return step.stored()[1].fingerprint

    assert last(1, "x_n") == last(1, "x_n")
    assert len({last(1, "x_n"), last(2, "x_n"), last(1, "-x_n")}) == 3


def test_an_unchanged_plan_does_no_work_and_adds_no_bytes(linked, computed, on_disk):
    before = linked.collect(on_disk) and on_disk.stats()
    content = on_disk.path.read_bytes()
    assert computed(linked, on_disk) == []
    assert (on_disk.stats(), on_disk.path.read_bytes()) == (before, content)


def test_only_a_new_or_changed_step_and_its_dependants_run(a, b, computed):
    def plan(town):
        right = b.clean({"town": town})
        return a.link(right, "DeterministicLinker", {"comparisons": "l.a_city = r.town"}).resolve()

    assert computed(plan("b_town")) == [0, 1, 2, 3, 4]
    assert computed(plan("b_town").select("a_name")) == [5]
    # The edit leaves the data as they were, and what follows runs all the same.
    assert computed(plan("trim(b_town)")) == [2, 3, 4]


def test_the_cache_outlives_the_process(tmp_path):
    script = f"""
import duckdb
from matchdb_assets import plans
x = plans.read_database("x", "SELECT range AS id, id % 3 AS n FROM range(9)", duckdb.connect())
model = x.clean({{"m": "x_n // 2"}}).dedupe("NaiveDeduper", {{"unique_fields": ["m"]}})
model.resolve().collect(plans.DuckDBStore({str(tmp_path / "store")!r}))
"""
    first, second = (
        subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
        for _ in range(2)
    )
    assert "(4 ran, 0 cached)" in first
    assert "(0 ran, 4 cached)" in second
    assert "(+0 bytes)" in second


def test_a_shared_step_runs_once(deduped, computed):
    by_city = deduped.left.dedupe(plans.NaiveDeduper, {"unique_fields": ["a_city"]})
    assert computed(deduped.resolve(by_city)) == [0, 1, 2, 3, 4]


@pytest.mark.parametrize(
    "sql",
    [
        "random()",
        "[UUID() FOR x IN [1]]",
        "now()",
        "current_date",
        "localtimestamp",
        "ago(INTERVAL 1 DAY)",
        "age(DATE '2020-01-01')",
        "(SELECT max(n) FROM mine)",
        "(SELECT max(range) FROM range(9) USING SAMPLE 1)",
        "my_macro(1)",
    ],
)
def test_volatile_sql_refreshes_its_step_and_all_that_follow(a, computed, store, sql):
    store.conn.execute("CREATE TABLE mine AS SELECT 1 AS n; CREATE MACRO my_macro(x) AS x")
    plan = a.clean({"n": sql}).select("n")
    assert computed(plan) == [0, 1, 2]
    assert computed(plan) == [1, 2]
    assert plan.data() == plan.data()
    assert store.stats().artifacts == {"source": 1, "transform": 4}


@pytest.mark.parametrize(
    "sql",
    [
        "'random()' || a_name",
        "year(DATE '2020-01-01' + 1)",
        "coalesce(nullif(a_name, ''), if(a_city LIKE 'A%', 'x', 'y'))[1:2]",
        "CASE WHEN false THEN error('no') ELSE trim(BOTH 'x' FROM a_name.lower()) END",
        "{'k': [split_part(a_name, ' ', 1)]}.k[1] SIMILAR TO 'E.*'",
        "row_number() OVER (ORDER BY a_name, a_city) + extract(day FROM '2020-01-02'::DATE)",
    ],
)
def test_plain_sql_is_cached(a, computed, sql):
    assert [computed(a.clean({"n": sql})) for _ in range(2)] == [[0, 1], []]


def test_the_default_store_is_in_the_cache_directory(a, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("HOME", str(tmp_path))
    plans.set_default_store(None)
    with plans.default_store() as store:
        assert store.path.is_relative_to(tmp_path.resolve())
        assert a.collect().stored()[0] is store


@pytest.mark.parametrize("closed", [False, True])
def test_deleting_the_file_gives_a_cold_start(deduped, computed, on_disk, closed):
    edges = deduped.collect(on_disk).edges()
    if closed:
        on_disk.close()
    on_disk.path.unlink()
    assert computed(deduped, plans.DuckDBStore(on_disk.path)) == [0, 1, 2]
    assert deduped.edges() == edges


def test_publishing_is_optional_repeatable_and_never_moves_a_label_unasked(linked, deduped, store):
    assert linked.collect().stored() and store.labels() == []
    assert linked.publish("final") is linked
    linked.publish("final")
    other = deduped.resolve()
    with pytest.raises(plans.PlanError, match="overwrite=True"):
        other.publish("final")
    assert store.read_resolver(store.find("final")) == linked.entities()
    other.publish("final", overwrite=True)
    assert store.labels() == ["final"]
    assert store.published("final").entities() == other.entities()


def test_a_published_output_is_read_without_its_plan(linked, on_disk):
    linked.collect(on_disk).publish("it's final")
    on_disk.close()
    published = plans.DuckDBStore(on_disk.path).published("it's final")
    assert published.lookup_key("a", ["b"], "a3") == {"a": ["a3"], "b": ["b2"]}
    assert published.data() == linked.data()
    with pytest.raises(plans.NotFoundError, match="Nothing is published as 'draft'"):
        on_disk.published("draft")
