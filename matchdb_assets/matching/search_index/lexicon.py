"""What search takes from the matcher's way with words."""

import threading
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from matchdb_assets import normalizer
from matchdb_assets.core import engine
from matchdb_assets.matching import words

SLIGHT = frozenset(words.KINDS["form"])
COMPANIONS = frozenset(words.KINDS["companion"])
SAME_WORDS = {pair for one, other in words.SAME_WORDS for pair in ((one, other), (other, one))}
# Each state's name as a name's words would have it, by its code.
STATE_WORDS = {code: " ".join(name) for code, name in words.state_names().items()}

_lock = threading.Lock()


def name_words(names: Sequence[str]) -> list[str]:
    """Each name as the words that the index holds."""
    lines = engine.literal("\n".join(names))
    with _lock:
        rows = _prepared().execute(f"EXECUTE words({lines})").fetchall() if names else []
    return [text for _, text in sorted(rows)]


@cache
def _prepared() -> engine.Connection:
    con = engine.start(1, "1GB", Path())
    words.install(con)
    lines = """(
        SELECT unnest(lines) AS line, generate_subscripts(lines, 1) AS place
        FROM (SELECT string_split($1::VARCHAR, chr(10)) AS lines)
    )"""
    con.execute(f"""
        PREPARE words AS SELECT place, array_to_string(match_words(name_core), ' ')
        FROM ({normalizer.names_sql(lines, "line")})
    """)
    return con
