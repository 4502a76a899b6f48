"""Where uploaded lists are kept: a folder each, in the workspace's `lists`."""

import re
import secrets
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, fields, replace
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.core.files import private_folder, remove
from matchdb_assets.core.formats import read_stamped, write_stamped
from matchdb_assets.diligence.rules import STRICTEST
from matchdb_assets.list_matching.verdicts import Verdict, merged, read_verdicts, write_verdicts
from matchdb_assets.workspace import Workspace

FORMAT = "matchdb-list/2"
FOLDER = "lists"
ID = "[0-9a-f]{16}"


class NoSuchListError(MatchdbError):
    def __str__(self) -> str:
        return "There is no such list. It may have been deleted."


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """How a file is read. What is not given is found."""

    sheet: str | None = None
    encoding: str | None = None
    header_row: int | None = None
    # The header of each field.
    columns: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class ReviewBasis(ReadOptions):
    """All that a review rests on, besides the file."""

    build: str | None = None
    reference: str | None = None


@dataclass(frozen=True)
class ListState(ReviewBasis):
    """What is known of a list, and how far it has come."""

    id: str
    # The file's name on the user's machine. No path is ever made of it.
    name: str
    added_at: str
    # uploading, columns (to be confirmed), matching, matched or damaged.
    stage: str = "uploading"
    # Why the last step failed.
    problem: str | None = None

    is_text: bool = False
    sheets: list[str] = field(default_factory=list)
    # The rows that could be the header, each with its number.
    top_rows: list[tuple[int, str]] = field(default_factory=list)
    read_as: str = ""
    notes: list[str] = field(default_factory=list)
    n_rows: int = 0
    headers: list[str] = field(default_factory=list)
    first_rows: list[list[str]] = field(default_factory=list)
    tiers: dict[str, int] = field(default_factory=dict)
    # For whom its rows are checked.
    grantor: str = STRICTEST

    # What is being matched. Until that has succeeded, the fields above fit the last review.
    pending: ReadOptions | None = None
    n_to_match: int = 0
    n_matched: int = 0

    @property
    def stem(self) -> str:
        return PurePosixPath(self.name.removesuffix(".gz")).stem

    @property
    def basis(self) -> ReviewBasis:
        return ReviewBasis(**{each.name: getattr(self, each.name) for each in fields(ReviewBasis)})


@dataclass(frozen=True)
class SavedList:
    """One list's folder."""

    workspace: Path
    id: str

    @property
    def folder(self) -> Path:
        return self.workspace / FOLDER / self.id

    @property
    def given(self) -> Path:
        """The file as it came. A reader goes by its content, and only a writer by its ending."""
        return self.folder / (
            "given.tsv" if re.search(r"(?i)\.(tsv|tab)$", self.about.name) else "given"
        )

    @property
    def review(self) -> Path:
        return self.folder / "review.json.gz"

    @property
    def outcomes_file(self) -> Path:
        return self.folder / "outcomes.parquet"

    @property
    def outcomes(self) -> pa.Table:
        return pq.ParquetFile(self.outcomes_file).read()

    @property
    def verdicts_file(self) -> Path:
        return self.folder / "verdicts.json"

    @property
    def verdicts_version(self) -> str:
        status = self.verdicts_file.stat()
        return f"{status.st_mtime_ns}-{status.st_size}"

    @property
    def about(self) -> ListState:
        path = self.folder / "list.json"
        if about := read_stamped(path, FORMAT, ListState, "Delete the list, and add it again."):
            return about
        raise NoSuchListError

    @property
    def verdicts(self) -> list[Verdict]:
        return read_verdicts(self.verdicts_file)

    def create(self, name: str) -> None:
        private_folder(self.folder)
        write_verdicts(self.verdicts_file, [])
        self._write(ListState(self.id, name, datetime.now(UTC).isoformat()))

    def update(self, **changes: Any) -> ListState:
        with self._locked():
            return self._write(replace(self.about, **changes))

    def add_verdicts(self, verdicts: Sequence[Verdict]) -> None:
        with self._locked():
            if not self.folder.exists():
                raise NoSuchListError
            write_verdicts(self.verdicts_file, merged([*self.verdicts, *verdicts]))

    def delete(self) -> None:
        with self._locked():
            # An output that has just been sent may vanish meanwhile.
            remove(self.folder)

    def _write(self, about: ListState) -> ListState:
        write_stamped(self.folder / "list.json", FORMAT, asdict(about))
        return about

    def _locked(self) -> FileLock:
        return FileLock(self.folder.with_name(".lock"))


class Shelf:
    """A workspace's lists. Its folder is made with the first, so a reader writes nothing."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def add(self, name: str) -> SavedList:
        self._workspace.own_folder(FOLDER)
        saved = SavedList(self._workspace.root, secrets.token_hex(8))
        saved.create(name)
        return saved

    def close_to_others(self) -> None:
        """A copy or a restored backup may have lost its permissions."""
        for saved in self.all():
            # Only its owner can close a folder, and only on a disk that can be written.
            with suppress(OSError):
                private_folder(saved.folder)

    def all(self) -> list[SavedList]:
        found = (self._workspace.root / FOLDER).glob("*/list.json")
        ids = (path.parent.name for path in found)
        return [SavedList(self._workspace.root, each) for each in ids if re.fullmatch(ID, each)]

    def get(self, wanted: str) -> SavedList:
        saved = SavedList(self._workspace.root, wanted)
        if not re.fullmatch(ID, wanted) or not (saved.folder / "list.json").exists():
            raise NoSuchListError
        return saved

    def abouts(self) -> list[ListState]:
        """The newest first. One that cannot be read is shown too, so that it can be deleted."""
        found = []
        for saved in self.all():
            try:
                found.append(saved.about)
            except MatchdbError as error:
                found.append(ListState(saved.id, saved.id, "", "damaged", str(error)))
        return sorted(found, key=lambda about: about.added_at, reverse=True)
