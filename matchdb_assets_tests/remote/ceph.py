"""A second S3 server: Ceph's gateway, on a cluster of one that keeps its data in memory."""

import shutil
import signal
import subprocess
import uuid
from contextlib import ExitStack, contextmanager

import pytest

from tools.loopback import free_port, running, wait_for

SETTINGS = """
[global]
fsid = {cluster}
mon host = v2:127.0.0.1:{monitor}
auth cluster required = none
auth service required = none
auth client required = none
ms mon client mode = crc
run dir = {folder}
log file = {folder}/$name.log
mon cluster log file = {folder}/cluster.log
crash dir = {folder}
mon data = {folder}/mon
mon data avail crit = 0
osd data = {folder}/osd
osd objectstore = memstore
osd pool default size = 1
osd pool default pg num = 1
osd pool default pgp num = 1
osd crush chooseleaf type = 0
rgw data = {folder}
rgw frontends = beast endpoint=127.0.0.1:{gateway}
rgw thread pool size = 16
[osd]
public addr = 127.0.0.1
cluster addr = 127.0.0.1
"""


@contextmanager
def gateway(folder, key, secret):
    """Yields its address."""
    if not all(map(shutil.which, ("radosgw", "ceph-mon", "ceph-osd"))):
        pytest.skip("radosgw, ceph-mon and ceph-osd are not installed")
    monitor, port, config = free_port(), free_port(), folder / "ceph.conf"
    cluster = uuid.uuid4()
    config.write_text(
        SETTINGS.format(cluster=cluster, monitor=monitor, gateway=port, folder=folder)
    )
    (folder / "osd").mkdir()
    keys = f"--access-key {key} --secret {secret}"

    def command(text):
        return [*text.split(), "-c", config]

    def run(text):
        subprocess.run(command(text), check=True, stdout=subprocess.DEVNULL, timeout=300)

    with ExitStack() as started:
        run("ceph-mon --mkfs -i a")
        started.enter_context(running(command("ceph-mon -f -i a"), signal.SIGKILL))
        run("ceph osd create")
        run("ceph-osd --mkfs -i 0")
        started.enter_context(running(command("ceph-osd -f -i 0"), signal.SIGKILL))
        run(f"radosgw-admin user create --uid m --display-name m {keys}")
        started.enter_context(running(command("radosgw -f"), signal.SIGKILL))
        wait_for("127.0.0.1", port)
        yield f"http://127.0.0.1:{port}"
