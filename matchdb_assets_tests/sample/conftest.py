import duckdb
import pytest

from matchdb_assets import sample


@pytest.fixture(scope="session")
def generated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("upstream")
    return folder, sample.generate(folder)


@pytest.fixture(scope="session")
def upstream(generated):
    return generated[0]


@pytest.fixture
def con():
    with duckdb.connect() as con:
        yield con
