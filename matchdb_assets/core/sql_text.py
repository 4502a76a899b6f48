"""SQL without its comments and layout."""

from itertools import pairwise

import duckdb


def _pieces(sql: str) -> list[str]:
    """Each token with the space that follows it. A comment is a space."""
    text, found = sql.encode(), duckdb.tokenize(sql)
    ends = pairwise([*(start for start, _ in found), len(text)])
    return [
        " " if kind == duckdb.token_type.comment else text[start:stop].decode()
        for (start, stop), (_, kind) in zip(ends, found, strict=True)
    ]


def sql_tokens(sql: str) -> list[str]:
    return [token for piece in _pieces(sql) if (token := piece.rstrip())]


def on_one_line(sql: str) -> str:
    """The same statement, fit to be nested in another."""
    line = ""
    for piece in _pieces(sql):
        line += piece.rstrip()
        line += " " * (piece[-1].isspace() and not line.endswith(" "))
    return line.strip(" ;")
