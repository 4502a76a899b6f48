import dagster as dg
import pytest

from matchdb_assets_tests.orchestration.views import Deployment


@pytest.fixture
def instance():
    with dg.DagsterInstance.ephemeral() as instance:
        yield instance


@pytest.fixture
def released(bmf_sample, copy_of, instance):
    """A released sample, of which the instance has heard nothing."""
    return Deployment(copy_of(bmf_sample), instance)
