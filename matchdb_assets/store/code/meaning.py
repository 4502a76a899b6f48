"""What a function or a data file says, less all that cannot change a result.

Left out are comments, docstrings, layout, type annotations, descriptions of columns, and the
wording of errors and log lines.
"""

import ast
import json
import re
import tomllib
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from matchdb_assets.core.fingerprint import fingerprint
from matchdb_assets.core.sql_text import sql_tokens

Function = ast.FunctionDef | ast.AsyncFunctionDef

_SQL = re.compile(r"[\s(]*(--.*\n\s*)*(SELECT|FROM|WITH|CREATE|INSERT|UPDATE|DELETE|DROP|SET)\s")
_LOGGING = re.compile(r"logger\.\w+")
_PARSERS: dict[str, Callable[[str], object]] = {
    ".sql": sql_tokens,
    ".toml": tomllib.loads,
    ".json": json.loads,
}
_ANNOTATIONS = ("annotation", "returns", "type_params", "type_comment", "kind")
# Calls whose third argument is a description.
_DESCRIBING = ("Column", "supplied")


@dataclass(frozen=True)
class Mention:
    """A dotted name. Where it is a folder, `pattern` matches the files that are read from it."""

    names: tuple[str, ...]
    pattern: str | None = None


@dataclass
class Meaning:
    tokens: list[object] = field(default_factory=list)
    mentions: dict[Mention, None] = field(default_factory=dict)
    attributes: set[str] = field(default_factory=set)
    # By the local name: the module, and what is taken from it.
    imports: dict[str, tuple[str, str | None]] = field(default_factory=dict)
    # What each `raise` hands to its exception, by the exception's name. Most of that is a message.
    raised: dict[Mention, "Meaning"] = field(default_factory=dict)
    digest: str = ""


def text_meaning(text: str) -> object:
    return sql_tokens(text) if _SQL.match(text) else text


def file_meaning(path: Path) -> str:
    return _content_meaning(path.suffix, path.read_bytes())


@cache
def _content_meaning(suffix: str, content: bytes) -> str:
    parse = _PARSERS.get(suffix)
    return fingerprint(repr(parse(content.decode())) if parse else content.hex())


@cache
def definition_meaning(file: str, qualified_name: str) -> Meaning:
    """A function, or a class without its methods. Lambdas of one scope are taken together."""
    return _meaning_of(_definitions(file)[qualified_name])


def _meaning_of(nodes: list[ast.AST]) -> Meaning:
    reader = _Reader()
    reader.read(nodes)
    reader.read_messages_in_use()
    reader.meaning.raised = {name: _meaning_of(calls) for name, calls in reader.raised.items()}
    reader.meaning.digest = fingerprint(reader.meaning.tokens)
    return reader.meaning


@cache
def _definitions(file: str) -> dict[str, list[ast.AST]]:
    found: dict[str, list[ast.AST]] = defaultdict(list)
    waiting: list[tuple[ast.AST, str]] = [(ast.parse(Path(file).read_bytes()), "")]
    while waiting:
        node, scope = waiting.pop()
        if isinstance(node, Function | ast.Lambda | ast.ClassDef):
            found[name := scope + getattr(node, "name", "<lambda>")].append(node)
            scope = name + ("." if isinstance(node, ast.ClassDef) else ".<locals>.")
        waiting += [(child, scope) for child in ast.iter_child_nodes(node)]
    return found


