"""Several hosts on one machine: network namespaces, each joined to a hub by its own link."""

import ctypes
import os
import shutil
import subprocess
import uuid
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

HUB_ADDRESS = "10.77.0.1"


def ip(host, command):
    subprocess.run(["ip", "-n", host, *command.split()], check=True)


@contextmanager
def network(n_hosts):
    """Move this thread, and all that it starts, into the hub. Yields the other hosts' names."""
    if os.geteuid() or not shutil.which("ip"):
        pytest.skip("network namespaces need root and iproute2")
    hub, *hosts = (f"matchdb-{uuid.uuid4().hex[:8]}" for _ in range(n_hosts + 1))
    with ExitStack() as stack:
        for name in (hub, *hosts):
            subprocess.run(["ip", "netns", "add", name], check=True)
            stack.callback(subprocess.run, ["ip", "netns", "delete", name])
            ip(name, "link set lo up")
        ip(hub, f"address add {HUB_ADDRESS}/32 dev lo")
        for n, host in enumerate(hosts, 1):
            ip(hub, f"link add link{n} type veth peer name uplink netns {host}")
            for name, device, end in ((hub, f"link{n}", 1), (host, "uplink", 2)):
                ip(name, f"address add 10.77.{n}.{end}/30 dev {device}")
                ip(name, f"link set {device} up")
            ip(host, f"route add {HUB_ADDRESS} via 10.77.{n}.1")
        stack.callback(_enter, stack.enter_context(Path("/proc/thread-self/ns/net").open()))
        _enter(stack.enter_context(Path("/run/netns", hub).open()))
        yield hosts


def _enter(namespace):
    assert ctypes.CDLL(None).setns(namespace.fileno(), 0) == 0
