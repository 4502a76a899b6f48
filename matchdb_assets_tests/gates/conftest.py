import pytest

from matchdb_assets import api
from matchdb_assets_tests.builders import pin_bmf
from matchdb_assets_tests.gates.tools import TOWN, grant, pin_grants, town_grants


@pytest.fixture(scope="session")
def released_town(tmp_path_factory):
    """Forty organizations and their grants, released through Dagster. Read only."""
    workspace = api.init(tmp_path_factory.mktemp("town"))
    pin_bmf(workspace, "2026-01", TOWN)
    respelled = grant("620000001", TOWN[1]["EIN"], "Alder Baptist Chrch")
    pin_grants(workspace, "v1", 2020, [*town_grants(), respelled])
    api.release(workspace.root)
    return workspace


@pytest.fixture
def town(released_town, copy_of):
    return copy_of(released_town)
