import csv
import json
import shutil
from datetime import UTC, datetime

import pyarrow.parquet as pq
import pytest

from matchdb_assets import sample
from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.sample import efile, nation

EFILE = "nccs-efile.s3.us-east-1.amazonaws.com/public"


def files(folder):
    return {path.relative_to(folder): path for path in folder.rglob("*") if path.is_file()}


def bmf(folder):
    rows = {}
    for path in folder.glob("www.irs.gov/pub/irs-soi/eo?.csv"):
        with path.open(newline="") as file:
            rows |= {row["EIN"]: row for row in csv.DictReader(file)}
    return rows


def test_every_source_has_a_version_and_no_scratch_is_left(generated):
    folder, versions = generated
    assert list(versions) == list(sample.SOURCES)
    assert (versions["irs_bmf"], versions["schedi"]) == ("2026-10", "v3_1")
    assert not list(folder.rglob(".*"))


def test_bytes_and_dates_depend_on_neither_threads_nor_other_sources(
    upstream, tmp_path, monkeypatch
):
    connect = nation.connect
    monkeypatch.setattr(nation, "connect", lambda **settings: connect(threads=1, **settings))
    sample.generate(tmp_path, sources=set(sample.SOURCES) - {"efile_officers", "pub78"})
    again = {name: path for name, path in files(tmp_path).items() if name.parts[0] != "_truth"}
    assert len(again) > 200
    for name, path in again.items():
        assert path.read_bytes() == (upstream / name).read_bytes(), name
        assert path.stat().st_mtime == (upstream / name).stat().st_mtime, name


def test_another_seed_is_another_nation(upstream, tmp_path):
    sample.generate(tmp_path, seed=1, sources=["irs_bmf"])
    assert len(bmf(tmp_path).keys() & bmf(upstream).keys()) < 5


def test_the_smallest_nation_has_every_table_and_year(tmp_path):
    folder = tmp_path / "it's [a] folder"
    sample.generate(folder, scale=1e-6, sources=set(sample.SOURCES) - {"efile_officers"})
    paths = list((folder / EFILE / "efile_v3_1").iterdir())
    assert len(paths) == 13 * 17
    headers = [path for path in paths if "HEADER" in path.name]
    assert all(pq.read_metadata(path).num_rows >= 20 for path in headers)


def listing(rows, ein):
    """A row without the figures of its latest return, which change far more often."""
    figures = ("TAX_PERIOD", "ASSET_", "INCOME_", "REVENUE_")
    return {
        name: value for name, value in rows.get(ein, {}).items() if not name.startswith(figures)
    }


def test_a_month_touches_about_three_in_a_hundred(upstream, tmp_path):
    folder = shutil.copytree(upstream, tmp_path / "upstream")
    refigured = set()
    for month in ("2026-11", "2026-12", "2027-01"):
        before = bmf(folder)
        assert sample.next_month(folder) == {"irs_bmf": month}
        after = bmf(folder)
        modified = (folder / "www.irs.gov/pub/irs-soi/eo1.csv").stat().st_mtime
        assert f"{datetime.fromtimestamp(modified, UTC):%Y-%m}" == month

        kept = before.keys() & after.keys()
        renamed = {ein for ein in kept if before[ein]["NAME"] != after[ein]["NAME"]}
        moved = {ein for ein in kept if before[ein]["STREET"] != after[ein]["STREET"]}
        changed = {ein for ein in before | after if before.get(ein) != after.get(ein)}
        touched = {ein for ein in changed if listing(before, ein) != listing(after, ein)}
        refigured |= changed - touched
        assert renamed and moved and before.keys() - kept and after.keys() - kept
        assert 0.028 < len(touched) / len(before) < 0.04
        assert {row["STATE"] for row in before.values()} <= {row["STATE"] for row in after.values()}
    assert refigured


def test_a_year_changes_only_the_latest_two(tmp_path, con):
    sample.generate(tmp_path, sources=["efile_header", "schedi"])
    for edition in (2, 3):
        assert set(sample.next_year(tmp_path).values()) == {f"v3_{edition}"}
        old, new = (files(tmp_path / EFILE / f"efile_v3_{n}") for n in (edition - 1, edition))
        assert old.keys() == new.keys()
        for name in old:
            assert old[name].samefile(new[name]) == (int(name.stem[-4:]) < 2024)

        def only_in(one, other, table, columns="nullif(COLUMNS(*), '')"):
            one, other = ([str(p) for n, p in v.items() if table in n.name] for v in (one, other))
            rows = f"SELECT {columns} FROM read_parquet(?, union_by_name = true)"
            query = f"SELECT DISTINCT OBJECTID FROM ({rows} EXCEPT {rows})"
            return set(con.execute(query, [one, other]).fetchall())

        withdrawn = only_in(old, new, "HEADER", "OBJECTID")
        assert 0 < len(withdrawn) < len(only_in(new, old, "HEADER", "OBJECTID"))
        # A return that stays is the same return.
        assert only_in(old, new, "HEADER") == withdrawn
        assert only_in(old, new, "GRANTS") <= withdrawn
        assert only_in(new, old, "GRANTS")


def test_years_are_the_same_one_at_a_time(upstream, tmp_path, monkeypatch):
    monkeypatch.setattr(efile, "YEARS", range(2020, 2021))
    sample.generate(tmp_path, sources=efile.TABLES.keys() - {"efile_officers"})
    alone = files(tmp_path / EFILE)
    assert len(alone) == 13
    for name, path in alone.items():
        together = upstream / EFILE / name
        assert pq.read_table(path).to_pydict() == pq.read_table(together).to_pydict(), name


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"scale": 0}, "scale must be above 0"),
        ({"scale": float("nan")}, "scale must be above 0"),
        ({"scale": 50}, "at most 2"),
        ({"seed": -1}, "seed must be"),
        ({"sources": ["irs_bmf", "nope"]}, "Cannot generate nope"),
    ],
)
def test_bad_arguments_are_refused_before_writing(tmp_path, arguments, message):
    with pytest.raises(MatchdbError, match=message):
        sample.generate(tmp_path, **arguments)
    assert not list(tmp_path.iterdir())


def test_a_folder_that_cannot_move_on_says_why(tmp_path):
    with pytest.raises(MatchdbError, match="not a generated upstream"):
        sample.next_month(tmp_path)
    sample.generate(tmp_path, sources=["pub78"])
    with pytest.raises(MatchdbError, match="already holds"):
        sample.generate(tmp_path)
    with pytest.raises(MatchdbError, match="without irs_bmf"):
        sample.next_month(tmp_path)
    with pytest.raises(MatchdbError, match="without e-file"):
        sample.next_year(tmp_path)

    state = tmp_path / "_truth/state.json"
    state.write_text(json.dumps({"format": 2}))
    with pytest.raises(MatchdbError, match="format 2"):
        sample.next_month(tmp_path)
    for damaged in ("{", "[]", "3", '{"format": 1}'):
        state.write_text(damaged)
        with pytest.raises(MatchdbError, match="damaged"):
            sample.next_month(tmp_path)
