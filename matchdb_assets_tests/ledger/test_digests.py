"""Parsing only the EINs whose rows have changed gives the ledger that parsing all would."""

import random

import pytest

from matchdb_assets import api
from matchdb_assets.ledger import digests
from matchdb_assets.ledger.tables import ledger_table
from matchdb_assets.sources import source_named
from matchdb_assets_tests.builders import build_tables, pin_bmf

LEDGER = ledger_table(source_named("irs_bmf"))


def random_months(rng):
    """EINs leave, return, are listed twice, and swap values between columns."""
    months = []
    for _ in range(5):
        rows = [
            {"EIN": f"10000000{n}", "NAME": "A", "SORT_NAME": "", "ICO": "", "STATUS": "01"}
            | rng.choice([{}] * 6 + [{"NAME": "B"}, {"SORT_NAME": "B"}, {"ICO": "B"}])
            for n in range(9)
        ]
        months.append([row for row in rows for _ in range(rng.choice([1] * 6 + [0, 2]))])
    return months


def ledger_of(root, months):
    workspace = api.init(root)
    for n, rows in enumerate(months, 1):
        pin_bmf(workspace, f"2025-{n:02}", rows, allow_shrink=True)
    built = build_tables(workspace, LEDGER)
    return {key: done.record.files for (name, key), done in built.items() if name == LEDGER.name}


@pytest.mark.parametrize("seed", range(2))
def test_the_files_are_the_same(tmp_path, monkeypatch, seed):
    months = random_months(random.Random(seed))
    by_digest = ledger_of(tmp_path / "one", months)
    monkeypatch.setattr(digests, "keep_changed", lambda con: None)
    assert ledger_of(tmp_path / "other", months) == by_digest


def test_a_month_stores_the_digests_of_only_those_that_changed(tmp_path):
    first = [{"EIN": f"10000000{n}", "NAME": "A"} for n in range(9)]
    second = [*reversed(first[2:]), first[1] | {"NAME": "B"}]
    files = ledger_of(tmp_path / "data", [first, second])["2025-02"]
    assert [blob.rows for label, blob in files.items() if label.startswith(digests.LABEL)] == [2]
