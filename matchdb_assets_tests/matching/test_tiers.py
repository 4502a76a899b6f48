"""The tiers share an index's large files, and each sees only its own rows."""

import pytest

from matchdb_assets.matching.index import MatchIndex
from matchdb_assets.references.spec import EDITIONS
from matchdb_assets_tests.matching.reference import (
    CLINIC,
    HALL,
    ORGANIZATIONS,
    as_table,
    open_index,
    org,
    write_index,
)

OWN, CLOSED, WRITTEN = "KENNEBEC FREE CLINIC", "DOVER ROWING CLUB", "Harborside Health Mission"
FEW = {
    "clinic": org(OWN, CLINIC, observed=WRITTEN),
    "post 12": org(CLOSED, HALL, active=False),
    "north": ORGANIZATIONS["north"],
}


@pytest.mark.parametrize("tier", EDITIONS)
def test_a_tier_finds_its_own_names_and_no_others(tmp_path, tier):
    files = write_index(tmp_path, organizations=FEW, tier=tier)
    found = open_index(files).match(as_table([{"name": name} for name in (OWN, CLOSED, WRITTEN)]))
    is_unified, is_observed = tier.startswith("unified"), tier.endswith("observed")
    assert [ein is not None for ein in found["ein"].to_pylist()] == [True, is_unified, is_observed]
    counts = {row["word"]: row["n_eins"] for row in MatchIndex(files).whole("words").to_pylist()}
    assert (counts[""], "HARBORSIDE" in counts) == (2 + is_unified, is_observed)
