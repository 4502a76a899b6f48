"""The pins as assets: each partition lists its pinned files."""

import json
from dataclasses import asdict

from matchdb_assets.core.engine import read_parquet
from matchdb_assets.ledger.applying import chain, partition_of
from matchdb_assets.pins.index import Pin
from matchdb_assets.sources import source_named
from matchdb_assets.sources.reading import MALFORMED
from matchdb_assets.store.checks import offending_rows
from matchdb_assets.store.step import Step
from matchdb_assets.store.table import Verdict

MAX_MALFORMED_SHARE = 0.001
# So that one bad row does not stop a small file.
MAX_MALFORMED_ANYWAY = 3


def _pins(step: Step) -> list[Pin]:
    pins = chain(step.workspace, source_named(str(step.settings["source"])), step.partition)
    return [pin for pin in pins if partition_of(pin) == step.partition]


def list_pins(step: Step) -> None:
    files = [
        {"version": pin.version, "part": pin.part, **asdict(file)}
        for pin in _pins(step)
        for file in pin.files
    ]
    (step.folder / "pins.json").write_text(json.dumps(files), encoding="utf-8")
    step.keep("files", step.folder / "pins.json", rows=len(files))
    step.figures["pinned_bytes"] = sum(file.size for pin in _pins(step) for file in pin.files)


def files_are_present(step: Step) -> Verdict:
    faulty = [
        {"pin": pin.label, "file": file.name}
        for pin in _pins(step)
        for file, path in zip(pin.files, pin.paths(step.workspace).values(), strict=True)
        if not path.exists() or path.stat().st_size != file.size
    ]
    note = "Pin these files again to restore them." if faulty else ""
    return Verdict(not faulty, note, rows=faulty)


def few_rows_are_malformed(step: Step) -> Verdict:
    files = step.files_of(step.table.name)
    newest = max(label for label in files if "/summary/" in label)
    summary = json.loads(step.objects.path(files[newest]).read_bytes())
    n_rows, n_malformed = summary["n_rows"], summary["n_malformed"]
    figures = {"malformed_rows": n_malformed}
    if n_malformed <= max(MAX_MALFORMED_ANYWAY, MAX_MALFORMED_SHARE * n_rows):
        return Verdict(True, figures=figures)
    skipped = step.objects.path(files[newest.replace("/summary/", "/skipped/")])
    shown = offending_rows(
        step.con,
        f"SELECT file, line, detail FROM {read_parquet([skipped])} WHERE rule = '{MALFORMED}'",
    )
    note = (
        f"{n_malformed:,} of {n_rows:,} rows are malformed. If the file is damaged, run "
        f"`matchdb unpin {summary['source']} {summary['version']}` and pin a whole one."
    )
    return Verdict(False, note, figures, shown.rows)
