"""The JSON API, and who may use it."""

import asyncio
import http.client
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pyarrow as pa
import pytest

from matchdb_assets import api
from matchdb_assets.list_matching.filling import USUAL
from matchdb_assets.release.views import FEW
from matchdb_assets.serve import limits, releases
from matchdb_assets.serve.guard import Access
from matchdb_assets.serve.releases import Batcher
from matchdb_assets.workspace import Workspace
from matchdb_assets_tests.builders import matchdb, matchdb_json
from matchdb_assets_tests.serve.running import Server, eventually, serving
from matchdb_assets_tests.serve.world import MAYBES, NAMES, NO, YES, list_of, twins

TOKEN = "a-token-for-these-tests"


def test_a_match_equals_the_commands_and_has_candidates(server, data):
    records = [{"name": name, "city": "Dover", "zip": 19901} for name in NAMES]
    records += [{"name": ""}, {"name": YES, "state": "ZZ"}, {"name": "\x00 é"}]
    answers = server.answer("POST", "/api/match", json=records)
    candidates = [answer.pop("candidates") for answer in answers]
    expected = api.match(records, data=data).to_pylist()
    expected = [
        {k: row[f"match_{k}" if f"match_{k}" in row else k] for k in answers[0]} for row in expected
    ]
    assert answers == json.loads(json.dumps(expected, default=str))
    assert {each["ein"] for each in candidates[0][:2]} == twins(0)

    one = server.answer("POST", "/api/match", json={"id": "007", "ein": 10000101})
    assert (one["id"], one["legal_name"], one["revenue"]) == ("007", YES.upper(), 1_250_000)
    assert [(each["ein"], each["score"]) for each in one["candidates"]] == [(one["ein"], 1)]
    assert server.answer("POST", "/api/match", json=[]) == []


@pytest.mark.parametrize("n_unknown", [0, 1, FEW])
def test_facts_are_the_same_from_memory_as_from_the_files(data, n_unknown):
    unknown = [f"EIN-{n % 100:02}-9999{n:03}" for n in range(n_unknown)]
    eins = pa.array([*unknown, "EIN-02-0015002", None, "EIN-01-0000104", "EIN-02-0015002"])
    with api.open_release(data) as opened:
        source = opened.facts
        read = source.of(eins, USUAL)
        source.load(USUAL)
    assert source.of(eins, USUAL) == read
    assert source.of(eins[:0], USUAL) == read[:0]
    statuses = [None] * n_unknown + ["exempt", None, "no longer listed", "exempt"]
    assert read["exempt_status"].to_pylist() == statuses


def test_clients_that_ask_at_once_each_get_their_own_answer(server):
    def ask(name):
        records = [{"name": each, "city": "Dover"} for each in (name, YES)]
        return Server(server.address).answer("POST", "/api/match", json=records)

    with ThreadPoolExecutor(16) as pool:
        for number, (first, second) in enumerate(pool.map(ask, MAYBES)):
            assert first["ein"] in twins(number)
            assert second["ein"] == "EIN-01-0000101"


def test_what_is_asked_during_a_call_is_gathered_into_the_next():
    calls, is_running, may_finish = [], threading.Event(), threading.Event()

    def double(queries):
        calls.append(list(queries))
        is_running.set()
        may_finish.wait()
        return [2 * query for query in queries]

    async def ask():
        gatherer = Batcher(double)
        asking = [asyncio.create_task(gatherer.ask([1]))]
        await asyncio.to_thread(is_running.wait)
        asking += [asyncio.create_task(gatherer.ask(each)) for each in ([2, 3], [4])]
        await asyncio.sleep(0)
        may_finish.set()
        return await asyncio.gather(*asking)

    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(asyncio.run, ask()).result() == [[2], [4, 6], [8]]
    assert calls == [[1], [2, 3, 4]]


