from dataclasses import replace

from matchdb_assets.catalog import all_tables
from matchdb_assets.store.builder import Builder


def test_a_tier_that_takes_over_its_twins_files_would_have_computed_them(bmf_sample, copy_of):
    workspace = copy_of(bmf_sample)
    twinned = [table for table in all_tables().values() if table.twin]
    assert twinned
    for table in twinned:
        taken = Builder(workspace).record(table, "unified-observed").files
        for record in (workspace.records / "tables" / table.name).glob("unified-observed*"):
            record.unlink()
        outcome = Builder(workspace).settle(replace(table, twin=None), "unified-observed")
        assert (outcome.is_computed, outcome.record.files, outcome.blockers) == (True, taken, [])
