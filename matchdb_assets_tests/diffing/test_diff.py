import csv

import pytest

from matchdb_assets import api
from matchdb_assets.tables.rollups import ADDRESS, NAME
from matchdb_assets_tests.builders import build_tables, matchdb, pin_bmf
from matchdb_assets_tests.gates.tools import TOWN, call_it_released, pin_grants, town_grants

NEXT_MONTH = [
    TOWN[1] | {"NAME": "ALDER FELLOWSHIP"},
    TOWN[2] | {"STREET": "9 ELM ST"},
    TOWN[3] | {"NAME": TOWN[3]["NAME"].lower()},
    *TOWN[4:11],
]
ONE_OF_EACH = {"added": 1, "gone": 1, "renamed": 1, "moved": 1}


def build(workspace, month, rows):
    pin_bmf(workspace, month, rows)
    build_tables(workspace, NAME, ADDRESS)


def test_from_nothing_to_a_candidate_to_a_release(workspace, tmp_path):
    data = workspace.root
    with pytest.raises(api.MatchdbError, match="has no release"):
        api.diff(data=data)
    build(workspace, "2026-01", TOWN[:10])
    first = call_it_released(workspace)
    assert api.diff(data=data).summary == "The first release: 10 organizations."

    build(workspace, "2026-02", NEXT_MONTH)
    found = api.diff(data=data)
    assert (found.old, found.new, found.organizations) == (first, "candidate", ONE_OF_EACH)
    assert "yet to build" in found.notes[0]
    assert [(e["was"], e["now"]) for e in found.examples[2:]] == [
        ("ALDER BAPTIST CHURCH", "ALDER FELLOWSHIP"),
        ("3 MN ST, DOVER, DE 19901", "9 ELM ST, DOVER, DE 19901"),
    ]
    names = {c.variant_class: (c.rows_old, c.rows_new) for c in found.rows if c.table == "name"}
    assert names == {"legal": (10, 11), "former": (0, 1)}
    assert [(m.share_old, m.share_new) for m in found.matched] == [(1, pytest.approx(10 / 12))] * 2

    second = call_it_released(workspace)
    found = api.diff(data=data)
    assert (found.old, found.new, found.organizations) == (first, second, ONE_OF_EACH)
    backwards = api.diff("current", first[-8:], data=data)
    assert backwards.matched[0].share_old == pytest.approx(10 / 12)
    assert api.diff("current", "candidate", data=data).summary == "Their files are the same."
    with pytest.raises(api.MatchdbError, match=f"names no build.*{first}"):
        api.diff("../x", data=data)

    printed = matchdb("diff", "previous", "-o", tmp_path / "out.csv", "--data", data).stdout
    assert "1 added, 1 gone, 1 renamed, 1 moved" in printed
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        assert [row["change"] for row in csv.DictReader(file)] == list(ONE_OF_EACH)

    for path in workspace.objects.iterdir():
        path.unlink()
    found = api.diff(first, second, data=data)
    assert "only counts" in found.notes[0]
    assert found.rows and not found.organizations


def test_a_further_source_renames_and_moves_nobody(workspace):
    build(workspace, "2026-01", TOWN)
    call_it_released(workspace)
    pin_grants(workspace, "v1", 2020, town_grants())
    build_tables(workspace, NAME, ADDRESS)
    found = api.diff(data=workspace.root)
    assert found.organizations == {"added": 8, "gone": 0, "renamed": 0, "moved": 0}
    shares = {m.source: (m.share_old, m.share_new) for m in found.matched if m.table == "name"}
    assert shares == {"bmf": (1, 1), "schedi": (None, 0)}


@pytest.mark.slow
def test_the_real_months(workspace, shared_data):
    for month in ("2026-03", "2026-04"):
        api.pin(
            "irs_bmf", month, list((shared_data / "bmf" / month).iterdir()), data=workspace.root
        )
        build_tables(workspace, NAME, ADDRESS)
        call_it_released(workspace)
    found = api.diff(data=workspace.root).organizations
    assert (found["added"], found["gone"]) == (3102, 893)
    # 236 change NAME and 6,417 change STREET, but some only in spelling or in their suite.
    assert (found["renamed"], found["moved"]) == (213, 4894)
