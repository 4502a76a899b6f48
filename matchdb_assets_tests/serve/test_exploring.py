"""Browsing, funders, grants, years and people, through each interface, on one small world."""

import json
import random
import re

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from matchdb_assets import api
from matchdb_assets.cli import funders, lookup, search, years
from matchdb_assets.lists import read_list
from matchdb_assets_tests.grants.returns import grant, tag, tax_return, write_zip
from matchdb_assets_tests.serve.running import serving
from matchdb_assets_tests.serve.test_app import opened
from matchdb_assets_tests.serve.test_review import PHONE, press
from matchdb_assets_tests.setting_up import irs

PANTRY = irs.PANTRY
KITCHEN = irs.body("030000110", "MAPLE SOUP KITCHEN", "VT", NTEE_CD="K35", STREET="1 O'HARA RD")
TROOP = irs.body(
    "030000111", "SCOUTS OF AMERICA", "VT", SORT_NAME="GREEN HILL COUNCIL", GROUP="1761"
) | {"AFFILIATION": "9"}
OPEN, CLOSED, LARGE = "900000001", "900000002", "900000003"
_dice = random.Random(5)
CHOIRS = [
    irs.body(
        f"0300002{n:02}",
        f"CHOIR NUMBER {n}",
        _dice.choice(["VT", "NH"]),
        NTEE_CD=_dice.choice(["A68", "A6B", "C34"]),
        TAX_PERIOD="202412",
        REVENUE_AMT=_dice.choice(["", str(1000 * n)]),
    )
    for n in range(1, 70)
]


def gift(body, amount, purpose="AID"):
    place = {"street": body["STREET"], "city": body["CITY"], "state": body["STATE"]}
    return grant(
        body["NAME"], amount, ein=body["EIN"], purpose=purpose, zip=body["ZIP"][:5], **place
    )


def with_lines(text, after, *lines):
    return text.replace(f"<{after}>".encode(), f"<{after}>{''.join(lines)}".encode())


def board(ein, *names, form="990"):
    seats = (tag("Form990PartVIISectionAGrp", tag("PersonNm", name)) for name in names[1:])
    return with_lines(tax_return(ein, form, officer=names[0]), "IRS990", *seats)


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    base = tmp_path_factory.mktemp("exploring")
    mirror = irs.publish(base / "mirror", "2026-01", [*irs.FIRST_MONTH, KITCHEN, TROOP, *CHOIRS])
    food = [gift(PANTRY, 100, "FOOD BOXES"), gift(PANTRY, 300), gift(KITCHEN, 1100, "HOT FOOD")]
    terms = [
        tag("ApplicationSubmissionInfoGrp", tag("SubmissionDeadlinesTxt", "MARCH 1")),
        tag("ApplicationSubmissionInfoGrp", tag("RecipientEmailAddressTxt", "aid@open.example")),
    ]
    part = "SupplementaryInformationGrp"
    returns = [
        with_lines(
            tax_return(OPEN, "990PF", food, name="OPEN FUND", officer="A ONE"), part, *terms
        ),
        with_lines(
            tax_return(CLOSED, "990PF", food[2:], name="CLOSED FUND", officer="B TWO"),
            *(part, tag("OnlyContriToPreselectedInd", "X")),
        ),
        tax_return(LARGE, "990", [gift(c, 9000, "MUSIC") for c in CHOIRS], officer="C THREE"),
        with_lines(
            board(PANTRY["EIN"], "ANN LEE", "ROBERT DIAZ"), "IRS990", tag("TotalEmployeeCnt", 7)
        ),
        board(KITCHEN["EIN"], "ANN LEE", "ROBERT DIAZ"),
        board(irs.CLUB["EIN"], "ANN LEE"),
    ]
    write_zip(mirror / "2023_TEOS_XML_01A.zip", returns)
    api.setup(states="VT,NH", returns=2023, mirror=mirror, data=base / "data")
    return base / "data"


@pytest.fixture(scope="module")
def app(world):
    with serving(world) as server:
        yield server


def printed(command, world, *words):
    result = CliRunner().invoke(command, [*map(str, words), "--data", str(world)])
    assert result.exit_code == 0, result.output
    return result


def digits(ein):
    return re.sub(r"\D", "", ein)


