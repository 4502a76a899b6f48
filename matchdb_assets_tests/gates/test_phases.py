"""The Phase 1 and Phase 2 gates."""

import shutil
from dataclasses import replace

import pytest

from matchdb_assets import api
from matchdb_assets.gates.phase1 import PHASE1_BASELINE, PHASE1_BENCHMARK
from matchdb_assets.gates.phase2 import PHASE2_MEASURE
from matchdb_assets.gates.phase2.judging import Score, has_fallen
from matchdb_assets.manifests import current_build
from matchdb_assets.references.spec import DEFAULT_EDITION, EDITIONS
from matchdb_assets.references.tables import NAME_FREQ
from matchdb_assets.store.changes import touched_keys
from matchdb_assets.tables.derived import ADDRESS_DERIVED, NAME_DERIVED
from matchdb_assets.tables.entity import ENTITY
from matchdb_assets_tests.builders import pin_bmf, rows_of
from matchdb_assets_tests.gates.tools import (
    FUNDERS,
    HELD_OUT,
    TOWN,
    call_it_released,
    failed,
    pin_grants,
    tamper,
    town_grants,
    verdicts,
    write_csv,
)

ONE = "EIN-51-0000033"


def stopped_by(workspace):
    """The checks that stop a release, which must stop a rerun too and leave the pointer alone."""
    build, found = current_build(workspace), []
    for _ in range(2):
        with pytest.raises(api.ReleaseError) as stop:
            api.release(workspace.root)
        found.append({c["name"]: c for c in stop.value.result.checks if not c["passed"]})
    assert found[0] and found[0].items() <= found[1].items()
    assert current_build(workspace) == build
    return found[1]


def test_a_release_records_both_gates_and_a_rerun_computes_nothing(town):
    assert api.stale(town.root) == []
    result = api.release(town.root)
    figures = {check["name"]: check["figures"] for check in result.checks}
    assert result.materialized == []
    assert figures["phase1_baseline.three_zeros"]["rows_compared"] == len(TOWN)
    assert figures["phase1_benchmark.same_verdicts"]["yes"] > len(TOWN) / 2
    measured = figures["phase2_measure.right_answers"]
    assert (measured["queries"], measured["gain"]) == (16, 8)
    assert [measured[f"{arm}_wrong"] for arm in ("legal", "observed", "observed_1")] == [0, 0, 8]


def test_a_dropped_row_stops_the_release(town):
    tamper(
        town,
        NAME_DERIVED,
        f"SELECT * REPLACE (if(ein = '{ONE}', '', name_key) AS name_key) FROM stored",
    )
    check = stopped_by(town)["phase1_baseline.three_zeros"]
    assert (check["figures"]["only_in_baseline"], check["figures"]["differing_cells"]) == (1, 0)
    assert check["rows"][0]["subject"] == ONE
    with pytest.raises(api.MatchdbError, match="cannot be accepted"):
        api.accept("three_zeros", "It is only one.", data=town.root)


def test_one_changed_cell_stops_the_release(town):
    changed = f"if(ein = '{ONE}', 'AVE', street_type) AS street_type"
    tamper(town, ADDRESS_DERIVED, f"SELECT * REPLACE ({changed}) FROM stored")
    [row] = stopped_by(town)["phase1_baseline.three_zeros"]["rows"]
    assert list(row.values()) == ["differing_cells", ONE, "street_type", "ST", "AVE"]


def test_an_update_that_misses_a_change_in_every_table_is_noticed(town, monkeypatch):
    def blind_to_one(stored, task, last):
        changes = touched_keys(stored, task, last)
        others = f"WHERE ein::VARCHAR <> '{ONE}'"
        return changes and {i: [f"FROM ({q}) {others}" for q in qs] for i, qs in changes.items()}

    monkeypatch.setattr("matchdb_assets.store.builder.touched_keys", blind_to_one)
    pin_bmf(town, "2026-02", [*TOWN[:33], *TOWN[34:]])
    row, *_ = failed(town, PHASE1_BASELINE)["three_zeros"].rows
    assert (row["fault"], row["subject"]) == ("only_in_candidate", ONE)


