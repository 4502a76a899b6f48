"""Compiling a reference of one's own from a release's tranches."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from matchdb_assets import normalizer
from matchdb_assets.core.engine import (
    Connection,
    final_select,
    keep_join_sides,
    read_parquet,
    script,
    write_parquet,
)
from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.core.files import file_digest, write_text, written_aside
from matchdb_assets.core.formats import write_stamped
from matchdb_assets.references import compiling
from matchdb_assets.references.report import report
from matchdb_assets.references.spec import Spec
from matchdb_assets.references.tables import ADDR_FREQ, NAME_FREQ, REFERENCE, TOKEN_IDF
from matchdb_assets.release.reading import Release, Session
from matchdb_assets.store.compute import ordered, typed
from matchdb_assets.store.ranges import KeyRange, key_ranges
from matchdb_assets.tables.rollups import NAME

if TYPE_CHECKING:
    import pyarrow as pa

STAMP_FORMAT = "matchdb-reference/1"
MAX_ROWS = 20_000_000

ROWS_BY_CLASS = "SELECT variant_class, count(*) FROM numbered WHERE audience <> 'legal' GROUP BY 1"
# Counts over the selected names, each EIN's once, however many addresses it has.
NAME_STATISTICS = {
    "name_eins": "SELECT name_key, count(*) AS n_eins FROM chosen_name GROUP BY 1 ORDER BY 1",
    "token_df": """WITH names AS (SELECT name_key, 0 AS cell, n_eins AS n FROM name_eins)
        SELECT token, n::BIGINT AS n_rows FROM norm_token_counts('names') ORDER BY 1""",
}


def compile_into(
    release: Release, spec: Spec, folder: Path, max_rows: int = MAX_ROWS
) -> dict[str, Any]:
    """Write the reference, its statistics, its report and, last, its stamp. Return the report."""
    import pyarrow as pa

    from matchdb_assets.references.numbering import write_numbered

    release.require_installed_normalizer()
    paths, chosen_names = [folder / "reference.parquet"], list[pa.Table]()
    write_numbered(paths[0], _slices(release, spec, max_rows, chosen_names))
    (folder / "stamp.json").unlink(missing_ok=True)
    with release.connect() as session:
        con = _with_tranches(session, spec, KeyRange())
        normalizer.install(con)
        con.register("chosen_name", pa.concat_tables(chosen_names))
        con.execute(f'CREATE VIEW reference AS SELECT ".ein" AS ein, * FROM {read_parquet(paths)}')
        for table in (NAME_FREQ, TOKEN_IDF, ADDR_FREQ):
            assert isinstance(table.query, Path)
            rows = typed(table, final_select(con, script(table.query)))
            paths.append(_write(con, folder, table.name, ordered(table, rows)))
        paths += [_write(con, folder, name, query) for name, query in NAME_STATISTICS.items()]
        figures = report(con, spec)
    write_text(folder / "report.json", json.dumps(figures, indent=1))
    write_stamp(release, spec, folder, paths)
    return figures | {"build": release.build, "folder": str(folder)}


def _slices(
    release: Release, spec: Spec, max_rows: int, chosen_names: list["pa.Table"]
) -> Iterator["pa.Table"]:
    """The reference's rows, range by range. The keys of its names are added to `chosen_names`."""
    from matchdb_assets.references.numbering import in_order

    names = [e for e in release.entries(NAME.name) if compiling.needs(spec, e.table, e.label)]
    with release.connect() as session:
        paths = [release.path(entry) for entry in names]
        ranges = key_ranges(session.con, paths, "ein", sum(entry.rows for entry in names))
    counts = Counter[str]()
    for keys in ranges:
        with release.connect() as session:
            con = _with_tranches(session, spec, keys)
            rows = typed(REFERENCE, compiling.reference_query(con, spec))
            counts.update(dict(con.execute(ROWS_BY_CLASS).fetchall()))
            if counts.total() <= max_rows:
                chosen_names.append(con.sql("SELECT name_key FROM chosen_name").to_arrow_table())
                yield in_order(con, rows)
    if counts.total() > max_rows:
        by_class = ", ".join(f"{name} {n:,}" for name, n in sorted(counts.items()))
        raise MatchdbError(
            f"This spec gives {counts.total():,} rows ({by_class}), over the limit of "
            f"{max_rows:,}. Set max_names or max_addresses, or raise max_rows."
        )


def _with_tranches(session: Session, spec: Spec, keys: KeyRange) -> Connection:
    keep_join_sides(session.con)
    for table in compiling.NEEDED:
        session.expose_stored(table, lambda e: compiling.needs(spec, e.table, e.label), keys)
    return session.con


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
