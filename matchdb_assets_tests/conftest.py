import gc
import os
import shutil
import signal
from pathlib import Path

import pytest
from hypothesis import settings

pytest_plugins = ["matchdb_assets_tests.worlds", "matchdb_assets_tests.windows"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# As in the command: with so much imported, collecting often is slow and finds little.
gc.set_threshold(100_000)

os.environ.update(
    AWS_ACCESS_KEY_ID="testing",
    AWS_SECRET_ACCESS_KEY="testing",
    AWS_DEFAULT_REGION="us-east-1",
    AWS_EC2_METADATA_DISABLED="true",
    DAGSTER_DISABLE_TELEMETRY="1",
)

# Started last, one of these would leave the other core idle.
LONGEST = ("test_manual.py", "test_platform.py", "test_installs.py", "test_updates.py")


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: item.path.name not in LONGEST)


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real files of ../shared/data are absent")
    return folder


@pytest.fixture
def workspace(tmp_path, tmp_path_factory, monkeypatch):
    """An empty workspace, at a path that would break careless quoting."""
    from matchdb_assets import api

    # Dagster reaches such a path through a link in the user's cache.
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))
    return api.init(tmp_path / "o'brien [é] x=1")


def _built_once(tmp_path_factory, name, **options):
    """A released sample, shared by all test processes. Tests must not change it."""
    from filelock import FileLock

    from matchdb_assets import api
    from matchdb_assets.workspace import Workspace
    from matchdb_assets_tests.builders import release_directly

    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / name
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            release_directly(api.init(folder, sample=True, **options))
    return Workspace(folder)


@pytest.fixture(scope="session")
def bmf_sample(tmp_path_factory):
    """A release of a generated IRS BMF of about 2,000 EINs. Read only."""
    return _built_once(tmp_path_factory, "bmf-sample", sources=["irs_bmf"])


@pytest.fixture(scope="session")
def full_sample(tmp_path_factory):
    """A release of every generated source. Read only."""
    return _built_once(tmp_path_factory, "full-sample")


@pytest.fixture
def copy_of(tmp_path):
    """Make a workspace's copy, which a test may change."""
    from matchdb_assets.workspace import Workspace

    return lambda original: Workspace(shutil.copytree(original.root, tmp_path / "copy"))


@pytest.fixture(scope="session", autouse=True)
def _ctrl_c_is_heard():
    """A shell starts a background job with Ctrl-C ignored, and its children inherit that."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
