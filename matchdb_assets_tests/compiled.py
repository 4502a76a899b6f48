"""An edition that is really compiled. `api.compile_reference` would copy its published rows."""

from pathlib import Path

from matchdb_assets.query.compiling import compile_into
from matchdb_assets.references.spec import EDITIONS
from matchdb_assets.release.reading import Release
from matchdb_assets.workspace import Workspace


def compile_afresh(label: str, folder: Path, data: Path) -> dict:
    return compile_into(Release(Workspace(data)), EDITIONS[label], folder, afresh=True)
