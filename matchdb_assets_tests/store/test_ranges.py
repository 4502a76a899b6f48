"""Work that is done in ranges of keys gives the files that it gives at once."""

import random
import shutil

import pytest

from matchdb_assets import api, sample
from matchdb_assets.core.engine import connect, parquet_options, read_parquet, write_parquet
from matchdb_assets.gates.phase1 import PHASE1_BASELINE, baseline
from matchdb_assets.matching.index.tables import MATCH_INDEX
from matchdb_assets.query import bundles
from matchdb_assets.references.tables import TRANCHES
from matchdb_assets.store import ranges
from matchdb_assets.store.builder import Builder
from matchdb_assets_tests.builders import build_tables
from matchdb_assets_tests.compiled import compile_afresh


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("key", ["n", "printf('EIN-%09d', n)"])
def test_ranges_hold_each_row_once_in_order_and_in_fair_shares(tmp_path, seed, key):
    chance = random.Random(seed)
    sizes = [chance.randint(20_000, 60_000), chance.randint(1, 3000), 0]
    paths = [tmp_path / f"{n}.parquet" for n in range(len(sizes))]
    with connect() as con:
        for path, size in zip(paths, sizes, strict=True):
            numbers = f"SELECT hash(i, {seed}) % 30000 AS n FROM range({size}) AS rows (i)"
            rows = f"SELECT {key} AS key FROM ({numbers}) ORDER BY key"
            write_parquet(con, rows, path, parquet_options(2048))
        found = ranges.key_ranges(con, paths, "key", sum(sizes), 10_000)
        every = f"FROM {read_parquet(paths)}"
        parts = [con.sql(f"{every} WHERE {r.holds()} ORDER BY key").fetchall() for r in found]
        assert [row for part in parts for row in part] == con.sql(f"{every} ORDER BY 1").fetchall()
    assert max(map(len, parts)) < 15_000


@pytest.fixture
def small_ranges(monkeypatch):
    def shrink():
        monkeypatch.setattr(ranges, "ROWS_PER_RANGE", 700)
        monkeypatch.setattr(bundles, "ROWS_AT_ONCE", 700)
        monkeypatch.setattr(baseline, "ROWS_AT_ONCE", 700)

    return shrink


def test_a_build_and_an_update_in_ranges_give_the_same_files(bmf_sample, copy_of, small_ranges):
    workspace, tables = copy_of(bmf_sample), (MATCH_INDEX, TRANCHES, PHASE1_BASELINE)
    sample.next_month(workspace.root / "upstream")
    api.update(data=workspace.root)
    small_ranges()
    updated = build_tables(workspace, *tables)
    shutil.rmtree(workspace.records)
    built = build_tables(workspace, *tables)
    assert updated["index_postings", "all"].record.files_before
    assert not [blocker for outcome in built.values() for blocker in outcome.blockers]
    assert {key: outcome.record.files for key, outcome in updated.items()} == {
        key: outcome.record.files for key, outcome in built.items()
    }


@pytest.mark.slow
def test_ranges_do_not_change_a_build(bmf_sample, copy_of, small_ranges):
    workspace, whole = copy_of(bmf_sample), Builder(bmf_sample)
    shutil.rmtree(workspace.records)
    small_ranges()
    in_ranges = build_tables(workspace, MATCH_INDEX, TRANCHES)
    for table in (MATCH_INDEX, TRANCHES):
        for tier in whole.partitions(table):
            assert in_ranges[table.name, tier].record.files == whole.record(table, tier).files


def test_ranges_do_not_change_a_written_reference(bmf_sample, tmp_path, small_ranges):
    at_once = compile_afresh("unified-legal", tmp_path / "at-once", data=bmf_sample.root)
    small_ranges()
    in_ranges = compile_afresh("unified-legal", tmp_path / "ranges", data=bmf_sample.root)
    api.bundle("unified-legal", tmp_path / "bundle", data=bmf_sample.root)
    assert at_once | {"folder": ""} == in_ranges | {"folder": ""}
    for name in ("reference", "name_freq"):
        assert len({path.read_bytes() for path in tmp_path.glob(f"*/{name}.parquet")}) == 1
