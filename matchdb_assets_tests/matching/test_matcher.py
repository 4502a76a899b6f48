from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.matching import decider
from matchdb_assets_tests.matching.reference import (
    EINS,
    ORGANIZATIONS,
    as_table,
    open_index,
    write_index,
)
from matchdb_assets_tests.matching.test_decisions import CASES

QUERIES = as_table([query for query, _ in CASES.values()])


def test_index_bytes_ignore_threads_and_row_order(index_files, tmp_path):
    again = write_index(tmp_path, 3, dict(reversed(ORGANIZATIONS.items())))
    for name, path in index_files.items():
        assert path.read_bytes() == again[name].read_bytes(), name


def test_results_ignore_order_batch_and_threads(matcher, index_files, monkeypatch):
    expected = matcher.match(QUERIES).to_pylist()
    order = [*reversed(range(len(QUERIES))), 0, 0, 5]
    monkeypatch.setattr(decider, "CHUNK_QUERIES", 7)
    shuffled = open_index(index_files, threads=3).match(QUERIES.take(order))
    assert shuffled.to_pylist() == [expected[row] for row in order]


@pytest.mark.parametrize(
    "written",
    ["step forward mentoring", '"Step Forward" Mentoring', "'The Step Forward Mentoring'"],
)
def test_letter_case_and_an_opening_mark_change_no_result(matcher, written):
    [plain], [other] = (
        matcher.match(pa.table({"name": [name], "state": ["NV"]})).to_pylist()
        for name in ("STEP FORWARD MENTORING", written)
    )
    assert plain["tier"] == "YES" and other == plain


TEXT = st.none() | st.text(max_size=40) | st.sampled_from(["Legion 12", "II", "ME", "PO Box", "A"])


@settings(max_examples=4)
@given(st.lists(st.fixed_dictionaries(dict.fromkeys(decider.FIELDS, TEXT)), min_size=25))
def test_any_text_gets_one_decision_a_row(matcher, queries):
    tiers = matcher.match(as_table(queries))["tier"].to_pylist()
    assert len(tiers) == len(queries) and set(tiers) <= {"YES", "MAYBE", "NO"}


@pytest.mark.parametrize("names", [[], [None], ["Xylophone Qwerty"]])
def test_a_batch_with_no_candidates_has_the_usual_columns(matcher, names):
    results = matcher.match(pa.table({"name": pa.array(names, pa.string())}))
    assert results["tier"].to_pylist() == ["NO"] * len(names)
    assert results.schema == matcher.match(QUERIES[:1]).schema


def test_typed_columns_are_read_as_text(matcher):
    queries = pa.table({"name": ["First Baptist Church"], "zip": [73701.0]})
    assert matcher.match(queries)["ein"].to_pylist() == [EINS["baptist enid"]]


@pytest.mark.parametrize(("version", "advice"), [(2, "rekey"), (9, "upgrade")])
def test_an_index_of_another_format_is_refused_by_name(index_files, tmp_path, version, advice):
    found = f"matchdb-match-index/{version}"
    other = pq.read_table(index_files["areas"]).replace_schema_metadata({"format": found})
    pq.write_table(other, tmp_path / "areas.parquet")
    with pytest.raises(MatchdbError, match=f"{found}.*{advice}"):
        open_index(index_files | {"areas": tmp_path / "areas.parquet"})


def test_an_index_of_the_last_format_gives_the_same_answers(matcher, index_files, tmp_path):
    areas, entities = (pq.read_table(index_files[name]) for name in ("areas", "entities"))
    stamp = pq.read_metadata(index_files["areas"]).metadata | {b"format": "matchdb-match-index/3"}
    old = {name: tmp_path / name for name in ("areas", "entities")}
    pq.write_table(areas.replace_schema_metadata(stamp), old["areas"])
    pq.write_table(entities.add_column(6, "is_revoked", [[True] * len(entities)]), old["entities"])
    assert open_index(index_files | old).match(QUERIES) == matcher.match(QUERIES)


def test_a_release_without_an_index_says_what_to_do():
    with pytest.raises(MatchdbError, match="matchdb release"):
        open_index({})


def test_threads_share_a_matcher_before_and_after_it_loads(matcher, index_files):
    expected, shared = matcher.match(QUERIES).to_pylist(), open_index(index_files)
    with ThreadPoolExecutor(8) as pool:
        found = pool.map(lambda row: shared.match(QUERIES[row : row + 1]), range(len(QUERIES)))
    assert pa.concat_tables(found).to_pylist() == expected
