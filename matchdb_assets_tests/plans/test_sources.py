import sqlite3

import adbc_driver_sqlite.dbapi
import duckdb
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import sqlalchemy

from matchdb_assets import plans
from matchdb_assets.plans import locations

ROWS = {"id": [1, 2, 3], "name": ["Elks", "Elks", None], "size": [7, 7, 9]}
SCRIPT = """CREATE TABLE orgs (id BIGINT, name TEXT, size BIGINT);
INSERT INTO orgs VALUES (1, 'Elks', 7), (2, 'Elks', 7), (3, NULL, 9)"""


def duck():
    return duckdb.connect().execute(SCRIPT)


@pytest.fixture
def clients(tmp_path):
    path = tmp_path / "orgs.sqlite"
    sqlite3.connect(path).executescript(SCRIPT).connection.close()
    engine = sqlalchemy.create_engine(f"sqlite:///{path}")
    with adbc_driver_sqlite.dbapi.connect(str(path)) as adbc, engine.connect() as connection:
        yield [duck(), engine, connection, adbc]
    engine.dispose()


def test_every_client_gives_the_same_source_and_hits_one_cache(clients, computed):
    sql = "SELECT * FROM orgs WHERE name LIKE '%' OR ':x' <> ''"
    sources = [plans.read_database("orgs", sql=sql, client=client) for client in clients]
    assert [computed(source) for source in sources] == [[0], [], [], []]
    assert sources[-1].data().drop_columns("id").to_pydict() == {
        "orgs_name": ROWS["name"],
        "orgs_size": ROWS["size"],
    }


def test_sources_may_share_a_client(clients, groups):
    for client in clients:
        x = plans.read_database("x", "SELECT id, name FROM orgs", client)
        y = plans.read_database("y", "SELECT id + 3 AS id, size, name FROM orgs", client)
        model = x.link(y, plans.DeterministicLinker, {"comparisons": "l.x_name = r.y_name"})
        assert groups(model.resolve()) == ["1 2 4 5"]


def test_a_column_that_starts_with_a_batch_of_nulls_keeps_its_type(clients, monkeypatch):
    monkeypatch.setattr(locations, "BATCH_ROWS", 1)
    source = plans.read_database("x", "SELECT * FROM orgs ORDER BY id DESC", clients[1])
    assert source.data()["x_name"].to_pylist() == [None, "Elks", "Elks"]


def test_every_kind_of_frame_gives_the_same_source(computed):
    indexed = pd.DataFrame(ROWS, index=[5, 3, 8]).astype({"name": "category"})
    frames = [pa.table(ROWS), pd.DataFrame(ROWS), indexed, pl.DataFrame(ROWS)]
    assert [computed(plans.read_dataframe("x", df=frame)) for frame in frames] == [[0], [], [], []]


def test_results_are_arrow_unless_asked_otherwise(a):
    assert isinstance(a.data(), pa.Table)
    assert isinstance(a.data("pandas"), pd.DataFrame)
    assert isinstance(a.data("polars"), pl.DataFrame)
    assert a.sample(1).to_pylist() == [{"id": "a1", "name": "Elks", "city": "Ada"}]


def test_lists_are_read_from_csv_xlsx_and_parquet(tmp_path):
    rows = [["Grantee Name", "ZIP"], ["Café Inc", "02134"], ["Elks", "99501"]]
    (tmp_path / "x.csv").write_text("\n".join(map(",".join, rows)), encoding="utf-8-sig")
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(tmp_path / "x.xlsx")
    pq.write_table(pa.table({c[0]: c[1:] for c in zip(*rows, strict=True)}), tmp_path / "x.parquet")
    sources = [plans.read_file("x", tmp_path / f"x.{kind}") for kind in ("csv", "xlsx", "parquet")]
    assert sources[0].data() == sources[1].data() == sources[2].data()
    assert sources[0].data()["x_Grantee Name"].to_pylist() == ["Café Inc", "Elks"]
    assert sources[0].leaves()["key"].to_pylist() == ["1", "2"]
    keyed = plans.read_file("x", tmp_path / "x.csv", key_field="ZIP")
    assert keyed.leaves()["key"].to_pylist() == ["02134", "99501"]


@pytest.mark.parametrize("name", ["1st", "a-b", "", "a b", "é", "a\n", None])
def test_a_name_is_an_identifier(name):
    with pytest.raises(plans.PlanError, match="letters, digits and underscores"):
        plans.read_dataframe(name, df=pa.table(ROWS))


def test_the_name_prefixes_each_column(a):
    assert a.f("city") == "a_city"
    assert a.data().column_names == ["id", *a.f(["name", "city"])]
    assert (a.qualified_key, a.index_fields) == ("a_id", ["city", "name"])


def test_the_key_is_any_column_read_as_text_and_results_report_it():
    source = plans.read_dataframe("x", pa.table({"n": [10, 20], "id": ["p", "q"]}), key_field="n")
    resolver = source.dedupe(plans.NaiveDeduper, {"unique_fields": ["x_id"]}).resolve()
    assert resolver.entities()["key"].to_pylist() == ["10", "20"]


def ids(**columns):
    keys = range(len(next(iter(columns.values()))))
    return plans.read_dataframe("x", pa.table({"id": keys, **columns})).data()["id"].to_pylist()


def test_an_id_comes_from_all_the_content_and_not_the_key():
    first, second, third = ids(name=["p", "p", "p"], shown=["u", "u", "v"])
    assert first == second != third
    assert ids(shown=["v"], name=["p"]) == [third]
    assert ids(n=pa.array([1], pa.int32())) != ids(n=pa.array([1], pa.int64())) != ids(m=[1])


