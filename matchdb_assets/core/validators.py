"""What an address says about a file, by which a change can be seen without reading it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Validators:
    etag: str | None
    modified: str | None
    size: int | None