def test_a_baseline_that_keeps_unchanged_rows_equals_one_made_whole(workspace):
    edits = {"NAME": "", "SORT_NAME": "A TRADE", "STREET": "9 ELM ST", "CITY": "LEWES"}
    edits |= {"STATE": "MD", "ZIP": "19901-1234", "AFFILIATION": "9", "SUBSECTION": "04"}
    edited = [row | {name: new} for row, (name, new) in zip(TOWN, edits.items(), strict=False)]
    months = [TOWN, [*edited, *TOWN[8:-1], TOWN[9] | {"NAME": "TWICE"}], TOWN]
    for month, rows in enumerate(months, 1):
        pin_bmf(workspace, f"2026-0{month}", rows)
        kept = rows_of(workspace, PHASE1_BASELINE)
        shutil.rmtree(workspace.records / "tables" / PHASE1_BASELINE.name)
        assert kept == rows_of(workspace, PHASE1_BASELINE)


def test_one_flipped_verdict_stops_the_release(town):
    first = "query_id = (SELECT min(query_id) FROM stored WHERE tier = 'YES')"
    tamper(
        town, PHASE1_BENCHMARK, f"SELECT * REPLACE (if({first}, 'MAYBE', tier) AS tier) FROM stored"
    )
    assert stopped_by(town)["phase1_benchmark.same_verdicts"]["figures"]["flipped"] == 1


def test_aliases_from_single_filers_stop_the_release(town, monkeypatch):
    monkeypatch.setitem(
        EDITIONS, DEFAULT_EDITION, replace(EDITIONS[DEFAULT_EDITION], min_corroborators=1)
    )
    checks = stopped_by(town)
    assert "precision 1.000 -> 0.500" in checks["phase2_measure.right_answers"]["note"]
    assert checks["phase2_measure.no_single_filer"]["figures"]["offending_rows"] >= 8


def test_an_extra_row_and_wrong_statistics_are_noticed(town, monkeypatch, tmp_path):
    wrong = tmp_path / "name_freq.sql"
    wrong.write_text("SELECT name_key, count(*) + 1 AS n FROM reference GROUP BY name_key")
    monkeypatch.setattr(
        "matchdb_assets.gates.phase1.baseline.NAME_FREQ", replace(NAME_FREQ, query=wrong)
    )
    tamper(town, PHASE1_BASELINE, f"FROM stored WHERE ein <> '{ONE}'")
    figures = failed(town, PHASE1_BASELINE)["three_zeros"].figures
    assert (figures["only_in_candidate"], figures["statistics_name_freq"]) == (1, len(TOWN))
    assert figures["statistics_token_idf"] > 0


def test_lost_gain_needs_a_reason_which_covers_only_those_inputs(town):
    padding = [row | {"filer": "620000003", "EIN": "990000001"} for row in town_grants()[:8]]
    pin_grants(town, "v2", 2020, town_grants(FUNDERS[:1]) + padding)
    check = failed(town, PHASE2_MEASURE)["right_answers"]
    assert "gain over legal names +8 -> +0" in check.note
    assert check.rows[0]["was"].startswith("YES")
    api.accept("right_answers", "A funder withdrew its return.", data=town.root)
    assert verdicts(town, PHASE2_MEASURE)["right_answers"].accepted
    tamper(town, PHASE2_MEASURE, "SELECT * REPLACE (score / 2 AS score) FROM stored")
    assert "right_answers" in failed(town, PHASE2_MEASURE)


def test_a_withdrawn_pin_excuses_a_fall_only_if_nothing_else_was_pinned(town):
    pin_grants(town, "v2", 2020, [row for row in town_grants() if row["filer"] == HELD_OUT])
    pin_grants(town, "v1", 2021, [row for row in town_grants() if row["filer"] != HELD_OUT])
    assert verdicts(town, PHASE2_MEASURE)["right_answers"].figures["gain"] == 8
    shutil.rmtree(town.releases)
    call_it_released(town)
    api.unpin("schedi", "v1", part=2021, data=town.root)
    pin_grants(town, "v1", 2019, town_grants()[1:2])
    assert "right_answers" in failed(town, PHASE2_MEASURE)
    api.unpin("schedi", "v1", part=2019, data=town.root)
    check = verdicts(town, PHASE2_MEASURE)["right_answers"]
    assert check.passed and "taken out explain" in check.note


