"""Building the families when they are first needed, where `setup` has left them for later."""

import os
from collections.abc import Callable
from typing import TypeVar

from matchdb_assets.manifests.log import logged
from matchdb_assets.release.reading import NoFamiliesError
from matchdb_assets.workspace import Folder, Workspace

T = TypeVar("T")


def with_families(ask: Callable[[], T], data: Folder, build: str | None = None) -> T:
    """What `ask` gives. Only the current release can be added to, so not a named `build`."""
    try:
        return ask()
    except NoFamiliesError as error:
        if build:
            raise
        if not os.access((workspace := Workspace(data)).root, os.W_OK):
            raise NoFamiliesError(
                f"{error} You cannot write to {workspace.root}, so ask its owner to run that."
            ) from None
    from matchdb_assets.setting_up import running

    with workspace.locked(), logged(workspace, "setup") as row:
        row |= {"build": running.add_families(workspace), "note": "the families"}
    return ask()
