"""Bringing a source's files into the workspace, in a way that can be taken up again."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from urllib.parse import urlsplit

from matchdb_assets.core import transfer
from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.core.files import remove, written_aside
from matchdb_assets.core.fingerprint import fingerprint
from matchdb_assets.core.progress import byte_progress, part
from matchdb_assets.core.transfer import Validators
from matchdb_assets.setting_up.planning import Download
from matchdb_assets.workspace import Workspace


def downloaded(workspace: Workspace, download: Download) -> dict[str, Path]:
    """The file at each address. What has arrived is kept until it is `discard`ed."""
    folder = workspace.own_folder("downloads") / download.key
    # Named for what the server said of each file, so that two of its versions are never joined.
    folders = {
        address: folder / fingerprint(address, asdict(stated))[:16]
        for address, stated in download.files.items()
    }
    for outdated in set(folder.glob("*")) - set(folders.values()):
        remove(outdated)
    copies = {}
    for n, (address, stated) in enumerate(download.files.items()):
        with part(n / len(folders), (n + 1) / len(folders)):
            here = transfer.local_path(address)
            copies[address] = here or _copy(address, stated, folders[address])
    return copies


def discard(workspace: Workspace, keys: Iterable[str]) -> None:
    for key in keys:
        # The work is done, and the next run deletes what another program now has open.
        with suppress(OSError):
            remove(workspace.root / "downloads" / key)


def _copy(address: str, stated: Validators, folder: Path) -> Path:
    name = Path(urlsplit(address).path).name
    target, is_stamped = folder / name, stated.etag or stated.modified
    folder.mkdir(parents=True, exist_ok=True)
    if target.exists():
        # A run that was killed leaves it linked to a pin, and so read-only.
        target.chmod(0o644)
    if stated.size and is_stamped:
        with byte_progress(name, stated.size) as advance:
            advance(target.stat().st_size if target.exists() else 0, stated.size)
            transfer.resume(address, target, stated.size, lambda size: advance(size, stated.size))
    elif not (is_stamped and target.exists()):
        # With no size to hold it against, a file has its name only once it is finished.
        with written_aside(target) as aside:
            transfer.download(address, aside, name)
    if transfer.probe(address) != stated or stated.size not in (None, target.stat().st_size):
        target.unlink()
        raise MatchdbError(f"{address} changed while it was being read")
    return target
