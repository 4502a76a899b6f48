"""The check that an edition's tranches give its bundle."""

import pytest

from matchdb_assets.references import editions
from matchdb_assets.references.tables import REFERENCE_ROW, TRANCHES
from matchdb_assets.store.builder import Builder
from matchdb_assets.store.checking import run_checks
from matchdb_assets_tests.builders import build_tables
from matchdb_assets_tests.gates.tools import tamper


@pytest.mark.parametrize("draw", "012")
def test_any_range_that_is_drawn_has_its_share_of_the_rows(bmf_sample, monkeypatch, draw):
    stored = Builder(bmf_sample).stored
    monkeypatch.setattr(editions, "N_ROWS_RECOMPILED", 1000)
    monkeypatch.setattr(editions, "digest", lambda files: draw)
    [result] = run_checks(stored, TRANCHES, "active-legal", dict.fromkeys(TRANCHES.checks, ""))
    assert result.passed
    assert 400 < result.figures["rows_compared"] < 1000


def test_a_bundle_that_its_tranches_do_not_give_fails(bmf_sample, copy_of):
    workspace = copy_of(bmf_sample)
    tamper(workspace, REFERENCE_ROW, "SELECT * REPLACE ('X' AS city) FROM stored")
    [blocker] = build_tables(workspace, TRANCHES)["tranches", "active-legal"].blockers
    assert blocker.name == "equal_bundle"
