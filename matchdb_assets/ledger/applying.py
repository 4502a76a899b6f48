"""Applying a partition's pins to the ledger."""

import json
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from matchdb_assets.core.engine import (
    Connection,
    literal,
    read_parquet,
    records,
    scalar,
    write_parquet,
)
from matchdb_assets.core.fingerprint import fingerprint
from matchdb_assets.ledger import digests
from matchdb_assets.ledger.fold import ChainedPin, log_entry
from matchdb_assets.ledger.log import log_name
from matchdb_assets.pins.index import Pin, applied_pins
from matchdb_assets.pins.stored_files import opened
from matchdb_assets.sources import reading
from matchdb_assets.sources.source import Source
from matchdb_assets.store.objects import Files, origin_of
from matchdb_assets.store.task import Task
from matchdb_assets.workspace import Workspace

# For each column of a pin's files, the rows that have a value.
FILLED = "SELECT count(nullif(COLUMNS(* EXCLUDE (file)), '')) FROM raw"


def partition_of(pin: Pin) -> str:
    return pin.part or pin.version


def chain(workspace: Workspace, source: Source, partition: str) -> list[Pin]:
    """The pins whose fold ends in this partition: a part's versions, or the versions so far."""
    pins = applied_pins(workspace, source)
    if source.has_parts:
        return [pin for pin in pins if pin.part == partition]
    return pins[: [pin.version for pin in pins].index(partition) + 1]


def apply_pins(source: Source, task: Task) -> None:
    """Write one log entry per pin. A year keeps the entries of the versions it already had."""
    pins = chain(task.workspace, source, task.partition)
    chained_pins = [
        ChainedPin(source, pin.version, pin.part, n, has_older_files=bool(pin.posting.behind))
        for n, pin in enumerate(pins, 1)
    ]
    earlier = {} if source.has_parts else task.files_of("earlier")
    earlier = {origin_of(path).label: blob for path, blob in earlier.items()}
    for n, pin in enumerate(pins):
        if partition_of(pin) != task.partition:
            continue
        entry = fingerprint([each.identity for each in pins[: n + 1]])
        entry = f"{n + 1:03}-{entry[:12]}"
        had = task.previous.files if task.previous and source.has_parts else {}
        written = {label: blob for label, blob in had.items() if label.endswith(entry)}
        if not written:
            last = chained_pins[n - 1] if n else None
            files = _apply(task, pin, chained_pins[n], last, earlier | task.files)
            written = {f"{name}/{entry}": blob for name, blob in files.items()}
        task.files |= written
        summary = json.loads(task.objects.path(written[f"summary/{entry}"]).read_bytes())
        task.figures = {name: n for name, n in summary.items() if name.startswith("n_")}


def _apply(task: Task, pin: Pin, chained: ChainedPin, last: ChainedPin | None, log: Files) -> Files:
    source, files, skipped = chained.source, Files(), []
    with (
        opened(task.workspace, pin) as paths,
        task.workspace.connect() as con,
        tempfile.TemporaryDirectory(dir=task.folder) as folder,
    ):
        unpacked = reading.unpack(con, source, paths, Path(folder))
        for carried in source.with_carried[1:]:
            if carried not in unpacked and not last:
                continue
            with task.workspace.connect() as other:
                reading.parse(other, carried, unpacked.get(carried, {}), task.folder, None)
                files |= _entries(task, other, replace(chained, carried=carried), last, log)
                write_parquet(other, "FROM skipped", path := Path(folder) / carried.name)
                skipped.append(f"FROM {read_parquet([path])}")
        year = pin.part if source.is_by_year else None
        _bind_history(task, con, pin, last, log)
        n_rows = reading.parse(con, source, unpacked[source], task.folder, year)
        skips = dict(con.execute("SELECT rule, count(*) FROM skipped GROUP BY rule").fetchall())
        if skips or skipped:
            origin = f"{literal(source.name)} AS source, {literal(chained.id)} AS release_id"
            rows = " UNION ALL ".join(["FROM skipped", *skipped])
            files["skipped"] = task.objects.write(
                con, f"SELECT {origin}, * FROM ({rows}) ORDER BY ALL"
            )
        summary = {
            "release_id": chained.id,
            "source": source.name,
            "tag": source.tag.name,
            "kind": source.kind,
            "version": pin.version,
            "part": pin.part,
            "vintage": chained.vintage,
            "seq": chained.seq,
            "md5": pin.md5,
            "n_rows": n_rows,
            "n_skipped": sum(skips.values()),
            "n_malformed": sum(skips.get(rule, 0) for rule in (reading.MALFORMED, *source.damage)),
            "filled": records(con, FILLED)[0],
            "commonest": reading.commonest_values(con),
            "by_state": scalar(con, "SELECT getvariable('by_state')"),
        }
        if source.is_local:
            moves = digests.moves(con, _logged(task, log, digests.LABEL))
            files[digests.LABEL] = task.objects.write(con, moves)
        only = digests.keep_changed(con) if source.is_local and last else None
        files |= _entries(task, con, chained, last, log, only)
        summary |= _changes(con, task.objects.path(files[source.facts[0].name]))
    (task.folder / "summary.json").write_text(json.dumps(summary), encoding="utf-8")
    files = {name: blob for name, blob in files.items() if blob.rows}
    return files | {"summary": task.objects.keep(task.folder / "summary.json")}


def _bind_history(
    task: Task, con: Connection, pin: Pin, last: ChainedPin | None, log: Files
) -> None:
    """Tell the parser the files that are `behind`, and the last pin's rows in each state."""
    maps: dict[str, Any] = {"behind": pin.posting.behind or None}
    if last:
        summary = log[max(label for label in log if label.startswith("summary/"))]
        maps["by_state_before"] = json.loads(task.objects.path(summary).read_bytes())["by_state"]
    for name, pairs in maps.items():
        if pairs is not None:
            con.execute(f"SET VARIABLE {name} = map(?, ?)", [[*pairs], [*pairs.values()]])


def _entries(
    task: Task,
    con: Connection,
    chained: ChainedPin,
    last: ChainedPin | None,
    log: Files,
    only: str | None = None,
) -> Files:
    """What the parser's views add to the log of each fact."""
    files = {}
    for fact in chained.stating.facts:
        name = log_name(fact, chained.carried)
        paths = _logged(task, log, name)
        files[name] = task.objects.write(con, log_entry(con, fact, chained, last, paths, only))
    return files


def _logged(task: Task, log: Files, name: str) -> list[Path]:
    return [task.objects.path(blob) for label, blob in log.items() if label.startswith(f"{name}/")]


def _changes(con: Connection, entry: Path) -> dict[str, int]:
    """How many rows of the source's main fact are new, and how many have ended."""
    [(n_new, n_ended)] = con.execute(f"""
        SELECT count(*) - count(replaces_row), count(closed_in)
        FROM {read_parquet([entry])}
    """).fetchall()
    return {"n_new": n_new, "n_ended": n_ended}
