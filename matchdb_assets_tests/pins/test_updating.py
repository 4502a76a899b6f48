import os
import threading
from datetime import UTC, datetime
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from matchdb_assets import api
from matchdb_assets.pins.index import read_index
from matchdb_assets_tests.builders import write_bmf
from matchdb_assets_tests.remote.servers import without_pauses


class Flaky(SimpleHTTPRequestHandler):
    def do_GET(self):
        fault = self.server.faults.pop(0) if self.server.faults else None
        if fault == "drop":
            self.send_response(200)
            self.send_header("Content-Length", "9999")
            self.end_headers()
            self.wfile.write(b"EIN,NA")
        elif fault == "busy":
            self.send_response(429)
            self.send_header("Retry-After", "7")
            self.end_headers()
        elif fault:
            self.send_error(fault)
        else:
            super().do_GET()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def upstream(workspace, tmp_path, monkeypatch):
    """The IRS on loopback, with a function that publishes a month."""
    without_pauses(monkeypatch, 2)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Flaky, directory=tmp_path)) as server:

        def publish(month, name, day=12):
            for n in range(1, 5):
                path = tmp_path / f"www.irs.gov/pub/irs-soi/eo{n}.csv"
                write_bmf(path, [{"EIN": f"10000000{n}", "NAME": name}])
                os.utime(path, (datetime(2026, month, day, tzinfo=UTC).timestamp(),) * 2)

        server.faults, server.publish = [], publish
        settings = workspace.config_path.read_text().replace("# irs_bmf", "irs_bmf")
        workspace.config_path.write_text(
            f'mirror = "http://127.0.0.1:{server.server_port}"\n{settings}'
        )
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def update(workspace, **options):
    [result] = api.update(data=workspace.root, **options)
    return result.version, result.status


def test_update_pins_only_what_has_moved(workspace, upstream):
    upstream.publish(3, "A")
    assert update(workspace, check=True) == ("2026-03", "moved")
    assert update(workspace) == ("2026-03", "pinned")
    assert update(workspace) == ("2026-03", "current")
    upstream.publish(3, "A", day=20)
    assert update(workspace) == ("2026-03", "unchanged")
    assert update(workspace) == ("2026-03", "current")
    upstream.publish(3, "B", day=21)
    assert update(workspace) == ("2026-03+2", "pinned")
    upstream.publish(4, "C")
    assert update(workspace) == ("2026-04", "pinned")
    assert read_index(workspace, "irs_bmf").pins[-1].files[0].modified.startswith("2026-04-12")


def test_a_source_that_is_enabled_again_gets_its_version_back(workspace, upstream):
    upstream.publish(3, "A")
    update(workspace)
    workspace.record_version("irs_bmf", "")
    assert update(workspace) == ("2026-03", "unchanged")
    assert workspace.config.sources == {"irs_bmf": "2026-03"}


def test_a_time_that_is_no_date_is_taken_for_none(workspace, upstream, monkeypatch):
    monkeypatch.setattr(Flaky, "date_time_string", lambda *_: "0")
    upstream.publish(3, "A")
    assert update(workspace)[1] == "pinned"
    assert read_index(workspace, "irs_bmf").pins[-1].files[0].modified is None


@pytest.mark.parametrize(
    "at_head",
    [{"ETag": None}, {"ETag": 'W/"1"'}, {"Content-Length": "0"}],
)
def test_a_head_that_says_less_than_the_get_is_no_move(workspace, upstream, monkeypatch, at_head):
    def send_header(self, name, value):
        for key, text in {name: value, **({"ETag": '"1"'} if name == "Date" else {})}.items():
            if text := at_head.get(key, text) if self.command == "HEAD" else text:
                SimpleHTTPRequestHandler.send_header(self, key, text)

    monkeypatch.setattr(Flaky, "send_header", send_header)
    upstream.publish(3, "A")
    update(workspace)
    assert update(workspace) == ("2026-03", "current")


def test_a_500_and_a_dropped_connection_are_tried_again(workspace, upstream):
    upstream.publish(3, "A")
    upstream.faults += [500, "drop"]
    assert update(workspace) == ("2026-03", "pinned")


def test_an_upstream_that_keeps_failing_is_reported_and_pins_nothing(workspace, upstream):
    upstream.publish(3, "A")
    upstream.faults += [503] * 3
    [result] = api.update(data=workspace.root)
    assert result.status == "failed"
    assert "eo1.csv" in result.error
    assert read_index(workspace, "irs_bmf").pins == ()


def test_a_server_that_asks_for_a_pause_gets_it(workspace, upstream, monkeypatch):
    monkeypatch.setattr("urllib3.util.retry.time.sleep", (pauses := []).append)
    upstream.publish(3, "A")
    upstream.faults += ["busy"]
    assert (update(workspace), pauses) == (("2026-03", "pinned"), [7])
