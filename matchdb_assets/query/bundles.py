"""A reference's bundle as a folder of named files, for other tools to read."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

from matchdb_assets.core import engine
from matchdb_assets.core.files import written_aside
from matchdb_assets.matching.tables import MATCH_INDEX
from matchdb_assets.query.compiling import write_stamp
from matchdb_assets.references.spec import edition
from matchdb_assets.references.tables import REFERENCE
from matchdb_assets.release.reading import Release
from matchdb_assets.store.ranges import key_ranges

if TYPE_CHECKING:
    import pyarrow as pa

ROWS_AT_ONCE = 500_000


def export_bundle(release: Release, label: str, folder: Path) -> list[Path]:
    """Write the bundle's files, each under its table's name, and the stamp last."""
    from matchdb_assets.references.numbering import write_numbered

    spec = edition(label)
    release.require_installed_normalizer()
    pieces = release.files(REFERENCE.name, label)
    is_in_pieces = not release.is_of_first_format
    # The index is of use to matchdb alone, and holds the other editions' rows as well.
    entries = [
        e for e in release.manifest.files if e.partition == label and e.table != MATCH_INDEX.name
    ]
    stored = {}
    for entry in (e for e in entries if not (is_in_pieces and e.table == REFERENCE.name)):
        has_siblings = sum(other.table == entry.table for other in entries) > 1
        name = f"{entry.table}.{entry.label}" if has_siblings else entry.table
        name = quote(name.removeprefix("side_tables."), safe="")
        stored[folder / f"{name}{Path(entry.name).suffix}"] = release.path(entry)
    (folder / "stamp.json").unlink(missing_ok=True)
    for path, source in stored.items():
        with written_aside(path) as aside:
            shutil.copyfile(source, aside)
    paths = list(stored)
    if is_in_pieces:
        paths.append(folder / "reference.parquet")
        n_rows = sum(entry.rows for entry in release.entries(REFERENCE.name, label))
        write_numbered(paths[-1], _merged(list(pieces.values()), n_rows))
    write_stamp(release, spec, folder, paths)
    return paths


def _merged(pieces: list[Path], n_rows: int) -> Iterator["pa.Table"]:
    from matchdb_assets.references.numbering import in_order

    rows = REFERENCE.input().select(pieces)
    with engine.connect() as con:
        for keys in key_ranges(con, pieces, "ein", n_rows, ROWS_AT_ONCE):
            yield in_order(con, f"FROM ({rows}) WHERE {keys.holds()}")
