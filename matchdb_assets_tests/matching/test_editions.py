"""The editions share an index's large files, and each sees only its own rows."""

import pytest

from matchdb_assets.references.spec import DEFAULT_EDITION, EDITIONS
from matchdb_assets_tests.matching.reference import (
    CLINIC,
    HALL,
    HOMES,
    as_table,
    open_index,
    org,
    write_index,
)

NAMES = ["KENNEBEC FREE CLINIC", "DOVER ROWING CLUB", "Harborside Mission", "PLATTE CHESS LEAGUE"]
FEW = {
    "clinic": org(NAMES[0], CLINIC, observed=NAMES[2]),
    "post 12": org(NAMES[1], HALL, layer="bmf_inactive"),
    "north": org(NAMES[3], HOMES, layer="revoked_only"),
}


@pytest.mark.parametrize("edition", EDITIONS)
def test_an_edition_finds_its_own_names_and_no_others(tmp_path, edition):
    matcher = open_index(write_index(tmp_path, organizations=FEW, edition=edition))
    found = matcher.match(as_table([{"name": name} for name in NAMES]))
    expected = [True, "unified" in edition, "observed" in edition, edition == DEFAULT_EDITION]
    assert [ein is not None for ein in found["ein"].to_pylist()] == expected
    assert matcher.states == ["ME"]
