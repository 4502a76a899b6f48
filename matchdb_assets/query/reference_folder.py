"""The folder that `compile` and `bundle` write. It may hold the user's own files too."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.core.files import file_digest, require_outside_workspace
from matchdb_assets.core.formats import write_stamped
from matchdb_assets.references.spec import Spec
from matchdb_assets.release.reading import Release

STAMP, STAMP_FORMAT = "stamp.json", "matchdb-reference/1"


@contextmanager
def reference_folder(release: Release, spec: Spec, folder: Path) -> Iterator[Path]:
    """Yield a place for files. They then move into `folder`, and the stamp follows them.

    They replace only files that an earlier stamp vouches for.
    """
    require_outside_workspace(folder / STAMP)
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".writing-", dir=folder) as name:
        yield (aside := Path(name))
        digests = {path.name: file_digest(path) for path in sorted(aside.iterdir())}
        stamp = {
            "spec": asdict(spec),
            "spec_hash": spec.hash,
            "build": release.build,
            "is_sample": release.manifest.is_sample,
            "signatures": release.manifest.signatures,
            "compiled_at": datetime.now(UTC).isoformat(timespec="seconds"),
            "files": digests,
        }
        write_stamped(aside / STAMP, STAMP_FORMAT, stamp)
        ours = _written_before(folder)
        for path in (folder / file for file in (*digests, STAMP)):
            if path.exists() and file_digest(path) not in (
                ours.get(path.name),
                digests.get(path.name),
            ):
                raise MatchdbError(
                    f"{path} is not as matchdb wrote it, and would be replaced. "
                    "Move it, or choose another folder."
                )
        for file in (*digests, STAMP):
            (aside / file).replace(folder / file)


def _written_before(folder: Path) -> dict[str, str]:
    with suppress(OSError, ValueError, LookupError, TypeError):
        stamp = json.loads((folder / STAMP).read_bytes())
        if stamp["format"] == STAMP_FORMAT:
            # Not every stamp lists its report.
            unlisted = {path.name: file_digest(path) for path in folder.glob("report.json")}
            return {**unlisted, **stamp["files"], STAMP: file_digest(folder / STAMP)}
    return {}
