"""Suggestions and the rows' kinds, over HTTP and in a browser."""

import pytest
from playwright.sync_api import expect

from matchdb_assets import api
from matchdb_assets_tests.query.suggested import ein
from matchdb_assets_tests.serve.running import serving
from matchdb_assets_tests.serve.world import MARKUP, list_of

ROWS = list_of(["Kestrel Voters", "Town of Stowe"])


@pytest.fixture(scope="module")
def server(suggesting):
    with serving(suggesting) as server:
        yield server
        server.delete_lists()


def test_a_result_has_its_kind_and_its_suggestion(server):
    asked = [{"name": "Sierra Club"}, {"name": "Town of Stowe"}]
    club, town = server.answer("POST", "/api/match", json=asked)
    assert (club["ein"], club["suggested_ein"], town["row_kind"]) == (
        ein(60),
        ein(61),
        "government",
    )


def test_an_organizations_page_links_to_its_suggestion(server, new_browser):
    page = new_browser().new_page()
    page.goto(f"{server.address}/organizations/01-0000160")
    page.locator("dd").get_by_role("link", name="SIERRA CLUB FOUNDATION").click()
    expect(page.locator("h1")).to_have_text("SIERRA CLUB FOUNDATION")
    expect(page.get_by_text("See also")).to_have_count(0)


@pytest.mark.parametrize("is_served", [True, False])
def test_a_review_shows_both(server, suggesting, new_browser, tmp_path, is_served):
    (tmp_path / "list.csv").write_text(ROWS)
    api.match(tmp_path / "list.csv", report=(report := tmp_path / "review.html"), data=suggesting)
    page = new_browser().new_page()
    page.goto(server.page(server.matched(ROWS)) if is_served else report.as_uri())
    page.locator(".row", has_text="Kestrel Voters").click()
    expect(page.locator(".choice").first).to_contain_text(f"See also RAPTOR {MARKUP} FUND")
    page.get_by_label("Filter rows").fill("government")
    expect(page.locator(".row .pill")).to_have_text(["NO · government"])
