"""Each screen of the web app, in a browser. The review has its own file."""

import re

from playwright.sync_api import expect

from matchdb_assets import api
from matchdb_assets.lists import read_list
from matchdb_assets_tests.serve.running import serving
from matchdb_assets_tests.serve.test_review import PHONE, has_decided, is_judging, press
from matchdb_assets_tests.serve.world import MARKUP, MAYBES, NO, YES, list_of


def opened(new_browser, server, path, **options):
    page = new_browser(**options).new_page()
    page.goto(server.page(path))
    return page


def test_search_as_you_type_leads_to_an_organization_by_keyboard(server, new_browser):
    page = opened(new_browser, server, "/")
    page.get_by_text("Have a whole list?").wait_for()
    page.keyboard.type("dover dispen")
    expect(page.locator(".hit")).to_have_text(re.compile(f"{YES.upper()}.*DOVER DISPENSARY"))
    press(page, ["Enter"])
    expect(page.locator(".hit")).to_be_focused()
    press(page, ["Enter"])

    expect(page.locator("h1")).to_have_text(YES.upper())
    expect(page.locator(".summary")).to_contain_text(re.compile(r"public charity.*\$1\.25M"))
    former = page.locator(".spell", has_text="DOVER DISPENSARY")
    expect(former).to_contain_text(re.compile("former · IRS master file.*2026-01"))
    page.go_back()
    expect(page.get_by_label("Name or EIN")).to_have_value("dover dispen")


def test_search_has_pages_filters_and_words_for_nothing_found(server, new_browser):
    page = opened(new_browser, server, "/?q=hill+choral")
    expect(page.locator(".hit")).to_have_count(20)
    page.get_by_text("Show more").click()
    expect(page.locator(".hit")).to_have_count(32)
    page.get_by_label("Any status").select_option("no longer listed")
    expect(page.get_by_text("Nothing on record fits")).to_be_visible()
    page.get_by_label("Name or EIN").fill("otter")
    expect(page.locator(".hit .warning")).to_have_text("no longer listed")
    page.get_by_label("State").fill("Narnia")
    expect(page.get_by_role("alert")).to_contain_text("no state 'Narnia'")


def test_search_says_when_its_best_hit_is_weak(server, new_browser):
    page = opened(new_browser, server, "/?q=kennebec+free+orchestra")
    expect(page.get_by_text("The best hit is weak")).to_be_visible()
    expect(page.locator(".hit").first).to_contain_text("weak fit")
    page.get_by_label("Name or EIN").fill(YES)
    expect(page.get_by_text("The best hit is weak")).to_be_hidden()
    expect(page.locator(".hit").first).not_to_contain_text("weak fit")


def test_a_name_on_record_stays_text_and_an_unknown_page_says_so(server, new_browser):
    page = opened(new_browser, server, "/?q=winooski")
    page.locator(".hit").click()
    expect(page.locator("h1")).to_contain_text(MARKUP)
    assert page.locator("main img").count() == 0
    for path, words in (("organizations/99-9999999", "nothing on 99"), ("lists/0", "no such list")):
        page.goto(f"{server.address}/{path}")
        expect(page.locator(".blank")).to_contain_text(words)


def test_a_list_goes_from_a_drop_to_a_download_on_a_phone(server, new_browser, tmp_path):
    def fits():
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]

    def drop(name, text):
        script = """([name, text]) => {
            const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File([text], name));
            document.dispatchEvent(new DragEvent("drop", { dataTransfer }));
        }"""
        page.evaluate(script, [name, text])

    page = opened(new_browser, server, "/lists", **PHONE)
    expect(page.get_by_text("No lists yet")).to_be_visible()
    expect(page.locator("#build")).to_be_in_viewport(ratio=1)
    drop("empty.csv", "")
    expect(page.get_by_role("alert")).to_contain_text("empty.csv: it is empty")
    drop(f"{MARKUP[9:]}.csv", list_of([MAYBES[0], NO]).replace("Grantee", "Paid to whom"))

    page.get_by_text("Match 2 rows").tap()
    expect(page.get_by_role("alert")).to_contain_text("Choose the column of names")
    expect(page.locator("select[name=city]")).to_have_value("Town")
    page.locator("select[name=name]").select_option("Paid to whom")
    expect(page.locator("th.used small")).to_have_text(["Name", "City", "State"])
    fits()
    page.get_by_text("Match 2 rows").tap()
    expect(page.get_by_label("Rows matched")).to_be_visible()

    is_judging(page, MAYBES[0])
    fits()
    page.get_by_label("Search, or type an EIN").fill("kennebec")
    expect(page.locator(".scroller .choice:visible")).to_contain_text([YES.upper()])
    press(page, ["Enter"])
    expect(page.locator(".found .choice").first).to_be_focused()
    press(page, ["1", *"Ann", "Enter"])
    has_decided(page, 1)
    with page.expect_download() as download:
        page.get_by_text("Download the result").tap()
    assert download.value.suggested_filename.endswith("-matched.csv")
    download.value.save_as(tmp_path / "out.csv")
    assert read_list(tmp_path / "out.csv")["ein"].to_pylist() == ["EIN-01-0000101", None]

    page.get_by_role("link", name="Lists").tap()
    expect(page.locator(".lines li")).to_contain_text(
        re.compile("onerror.*1 of 1 MAYBE decided.*1 YES0 MAYBE1 NO")
    )
    fits()
    page.get_by_role("button", name="Delete").tap()
    page.locator("dialog .danger").tap()
    expect(page.get_by_text("No lists yet")).to_be_visible()


