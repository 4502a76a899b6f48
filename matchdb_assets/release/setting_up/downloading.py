"""Bringing a source's files into the workspace, in a way that can be taken up again."""

import logging
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from urllib.parse import urlsplit

from matchdb_assets.core import transfer
from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.core.fingerprint import fingerprint
from matchdb_assets.core.progress import byte_progress
from matchdb_assets.core.transfer import Validators
from matchdb_assets.pins.index import PinnedFile, read_index, write_index
from matchdb_assets.pins.pinning import add_pin
from matchdb_assets.release.setting_up.narrowing import narrowed
from matchdb_assets.release.setting_up.planning import Download
from matchdb_assets.sources import source_named
from matchdb_assets.sources.upstream import Offer
from matchdb_assets.workspace import Workspace

logger = logging.getLogger(__name__)


def pin_download(workspace: Workspace, download: Download, states: Sequence[str]) -> None:
    """What has arrived is kept until it is pinned, or found to be no file of its source."""
    source = source_named(download.source)
    folder = workspace.own_folder("downloads") / source.name
    copies = {address: _copy(address, stated, folder) for address, stated in download.files.items()}
    paths, is_whole = [*copies.values()], download.is_by_state or not states
    try:
        with workspace.scratch_folder() as scratch:
            paths = paths if is_whole else narrowed(workspace, source, paths, states, scratch)
            if paths:
                add_pin(workspace, source, Offer(download.version, None, tuple(map(str, paths))))
    except MatchdbError:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    _record_origins(workspace, download, copies)
    shutil.rmtree(folder, ignore_errors=True)


def _copy(address: str, stated: Validators, folder: Path) -> Path:
    if path := transfer.local_path(address):
        return path
    name = Path(urlsplit(address).path).name
    # Named for what the server said of the file, so that two of its versions are never joined.
    target = folder / fingerprint(address, asdict(stated))[:16] / name
    target.parent.mkdir(parents=True, exist_ok=True)
    if not (stated.size and (stated.etag or stated.modified)):
        transfer.download(address, target, name)
        return target
    with byte_progress(name, stated.size) as advance:
        advance(target.stat().st_size if target.exists() else 0, stated.size)
        transfer.resume(address, target, stated.size, lambda size: advance(size, stated.size))
    if transfer.probe(address) != stated or target.stat().st_size != stated.size:
        target.unlink()
        raise MatchdbError(f"{address} changed while it was being read")
    return target


def _record_origins(workspace: Workspace, download: Download, copies: Mapping[str, Path]) -> None:
    """The pin was made from copies. Its index is to name the addresses that they came from."""
    origins = {path.resolve().as_uri(): address for address, path in copies.items()}

    def traced(file: PinnedFile) -> PinnedFile:
        if not (address := origins.get(file.url)):
            return file
        stated = download.files[address]
        return replace(file, url=address, etag=stated.etag, modified=stated.modified)

    index = read_index(workspace, download.source)
    pins = tuple(replace(pin, files=tuple(map(traced, pin.files))) for pin in index.pins)
    write_index(workspace, download.source, replace(index, pins=pins, seen=download.files))