@pytest.mark.parametrize(
    ("right", "wrong", "is_fall"),
    [(680, 10, False), (679, 10, True), (700, 17, False), (700, 18, True), (900, 20, False)],
)
def test_the_tolerances(right, wrong, is_fall):
    assert has_fallen(Score(1000, 700, 10, 0), Score(1000, right, wrong, 0)) == is_fall


def test_a_few_more_wrong_among_few_answers_is_chance():
    assert not has_fallen(Score(1000, 133, 14, 0), Score(1000, 133, 20, 0))
    assert has_fallen(Score(1000, 133, 14, 0), Score(1000, 133, 22, 0))


def test_odd_rows_raise_no_alarm_and_a_pinned_list_is_the_benchmark(workspace):
    nowhere = {"STREET": "", "CITY": "", "STATE": "", "ZIP": ""}
    pin_bmf(workspace, "2026-01", [*TOWN[:8], TOWN[8] | {"SORT_NAME": "OLD TRADE NAME"}])
    odd = [
        TOWN[0] | {"NAME": "Alder Food Pantry, Inc.", "SORT_NAME": "ALDER FOOD PANTRY"},
        *(TOWN[1], TOWN[1]),
        *(TOWN[2], TOWN[2] | {"NAME": "ANOTHER NAME"}),
        TOWN[3] | {"NAME": "", "SORT_NAME": "ONLY A TRADE NAME"},
        TOWN[4] | nowhere,
        TOWN[5] | nowhere | {"CITY": "LONDON"},
        TOWN[6] | nowhere | {"NAME": ""},
        TOWN[7] | {"NAME": "***"},
        TOWN[8] | {"ZIP": "2138", "STREET": "PO BOX 12 STE 4"},
    ]
    pin_bmf(workspace, "2026-02", odd)
    zeros = verdicts(workspace, PHASE1_BASELINE)["three_zeros"]
    assert zeros.passed, zeros.rows
    assert (zeros.figures["rows_compared"], zeros.figures["eins_not_compared"]) == (5, 3)
    assert "Does not apply" in verdicts(workspace, PHASE2_MEASURE)["right_answers"].note

    labelled = [
        {"Name": "Alder Baptist Church", "State": "DE", "EIN": "51-0000001"},
        {"Name": "Only a Trade Name", "State": "DE", "EIN": "51-0000003"},
        {"Name": "Nobody We Know", "State": "DE", "EIN": ""},
    ]
    api.pin(
        "labelled_list",
        "v1",
        [write_csv(workspace.scratch / "l.csv", labelled)],
        data=workspace.root,
    )
    assert not failed(workspace, PHASE1_BENCHMARK)
    assert {row["name"] for row in rows_of(workspace, PHASE1_BENCHMARK)} == {
        r["Name"] for r in labelled
    }
    figures = verdicts(workspace, PHASE2_MEASURE)["right_answers"].figures
    assert (figures["queries"], figures["legal_wrong"]) == (3, 0)
    assert figures["legal_right"] >= 1


def test_a_bmf_with_no_name_to_match_passes(workspace):
    pin_bmf(workspace, "2026-01", [TOWN[0] | {"NAME": "SEE ATTACHED"}])
    assert verdicts(workspace, PHASE1_BENCHMARK)["same_verdicts"].figures["no"] == 1


def test_the_baseline_is_of_the_newest_bmf_which_may_be_the_unified_one(tmp_path):
    workspace = api.init(tmp_path, sample=True, sources=["bmf_unified", "bmf_active"])
    zeros = verdicts(workspace, PHASE1_BASELINE)["three_zeros"]
    active = rows_of(workspace, ENTITY, "FROM entity WHERE active")
    assert zeros.passed, zeros.rows
    assert zeros.figures["rows_compared"] == len(active) > 1000
