"""Lists in the workspace: what is kept, what is written, and what outlives the server."""

import asyncio
import gzip
import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from unittest.mock import AsyncMock

import anyio.to_process
import openpyxl
import psutil
import pytest
from playwright.sync_api import expect

from matchdb_assets import api
from matchdb_assets.list_matching.saved.shelf import Shelf
from matchdb_assets.list_matching.verdicts import FORMAT
from matchdb_assets.serve.workers import ListWorkers
from matchdb_assets.workspace import Workspace
from matchdb_assets_tests.builders import matchdb
from matchdb_assets_tests.serve import world
from matchdb_assets_tests.serve.running import eventually, serving
from matchdb_assets_tests.serve.test_review import has_decided, is_judging, press
from matchdb_assets_tests.serve.world import MAYBES, NAMES, YES, list_of

FIRST_FIELDS = """id name added_at stage problem is_text sheets sheet encoding read_as n_rows
    headers first_rows columns build reference n_matched tiers"""


def verdict_file(name, ein):
    query = {"name": name, "city": "Dover", "state": "DE"}
    return json.dumps({"format": FORMAT, "verdicts": [{"query": query, "ein": ein, "by": "Ann"}]})


def test_the_download_is_what_the_command_writes(server, data, tmp_path):
    (tmp_path / "list.csv").write_text(list_of(NAMES))
    (tmp_path / "v.json").write_text(verdicts := verdict_file(MAYBES[0], "EIN-02-0000002"))
    path = server.matched(list_of(NAMES))
    assert server.post(f"{path}/verdicts", data=verdicts).ok
    matchdb(
        "match", "list.csv", "-o", "o.csv", "--verdicts", "v.json", "--data", data, cwd=tmp_path
    )
    assert server.output(path) == (tmp_path / "o.csv").read_bytes()

    server.post(f"{path}/verdicts", data=verdict_file("Struck Off", "EIN-99-9999999"))
    [unapplied] = server.answer("POST", f"{path}/output")["unapplied"]
    assert "No row of the list says this" in unapplied


def test_a_column_of_eins_with_no_header_is_filled_in_and_can_be_reviewed(server):
    path = server.matched("10000101\n99-9999999\n")
    known, unknown = server.answer("GET", f"{path}/review")["cases"]
    assert (known["tier"], known["candidates"][0]["name"]) == ("YES", YES.upper())
    assert (unknown["tier"], unknown["candidates"]) == ("NO", [])


def test_a_workbook_comes_back_from_the_sheet_chosen_and_trying_another_changes_nothing(
    server, tmp_path, new_browser
):
    book = openpyxl.Workbook()
    for title, name in (("2025", MAYBES[0]), ("2026", YES)):
        sheet = book.create_sheet(title)
        sheet.append(["Grantee", "Paid", "Amount"])
        sheet.append([name, datetime(2026, 3, 1), 1.5])
    book.save(tmp_path / "given.xlsx")
    about = server.upload((tmp_path / "given.xlsx").read_bytes(), "../gifts 2026.xlsx")
    assert (about["sheets"], about["sheet"]) == (["2025", "2026"], "2025")
    about = server.answer("POST", f"/api/lists/{about['id']}/reading", json={"sheet": "2026"})
    path = server.wait_for(server.start_matching(about))
    assert server.answer("POST", f"{path}/output")["name"] == "gifts 2026-matched.xlsx"
    (tmp_path / "out.xlsx").write_bytes(server.output(path))
    _, row = openpyxl.load_workbook(tmp_path / "out.xlsx")["2026"].values
    assert row[:5] == (YES, datetime(2026, 3, 1), 1.5, "EIN-01-0000101", "YES")

    before, page = server.answer("GET", path), new_browser().new_page()
    page.goto(server.page(f"{path}?columns"))
    page.get_by_label("Sheet").select_option("2025")
    expect(page.locator("tbody")).to_contain_text(MAYBES[0])
    assert server.answer("GET", path) == before
    page.get_by_text("Cancel").click()
    is_judging(page, YES)

    server.start_matching(before | {"sheet": "2025", "columns": {"name": "No such"}})
    eventually(lambda: server.answer("GET", path)["problem"])
    page.reload()
    is_judging(page, YES)
    assert server.answer("GET", path)["sheet"] == "2026"


