"""The real command, on a port of loopback."""

import os
import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import requests


def eventually(condition):
    for _ in range(2400):
        if condition():
            return
        time.sleep(0.05)
    raise AssertionError("It never came about.")


class Server(requests.Session):
    """A client whose paths are the server's."""

    def __init__(self, address, token=None):
        super().__init__()
        self.address, self.token, self.trust_env = address, token, False
        if token:
            self.headers["Authorization"] = f"Bearer {token}"

    def page(self, path):
        """The address of a page, for a browser that has not been here before."""
        page = self.address + path.removeprefix("/api")
        return f"{page}{'&' if '?' in path else '?'}token={self.token}" if self.token else page

    def request(self, method, url, **options):
        return super().request(method, self.address + url, timeout=120, **options)

    def answer(self, method, url, **options):
        response = self.request(method, url, **options)
        assert response.ok, response.text
        return response.json()

    def upload(self, text, name="list.csv"):
        content = text.encode() if isinstance(text, str) else text
        return self.answer("POST", "/api/lists", params={"name": name}, data=content)

    def start_matching(self, about):
        self.answer("POST", path := f"/api/lists/{about['id']}/match", json=about)
        return path.removesuffix("/match")

    def wait_for(self, path):
        eventually(lambda: self.answer("GET", path)["stage"] != "matching")
        about = self.answer("GET", path)
        assert (about["stage"], about["problem"]) == ("matched", None)
        return path

    def matched(self, text):
        """Upload and match a list. Returns its path."""
        return self.wait_for(self.start_matching(self.upload(text)))

    def output(self, path):
        file = self.answer("POST", f"{path}/output")["file"]
        return self.get(f"{path}/output/{file}").content

    def delete_lists(self):
        for about in self.answer("GET", "/api/lists"):
            assert self.delete(f"/api/lists/{about['id']}").ok


@contextmanager
def serving(data, *options, port=0):
    command = [Path(sys.executable).with_name("matchdb"), "serve", "--port", str(port), *options]
    environment = os.environ | {"XDG_STATE_HOME": str(data.parent / "state")}
    process = subprocess.Popen(
        [*command, "--data", data], stderr=subprocess.PIPE, text=True, env=environment
    )
    try:
        line = next((each for each in process.stderr if not each.startswith("Building")), "")
        found = re.match(r"Serving (\S+)", line)
        assert found, line
        with Server(found[1], process.stderr.readline().strip().partition("?token=")[2]) as server:
            server.process = process
            yield server
    finally:
        process.send_signal(signal.SIGINT)
        log = process.communicate(timeout=60)[1]
    assert (process.returncode, "Traceback" in log) == (0, False), log
