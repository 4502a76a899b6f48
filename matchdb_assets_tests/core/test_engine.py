import pytest

from matchdb_assets.core import engine, sessions
from matchdb_assets.core.errors import MatchdbError


@pytest.mark.parametrize("connect", [engine.connect, sessions.fresh_database])
@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("SELECT list(range) FROM range(50_000_000)", "Out of Memory.*memory_limit"),
        ("COPY (SELECT 1) TO '{folder}/absent/rows.csv'", "absent/rows.csv"),
    ],
)
def test_a_lack_of_memory_or_disk_is_a_message(tmp_path, connect, sql, message):
    with pytest.raises(MatchdbError, match=message), connect(1, "20MB", tmp_path) as con:
        con.execute(sql.format(folder=tmp_path)).fetchall()
