"""The folders that matchdb made. It deletes and replaces files only in those."""

from collections.abc import Iterable
from pathlib import Path

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.core.files import OWNER_MARK

MARK_TEXT = "matchdb made this folder, and may delete or replace what is in it.\n"


def own(folders: Iterable[Path], *, is_known: bool = False) -> None:
    """Make and mark folders. One that has other content is refused, unless `is_known` as ours."""
    unmarked = [folder for folder in folders if not (folder / OWNER_MARK).exists()]
    for folder in [] if is_known else unmarked:
        has_content = folder.is_file() or any(folder.glob("*"))
        # Another process may have marked it meanwhile.
        if has_content and not (folder / OWNER_MARK).exists():
            raise taken(folder)
    for folder in unmarked:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / OWNER_MARK).write_text(MARK_TEXT, encoding="utf-8")


def taken(path: Path) -> MatchdbError:
    return MatchdbError(
        f"{path} is not matchdb's, and a workspace needs that name. Choose another folder with "
        "--data: a new or an empty one is best."
    )