def test_she_chooses_the_header_and_gets_her_row_numbers_and_her_workbook(
    server, tmp_path, new_browser
):
    book = openpyxl.Workbook()
    book.active.append(["Organization", "City", "State"])
    sheet = book.create_sheet("Paid")
    for row in (["Name", "Ann Smith", "EIN", "none"], [], ["Whom", "Where", "Staff"]):
        sheet.append(row)
    for row in ([YES, "Dover", "a secret"], [], [MAYBES[0], "Dover", "another"]):
        sheet.append(row)
    sheet.column_dimensions["C"].hidden = True
    book.save(tmp_path / "given.xlsx")
    page = new_browser().new_page()
    page.goto(server.page("/lists"))
    page.get_by_label("Choose a file").set_input_files(tmp_path / "given.xlsx")
    for row, n_rows in ((4, "1 row"), (3, "2 rows")):
        page.get_by_label("Header").select_option(str(row))
        expect(page.locator("button.primary")).to_have_text(f"Match {n_rows}")
    expect(page.locator("tbody")).not_to_contain_text("secret")
    page.locator("select[name=name]").select_option("Whom")
    page.get_by_text("Match 2 rows").click()
    expect(page.locator(".case header")).to_contain_text("Row 6 of")
    page.get_by_label("Filter rows").fill("4")
    is_judging(page, YES)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    expect(page.locator("body > .notice")).to_contain_text("of sheet 'Paid'")
    download.value.save_as(tmp_path / "out.xlsx")
    back = openpyxl.load_workbook(tmp_path / "out.xlsx")
    assert (back.sheetnames, back["Paid"].column_dimensions["C"].hidden) == (book.sheetnames, True)
    assert "EIN-01-0000101" in [cell.value for cell in back["Paid"][4]]


@pytest.mark.parametrize(
    ("failure", "words"),
    [
        (anyio.BrokenWorkerProcess(), "big.xlsx needs more memory"),
        (MemoryError(), "big.xlsx needs more memory"),
        (OverflowError(), "matchdb failed on big.xlsx"),
    ],
)
def test_a_step_that_dies_is_a_plain_refusal(workspace, monkeypatch, failure, words):
    monkeypatch.setattr(anyio.to_process, "run_sync", AsyncMock(side_effect=failure))
    lists = ListWorkers(Shelf(workspace), "unified-observed")
    with ThreadPoolExecutor(1) as pool, pytest.raises(api.MatchdbError, match=words):
        pool.submit(asyncio.run, lists.step(print, lists.shelf.add("big.xlsx"))).result()


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "mine.csv: it is empty"),
        (b"PK\x03\x04 cut off", "mine.csv: it is cut off"),
        (b"Name\n" + b"A\n" * 100_001, "mine.csv has 100,001 rows"),
    ],
    ids=["empty", "damaged", "long"],
)
def test_a_file_that_is_refused_is_named_and_not_kept(server, data, content, words):
    response = server.post("/api/lists?name=mine.csv", data=content)
    assert (response.status_code, words in response.json()["detail"]) == (400, True), response.text
    assert not list((data / "lists").glob("*/*"))


def test_a_long_list_holds_up_no_request_and_can_be_deleted_midway(server, data):
    path = server.start_matching(server.upload(list_of(f"Hill Society {n}" for n in range(99_000))))
    assert server.answer("POST", "/api/match", json={"name": YES})["tier"] == "YES"
    assert server.upload(list_of([YES]))["n_rows"] == 1
    assert server.answer("GET", path)["stage"] == "matching"
    server.delete_lists()
    assert server.get(path).status_code == 404
    server.matched(list_of([YES]))
    assert len(list((data / "lists").glob("*/"))) == 1


def test_deleting_a_list_takes_its_verdicts_and_spares_those_of_its_successor(server):
    first = server.matched(list_of(NAMES))
    for name in MAYBES[:2]:
        server.post(f"{first}/verdicts", data=verdict_file(name, "none"))
    second = server.matched(list_of(MAYBES[1:]))
    server.delete(first)
    [kept] = server.answer("GET", f"{second}/verdicts")["verdicts"]
    assert kept["query"]["name"] == MAYBES[1]


def test_a_list_is_deleted_whole_while_its_sent_outputs_are_being_forgotten(tmp_path):
    saved = Shelf(api.init(tmp_path)).add("grantees.csv")
    outputs = [saved.folder / f"{n}.csv" for n in range(2000)]
    for path in outputs:
        path.touch()
    with ThreadPoolExecutor(1) as pool:
        pool.submit(lambda: [path.unlink(missing_ok=True) for path in outputs])
        saved.delete()
    assert not saved.folder.exists()


def test_a_list_of_a_later_format_is_named_and_can_be_deleted(server, data):
    about = server.upload(list_of([YES]))
    (data / "lists" / about["id"] / "list.json").write_text('{"format": "matchdb-list/3"}')
    [shown] = server.answer("GET", "/api/lists")
    assert "upgrade" in shown["problem"]