def test_a_search_and_an_organization_equal_the_commands(server, data):
    hits = server.answer("GET", "/api/search", params={"q": "hill cho", "state": "de", "limit": 7})
    assert len(hits) == 7
    assert hits == matchdb_json("search", "hill cho", "--state", "de", "--limit", 7, "--data", data)

    found = server.answer("GET", "/api/organizations/10000101")
    assert found.pop("card")["name"] == YES.upper()
    assert found.pop("in_words")["Gifts"].startswith("Deductible")
    assert found == matchdb_json("lookup", "01-0000101", "--data", data)
    some = server.answer("GET", "/api/organizations/10000101?sections=names")
    assert (list(some), some["names"]) == (["build", "card", "names"], found["names"])
    assert server.answer("GET", "/healthz") == {"status": "ok", "build": found["build"]}


@pytest.mark.parametrize(
    ("request_line", "options", "status", "words"),
    [
        ("POST /api/match", {"json": {"name": "A", "zipcode": "1"}}, 422, "zipcode"),
        ("POST /api/match", {"json": [{"name": ["A"]}]}, 422, "0.name"),
        ("POST /api/match", {"json": {"name": "A" * 1001}}, 422, "1000 characters"),
        ("POST /api/match", {"json": {"\ud800": "\ud800"}}, 422, "unicode"),
        ("POST /api/match", {"json": [{}] * 1001}, 413, "at most 1000"),
        ("POST /api/match", {"data": '{"name": "A"}'}, 422, "Content-Type"),
        ("GET /api/search?q=a&state=Narnia", {}, 400, "Choose from"),
        ("GET /api/search?q=a&limit=101", {}, 422, "100"),
        ("GET /api/organizations/clinic", {}, 400, "not an EIN"),
        ("GET /api/organizations/99-9999999", {}, 404, "nothing on 99-9999999"),
        ("GET /api/lists/..%2F..%2Freleases", {}, 404, "Not Found"),
        ("DELETE /api/lists/%2E%2E", {}, 404, ""),
        ("GET /static/..%2Fapp.py", {}, 404, "Not Found"),
        ("GET /healthz", {"headers": {"Host": "rebound.test:8000"}}, 421, "localhost"),
        ("GET /api/lists", {"headers": {"Origin": "http://localhost:1"}}, 403, "Another site"),
        ("POST /api/lists?name=a", {"headers": {"Origin": "null"}}, 403, "Another site"),
        ("GET /api/lists", {"headers": {"Sec-Fetch-Site": "same-site"}}, 403, "Another site"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_says_why(server, request_line, options, status, words):
    response = server.request(*request_line.split(), **options)
    assert (response.status_code, words in response.json()["detail"]) == (status, True), (
        response.text
    )


@pytest.mark.parametrize(
    ("path", "most"),
    [("/api/match", limits.REQUEST_BYTES), ("/api/lists?name=a", limits.UPLOAD_BYTES)],
)
def test_a_large_body_is_refused_before_it_is_sent(server, path, most):
    connection = http.client.HTTPConnection(server.address.removeprefix("http://"), timeout=60)
    connection.request("POST", path, headers={"Content-Length": str(most + 1), **server.headers})
    assert connection.getresponse().status == 413
    connection.close()


def test_a_large_body_of_unstated_length_is_refused(server):
    chunks = iter([b" " * limits.REQUEST_BYTES, b"{}"])
    assert server.post("/api/match", data=chunks).status_code == 413


def test_another_sites_page_reads_the_release_and_neither_reads_nor_changes_a_list(
    server, new_browser
):
    path = server.start_matching(server.upload(list_of([NO])))
    page = new_browser().new_page()
    # To a browser this is another site than 127.0.0.1. This address sets no policy of its own.
    page.route("**/healthz", lambda route: route.fulfill(body="<p>", content_type="text/html"))
    page.context.grant_permissions(["local-network-access"])
    page.goto(server.address.replace("127.0.0.1", "localhost") + "/healthz")

    def fetched(url, **options):
        script = "([url, options]) => fetch(url, options).then(r => r.text(), () => 'blocked')"
        return page.evaluate(script, [server.address + url, options])

    assert YES.upper() in fetched("/api/search?q=kennebec")
    assert fetched("/api/lists") == fetched(path, method="DELETE") == "blocked"
    fetched("/api/lists?name=planted.csv", method="POST", mode="no-cors", body=list_of([NO]))
    assert [about["name"] for about in server.answer("GET", "/api/lists")] == ["list.csv"]


def test_another_user_of_the_machine_gets_the_release_and_no_list(server, data, new_browser):
    path = server.matched(list_of([NO]))
    server.output(path)
    stranger = Server(server.address)
    assert stranger.get("/api/search?q=kennebec").ok
    assert stranger.get("/reconcile").ok
    asked = ["GET /api/lists", f"GET {path}/review", f"DELETE {path}", "POST /api/lists?name=a"]
    for client in (stranger, Server(server.address, TOKEN)):
        assert {client.request(*each.split()).status_code for each in asked} == {401}
    written = [*(data / "lists").rglob("*"), *(data.parent / "state/matchdb").rglob("*")]
    assert {path.stat().st_mode & 0o077 for path in written} == {0}

    page = new_browser().new_page()
    page.goto(f"{server.address}/lists")
    page.get_by_label("Token", exact=True).fill(server.page("/"))
    page.keyboard.press("Enter")
    page.get_by_text("list.csv").wait_for()
    page = new_browser().new_page()
    page.goto(server.page("/?q=kennebec"))
    page.get_by_text(YES.upper()).wait_for()
    assert page.url == f"{server.address}/?q=kennebec"
    page.goto(f"{server.address}/lists")
    page.get_by_text("list.csv").wait_for()


@pytest.mark.parametrize("failure", [api.MatchdbError("missing"), OSError("busy"), MemoryError()])
def test_a_release_that_fails_to_open_is_tried_again_while_the_old_one_answers(
    data, monkeypatch, failure
):
    following = releases.ReleaseFollower(Workspace(data), "unified-observed")
    old, failures = following.served, [failure, failure]
    is_loading, may_finish = threading.Event(), threading.Event()

    def opened(*_):
        if failures:
            raise failures.pop()
        is_loading.set()
        may_finish.wait()
        return SimpleNamespace(build="new")

    monkeypatch.setattr(releases, "ServedRelease", opened)
    monkeypatch.setattr(releases, "current_build", lambda _: "new")
    monkeypatch.setattr(releases, "SECONDS_BETWEEN_LOOKS", 0.01)

    async def ask():
        task = asyncio.create_task(following.follow())
        assert await asyncio.to_thread(is_loading.wait, 60)
        meanwhile = following.served
        may_finish.set()
        await asyncio.to_thread(eventually, lambda: following.served.build == "new")
        task.cancel()
        return await meanwhile.match([{"name": YES}])

    with ThreadPoolExecutor(1) as pool:
        [result] = pool.submit(asyncio.run, ask()).result()
    assert (result["tier"], result["build"]) == ("YES", old.build)


def test_other_machines_are_let_in_only_with_a_token_or_to_public_data():
    for host in ("0.0.0.0", "::", "", "192.0.2.1", "localhost.test"):
        with pytest.raises(api.MatchdbError, match=r"MATCHDB_TOKEN.*--public"):
            Access(host)
        assert Access(host, TOKEN).has_lists
        assert not Access(host, is_public=True).has_lists
    with pytest.raises(api.MatchdbError, match="16 or more"):
        Access(token="secret")


def test_a_token_guards_all_data_and_the_app_asks_for_it(data, new_browser):
    with serving(data, "--token", TOKEN) as guarded:
        documented = guarded.answer("GET", "/openapi.json")["paths"].keys() - {"/healthz"}
        for path in (*documented, "/api/about", "/api/lists", "/reconcile/preview?id=1"):
            for headers in ({}, {"Authorization": f"Bearer {TOKEN}é"}):
                assert guarded.get(path, headers=headers).status_code == 401
        assert guarded.get("/healthz").ok
        page = new_browser().new_page()
        page.goto(f"{guarded.address}/?q=kennebec")
        for token in ("wrong", TOKEN):
            page.get_by_label("Token", exact=True).fill(token)
            page.keyboard.press("Enter")
        page.get_by_text(YES.upper()).wait_for()


def test_a_taken_port_and_a_missing_release_are_explained(server, data, tmp_path):
    port = server.address.rpartition(":")[2]
    assert "--port" in matchdb("serve", "--port", port, "--data", data, check=False).stderr
    refused = matchdb("serve", "--public", "--port", 0, "--data", tmp_path, check=False)
    assert "no release" in refused.stderr
