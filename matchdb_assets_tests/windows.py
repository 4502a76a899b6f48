"""Windows's rules for files, held against our code on Linux by `pytest --windows-rules`.

Windows will not delete, replace or move a file that is open or mapped, nor delete or replace one
that is read-only. It also forbids some characters in a name. Only the test's process is watched.
"""

import errno
import os
import re
import stat
import sys
import traceback
from contextlib import suppress
from pathlib import Path

import pytest

import matchdb_assets

PACKAGE = str(Path(matchdb_assets.__file__).parent) + os.sep
FORBIDDEN = re.compile(r'[<>:"|?*\\]|[. ]$')


def in_use():
    paths = {
        line.split(maxsplit=5)[-1] for line in Path("/proc/self/maps").read_text().splitlines()
    }
    for number in Path("/proc/self/fd").iterdir():
        with suppress(OSError):
            if number.is_file():
                paths.add(str(number.readlink()))
    return paths


def faults(event, arguments):
    """Why Windows would refuse what an audit event announces. The code may mend a file's rights."""

    def resolved(name, folder):
        start = "." if folder in (None, -1) else f"/proc/self/fd/{folder}"
        path = Path(start, os.fsdecode(name))
        return path.parent.resolve() / path.name

    if event == "os.remove":
        moved, lost = None, resolved(*arguments)
    else:
        moved, lost = resolved(*arguments[::2]), resolved(*arguments[1::2])
        if FORBIDDEN.search(lost.name):
            yield f"{lost} has a forbidden name"
    if lost.is_file() and not lost.stat().st_mode & stat.S_IWUSR:
        raise PermissionError(errno.EACCES, "It is read-only", str(lost))
    if touched := [path for path in (moved, lost) if path and path.exists()]:
        for held in in_use():
            if any(f"{held}/".startswith(f"{path}/") for path in touched):
                yield f"{held} is open"


def stack():
    return traceback.StackSummary.extract(traceback.walk_stack(None), lookup_lines=False)


def pytest_addoption(parser):
    parser.addoption("--windows-rules", action="store_true", help=__doc__.partition("\n")[0])


@pytest.fixture(scope="session")
def _windows_faults(request):
    found = []

    def hook(event, arguments):
        if event not in ("os.remove", "os.rename"):
            return
        frames = stack()
        # These two act differently on Windows.
        if any(re.search(r"filelock|_mkstemp|TemporaryFile", f.filename + f.name) for f in frames):
            return
        if ours := [f"{f.filename}:{f.lineno}" for f in frames if f.filename.startswith(PACKAGE)]:
            found.extend(
                f"{fault}, at {' < '.join(ours[:3])}" for fault in faults(event, arguments)
            )

    if request.config.getoption("--windows-rules"):
        sys.addaudithook(hook)
    return found


@pytest.fixture(autouse=True)
def _windows_rules_hold(_windows_faults):
    yield
    found, _windows_faults[:] = _windows_faults[:], []
    assert not found, "\n".join(found[:20])
