"""Each endpoint of `matchdb serve`, timed for `benchmarks.commands`."""

import http.client
import json
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from benchmarks.serve import HEADERS, Questions, Request, ask, served, wait_until_idle
from matchdb_assets.serve.lookups import LOOKUPS_BEFORE_PREPARING

SAMPLES = 15
POLL_SECONDS = 0.05


def rows(data: Path, listed: Path) -> list[str]:
    """Rows of a table of milliseconds: a median, or for the steps of a list a single run."""
    questions, start = Questions(data, 50 * SAMPLES), time.perf_counter()
    with served(data) as (server, port):
        ask(port, [("GET", "/healthz", None)])
        times = {"`serve`, until it answers": 1000 * (time.perf_counter() - start)}
        wait_until_idle(server)
        for name, kind in _requests(questions).items():
            times[name] = statistics.median(ask(port, [kind() for _ in range(SAMPLES)]))
        ask(port, [questions.organization() for _ in range(LOOKUPS_BEFORE_PREPARING)])
        wait_until_idle(server)
        prepared = ask(port, [questions.organization() for _ in range(SAMPLES)])
        times["`GET /api/organizations/EIN`, once prepared"] = statistics.median(prepared)
        times |= _life_of_a_list(port, listed)
    return [f"| {name} | {ms:,.0f} |" for name, ms in times.items()]


def _requests(questions: Questions) -> dict[str, Callable[[], Request]]:
    def get(path: str, **query: object) -> Request:
        return "GET", f"{path}?{urlencode(query)}", None

    def ein() -> str:
        return questions.organization()[1].rpartition("/")[2]

    def queries() -> str:
        return json.dumps({f"q{n}": {"query": questions.record()["name"]} for n in range(10)})

    def extend() -> str:
        return json.dumps({"ids": [ein() for _ in range(10)], "properties": [{"id": "revenue"}]})

    fixed = "/ /healthz /api/about /api/lists /reconcile /reconcile/properties"
    fixed += " /reconcile/suggest/property /reconcile/suggest/type"
    return {
        **{f"`GET {path}`": lambda path=path: get(path) for path in fixed.split()},
        "`POST /api/match`, one": questions.one,
        "`POST /api/match`, ten": questions.ten,
        "`GET /api/search`": questions.search,
        "`GET /api/search`, in a state": lambda: get(
            "/api/search", q=questions.record()["name"], state="OH"
        ),
        "`GET /api/organizations/EIN`": questions.organization,
        "`GET /api/organizations/EIN?sections=card`": lambda: get(
            f"/api/organizations/{ein()}", sections="card"
        ),
        "`GET /reconcile?queries=`, ten": lambda: get("/reconcile", queries=queries()),
        "`GET /reconcile?extend=`, ten": lambda: get("/reconcile", extend=extend()),
        "`GET /reconcile/suggest/entity`": lambda: get(
            "/reconcile/suggest/entity", prefix=questions.record()["name"][:12]
        ),
        "`GET /reconcile/preview`": lambda: get("/reconcile/preview", id=ein()),
    }


def _life_of_a_list(port: int, listed: Path) -> dict[str, float]:
    times: dict[str, float] = {}

    def step(method: str, path: str, body: bytes | None = None) -> Any:
        start, connection = time.perf_counter(), http.client.HTTPConnection("127.0.0.1", port)
        address = "/api/lists" + path.replace("/ID", f"/{kept}").replace("/FILE", f"/{file}")
        connection.request(method, address, body, HEADERS)
        response = connection.getresponse()
        answer = response.read()
        connection.close()
        if response.status >= 400:
            raise SystemExit(f"{method} {path} gave {response.status}: {answer[:300]!r}")
        times[f"`{method} /api/lists{path}`"] = 1000 * (time.perf_counter() - start)
        return answer

    kept = file = ""
    about = json.loads(step("POST", f"?name={listed.name}", listed.read_bytes()))
    kept = about["id"]
    step("POST", "/ID/reading", b"{}")
    start = time.perf_counter()
    step("POST", "/ID/match", json.dumps({"columns": about["columns"]}).encode())
    while (about := json.loads(step("GET", "/ID")))["stage"] == "matching":
        time.sleep(POLL_SECONDS)
    if about["problem"]:
        raise SystemExit(about["problem"])
    times["the list, until it is matched"] = 1000 * (time.perf_counter() - start)
    step("GET", "/ID/review")
    step("POST", "/ID/verdicts", step("GET", "/ID/verdicts"))
    step("GET", "/ID/progress")
    step("GET", "/ID/elsewhere")
    step("GET", "/ID/copies")
    file = json.loads(step("POST", "/ID/output"))["file"]
    step("GET", "/ID/output/FILE")
    step("DELETE", "/ID")
    return times
