"""Time `matchdb serve` on a workspace, from clients on the same machine.

python -m benchmarks.serve --data WORKSPACE

Each request asks about another organization of the release, so no cache could answer it.
"""

import http.client
import json
import random
import re
import secrets
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from urllib.parse import urlencode

import click
import psutil

from matchdb_assets import api
from matchdb_assets.serve.lookups import LOOKUPS_BEFORE_PREPARING

# A method, a path and a body.
Request = tuple[str, str, object]
TOKEN = secrets.token_hex()
HEADERS = {"Content-Type": "application/json", "Authorization": f"Bearer {TOKEN}"}
CLIENTS = 16
N_READINGS = 10
N_UNTIMED = 20
ORGANIZATIONS = """
    SELECT ein, name, street, city, state FROM profile WHERE name IS NOT NULL
    ORDER BY md5(ein) LIMIT {n}
"""


class Questions:
    """Requests as people make them: a name with a word dropped or a slip, or half typed."""

    def __init__(self, data: Path, n: int) -> None:
        self._rows = cycle(api.sql(ORGANIZATIONS.format(n=n), data=data).to_pylist())
        self._chance = random.Random(0)

    def record(self) -> dict[str, str]:
        row = next(self._rows)
        name, slip = row["name"].title(), self._chance.randrange(len(row["name"]))
        name = self._chance.choice([name, name.rsplit(" ", 1)[0], name[:slip] + name[slip + 1 :]])
        fields = self._chance.choice([("city", "state"), ("street", "city", "state"), ()])
        return {"name": name, **{field: row[field] for field in fields}}

    def one(self) -> Request:
        return "POST", "/api/match", self.record()

    def ten(self) -> Request:
        return "POST", "/api/match", [self.record() for _ in range(10)]

    def search(self) -> Request:
        typed = next(self._rows)["name"][: self._chance.randint(3, 25)]
        return "GET", f"/api/search?{urlencode({'q': typed.lower()})}", None

    def organization(self) -> Request:
        return "GET", f"/api/organizations/{next(self._rows)['ein']}", None


def ask(port: int, requests: list[Request]) -> list[float]:
    """One client on one connection. Returns each request's milliseconds."""
    connection, times = http.client.HTTPConnection("127.0.0.1", port, timeout=120), []
    for method, path, body in requests:
        start = time.perf_counter()
        content = body and json.dumps(body).encode()
        connection.request(method, path, content, HEADERS)
        response = connection.getresponse()
        answer = response.read()
        times.append(1000 * (time.perf_counter() - start))
        if response.status != 200:
            raise SystemExit(f"{path} gave {response.status}: {answer[:300]!r}")
    connection.close()
    return times


def ask_together(port: int, requests: list[Request]) -> float:
    """Returns the requests answered per second."""
    start = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as pool:
        list(pool.map(lambda n: ask(port, requests[n::CLIENTS]), range(CLIENTS)))
    return len(requests) / (time.perf_counter() - start)


@contextmanager
def served(data: Path) -> Iterator[tuple[psutil.Process, int]]:
    command = [Path(sys.executable).with_name("matchdb"), "serve", "--port", "0", "--data", data]
    server = psutil.Popen([*command, "--token", TOKEN], stderr=subprocess.PIPE, text=True)
    try:
        if not (found := re.match(r"Serving .*:(\d+)", line := server.stderr.readline())):
            raise SystemExit(line + server.stderr.read())
        yield server, int(found[1])
    finally:
        server.terminate()
        server.wait()


def wait_until_idle(server: psutil.Process) -> None:
    while server.cpu_percent(interval=0.5) > 5:
        pass


@click.command()
@click.option("--data", required=True, type=Path, help="A workspace with a release.")
@click.option("--samples", default=300, show_default=True, help="Requests behind each median.")
@click.option("--requests", default=50_000, show_default=True, help="For the test of memory.")
def main(data: Path, samples: int, requests: int) -> None:
    questions = Questions(data, 25 * samples + requests)
    api.open_release(data, families=True)
    [size] = api.sql("SELECT count(*) AS n FROM entity", data=data).to_pylist()
    click.echo(f"{size['n']:,} EINs, {psutil.cpu_count()} cores")
    start = time.perf_counter()
    with served(data) as (server, port):

        def cpu() -> float:
            return sum(server.cpu_times()[:2])

        ask(port, [("GET", "/healthz", None), questions.one()])
        click.echo(f"Ready, and one match answered: {time.perf_counter() - start:.1f} s")

        def row(name: str, kind: Callable[[], Request], n: int = samples) -> None:
            ask(port, [kind() for _ in range(N_UNTIMED)])
            before = cpu()
            times = ask(port, [kind() for _ in range(n)])
            slow, spent = statistics.quantiles(times, n=20)[-1], 1000 * (cpu() - before) / n
            click.echo(f"{name:<30}{statistics.median(times):8.1f}{slow:8.1f}{spent:8.1f}")

        wait_until_idle(server)
        click.echo(f"Idle, with the facts in memory: {time.perf_counter() - start:.1f} s")
        click.echo(f"{'ms, from one client':<30}{'median':>8}{'95th':>8}{'CPU':>8}")
        row("one match", questions.one)
        row("ten matches", questions.ten)
        row("a search", questions.search)
        row(
            "one of the first organizations",
            questions.organization,
            LOOKUPS_BEFORE_PREPARING - N_UNTIMED,
        )
        start = time.perf_counter()
        wait_until_idle(server)
        preparing = time.perf_counter() - start
        row("an organization", questions.organization)
        click.echo(f"Between the last two, it prepared every organization in {preparing:.0f} s")

        singles, before = [questions.one() for _ in range(10 * samples)], cpu()
        rate, spent = ask_together(port, singles), 1000 * (cpu() - before) / len(singles)
        click.echo(f"Single matches from {CLIENTS} clients: {rate:.0f}/s, {spent:.1f} CPU ms each")

        mix = cycle([*[questions.one] * 15, *[questions.search] * 4, questions.organization])
        readings = []
        for _ in range(N_READINGS):
            ask_together(port, [kind() for kind in islice(mix, requests // N_READINGS)])
            readings.append(f"{server.memory_info().rss / 10**6:,.0f}")
        click.echo(f"MB after each tenth of {requests:,} mixed requests: {' '.join(readings)}")


if __name__ == "__main__":
    main()