def test_a_browse_and_its_counts_agree_with_the_rows_that_were_published(app):
    def kept(state, ntee, least):
        revenues = {c["EIN"]: int(c["REVENUE_AMT"] or -1) for c in CHOIRS}
        fitting = (c for c in CHOIRS if c["STATE"] == state and c["NTEE_CD"].startswith(ntee))
        eins = [c["EIN"] for c in fitting if not least or revenues[c["EIN"]] >= least]
        return sorted(eins, key=lambda ein: -revenues[ein])

    for _ in range(12):
        state, ntee = _dice.choice(["VT", "NH"]), _dice.choice(["A", "A68", "C"])
        least = _dice.choice([None, 1000 * _dice.randrange(1, 70)])
        asked = {"state": state, "ntee": ntee, "min_revenue": least, "limit": 100}
        found = app.answer("GET", "/api/browse", params=asked)
        assert [digits(row["ein"]) for row in found["rows"]] == kept(state, ntee, least)
        assert found["total"] == len(kept(state, ntee, least))
        assert found["counts"]["state"].get("NH", 0) == len(kept("NH", ntee, least))
        assert found["counts"]["ntee"].get("C", 0) == len(kept(state, "C", least))


def test_search_needs_no_text_and_writes_every_hit(world, tmp_path):
    result = printed(search.search, world, "--ntee", "a", "-n", 2, "-o", tmp_path / "out.xlsx")
    n_choirs = sum(choir["NTEE_CD"][0] == "A" for choir in CHOIRS)
    assert len(read_list(tmp_path / "out.xlsx")) == n_choirs
    assert f"{n_choirs} organizations in all" in result.stderr
    by_size = api.search("choir", sort="revenue", max_revenue="$20k", limit=70, data=world)
    revenues = (int(choir["REVENUE_AMT"] or 10**6) for choir in CHOIRS)
    assert by_size["revenue"].to_pylist() == sorted(r for r in revenues if r <= 20_000)[::-1]
    with pytest.raises(api.MatchdbError, match="'lots' is no amount"):
        api.browse(min_assets="lots", data=world)


def test_a_weak_hit_of_a_sorted_search_says_so(world):
    for text, is_weak in (("otter creek club", True), ("otter creek quilters", False)):
        assert api.browse(text, sort="revenue", data=world).rows["is_weak"].to_pylist() == [is_weak]


def test_the_eins_of_a_download_are_believed_when_it_is_matched(world, tmp_path):
    eins = api.browse(ntee="A", output=tmp_path / "out.csv", data=world).rows["ein"]
    matched = api.match_list(tmp_path / "out.csv", data=world).results
    assert matched["ein"].to_pylist() == eins.to_pylist()
    assert {*matched["ein_check"].to_pylist()} == {"agrees"}


def test_funders_have_their_figures_and_say_how_to_apply(world):
    first, second = json.loads(
        printed(funders.funders, world, "--state", "VT", "--ntee", "K", "--json").stdout
    )
    figures = [first[name] for name in ("n_grants", "n_grantees", "total", "median")]
    assert (digits(first["ein"]), figures) == (OPEN, [3, 2, 1500, 300])
    assert [program["is_preselected"] for program in second["how_to_apply"]] == [True]
    assert "takes no unsolicited requests" in printed(funders.funders, world, "--ntee", "K").stdout
    assert [f.total for f in api.funders(purpose="Food", data=world).funders] == [1200, 1100]
    assert api.funders(purpose="o'hara %", data=world).total == 0


def test_each_program_of_a_foundation_keeps_its_own_terms(world):
    programs = api.funders(purpose="Food", data=world).funders[0].how_to_apply
    terms = [(program.deadlines, program.email) for program in programs]
    assert terms == [("MARCH 1", None), (None, "aid@open.example")]
    for command, *asked in [(funders.funders, "--ntee", "K"), (lookup.lookup, OPEN)]:
        said = " ".join(printed(command, world, *asked).stdout.split())
        assert "Deadlines (program 1) MARCH 1 Apply to (program 2) aid@open.example" in said


def test_a_bodys_own_grants_do_not_count_towards_funders_like_it(world):
    found = {digits(f.ein): f for f in api.funders(like=PANTRY["NAME"], data=world).funders}
    assert (found[OPEN].total, found[OPEN].has_funded) == (1100, True)
    assert (found[CLOSED].total, found[CLOSED].has_funded) == (1100, False)


