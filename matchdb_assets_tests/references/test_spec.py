from dataclasses import replace

import pytest

from matchdb_assets.api import EDITIONS, MatchdbError, Spec


@pytest.mark.parametrize(
    ("spec", "published"),
    [
        (EDITIONS["active-legal"], "2402137493f88c8e"),
        (EDITIONS["active-observed"], "9cc7b76e3e144a87"),
        (EDITIONS["unified-legal"], "8bf81cf9a74450c3"),
        (EDITIONS["unified-observed"], "3de00d653e8cb205"),
        (Spec(sources=["bmf"]), "dc8419cede1cb540"),
        (replace(EDITIONS["active-observed"], min_corroborators=1), "403876f42334529d"),
        (Spec(names=["dba", "legal", "dba"], label="any"), "2402137493f88c8e"),
    ],
)
def test_spec_hashes_equal_the_published_ones(spec, published):
    assert spec.hash == published


@pytest.mark.parametrize(
    "fields",
    [
        {"layers": []},
        {"names": ["in_care_of"]},
        {"sources": ["nowhere"]},
        {"min_corroborators": 3},
        {"max_names": {"observed": 1}},
        {"max_addresses": 0},
        {"dba_as": "both"},
    ],
)
def test_a_wrong_spec_is_refused(fields):
    with pytest.raises(MatchdbError):
        Spec(**fields)