def test_verdicts_move_between_the_app_and_a_file(server, new_browser, tmp_path):
    page = opened(new_browser, server, server.matched(list_of(MAYBES)))
    has_decided(page, 0)
    press(page, ["n", *"Ann", "Enter"])
    page.get_by_text("More", exact=True).click()
    with page.expect_download() as download:
        page.get_by_text("Save the verdicts as a file").click()
    download.value.save_as(tmp_path / "v.json")
    server.delete_lists()
    expect(page.locator(".blank")).to_contain_text("list.csv has been deleted")

    page.goto(server.address + server.matched(list_of(MAYBES)).removeprefix("/api"))
    has_decided(page, 0)
    page.locator("input[type=file]").set_input_files(tmp_path / "v.json")
    has_decided(page, 1)
    page.get_by_text("More", exact=True).click()
    page.get_by_text("Match again").click()
    page.get_by_text("Match 16 rows").click()
    has_decided(page, 1)


def test_the_api_is_documented_and_can_be_tried_offline(server, new_browser):
    page = opened(new_browser, server, "/docs")
    paths = [
        "/api/match",
        "/api/check",
        "/api/evidence",
        "/api/search",
        "/api/organizations/{ein}",
        "/healthz",
        *("/api/browse", "/api/funders", "/api/people"),
        *(f"/api/organizations/{{ein}}/{part}" for part in ("overlaps", "grants", "years")),
        "/api/families",
        "/reconcile",
    ]
    expect(page.locator(".operation h2 code")).to_have_text(paths)
    match = page.locator(".operation").first
    match.get_by_label("Request body").fill(f'{{"name": "{YES}"}}')
    match.get_by_text("Send").click()
    expect(match.locator("pre")).to_contain_text('"tier": "YES"')


def test_a_public_server_shows_officers_relatives_and_grants_and_keeps_no_lists(
    full_sample, new_browser
):
    [found] = api.sql(
        """SELECT ein FROM officer
           WHERE emp_id IS NOT NULL AND ein IN (SELECT ein_a FROM ein_relation)
           GROUP BY ein HAVING count(DISTINCT emp_id) <= 8 ORDER BY ein LIMIT 1""",
        data=full_sample.root,
    ).to_pylist()
    with serving(full_sample.root, "--public") as public:
        assert public.post("/api/lists?name=a.csv", data=list_of([YES])).status_code == 404
        page = opened(new_browser, public, f"/organizations/{found['ein']}", **PHONE)
        people = api.lookup(found["ein"], people=True, data=full_sample.root)["people"]
        officers = page.locator("section", has_text="Officers and directors")
        expect(officers).to_contain_text(people["name"][0].as_py())
        expect(page.locator("section", has_text="Relatives").locator("li").first).to_be_visible()
        expect(page.get_by_role("link", name="Lists")).to_be_hidden()
        expect(page.locator(".notice")).to_contain_text("generated sample")
        page.get_by_role("link", name="Release").click()
        expect(page.locator(".lead")).to_contain_text(
            "its owner runs matchdb setup --data NEW_FOLDER"
        )
        page.go_back()

        query = """SELECT min(funder_ein) AS ein FROM grant_paid
                   WHERE recipient_ein IS NOT NULL AND funder_ein IN (SELECT ein FROM tax_return)"""
        [funder] = api.sql(query, data=full_sample.root)["ein"].to_pylist()
        page.goto(f"{public.address}/organizations/{funder}")
        expect(page.locator(".bars").first).to_contain_text(re.compile(r"Revenue.*\$.*Expenses"))
        page.locator("section", has_text="largest grantees").locator("a").first.tap()
        expect(page.locator("section", has_text="largest funders")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]


def test_a_browser_that_refuses_storage_can_delete_a_list(server, new_browser):
    server.upload(list_of(MAYBES))
    context = new_browser()
    refusal = "{ get() { throw new Error('denied') } }"
    context.add_init_script(f"Object.defineProperty(window, 'localStorage', {refusal})")
    page = context.new_page()
    page.goto(server.page("/lists"))
    page.get_by_label("Delete list.csv").click()
    page.locator("dialog .danger").click()
    expect(page.get_by_text("No lists yet")).to_be_visible()
