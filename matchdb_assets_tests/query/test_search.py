"""Search, on a real release of two small months."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from matchdb_assets import api
from matchdb_assets.cli.search import search
from matchdb_assets.query.opened import OpenRelease
from matchdb_assets.query.search import searcher
from matchdb_assets.setting_up import building
from matchdb_assets_tests.builders import BMF_DEFAULTS
from matchdb_assets_tests.matching.test_hosts import HOST, pin_clinics
from matchdb_assets_tests.setting_up.irs import write_bmf
from matchdb_assets_tests.sources.files import FILER, filed, pin_rows

VERMONT = {"CITY": "ST ALBANS", "STATE": "VT", "ZIP": "05478"}
DC = {"CITY": "WASHINGTON", "STATE": "DC", "ZIP": "20566"}
UNIT = {"AFFILIATION": "9"}
USUAL = BMF_DEFAULTS | {"SUBSECTION": "03", "FOUNDATION": "15"}
BODIES = {
    "clinic": {"NAME": "KENNEBEC FREE CLINIC", "NTEE_CD": "E32", "REVENUE_AMT": "900000"},
    "foundation": {"NAME": "KENNEBEC FREE CLINIC FOUNDATION", "NTEE_CD": "T30"},
    "theater": {"NAME": "OTTER CREEK THEATER GUILD", "SORT_NAME": "CURTAIN CALLERS"},
    "trust": {"NAME": "OTTER CREEK LAND TRUST INC", "REVENUE_AMT": "5000000"},
    "foodbank": {"NAME": "TRI COUNTY FOODBANK"},
    "pantry": {"NAME": "SAINT MARYS FOOD PANTRY"},
    "dover": {"NAME": "FIRST BAPTIST CHURCH"},
    "albans": {"NAME": "FIRST BAPTIST CHURCH"} | VERMONT,
    "post 12": {"NAME": "AMERICAN LEGION", "SORT_NAME": "12 POST", "SUBSECTION": "19"},
    "post 56": {"NAME": "AMERICAN LEGION", "SORT_NAME": "56 POST", "SUBSECTION": "19"},
    "y": {"NAME": "YOUNG MENS CHRISTIAN ASSOCIATION OF WILMOT"},
    "museum": {"NAME": "THE MUSEUM OF MARITIME ART INC", "REVENUE_AMT": "300000"},
    "small": {"NAME": "RIVERSIDE YOUTH CHORUS"},
    "large": {"NAME": "RIVERSIDE YOUTH CHORUS", "REVENUE_AMT": "40000000"},
    "rose": {"NAME": "HEIRLOOM ROSE SOCIETY"},
    "word": {"NAME": "QUIXOTRY INC"},
    "inc": {"NAME": "INCEPTION", "REVENUE_AMT": "900000000"},
    "lapsed": {"NAME": "OTTER CREEK QUILTERS"},
    **{
        town: {"NAME": "ZITHER CIRCLE", "CITY": town, "STATE": state}
        for town, state in [
            ("SALT LAKE CTY", "UT"),
            ("SALT LAKE CITY", "UT"),
            ("S BURLINGTON", "VT"),
            ("BURLINGTON", "VT"),
            ("Burlington", "KS"),
            ("WHITE RIV JCT", "VT"),
            ("COLUMBIA FLS", "MT"),
            ("WILLIAMSTON", "NC"),
            ("WILLIAMSTOWN", "VT"),
            ("PORT WASHINGTON", "NY"),
        ]
    },
    "shelter": {"NAME": "COMMITTEE ON TEMPORARY SHELTER", "REVENUE_AMT": "4000000"} | VERMONT,
    "cottage": {"NAME": "COTTAGE HOSPITAL", "REVENUE_AMT": "45000000"},
    "health": {"NAME": "SAINT ALBANS HEALTH COUNCIL", "REVENUE_AMT": "11000000"} | VERMONT,
    "arts": {"NAME": "JOHN F KENNEDY CENTER FOR THE PERFORMING ARTS", "REVENUE_AMT": "306877220"}
    | DC,
    "productions": {"NAME": "KENNEDY CENTER PRODUCTIONS INC", "REVENUE_AMT": "10500"} | DC,
    "kennedy": {"NAME": "THE KENNEDY CENTER INC", "REVENUE_AMT": "32145467"},
    "uconn": {"NAME": "UNIVERSITY OF CONNECTICUT FOUNDATION", "REVENUE_AMT": "139000000"},
    "union": {"NAME": "UCONN-AAUP FOUNDATION"},
    "uvm": {"NAME": "UNIVERSITY OF VERMONT AND STATE AGRICULTURAL COLLEGE FOUNDATION"},
    "alumni": {"NAME": "UVM HISTORIC PRESERVATION ALUMNI ASSOCIATION"},
    "speakers": {"NAME": "TOASTMASTERS INTERNATIONAL", "SORT_NAME": "37 MYSTIC AQUARIUM TM"} | UNIT,
    "keepers": {"NAME": "AMERICAN ASSOCIATION OF ZOO KEEPERS", "SORT_NAME": "BRONX ZOO"} | UNIT,
    "zoo": {"NAME": "GREATER BRONX PARK ZOO"},
    "friends": {"NAME": "FRIENDS OF WEXFORD LIBRARY"},
    "private": {"NAME": "PEMBERTON FOUNDATION", "FOUNDATION": "04"},
    "temple": {"NAME": "SONS OF ISRAEL AND DAVID DBA TEMPLE", "SORT_NAME": "BETH EL"},
}
EINS = {label: f"EIN-{10 + n}-0000101" for n, label in enumerate(BODIES)}
LABELS = {ein: label for label, ein in EINS.items()}


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    workspace = api.init(tmp_path_factory.mktemp("o'brien [é]"))
    rows = {label: {"EIN": EINS[label][4:]} | USUAL | row for label, row in BODIES.items()}
    renamed = {"clinic": rows["clinic"] | {"NAME": "DOVER DISPENSARY"}}
    later = {label: row for label, row in rows.items() if label != "lapsed"}
    for month, listed in (("2026-01", rows | renamed), ("2026-02", later)):
        path = write_bmf(workspace.scratch / "eo1.csv", listed.values())
        api.pin("irs_bmf", month, [path], data=workspace.root)
    building.build(workspace)
    building.make_current(workspace)
    with OpenRelease(workspace.root) as opened:
        yield opened


def found(opened, text, **options):
    return [LABELS[hit.ein] for hit in opened.search(text, **options)]


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("The Kennebec Free Clinic, Inc.", "clinic"),
        ("Kennebec Free Clinic Fdn", "foundation"),
        ("kenneb", "clinic"),
        ("otter creek l", "trust"),
        ("otter creek the", "theater"),
        ("ott cre quil", "lapsed"),
        ("Guild, Otter Creek Theatre", "theater"),
        ("Kenebec Free Clinik", "clinic"),
        ("Dover Dispensary", "clinic"),
        ("curtain callers", "theater"),
        ("Tri-County Food Bank", "foodbank"),
        ("St. Mary's Foodpantry", "pantry"),
        ("tri county food ba", "foodbank"),
        ("young mens chr", "y"),
        ("OCLT", "trust"),
        ("Quixotry, Inc.", "word"),
        ("inc", "inc"),
        ("society", "rose"),
        ("the society of", "rose"),
        ("MOMA", "museum"),
        ("M.M.A.", "museum"),
        ("YMCA of Wilmot", "y"),
        ("American Legion Post No. 56", "post 56"),
        ("1st Baptist Church, St. Albans", "albans"),
        ("First Baptist Church Vermont", "albans"),
        ("First Baptist Church of Dover", "dover"),
        ("Riverside Youth Chorus", "large"),
        ("13-0000101", "trust"),
        ("EIN 130000101", "trust"),
        ("#13-0000101", "trust"),
        ("13-\u200b0000101", "trust"),
        ("Tax ID 13-0000101", "trust"),
        ("zither circle south burlington", "S BURLINGTON"),
        ("zither circle white river junction vt", "WHITE RIV JCT"),
        ("cots", "shelter"),
        ("COTS st albans", "shelter"),
        ("cots saint albans vt", "shelter"),
        ("Quixotry Inc Dover DE", "word"),
        ("kennedy center", "kennedy"),
        ("kennedy center dc", "arts"),
        ("kennedy center washington dc", "arts"),
        ("uconn foundation", "uconn"),
        ("uvm foundation", "uvm"),
        ("Quixotry and Subsidiaries", "word"),
        ("Quixotry, Inc. and Subsidiaries", "word"),
        ("bronx zoo", "zoo"),
        ("zoo keepers bronx", "keepers"),
        ("pemberton", "private"),
        ("wexford library friends", "friends"),
    ],
)
def test_the_one_meant_comes_first(opened, text, first):
    [hit] = opened.search(text, limit=1)
    assert (LABELS[hit.ein], hit.is_weak) == (first, False)


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("mystic aquarium", "speakers"),
        ("wexford library", "friends"),
        ("heirloom rose foundation", "rose"),
        ("riverside youth orchestra", "large"),
        ("quixotry white river junction vt", "word"),
    ],
)
def test_a_first_hit_that_fits_poorly_is_called_weak(opened, text, first):
    [hit] = opened.search(text, limit=1)
    assert (LABELS[hit.ein], hit.is_weak) == (first, True)


@pytest.mark.parametrize(
    "place", ["dover", "dover de", "salt lake city ut", "white river junction"]
)
@pytest.mark.parametrize("text", ["cots", "otter creek", "Quixotry Inc", "ancient heirloom rose"])
def test_a_place_loses_no_hit(opened, text, place):
    assert set() < set(found(opened, text)) <= set(found(opened, f"{text} {place}", limit=99))


def test_the_command_says_when_its_best_hit_is_weak(opened):
    data = ["--data", str(opened.release.workspace.root)]
    weak, sound = (
        CliRunner().invoke(search, [text, *data]) for text in ("mystic aquarium", "cots")
    )
    assert "[weak] TOASTMASTERS" in weak.stdout and "best hit is weak" in weak.stderr
    assert "weak" not in sound.stdout.splitlines()[0] + sound.stderr


def test_a_trade_name_may_run_over_both_lines(opened):
    [hit] = opened.search("temple beth el")
    assert (hit.matched_name, hit.matched_variant) == ("TEMPLE BETH EL", "trade")


def test_a_facility_or_a_website_gives_its_host_after_a_body_of_that_name(workspace):
    name = "RIVERBEND SLEEP CENTER"
    host = {"EIN": FILER[4:], "NAME": HOST, "REVENUE_AMT": "2000000000"}
    rows = [USUAL | host, USUAL | {"EIN": "20-0000002", "NAME": name}]
    api.pin(
        "irs_bmf", "2026-01", [write_bmf(workspace.scratch / "eo1.csv", rows)], data=workspace.root
    )
    pin_clinics(workspace, name)
    pin_rows(
        workspace, "efile_header", [filed("F9_00_", ORG_NAME_L1=HOST, ORG_WEBSITE="qfcares.org")]
    )
    building.build(workspace)
    building.make_current(workspace)
    with OpenRelease(workspace.root) as opened:
        titles = [hit.title for hit in opened.search(name)]
        assert titles == [name, f"{HOST} (runs {name})"]
        there = opened.search(f"{name} Houlton ME")[0]
        assert (there.ein, there.matched_variant, there.is_weak) == (FILER, "facility", False)
        assert [hit.title for hit in opened.search("qfcares")] == [f"{HOST} (also qfcares.org)"]


@pytest.mark.parametrize("text", ["", " ", "?!", "zzyzx quux", "東京", "99-9999999"])
def test_text_that_fits_nothing_finds_nothing(opened, text):
    assert opened.search(text) == []


def test_a_closing_small_word_loses_no_hit_however_common_the_rest(opened, monkeypatch):
    monkeypatch.setattr("matchdb_assets.query.search.terms.FEWEST_NAMES", 0)
    assert found(opened, "society of") == found(opened, "society") == ["rose"]


def test_a_hit_says_which_name_fitted_and_leaves_what_is_unknown_blank(opened):
    [hit] = opened.search("dispensary")
    assert (hit.name, hit.matched_name) == ("KENNEBEC FREE CLINIC", "DOVER DISPENSARY")
    assert (hit.exempt_status, hit.org_type, hit.revenue) == ("exempt", "public charity", 900_000)
    assert (hit.second_name, hit.is_deductible) == (None, None)


@pytest.mark.parametrize(
    ("text", "filters", "expected"),
    [
        ("baptist", {"state": "vt"}, ["albans"]),
        ("baptist", {"state": "Delaware"}, ["dover"]),
        ("baptist", {"state": "NY"}, []),
        ("baptist", {"town": "Saint Albans"}, ["albans"]),
        ("zither", {"town": "Salt Lake City"}, ["SALT LAKE CTY", "SALT LAKE CITY"]),
        ("zither", {"town": "So. Burlington"}, ["S BURLINGTON"]),
        ("zither", {"town": "White River Junction"}, ["WHITE RIV JCT"]),
        ("zither", {"town": "Burlington"}, ["BURLINGTON", "Burlington"]),
        ("zither", {"town": "Burlington, VT"}, ["BURLINGTON"]),
        ("zither", {"town": "burlington kansas 66839"}, ["Burlington"]),
        ("zither", {"town": "Columbia Falls"}, ["COLUMBIA FLS"]),
        ("zither", {"town": "Williamstown"}, ["WILLIAMSTOWN"]),
        ("zither", {"town": "Port Washington"}, ["PORT WASHINGTON"]),
        ("kennebec", {"ntee": "t"}, ["foundation"]),
        ("kennebec", {"ntee": "E32Z"}, ["clinic"]),
        ("legion", {"subsection": "501(c)(19)"}, ["post 12", "post 56"]),
        ("legion", {"subsection": 3}, []),
        ("otter", {"status": "no-longer-listed"}, ["lapsed"]),
        ("otter", {"status": "exempt"}, ["trust", "theater"]),
    ],
)
def test_filters(opened, text, filters, expected):
    assert found(opened, text, **filters) == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"state": "Vermnot"}, "no state 'Vermnot'.* VA, VI, VT"),
        ({"status": "Revoked"}, "not checked"),
        ({"town": "St Albens"}, "nearest spellings: SAINT ALBAN"),
        ({"subsection": "99"}, "no subsection '99'.* 1, 2, 3, 4"),
        ({"ntee": "arts'"}, "no NTEE code.*B43"),
        ({"status": "alive"}, "no status 'alive'.*exempt, recognized again, revoked"),
        ({"offset": -1}, "0 or more"),
        ({"limit": 10**6}, "10,000 at most"),
    ],
)
def test_a_wrong_filter_lists_the_right_ones(opened, options, message):
    with pytest.raises(api.MatchdbError, match=message):
        opened.search("church", **options)


@pytest.mark.parametrize("n_ranked", [2, searcher.FIRST_RANKED])
def test_pages_follow_one_another(opened, monkeypatch, n_ranked):
    monkeypatch.setattr(searcher, "FIRST_RANKED", n_ranked)
    monkeypatch.setattr(searcher, "FEWEST_SORTED", 2)
    whole = found(opened, "c", limit=30)
    assert {"clinic", "trust", "foodbank", "dover", "small", "lapsed"} < set(whole)
    pages = [found(opened, "c", limit=2, offset=start) for start in range(0, 30, 2)]
    assert [label for page in pages for label in page] == whole
    assert len(set(whole)) == len(whole)


@settings(max_examples=40)
@given(st.text() | st.text("OTTER creek'\\%_|.(\x00\n\udc80 1", max_size=30))
def test_any_text_is_only_text(opened, text):
    assert set(found(opened, text)) <= BODIES.keys()


def test_threads_get_what_one_gets(opened):
    texts = [row["NAME"] for row in BODIES.values()]
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(opened.search, texts)) == list(map(opened.search, texts))


def test_the_function_and_the_command_agree(opened):
    data = opened.release.workspace.root
    table = api.search("otter creek", status="exempt", data=data)
    arguments = ["otter", "creek", "--status", "exempt", "--data", str(data)]
    assert (
        json.loads(CliRunner().invoke(search, [*arguments, "--json"]).stdout) == table.to_pylist()
    )
    assert api.search("zzyzx", data=data).schema == table.schema
    first, second = CliRunner().invoke(search, arguments).stdout.splitlines()
    assert first.startswith("13-0000101  OTTER CREEK LAND TRUST INC")
    assert first.endswith("DOVER, DE  exempt  public charity  $5,000,000")
    assert "THEATER GUILD / CURTAIN CALLERS" in second
