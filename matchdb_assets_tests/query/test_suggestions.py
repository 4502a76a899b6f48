"""Where to go next from a body that is gone or not deductible, and what a row is."""

import json

import pytest
from click.testing import CliRunner

from matchdb_assets import api
from matchdb_assets.cli import matchdb
from matchdb_assets.cli.lookup import lookup
from matchdb_assets.cli.match import match
from matchdb_assets.query.cards import cards
from matchdb_assets.query.suggestions import COLUMNS
from matchdb_assets_tests.query.suggested import GONE, LIVE, ein

EVERY = [ein(number) for number in GONE | LIVE]


def run(data, command, *arguments):
    return (
        CliRunner()
        .invoke(matchdb, [command.name, *map(str, arguments), "--data", str(data)])
        .stdout
    )


def suggested(rows):
    return {row["ein"]: [row[name] for name in COLUMNS] for row in rows if row["suggested_name"]}


def test_only_an_heir_or_a_bodys_own_charity_is_suggested(suggesting):
    found = suggested(api.match(EVERY, data=suggesting).to_pylist())
    assert {own: other for own, (other, _, _) in found.items()} == {
        ein(10): ein(11),
        ein(40): ein(41),
        ein(50): None,
        ein(60): ein(61),
        ein(70): ein(71),
    }
    assert found[ein(10)][2].endswith("like name at its address, and a later ruling (2026-01).")
    assert found[ein(40)][2].endswith("by its Schedule N for 2021.")
    assert found[ein(50)][1] == "THAMES ROWING CLUB"
    assert found[ein(70)][2].endswith("is its relative by a Form 990 for 2021.")


def test_a_match_a_lookup_and_a_card_suggest_the_same(suggesting):
    matched = suggested(api.match(EVERY, data=suggesting).to_pylist())
    assert suggested(api.lookup(*EVERY, data=suggesting)["suggestions"].to_pylist()) == matched
    assert (
        suggested(json.loads(run(suggesting, lookup, *EVERY, "--json"))["suggestions"]) == matched
    )
    with api.open_release(suggesting) as opened:
        assert suggested(map(vars, cards(opened, EVERY).values())) == matched
        for each in EVERY:
            assert suggested(map(vars, cards(opened, [each]).values())).get(each) == matched.get(
                each
            )
    assert "01-0000161 SIERRA CLUB FOUNDATION. Gifts" in run(suggesting, lookup, ein(60))
    assert "See also" not in run(suggesting, lookup, ein(60), "--as-of", "2026-01")


def test_the_summary_counts_suggestions_and_what_the_no_rows_are(suggesting, tmp_path):
    names = ["Sierra Club", "Town of Stowe", "Penobscot Nation", "Brenda Thibeault", "Zzyzx"]
    (path := tmp_path / "list.csv").write_text("\n".join(["Name", *names]))
    printed = run(suggesting, match, path)
    assert "of which 2 are governments, 1 is a person\n" in printed
    assert "For 1 of those, suggested_name" in printed
    kinds = api.match(path, data=suggesting)["row_kind"].to_pylist()
    assert kinds == [None, "government", "government", "person", None]


@pytest.mark.parametrize("kept", [None, ["name", *COLUMNS], ["name", "tier", "suggested_ein"]])
def test_a_suggestion_is_no_evidence_when_an_output_is_matched_again(suggesting, kept):
    first = api.match(["Sierra Club"], data=suggesting)
    again = api.match_list(first.select(kept or first.column_names), data=suggesting)
    [row] = again.results.to_pylist()
    assert (row["ein"], row["tier"], row["ein_check"]) == (ein(60), "YES", None)


def test_a_suggestion_that_she_copies_over_our_ein_is_hers(suggesting):
    first = api.match(["Sierra Club"], data=suggesting)
    edited = first.set_column(first.column_names.index("ein"), "ein", first["suggested_ein"])
    [row] = api.match_list(edited, data=suggesting).results.to_pylist()
    assert row["ein_owner"] == "SIERRA CLUB FOUNDATION"
