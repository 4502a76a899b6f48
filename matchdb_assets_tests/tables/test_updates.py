"""However the pins came to be as they are, the database is that of a clean build."""

import shutil

from matchdb_assets import api, sample
from matchdb_assets.core.discovery import declared_in
from matchdb_assets.store.table import Table
from matchdb_assets.workspace import Workspace
from matchdb_assets_tests.builders import build_tables
from matchdb_assets_tests.sources.files import use_mirror

TABLES = list(declared_in("matchdb_assets.tables", Table))
WHOLE_FILES = ["irs_bmf", "bmf_unified", "e_postcard", "revocations"]
BY_YEAR = ["efile_header", "schedi"]


def test_new_versions_withdrawn_pins_and_disabled_sources(workspace, tmp_path):
    upstream = tmp_path / "upstream"
    use_mirror(workspace, upstream)
    versions = sample.generate(upstream, 0.0005, 0, WHOLE_FILES + BY_YEAR)
    for source, version in versions.items():
        for year in (2024, 2025) if source in BY_YEAR else [None]:
            api.pin(source, version, part=year, data=workspace.root)
    build_tables(workspace, *TABLES)

    sample.next_month(upstream)
    sample.next_year(upstream)
    pinned = {
        (u.source, u.version) for u in api.update(data=workspace.root) if u.status == "pinned"
    }
    build_tables(workspace, *TABLES)

    api.unpin("schedi", dict(pinned)["schedi"], part=2024, data=workspace.root)
    api.unpin("irs_bmf", dict(pinned)["irs_bmf"], data=workspace.root)
    workspace.record_version("efile_header", None)
    updated = build_tables(workspace, *TABLES)

    clean = Workspace(tmp_path / "clean")
    shutil.copytree(workspace.pins, clean.pins)
    clean.config_path.write_text(
        workspace.config_path.read_text().replace("# threads = 2", "threads = 1")
    )
    assert updated["name_compact", "0"].record.files_before
    assert {key: outcome.record.files for key, outcome in updated.items()} == {
        key: outcome.record.files for key, outcome in build_tables(clean, *TABLES).items()
    }
