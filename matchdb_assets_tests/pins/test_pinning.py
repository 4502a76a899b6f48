import gzip
import hashlib
import random

import pytest

from matchdb_assets import api
from matchdb_assets.api import MatchdbError
from matchdb_assets.ledger.tables import ledger_table, pin_table
from matchdb_assets.pins.index import applied_pins
from matchdb_assets.sources import source_named
from matchdb_assets.tables.entity import ENTITY
from matchdb_assets.tables.orgtext import ORGTEXT
from matchdb_assets.tables.rollups import NAME
from matchdb_assets_tests.builders import build_tables, pin_bmf, rows_of, write_bmf
from matchdb_assets_tests.sources.files import GRANTEE, filed, pin_rows, write_table

IRS_BMF = source_named("irs_bmf")


def state(code, n=100, start=10_000_000):
    return [{"EIN": f"{start + 7 * i:09}", "NAME": f"CLUB {i}", "STATE": code} for i in range(n)]


MONTH = state("DE") + state("RI", start=50_000_000)


def contents(workspace):
    return {
        path: path.read_bytes()
        for path in [workspace.config_path, *workspace.pins.rglob("*")]
        if path.is_file()
    }


def versions(workspace):
    return [pin.version for pin in applied_pins(workspace, IRS_BMF)]


@pytest.fixture
def pinned(workspace):
    pin_bmf(workspace, "2026-03", MONTH)
    return workspace


def test_a_pin_is_an_unzipped_copy_with_its_origin(workspace, tmp_path):
    plain = write_bmf(tmp_path / "eo1.csv", MONTH).read_bytes()
    (packed := tmp_path / "eo1.csv.gz").write_bytes(gzip.compress(plain))
    api.pin("irs_bmf", "2026-03", [packed], data=workspace.root)
    [pin] = applied_pins(workspace, IRS_BMF)
    [file] = pin.files
    assert (file.url, file.size) == (packed.as_uri(), len(plain))
    assert file.md5 == hashlib.md5(plain).hexdigest()
    assert pin.paths(workspace)["eo1.csv"].read_bytes() == plain
    assert workspace.config.sources == {"irs_bmf": "2026-03"}


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda data: b"", "empty"),
        (lambda data: b"<!DOCTYPE html><html>Access Denied</html>", "HTML"),
        (lambda data: data.replace(b"STREET", b"ROAD"), "STREET"),
        (lambda data: data.splitlines(keepends=True)[0], "no usable rows"),
        (lambda data: data[:-30], "cut off"),
        (lambda data: b"".join(data.splitlines(keepends=True)[:-12]), "cut off"),
        (lambda data: b"".join(data.splitlines(keepends=True)[:101]), "no rows for RI"),
        (lambda data: b"".join(data.splitlines(keepends=True)[::2]), "short"),
    ],
)
def test_a_bad_file_is_refused_by_name_and_changes_nothing(pinned, tmp_path, spoil, cause):
    path = write_bmf(tmp_path / "eo1.csv", MONTH)
    path.write_bytes(spoil(path.read_bytes()))
    before = contents(pinned)
    with pytest.raises(MatchdbError, match=cause) as refusal:
        api.pin("irs_bmf", "2026-04", [path], data=pinned.root)
    assert "eo1.csv" in str(refusal.value)
    assert contents(pinned) == before


def test_a_cut_gzip_is_refused(workspace, tmp_path):
    packed = gzip.compress(write_bmf(tmp_path / "eo1.csv", MONTH).read_bytes())
    (path := tmp_path / "eo1.csv.gz").write_bytes(packed[:-20])
    with pytest.raises(MatchdbError, match=r"eo1\.csv\.gz is cut off"):
        api.pin("irs_bmf", "2026-03", [path], data=workspace.root)


def test_departures_that_are_spread_out_go_through_in_any_order(pinned):
    assert pin_bmf(pinned, "2026-04", random.Random(1).sample(MONTH, 150)).status == "pinned"


def test_a_maintainer_can_vouch_for_a_short_month(pinned):
    assert pin_bmf(pinned, "2026-04", state("DE"), allow_shrink=True).status == "pinned"


def test_an_older_month_is_refused(pinned):
    with pytest.raises(MatchdbError, match="2026-02 is older than 2026-03"):
        pin_bmf(pinned, "2026-02", MONTH[1:])


@pytest.mark.parametrize("version", ["../up", "april", "2026-13"])
def test_a_version_must_be_a_month(workspace, version):
    with pytest.raises(MatchdbError, match="version"):
        pin_bmf(workspace, version, MONTH)


def test_equal_content_is_skipped_but_a_return_to_an_older_one_is_applied(pinned):
    months = [("2026-04", MONTH), ("2026-05", MONTH[1:]), ("2026-06", MONTH)]
    statuses = [pin_bmf(pinned, month, rows).status for month, rows in months]
    assert statuses == ["unchanged", "pinned", "pinned"]
    assert versions(pinned) == ["2026-03", "2026-05", "2026-06"]


def test_a_rewritten_version_is_a_revision_that_replaces_its_month(pinned):
    assert pin_bmf(pinned, "2026-03", MONTH[1:]).version == "2026-03+2"
    assert versions(pinned) == ["2026-03+2"]
    assert len(rows_of(pinned, ENTITY)) == len(MONTH) - 1


