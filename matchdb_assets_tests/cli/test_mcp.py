"""`matchdb mcp` as a subprocess, asked by the SDK's own client."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from types import SimpleNamespace

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from matchdb_assets import api
from matchdb_assets.workspace import Workspace
from matchdb_assets_tests.diligence import world

MAIN = "from matchdb_assets.cli import main; main()"
PANTRY = "03-0100100"


@contextmanager
def assistant(data):
    arguments = ["-c", MAIN, "mcp", "--data", str(data)]
    command = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(command, read_timeout_seconds=120)) as client,
    ):

        def text(tool, arguments, is_error):
            result = portal.call(client.call_tool, tool, arguments)
            assert result.is_error == is_error, result.content
            assert not any(clutter in result.content[0].text for clutter in (":null", '"EIN-'))
            return result.content[0].text

        yield SimpleNamespace(
            tools=portal.call(client.list_tools).tools,
            ask=lambda tool, **arguments: json.loads(text(tool, arguments, False)),
            refusal=lambda tool, **arguments: text(tool, arguments, True),
        )


def files_in(folder):
    """Any reader of a copied workspace renews the seals, which spare hashing a file again."""
    files = (path for path in folder.rglob("*") if path.parent.name != "seals")
    return {path: path.stat().st_mtime_ns for path in files}


def test_it_starts_on_nothing_answers_without_writing_and_follows_releases(payable, tmp_path):
    with assistant(data := tmp_path / "data") as server:
        assert [t.name for t in server.tools] == ["search", "match", "check", "lookup", "funders"]
        assert all(tool.annotations.read_only_hint for tool in server.tools)
        assert "Run `matchdb setup`" in server.refusal("search", text="pantry")
        assert not data.exists()

        before = files_in(shutil.copytree(payable.data, data))
        found = server.ask("search", text="granite city pan")
        assert found["hits"][0]["ein"] == PANTRY
        assert found["release"]["build"] == payable.first
        assert "for VT" in found["release"]["covers"]
        assert "warning" not in found["release"]
        assert found["not_checked"] == ["Business Master File of other states", "sanctions list"]
        weak = server.ask("search", text="granite quarry museum")
        assert weak["hits"][0]["weak"] and "weak" in weak["note"]

        names = ["Granite City Pantry", "Twin Oaks Choral Society", "Saint Zeno Church"]
        [bare] = server.ask("match", organizations=["03-0100100"])["results"]
        assert (bare["tier"], bare["legal_name"]) == ("YES", "GRANITE CITY PANTRY")
        yes, maybe, no = server.ask("match", organizations=world.payees(*names))["results"]
        assert (yes["tier"], yes["ein"], yes["exempt_status"]) == ("YES", PANTRY, "exempt")
        assert (maybe["tier"], no["tier"]) == ("MAYBE", "NO")
        assert len(maybe["candidates"]) > 1
        assert not {"ein", "exempt_status"} & {*maybe, *no}

        asked = [{"ein": PANTRY}, "Sugar Maple Fiddlers", *world.payees("Meadowlark Relief")]
        checked = server.ask("check", organizations=asked, grantor="donor")
        paid, revoked, alike = checked["results"]
        assert (paid["decision"], revoked["decision"]) == ("pay", "stop")
        assert "ZARVANE" in alike["sanction"].upper()
        assert "sanctions list" in checked["lists_checked"].keys() - checked["not_checked"]

        assert server.ask("lookup", ein=30000107)["Status"].startswith("Revoked on 2019-05-15")

        for tool, arguments, advice in [
            ("lookup", {"ein": "12-34"}, "nine digits"),
            ("lookup", {"ein": "14-0000106"}, "states other than VT"),
            ("search", {"text": " "}, "Give a name"),
            ("match", {"organizations": [{"ein": "12-34"}]}, "nine digits"),
            ("match", {"organizations": ["Zoo"] * 21}, "1 to 20"),
            ("check", {"organizations": ["Zoo"], "grantor": "me"}, "foundation, fund, donor"),
            ("funders", {"state": "VT"}, "--returns"),
        ]:
            assert advice in server.refusal(tool, **arguments)
        assert files_in(data) == before

        second = world.second_month(Workspace(data))
        gone = server.ask("lookup", ein=world.EINS["OTTER CREEK QUILTERS"])
        assert gone["release"]["build"] == second
        assert gone["Status"].startswith("No longer listed")


def test_it_finds_funders_and_says_that_a_sample_is_one(full_sample):
    query = "SELECT mode(state) FROM profile"
    [state] = api.sql(query, data=full_sample.root)[0].to_pylist()
    expected = api.funders(state=state, limit=2, data=full_sample.root)
    with assistant(full_sample.root) as server:
        found = server.ask("funders", state=state, limit=2)
        funder = server.ask("lookup", ein=found["funders"][0]["ein"])
    assert found["n_funders"] == expected.total
    assert [f"EIN-{each['ein']}" for each in found["funders"]] == [f.ein for f in expected.funders]
    assert "generated sample" in found["release"]["warning"]
    assert 0 < len(funder["grantees"]) <= 6


def test_without_the_extra_only_this_command_is_refused():
    hidden = f"import sys; sys.modules['mcp'] = None; {MAIN}"
    result = subprocess.run([sys.executable, "-c", hidden, "mcp"], capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (1, "")
    assert 'pip install ".[mcp]"' in result.stderr
