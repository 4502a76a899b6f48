"""The ledger's rules for every kind, held against a plain model of them."""

import random
from collections import Counter
from dataclasses import replace

import pytest

from matchdb_assets.core.engine import records, script
from matchdb_assets.core.text import make_id
from matchdb_assets.ledger.fold import ChainedPin, log_entry
from matchdb_assets.ledger.log import log_columns, state
from matchdb_assets.sources import source_named
from matchdb_assets.sources.facts import OBS
from matchdb_assets.sources.grant_facts import FILED_RETURN
from matchdb_assets.store.objects import Objects
from matchdb_assets.tables.vintages import OBS_VIEW

KINDS = ["snapshot", "series", "mentions", "cache", "seed"]
COMPARED = (
    "obs_id, trace_key, first_seen, last_seen, bounds_kind, first_release, last_release, "
    "retracted_in"
)


def random_file(rng, kind):
    has_bounds = kind in ("cache", "seed")
    return [
        {
            "ein": rng.choice(["EIN-10-0000001", "EIN-10-0000001", "EIN-10-0000002", None]),
            "role": "legal",
            "name_raw": rng.choice(["A", "A", "B", ""]),
            "zip_raw": rng.choice(["", "", "02139"]),
            "record_key": rng.choice(["r1", ""]),
            "asserted_by": "EIN-20-0000001" if kind == "mentions" else None,
            "period": None if has_bounds else 2021,
            "trace_key": rng.choice("123"),
            "stated_first": "1990-01" if has_bounds else None,
            "stated_last": rng.choice(["2001-01", "2002-01"]) if has_bounds else None,
        }
        for _ in range(rng.randrange(12))
    ]


class Model:
    """The rules, row by row, on a table that is edited in place."""

    def __init__(self, source):
        self.source, self.obs, self.open_spells = source, {}, {}

    def apply(self, release, rows):
        rows = [row for row in rows if row["ein"] and (row["name_raw"] or row["zip_raw"])]
        rows.sort(key=lambda row: (row["trace_key"], row["stated_last"] or ""))
        (self.apply_snapshot if self.source.kind == "snapshot" else self.apply_diff)(release, rows)

    @staticmethod
    def value(row):
        name = row["name_raw"] and make_id("name_text_id", row["name_raw"])
        address = row["zip_raw"] and make_id("address_text_id", "", "", "", "", row["zip_raw"], "")
        return row["ein"], row["role"], name, address

    def insert(self, obs_id, release, row, bounds_kind):
        self.obs[obs_id] = {
            "obs_id": obs_id,
            "trace_key": row["trace_key"],
            "first_seen": release.vintage,
            "bounds_kind": bounds_kind,
            "first_release": release.id,
            "retracted_in": None,
        }

    def apply_snapshot(self, release, rows):
        still_open = {}
        for row in rows:
            value = self.value(row)
            obs_id = self.open_spells.get(value) or make_id(
                "spell_obs_id", self.source.name, *value, release.vintage
            )
            if obs_id not in self.obs:
                self.insert(obs_id, release, row, "spell")
            self.obs[obs_id] |= {"last_seen": release.vintage, "last_release": release.id}
            still_open[value] = obs_id
        self.open_spells = still_open

    def apply_diff(self, release, rows):
        counts, present = Counter(), set()
        for row in rows:
            row_hash = make_id("row_hash", *self.value(row), row["asserted_by"], row["period"])
            counts[key := (row["record_key"], row_hash)] += 1
            obs_id = make_id("row_obs_id", self.source.name, *key, counts[key])
            if obs_id not in self.obs:
                stated = "envelope" if self.source.kind == "seed" else "stated"
                self.insert(obs_id, release, row, stated if row["stated_last"] else "period")
            self.obs[obs_id] |= {
                "first_seen": row["stated_first"] or self.obs[obs_id]["first_seen"],
                "last_seen": row["stated_last"] or release.vintage,
                "last_release": release.id,
                "retracted_in": None,
            }
            present.add(obs_id)
        for obs_id in self.obs.keys() - present:
            self.obs[obs_id]["retracted_in"] = self.obs[obs_id]["retracted_in"] or release.id


class Ledger:
    def __init__(self, workspace, kind):
        self.workspace, self.objects = workspace, Objects(workspace)
        self.source = replace(source_named("irs_bmf"), name="toy", kind=kind)
        self.releases, self.entries = [], []

    def apply(self, rows):
        seq = len(self.releases) + 1
        release = ChainedPin(self.source, f"2026-{seq:02}", None, seq)
        shape = ", ".join(f"{name} VARCHAR" for name in random_file(random.Random(0), "seed")[0])
        with self.workspace.connect() as con:
            con.execute(
                f"CREATE TABLE obs AS SELECT unnest(?::STRUCT({shape})[], recursive := true)",
                [rows],
            )
            last = self.releases[-1] if self.releases else None
            entry = log_entry(con, OBS, release, last, list(map(self.objects.path, self.entries)))
            self.entries.append(self.objects.write(con, entry))
        self.releases.append(release)
        return release

    def obs(self):
        newest = self.releases[-1]
        with self.workspace.connect() as con:
            con.execute(f"""
                CREATE SCHEMA ledger; CREATE SCHEMA stored;
                CREATE VIEW ledger.obs AS
                {state(log_columns(OBS), list(map(self.objects.path, self.entries)))};
                CREATE VIEW ledger.filed_return AS {state(log_columns(FILED_RETURN), [])};
                CREATE TABLE stored.source_vintage AS SELECT 'toy' AS source, NULL::VARCHAR AS part,
                    '{newest.id}' AS release_id, '{newest.vintage}' AS vintage, 1 AS seq
            """)
            return records(con, f"SELECT {COMPARED} FROM ({script(OBS_VIEW.view)}) ORDER BY 1")


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", range(4))
def test_the_log_equals_the_model_and_keeps_both_laws(workspace, kind, seed):
    rng, ledger = random.Random(seed), Ledger(workspace, kind)
    model = Model(ledger.source)
    files = [random_file(rng, kind) for _ in range(4)]
    files.append(files[1])
    for rows in files:
        model.apply(ledger.apply(rows), rows)
        assert ledger.obs() == [model.obs[obs_id] for obs_id in sorted(model.obs)]

    rebuilt = Ledger(workspace, kind)
    for rows in files:
        rebuilt.apply(rng.sample(rows, len(rows)))
    assert rebuilt.entries == ledger.entries

    ledger.apply(files[-1])
    assert ledger.entries[-1].rows == 0


def named(name, times=1):
    return [
        random_file(random.Random(0), "series")[0] | {"ein": "EIN-10-0000001", "name_raw": name}
    ] * times


def test_a_value_that_returns_to_a_snapshot_is_a_new_spell(workspace):
    ledger = Ledger(workspace, "snapshot")
    for rows in [named("A"), named("A"), named("B"), named("A"), []]:
        ledger.apply(rows)
    spells = sorted((row["first_seen"], row["last_seen"]) for row in ledger.obs())
    assert spells == [("2026-01", "2026-02"), ("2026-03", "2026-03"), ("2026-04", "2026-04")]


def test_equal_rows_of_a_record_are_counted(workspace):
    ledger, live = Ledger(workspace, "mentions"), []
    for times in (3, 5, 2):
        ledger.apply(named("A", times))
        live.append(sum(row["retracted_in"] is None for row in ledger.obs()))
    assert (live, len(ledger.obs())) == ([3, 5, 2], 5)