def test_the_years_come_from_months_and_returns_and_join_a_list(world, tmp_path):
    rows = api.years(PANTRY["NAME"], data=world).to_pylist()
    assert [(r["tax_period"], r["source"], r["revenue"], r["employees"]) for r in rows] == [
        ("2021-12", "return", 500, 7),
        ("2024-12", "bmf", 81500, None),
    ]
    (path := tmp_path / "list.csv").write_text("Name,State\nZzyzx Qq,VT\nGranite City Pantry,VT\n")
    printed(years.years, world, path, "-o", tmp_path / "panel.csv")
    panel = read_list(tmp_path / "panel.csv").select(["Name", "tax_period"]).to_pydict()
    assert panel["Name"] == ["Zzyzx Qq", *["Granite City Pantry"] * 2]
    assert panel["tax_period"] == [None, "2021-12", "2024-12"]
    with pytest.raises(api.MatchdbError, match="nothing on EIN-99-9999999"):
        api.years("99-9999999", data=world)


def test_a_name_is_one_person_only_on_stated_evidence(world):
    seats = json.loads(printed(search.search, world, "--person", "ann lee", "--json").stdout)
    pantry, club, kitchen = sorted(seats, key=lambda seat: seat["ein"])
    assert pantry["person"] == kitchen["person"] != club["person"]
    assert ("share 2 names" in pantry["evidence"], club["evidence"]) == (True, None)
    assert api.search_people("Bob Diaz", data=world).total == 2
    shared = [(digits(o.ein), bool(o.evidence)) for o in api.overlaps(PANTRY["EIN"], data=world)]
    assert shared == [(KITCHEN["EIN"], True), (irs.CLUB["EIN"], False)]


def test_every_reader_takes_a_build_and_status_cites_it(world):
    build = (status := api.status(world))["build"]
    assert re.match(f"matchdb release {build} .*irs_bmf 2026-01; irs_xml 2023", status["citation"])
    for read in (api.lookup, api.grants, api.cluster, api.years, api.overlaps):
        assert read(PANTRY["NAME"], build=build, data=world) == read(PANTRY["EIN"], data=world)
        with pytest.raises(api.MatchdbError, match="2020-01-01-00000000"):
            read(PANTRY["EIN"], build="2020-01-01-00000000", data=world)


def test_without_returns_nothing_is_called_none(server, new_browser):
    for path in ("/api/funders?state=VT", "/api/people?q=lee"):
        assert "setup --returns" in server.get(path).json()["detail"]
    page = opened(new_browser, server, "/organizations/01-0000101")
    expect(page.get_by_text("Its funders, grantees and officers are not loaded")).to_be_visible()


def test_the_app_browses_and_comes_back_to_the_same_place(app, new_browser):
    page = opened(new_browser, app, "/organizations/?ntee=A6")
    n_choirs = sum(choir["NTEE_CD"][0] == "A" for choir in CHOIRS)
    expect(page.locator(".total")).to_have_text(f"{n_choirs} organizations")
    expect(page.locator("option[value=C]")).to_have_attribute(
        "label", f"Environment ({len(CHOIRS) - n_choirs})"
    )
    page.get_by_text("Show more").click()
    expect(page.locator(".hit").nth(20)).to_be_focused()
    page.locator(".hit").nth(35).click()
    expect(page.locator("h1")).to_contain_text("CHOIR")
    page.go_back()
    expect(page.locator(".hit").nth(35)).to_be_in_viewport()


def test_a_fundraiser_goes_from_a_funder_to_its_grants_by_keyboard_on_a_phone(app, new_browser):
    page = opened(new_browser, app, "/funders", **PHONE)
    page.get_by_label("Grantees like").wait_for()
    page.keyboard.type(KITCHEN["EIN"])
    press(page, ["Enter"])
    expect(page.locator(".hit strong a").first).to_be_focused()
    page.get_by_role("link", name="OPEN FUND").press("Enter")
    expect(page.get_by_text("MARCH 1")).to_be_visible()
    page.get_by_text("Every grant, with its purpose").press("Enter")
    expect(page.locator(".total")).to_have_text("3 grants, $1,500")
    page.keyboard.type("food")
    expect(page.locator(".total")).to_have_text("2 grants, $1,200")
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").press("Enter")
    assert download.value.path().read_text("utf-8-sig").count("FOOD") == 2
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]


def test_a_page_leads_on_to_its_group_its_people_and_their_boards(app, new_browser):
    page = opened(new_browser, app, f"/organizations/{TROOP['EIN']}")
    expect(page.locator("h1")).to_have_text("GREEN HILL COUNCIL")
    expect(page.locator(".summary")).to_contain_text("group exemption 1761")
    page.goto(f"{app.address}/organizations/{PANTRY['EIN']}")
    expect(page.locator(".summary")).to_contain_text("TO HELP")
    expect(page.locator("li", has_text=irs.CLUB["NAME"])).to_contain_text("may be another person")
    page.get_by_role("link", name="ANN LEE").click()
    expect(page.locator(".total")).to_have_text("3 seats")