def test_work_outlives_a_restart_and_a_new_release_needs_none(data, tmp_path, new_browser):
    def downloaded(page):
        with page.expect_download() as download:
            press(page, "s")
        return download.value.path().read_bytes()

    workspace = Workspace(shutil.copytree(data, tmp_path / "copy"))
    context = new_browser()
    page, watching, shelf = (context.new_page() for _ in range(3))
    with serving(workspace.root) as server:
        path = server.matched(list_of(NAMES))
        page.goto(server.page(path))
        has_decided(page, 0)
        press(page, ["n", *"Ann", "Enter"])
        expect(page.locator("#saved")).to_have_text("All saved")
        about = server.upload(list_of([YES]), "short.csv")
        # The list cannot get past its first step while this is held.
        [worker] = psutil.Process(server.process.pid).children()
        worker.suspend()
        unfinished = server.start_matching(about)
        watching.goto(server.page(unfinished))
        shelf.goto(server.page("/lists"))
        expect(shelf.locator("li", has_text="short.csv")).to_contain_text("Matching")
        expect(watching.get_by_label("Rows matched")).to_be_visible()
    press(page, "n")
    expect(page.locator("#saved")).to_contain_text("This browser holds 1 change")
    expect(watching.get_by_role("status")).to_contain_text("Matching goes on when it is back")
    page.close()
    (folder := workspace.root / path.removeprefix("/api/")).chmod(0o755)

    with serving(workspace.root, port=server.address.rpartition(":")[2]) as server:
        is_judging(watching, YES)
        expect(shelf.locator("li", has_text="short.csv")).to_contain_text("1 YES")
        assert folder.stat().st_mode & 0o077 == 0
        page = context.new_page()
        page.goto(server.address + path.removeprefix("/api"))
        has_decided(page, 2)
        expect(page.locator("#saved")).to_have_text("All saved")
        before = server.output(path)
        assert before.count(b"Ann") == 3

        renamed = world.CLINIC | {"NAME": "KENNEBEC HEALTH PARTNERS"}
        world.pin_bmf(workspace, "2026-03", [renamed, *world.OTHERS])
        build = world.release(workspace)
        eventually(lambda: server.answer("GET", "/healthz")["build"] == build)
        found = server.answer("POST", "/api/match", json={"name": YES})
        assert (found["build"], found["legal_name"]) == (build, renamed["NAME"])
        assert server.output(path) == before

        about = server.answer("GET", path)
        for columns in (about["columns"], {"name": "Grantee"}):
            server.wait_for(server.start_matching(about | {"columns": columns}))
            assert downloaded(page) == before != server.output(path)
            assert server.output(path).count(b"Ann") == 3
            assert server.answer("POST", f"{path}/output")["unapplied"] == []

        api.prune(keep=1, data=workspace.root)
        assert "Match the list again" in server.post(f"{unfinished}/output").json()["detail"]
        server.wait_for(server.start_matching(about))
        assert server.output(path).count(b"Ann") == 3


def test_a_list_of_the_first_format_opens_and_downloads_only_as_it_was_reviewed(server, data):
    path = server.matched(list_of(NAMES))
    server.post(f"{path}/verdicts", data=verdict_file(MAYBES[0], "none"))
    folder, before = data / path.removeprefix("/api/"), server.output(path)
    review, about = server.answer("GET", f"{path}/review"), server.answer("GET", path)
    first = {name: about[name] for name in FIRST_FIELDS.split()} | {"format": "matchdb-list/1"}

    def store(cases):
        (folder / "outcomes.parquet").unlink()
        (folder / "list.json").write_text(json.dumps(first))
        counted = [case | {"rows": [row - 1 for row in case["rows"]]} for case in cases]
        document = review | {"format": "matchdb-review/1", "cases": counted}
        del document["not_checked"]
        (folder / "review.json.gz").write_bytes(gzip.compress(json.dumps(document).encode()))

    store(review["cases"])
    assert server.answer("GET", f"{path}/progress")["tiers"] == {"YES": 2, "MAYBE": 15, "NO": 3}
    assert server.answer("GET", f"{path}/review") == review
    assert server.output(path) == before
    # As if that version had decided a row otherwise, or had read other rows.
    *others, last = review["cases"]
    for cases in ([*others, last | {"tier": "MAYBE"}], others, [*others, last | {"rows": [2, 3]}]):
        store(cases)
        assert "would not come out as you reviewed" in server.post(f"{path}/output").text