def test_a_withdrawn_pin_leaves_no_trace_and_its_version_is_not_reused(pinned):
    before = rows_of(pinned, ENTITY)
    pin_bmf(pinned, "2026-04", MONTH[3:])
    assert rows_of(pinned, ENTITY) != before
    api.unpin("irs_bmf", "2026-04", data=pinned.root)
    assert rows_of(pinned, ENTITY) == before
    assert pin_bmf(pinned, "2026-04", MONTH[1:]).version == "2026-04+2"


def test_a_withdrawn_pin_can_be_pinned_again_from_its_own_files(pinned):
    [gone] = api.unpin("irs_bmf", "2026-03", data=pinned.root)
    api.pin("irs_bmf", "2026-03", list(gone.paths(pinned).values()), data=pinned.root)
    assert versions(pinned) == ["2026-03"]


def test_withdrawing_a_pin_lets_in_none_that_was_held_back(pinned):
    pin_bmf(pinned, "2026-04", MONTH[1:])
    pin_bmf(pinned, "2026-05", MONTH[2:])
    pinned.record_version("irs_bmf", "2026-04")
    api.unpin("irs_bmf", "2026-04", data=pinned.root)
    assert versions(pinned) == ["2026-03"]


def test_a_copy_of_a_file_adds_no_mentions(workspace, tmp_path):
    grant = filed(GRANTEE, EIN="100000001", NAME_L1="DOVER CHESS CLUB")
    files = [write_table(tmp_path / name, [grant]) for name in ("2021.csv", "2021 (1).csv")]
    api.pin("schedi", "v3_1", files, part=2021, data=workspace.root)
    assert [row["n_mentions"] for row in rows_of(workspace, NAME)] == [1]


def test_files_pinned_again_under_other_names_are_read_again(workspace):
    def kinds_when_called(name):
        rows = [filed(F9_03_PROG_DESC="Teaches chess.")]
        pin_rows(workspace, "efile_orgtext", rows, part=2021, name=name)
        return [row["kind"] for row in rows_of(workspace, ORGTEXT)]

    assert kinds_when_called("download.csv") == ["program"]
    api.unpin("efile_orgtext", "v1", data=workspace.root)
    assert kinds_when_called("F9-P03-T00-PROGRAM-TWO-2021.csv") == ["program_2"]


def test_a_pinned_file_that_is_lost_after_a_build_is_noticed(pinned):
    build_tables(pinned, pin_table(IRS_BMF))
    applied_pins(pinned, IRS_BMF)[0].paths(pinned)["eo1.csv"].unlink()
    [outcome] = build_tables(pinned, pin_table(IRS_BMF)).values()
    assert [c.rows for c in outcome.blockers] == [[{"pin": "irs_bmf 2026-03", "file": "eo1.csv"}]]


def test_an_ein_in_two_files_counts_once(workspace, tmp_path):
    files = [write_bmf(tmp_path / "eo1.csv", MONTH), write_bmf(tmp_path / "eo_ri.csv", MONTH[100:])]
    api.pin("irs_bmf", "2026-03", files, data=workspace.root)
    [*_, outcome] = build_tables(workspace, ledger_table(IRS_BMF)).values()
    assert outcome.record.figures["n_new"] == 2 * len(MONTH)


def test_a_damaged_pin_is_noticed_and_mended_by_pinning_again(pinned):
    path = applied_pins(pinned, IRS_BMF)[0].paths(pinned)["eo1.csv"]
    path.chmod(0o644)
    path.write_bytes(path.read_bytes()[:-100])
    [outcome] = build_tables(pinned, pin_table(IRS_BMF)).values()
    assert [check.name for check in outcome.blockers] == ["files_present"]
    with pytest.raises(MatchdbError, match="is not the file that was pinned"):
        build_tables(pinned, ENTITY)
    pin_bmf(pinned, "2026-03", MONTH)
    assert len(rows_of(pinned, ENTITY)) == len(MONTH)


def test_too_many_malformed_rows_stop_the_release_and_are_shown(workspace, tmp_path):
    path = write_bmf(tmp_path / "eo1.csv", MONTH)
    path.write_bytes(path.read_bytes().replace(b"CLUB 1", b"CLUB, 1").replace(b",\r", b",X\r"))
    api.pin("irs_bmf", "2026-03", [path], data=workspace.root)
    [*_, outcome] = build_tables(workspace, ledger_table(IRS_BMF)).values()
    [blocker] = outcome.blockers
    assert blocker.figures == {"malformed_rows": 22}
    assert (blocker.rows[0]["file"], blocker.rows[0]["line"]) == ("eo1.csv", "3")


def test_one_file_in_two_formats_is_refused(workspace, tmp_path):
    twins = [write_bmf(tmp_path / "eo1.CSV", MONTH), write_bmf(tmp_path / "eo1.txt", MONTH[::-1])]
    with pytest.raises(MatchdbError, match="Two of the files are called eo1"):
        api.pin("irs_bmf", "2026-03", twins, data=workspace.root)