@pytest.mark.parametrize(
    "columns",
    [
        {"x": [["p,q"], ["p", "q"], ["pq"], [], None, [None], [""], ["", ""]]},
        {"x": ["pq", "p", "", None, "pq", "p\0"], "y": ["", "q", "pq", "pq", None, "q"]},
        {"x": [[[1], [2]], [[1, 2]], [[], [1, 2]]]},
        {"x": [{"p": "", "q": None}, {"p": None, "q": ""}, {"p": None, "q": None}, None]},
        {"x": [f"1234567{p}1234567{q}" for p in "0123456789ABCDEFGH" for q in "0123456789ABCDEF"]},
    ],
)
def test_rows_that_differ_never_share_an_id(columns):
    assert len(set(ids(**columns))) == len(columns["x"])


@pytest.mark.parametrize(
    "change", ["SET size = 8 WHERE id = 3", "SET id = 4 WHERE id = 3", "SET id = 4 - id"]
)
def test_a_changed_value_or_key_invalidates_all_that_follows(change, computed):
    client = duck()

    def plan():
        return plans.read_database("x", "FROM orgs", client).select("x_name")

    assert computed(plan()) == [0, 1]
    client.execute(f"UPDATE orgs {change}")
    assert computed(plan()) == [0, 1]


def test_the_order_of_rows_does_not_count(computed):
    table = pa.table(ROWS)
    assert computed(plans.read_dataframe("x", table)) == [0]
    assert computed(plans.read_dataframe("x", table.take([2, 0, 1]))) == []
    assert computed(plans.read_dataframe("x", table.slice(1))) == [0]


def test_views_show_every_column_from_the_stored_copy():
    client = duck()
    source = plans.read_database("x", "FROM orgs", client)
    resolver = (
        source.select("x_name").dedupe("NaiveDeduper", {"unique_fields": ["x_name"]}).resolve()
    )
    root = resolver.entities()["root"][0].as_py()
    client.close()
    assert resolver.view_entity(root)["x_size"].to_pylist() == [7, 7]
    assert plans.eval.get_samples(9, resolver)[root].records["x_size"].to_pylist() == [7, 7]


def test_a_source_reads_once_and_remembers():
    client, frame = duck(), pd.DataFrame(ROWS)
    sources = [plans.read_database("x", "FROM orgs", client), plans.read_dataframe("x", frame)]
    assert sources[0].data() == sources[1].data()
    client.execute("UPDATE orgs SET size = 0")
    frame.loc[0, "size"] = 0
    for source in sources:
        assert source.collect(plans.DuckDBStore()).data()["x_size"].to_pylist() == [7, 7, 9]
    assert plans.read_database("x", "FROM orgs", client).data()["x_size"].to_pylist() == [0] * 3


def test_the_text_of_the_query_counts(computed):
    for sql in ("FROM orgs", "FROM  orgs"):
        assert computed(plans.read_database("x", sql, duck()).select("x_name")) == [0, 1]


def test_a_model_reads_sources_directly_on_either_side(a, b, groups):
    forth = a.link(b, plans.DeterministicLinker, {"comparisons": "l.a_city = r.b_town"})
    back = b.link(a, plans.DeterministicLinker, {"comparisons": "l.b_town = r.a_city"})
    assert groups(forth.resolve()) == groups(back.resolve()) == ["a2 b1", "a4 b3"]


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("SELECT name FROM orgs", r"key_field 'id' is not among its columns \['name'\]"),
        ("SELECT nullif(id, 2) AS id, name FROM orgs", "null in 1 row, first in row 2"),
        ("SELECT size AS id, name FROM orgs", "duplicate value '7' in 2 rows, among them 1 and 2"),
        ("SELECT * FROM orgs WHERE false", "no rows"),
        ("SELECT id FROM orgs", "only its key"),
        ("SELECT * FROM missing", "missing"),
    ],
)
def test_a_bad_source_names_its_position_and_the_cause(a, clients, store, sql, message):
    for client in clients:
        bad = plans.read_database("x", sql, client)
        plan = a.link(bad, plans.DeterministicLinker, {"comparisons": "l.a_name = r.x_name"})
        with pytest.raises(plans.StepError, match=rf"(?s)^\[step 1\] source 'x': .*{message}"):
            plan.collect()
    assert store.stats().artifacts == {"source": 1}


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (plans.read_database("x", "FROM orgs", client=None), "its client is None"),
        (plans.read_dataframe("x", df=3), "cannot be read as a list"),
        (plans.read_file("x", "absent.csv"), "absent.csv: there is no such file"),
        (plans.read_dataframe("x", pa.table({"id": [1], "n": [1], "N": [2]})), "have one name"),
    ],
)
def test_a_source_that_cannot_be_read_says_why(source, message):
    with pytest.raises(plans.StepError, match=rf"\[step 0\] source 'x': .*{message}"):
        source.collect()


def test_two_sources_share_a_name_only_if_they_are_equal(source, groups):
    def plan(other):
        settings = {"comparisons": "l.x_n = r.x_n + 1"}
        return source("x", n=[1, 2]).link(other, plans.DeterministicLinker, settings).resolve()

    assert groups(plan(source("x", n=[1, 2]))) == ["x1 x2"]
    with pytest.raises(plans.StepError, match=r"\[step 1\].*has the same name"):
        plan(source("x", n=[1, 3])).collect()


def test_sources_whose_columns_would_collide_are_refused(source):
    settings = {"comparisons": "l.x_y_z = r.x_y_z"}
    model = source("x", y_z=[1]).link(source("x_y", z=[1]), plans.DeterministicLinker, settings)
    with pytest.raises(plans.StepError, match="both give a column 'x_y_z'"):
        model.resolve().collect()
