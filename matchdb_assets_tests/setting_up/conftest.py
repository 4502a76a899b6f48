import shutil
from types import SimpleNamespace

import pytest
from werkzeug.wrappers import Response

from matchdb_assets import api
from matchdb_assets_tests.remote import servers
from matchdb_assets_tests.setting_up import irs


@pytest.fixture(scope="session")
def story(tmp_path_factory):
    """Vermont while Pub 78 is down; and then, a month later, New Hampshire. Read only."""
    base = tmp_path_factory.mktemp("o'brien [é]")
    mirror = irs.publish(base / "mirror", "2026-01", irs.FIRST_MONTH)
    with servers.serving(servers.files_in(mirror)) as server, pytest.MonkeyPatch.context() as patch:
        servers.without_pauses(patch, 0)
        server.fail(Response(status=503), "pub78")
        first = api.setup(states="Vermont", mirror=server.url, data=base / "data")
        gets = [path for _, path, _ in server.seen("^GET")]
        shutil.copytree(base / "data", base / "first")
        irs.publish(mirror, "2026-02", irs.SECOND_MONTH)
        second = api.setup(states="nh", data=base / "data")
        yield SimpleNamespace(
            first=first,
            first_data=base / "first",
            first_gets=gets,
            second=second,
            data=base / "data",
            server=server,
        )
