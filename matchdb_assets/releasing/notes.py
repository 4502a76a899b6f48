"""Release notes, in Markdown: what `diff` finds against the release before."""

import re
from collections.abc import Iterable, Iterator, Sequence

from matchdb_assets.core.progress import size_text
from matchdb_assets.diffing.report import diff
from matchdb_assets.manifests import Manifest, read_previous
from matchdb_assets.release.privacy import for_the_public
from matchdb_assets.workspace import Workspace


def notes(workspace: Workspace, manifest: Manifest) -> str:
    return "\n".join(_lines(workspace, manifest)) + "\n"


def _lines(workspace: Workspace, manifest: Manifest) -> Iterator[str]:
    previous, manifest = read_previous(workspace, manifest), for_the_public(manifest)
    found = diff(workspace, previous and for_the_public(previous), manifest, is_brief=True)
    files = found.files
    yield f"# matchdb {manifest.build}\n"
    if manifest.is_sample:
        yield "**A sample: its organizations are generated.**\n"
    yield f"{found.summary}\n"
    if found.old:
        n_new, n_all = size_text(files.bytes_changed), size_text(files.bytes)
        yield f"- Since {found.old}, {n_new} of {n_all} is new"
    yield from (f"- Pinned {_as_text(pin)}" for pin in files.pins_added)
    yield from (f"- No longer from {_as_text(pin)}" for pin in files.pins_removed)
    yield from (f"- {name}: {old} became {new}" for name, (old, new) in files.moved.items())
    yield from section(
        "Accepted moves",
        ["Check", "Finding", "Reason"],
        [(c["name"], c["note"], c["accepted"]) for c in manifest.checks if c["accepted"]],
    )
    yield from section(
        "For example",
        ["Change", "EIN", "Name", "Was", "Now"],
        [[each[k] for k in ("change", "ein", "name", "was", "now")] for each in found.examples],
    )
    yield from section(
        "Tables",
        ["Table", "Rows", "Change", "Files changed", "New bytes"],
        [
            (
                table.table,
                f"{table.rows_new:,}",
                f"{table.rows_new - table.rows_old:+,}",
                f"{table.n_files_changed} of {table.n_files}",
                size_text(table.bytes_changed),
            )
            for table in files.tables
        ],
    )


def section(title: str, header: Sequence[str], rows: Sequence[Iterable[object]]) -> Iterator[str]:
    """A heading and a table, if there are rows."""
    if rows:
        yield f"\n## {title}\n"
        yield f"| {' | '.join(header)} |"
        yield "|---" * len(header) + "|"
        yield from (f"| {' | '.join(map(_as_text, row))} |" for row in rows)


def _as_text(value: object) -> str:
    """A value that Markdown shows as it is. An underscore inside a word means nothing there."""
    text = " ".join(str("" if value is None else value).split())
    return re.sub(r"[\\`*\[\]<>|&~$]|\b_|_\b", r"\\\g<0>", text)
