"""Looking things up in a release."""

import os
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

from matchdb_assets.query.compiling import MAX_ROWS, compile_into
from matchdb_assets.query.lookup import parse_eins, sections
from matchdb_assets.query.sql import queried
from matchdb_assets.references.spec import Spec, edition
from matchdb_assets.release.log import logged
from matchdb_assets.release.reading import Release
from matchdb_assets.workspace import Folder, Workspace

if TYPE_CHECKING:
    import pyarrow as pa


def sql(query: str, *, data: Folder = None, build: str | None = None) -> "pa.Table":
    """Run a query on the current release, or on `build`."""
    with queried(Release(Workspace(data), build), query) as result:
        return result.to_arrow_table()


def lookup(
    *eins: str | int, as_of: str | date | None = None, people: bool = False, data: Folder = None
) -> dict[str, "pa.Table"]:
    """All that is on record for some EINs, as one table per section: entity, names, addresses..."""
    with Release(Workspace(data)).connect() as session:
        return {
            name: session.con.sql(query).to_arrow_table()
            for name, query in sections(session, parse_eins(eins), as_of, people)
        }


def compile_reference(
    spec: Spec | str,
    folder: str | os.PathLike[str],
    *,
    max_rows: int = MAX_ROWS,
    data: Folder = None,
) -> dict[str, Any]:
    """Compile a spec, or a tier by its label, into `folder`. Return its report."""
    chosen = edition(spec) if isinstance(spec, str) else spec
    release = Release(Workspace(data))
    with logged(release.workspace, "compile") as row:
        row |= {
            "build": release.build,
            "spec_hash": chosen.hash,
            "note": f"{chosen.hash} to {folder}",
        }
        return compile_into(release, chosen, Path(folder), max_rows)