class _Reader:
    def __init__(self) -> None:
        self.meaning = Meaning()
        self.raised: dict[Mention, list[ast.AST]] = defaultdict(list)
        # Text put in a variable counts only if more than an error or a log line uses it.
        self._messages: list[tuple[str, ast.expr]] = []

    def read(self, node: object) -> None:
        add = self.meaning.tokens.append
        match node:
            case None | [] | ast.Expr(ast.Constant()) | ast.expr_context():
                pass
            case ast.Expr(ast.Call(callee)) if _LOGGING.fullmatch(".".join(_dotted(callee))):
                pass
            case list():
                for each in node:
                    self.read(each)
                add("]")
            case ast.Assign([ast.Name("advice")]) | ast.keyword("advice"):
                pass
            case ast.Raise(ast.Call(callee) as call):
                self.raised[Mention(_dotted(callee) or ("",))].append(call)
                add(("raise", _dotted(callee)))
            case ast.Assert(test):
                self.read(["assert", test])
            case ast.Assign([ast.Name(name)], ast.Constant(str()) | ast.JoinedStr() as text):
                add(("=", name))
                self._messages.append((name, text))
            case ast.FunctionDef(_, arguments, body, decorators) if not self.meaning.tokens:
                self.read([arguments, decorators, body])  # Its own name is its callers' concern.
            case ast.ClassDef(_, bases, keywords, body, decorators):
                fields = [each for each in body if not isinstance(each, Function)]
                self.read([bases, keywords, decorators])
                for each in fields:
                    self.read([each.targets, each.value] if isinstance(each, ast.Assign) else each)
            case ast.Import(aliases) | ast.ImportFrom(_, aliases):
                module = getattr(node, "module", None)
                for alias in aliases:
                    origin = (module, alias.name) if module else (alias.name, None)
                    self.meaning.imports[alias.asname or alias.name] = origin
            case ast.Constant(value):
                add(text_meaning(value) if isinstance(value, str) else repr(value))
            case ast.JoinedStr(parts):
                add(text_meaning(_template(node, "{}")))
                self.read([part for part in parts if isinstance(part, ast.FormattedValue)])
            case ast.Call(ast.Name(name) as callee, [first, second, _]) if name in _DESCRIBING:
                self.read([callee, first, second, node.keywords])
            case ast.Call(callee, [ast.Name("__file__"), file]):
                self._mention(Mention(("__file__",), _template(file, "*")))
                self.read([callee, file])
            case ast.BinOp(op=ast.Div()) if (parts := _path_parts(node)) and _dotted(parts[0]):
                pattern = "/".join(_template(part, "*") for part in parts[1:])
                self._mention(Mention(_dotted(parts[0]), pattern))
                self.read(["/", *parts[1:]])
            case ast.Name() | ast.Attribute() if names := _dotted(node):
                self._mention(Mention(names))
            case ast.AST():
                add(type(node).__name__)
                self.meaning.attributes |= {node.attr} if isinstance(node, ast.Attribute) else set()
                for name, value in ast.iter_fields(node):
                    if name not in _ANNOTATIONS and value not in (None, []):
                        add(name)
                        self.read(value)
            case _:
                add(node)

    def read_messages_in_use(self) -> None:
        """Last first, since a text may be part of a later one."""
        for name, text in reversed(self._messages):
            if any(mention.names[0] == name for mention in self.meaning.mentions):
                self.read([name, text])

    def _mention(self, mention: Mention) -> None:
        self.meaning.tokens.append(mention.names)
        self.meaning.mentions[mention] = None
        # A task's own members are the store's code, and some are named as a table's fields are.
        self.meaning.attributes.update(mention.names[1 + (mention.names[0] == "task") :])


def _dotted(node: ast.AST) -> tuple[str, ...]:
    if isinstance(node, ast.Attribute) and (start := _dotted(node.value)):
        return (*start, node.attr)
    return (node.id,) if isinstance(node, ast.Name) else ()


def _path_parts(node: ast.expr) -> list[ast.expr]:
    is_joined = isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div)
    return [*_path_parts(node.left), node.right] if is_joined else [node]  # type: ignore[attr-defined]


def _template(node: ast.expr, gap: str) -> str:
    """A text, with `gap` for each part that is known only when it runs."""
    if isinstance(node, ast.JoinedStr):
        return "".join(_template(part, gap) for part in node.values)
    return str(node.value) if isinstance(node, ast.Constant) else gap
