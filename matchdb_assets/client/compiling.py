"""Compiling a reference of one's own from a release's tranches."""

import json
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from matchdb_assets.client.reading import Release
from matchdb_assets.core.engine import (
    Connection,
    final_select,
    read_parquet,
    script,
    write_parquet,
)
from matchdb_assets.core.files import file_digest, write_text, written_aside
from matchdb_assets.core.formats import write_stamped
from matchdb_assets.references import compiling
from matchdb_assets.references.report import report
from matchdb_assets.references.spec import Spec
from matchdb_assets.references.tables import ADDR_FREQ, NAME_FREQ, REFERENCE, TOKEN_IDF
from matchdb_assets.store.compute import ordered, typed

STAMP_FORMAT = "matchdb-reference/1"

# Counts over the selected names, each EIN's once, however many addresses it has.
NAME_STATISTICS = {
    "name_eins": "SELECT name_key, count(*) AS n_eins FROM chosen_name GROUP BY 1 ORDER BY 1",
    "token_df": """SELECT token, count(*) AS n_rows
        FROM (SELECT unnest(norm_tokens(name_key)) AS token FROM chosen_name)
        GROUP BY 1 ORDER BY 1""",
}


def compile_into(
    release: Release, spec: Spec, folder: Path, max_rows: int = compiling.MAX_ROWS
) -> dict[str, Any]:
    """Write the reference, its statistics, its report and, last, its stamp. Return the report."""
    release.require_installed_normalizer()
    with release.connect() as session:
        con = session.con
        for table in compiling.NEEDED:
            session.expose_stored(table, lambda e: compiling.needs(spec, e.table, e.label))
        rows = compiling.reference_query(con, spec, max_rows)
        (folder / "stamp.json").unlink(missing_ok=True)
        paths = [_write(con, folder, "reference", ordered(REFERENCE, typed(REFERENCE, rows)))]
        for table in (NAME_FREQ, TOKEN_IDF, ADDR_FREQ):
            assert isinstance(table.query, Path)
            rows = typed(table, final_select(con, script(table.query)))
            paths.append(_write(con, folder, table.name, ordered(table, rows)))
        paths += [_write(con, folder, name, query) for name, query in NAME_STATISTICS.items()]
        figures = report(con, spec)
    write_text(folder / "report.json", json.dumps(figures, indent=1))
    write_stamp(release, spec, folder, paths)
    return figures | {"build": release.build, "folder": str(folder)}


def write_stamp(release: Release, spec: Spec, folder: Path, paths: list[Path]) -> None:
    stamp = {
        "spec": asdict(spec),
        "spec_hash": spec.hash,
        "build": release.build,
        "is_sample": release.manifest.is_sample,
        "signatures": release.manifest.signatures,
        "compiled_at": datetime.now(UTC).isoformat(timespec="seconds"),
        "files": {path.name: file_digest(path) for path in paths},
    }
    write_stamped(folder / "stamp.json", STAMP_FORMAT, stamp)


def _write(con: Connection, folder: Path, name: str, query: str) -> Path:
    """Write a table, and make it a view for those that follow."""
    path = folder / f"{name}.parquet"
    with written_aside(path) as aside:
        write_parquet(con, query, aside)
    con.execute(f"CREATE VIEW {name} AS FROM {read_parquet([path])}")
    return path
