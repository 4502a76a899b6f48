import signal
import threading

import pytest

from matchdb_assets.core import engine
from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.workspace import Workspace

TOO_LARGE = "SELECT list(range) FROM range(50_000_000)"


@pytest.fixture
def cramped(workspace):
    settings = workspace.config_path.read_text(encoding="utf-8")
    limited = settings.replace('# memory_limit = "3GB"', 'memory_limit = "20MB"')
    workspace.config_path.write_text(limited, encoding="utf-8")
    return Workspace(workspace.root)


def test_a_lack_of_memory_is_a_message():
    with pytest.raises(MatchdbError, match="Out of Memory"), engine.connect(1, "20MB") as con:
        con.execute(TOO_LARGE).fetchall()


def test_in_a_workspace_it_names_the_setting_to_raise(cramped):
    advice = "Out of Memory.*matchdb.toml, raise memory_limit, now 20MB"
    with pytest.raises(MatchdbError, match=advice), cramped.connect() as con:
        con.execute(TOO_LARGE).fetchall()


def test_a_file_that_cannot_be_written_is_a_message(workspace, tmp_path):
    target = engine.literal(tmp_path / "absent" / "rows.csv")
    for connect in (engine.connect, workspace.connect):
        with pytest.raises(MatchdbError, match=r"absent/rows\.csv"), connect() as con:
            con.execute(f"COPY (SELECT 1) TO {target}")


def test_a_ctrl_c_during_a_query_is_a_ctrl_c():
    with pytest.raises(KeyboardInterrupt), engine.connect() as con:
        threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
        con.execute("SELECT sum(hash(range)) FROM range(1e9::BIGINT)").fetchall()
