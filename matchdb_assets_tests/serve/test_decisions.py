"""May we pay? Over HTTP, and in a browser."""

import pytest
from playwright.sync_api import expect

from matchdb_assets.lists import read_list
from matchdb_assets_tests.diligence import world
from matchdb_assets_tests.serve.running import eventually, serving
from matchdb_assets_tests.serve.world import YES, list_of

NAMES = ["Granite City Pantry", "Otter Creek Quilters", "Town of Barre", "Meadowlark Relief"]
LIST = "\n".join(["Payee,City,State", *(f"{name},Barre,VT" for name in NAMES)])


@pytest.fixture
def current(payable, copy_of):
    workspace = copy_of(payable.workspace)
    with serving(workspace.root) as server:
        yield workspace, server


def test_an_old_release_is_refused_until_she_goes_on(server, new_browser):
    refusal = server.post("/api/check", json={"name": YES})
    assert (refusal.status_code, "matchdb setup" in refusal.json()["detail"]) == (412, True)
    rows = [{"id": 7, "name": YES}, {"name": "Town of Dover"}]
    found = server.answer("POST", "/api/check?allow_old=true&as=fund", json=rows)
    assert [(each.get("id"), each["decision"]) for each in found] == [(7, "pay"), (None, "verify")]
    assert server.answer("POST", "/api/check", json=[]) == []
    assert server.post("/api/check?as=bank", json=rows).status_code == 422
    evidence = server.post("/api/evidence?allow_old=true", json=[*rows, {}, {"name": " "}]).text
    assert "NOT CURRENT" in evidence and "2 of the rows are blank" in evidence
    assert evidence.count("<section") == len(rows)

    page = new_browser().new_page()
    page.goto(server.page(f"{server.matched(list_of([YES]))}?decisions"))
    page.get_by_role("button", name="Go on all the same").click()
    expect(page.get_by_text("Every grantee may be paid.")).to_be_visible()
    expect(page.get_by_text("Do not rely on it")).to_be_visible()


def test_from_a_list_to_evidence_and_on_to_next_month(current, new_browser, tmp_path):
    workspace, server = current
    page = new_browser().new_page()
    page.goto(server.page(server.matched(LIST)))
    page.get_by_role("button", name="May we pay?").click()
    expect(page.locator(".grantee .pill")).to_have_text(["stop", "verify"])

    page.get_by_role("link", name="Review Meadowlark Relief").click()
    page.get_by_role("button", name="Record").click()
    expect(page.get_by_role("dialog").get_by_role("status")).to_contain_text("SDN")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="May we pay?").click()
    page.get_by_role("link", name="Review Town of Barre").click()
    expect(page.locator(".case h2")).to_have_text("Town of Barre")
    page.keyboard.press("r")
    page.get_by_label("It is").first.select_option("government")
    page.get_by_label("Its EIN").fill("03-6000701")
    page.get_by_label("Note").fill("W-9 <on> file")
    page.keyboard.press("Enter")
    page.get_by_label("Your name").fill("Ann")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="May we pay?").click()
    expect(page.locator(".grantee .pill")).to_have_text(["stop", "confirm"])
    expect(page.get_by_text("Note: W-9 <on> file")).to_be_visible()

    for label, name in (("decisions", "list-checked.csv"), ("evidence", "list-evidence.html")):
        with page.expect_download() as download:
            page.get_by_role("button", name=f"Download {label}").click()
        download.value.save_as(tmp_path / download.value.suggested_filename)
        assert download.value.suggested_filename == name
    decisions = read_list(tmp_path / "list-checked.csv")["decision"].to_pylist()
    assert decisions == ["pay", "pay", "confirm", "stop"]
    printed = new_browser().new_page()
    printed.goto((tmp_path / "list-evidence.html").as_uri())
    assert printed.pdf(prefer_css_page_size=True).count(b"/Type /Page\n") == 1 + len(NAMES)

    build = world.second_month(workspace)
    eventually(lambda: server.answer("GET", "/healthz")["build"] == build)
    page.goto(server.page("/lists"))
    expect(page.locator(".news li")).to_have_count(1)
    expect(page.locator(".news li")).to_contain_text("Otter Creek Quilters pay → verify")

    # Next month's list spells the town otherwise.
    later = server.matched(
        LIST.replace("Town of Barre,Barre,VT", "The Town of Barre,Barre,Vermont")
    )
    found = server.answer("POST", f"{later}/decisions")["grantees"]
    assert {each["name"]: each["decision"] for each in found}["The Town of Barre"] == "confirm"
    assert server.answer("POST", f"{later}/output")["unapplied"] == []
