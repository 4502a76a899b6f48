"""A reference's bundle as a folder of named files, for other tools to read."""

import shutil
from pathlib import Path
from urllib.parse import quote

from matchdb_assets.client.compiling import write_stamp
from matchdb_assets.client.reading import Release
from matchdb_assets.core.files import written_aside
from matchdb_assets.references.spec import tier


def export_bundle(release: Release, label: str, folder: Path) -> list[Path]:
    """Copy the bundle's files, each under its table's name, and write the stamp last."""
    spec = tier(label)
    release.require_installed_normalizer()
    entries = [entry for entry in release.manifest.files if entry.partition == label]
    stored = {}
    for entry in entries:
        has_siblings = sum(other.table == entry.table for other in entries) > 1
        name = f"{entry.table}.{entry.label}" if has_siblings else entry.table
        name = quote(name.removeprefix("side_tables."), safe="")
        stored[folder / f"{name}{Path(entry.name).suffix}"] = release.path(entry)
    (folder / "stamp.json").unlink(missing_ok=True)
    for path, source in stored.items():
        with written_aside(path) as aside:
            shutil.copyfile(source, aside)
    write_stamp(release, spec, folder, list(stored))
    return list(stored)
