"""Where a source's files are, and how a new version of them is found."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Protocol

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.core.transfer import Validators

Probe = Callable[[str], Validators | None]


@dataclass(frozen=True)
class Offer:
    """The files of one pin."""

    version: str
    part: str | None
    urls: tuple[str, ...]


class Upstream(Protocol):
    @property
    def url(self) -> str:
        """An address to show people."""

    def offers(self, probe: Probe, version: str) -> Sequence[Offer]:
        """What there is to pin as `version`."""

    def newest(self, probe: Probe, since: str) -> Sequence[Offer]:
        """What there is to pin now, given the version in use ("" if none)."""


@dataclass(frozen=True)
class Moving:
    """Files that are overwritten in place. Their version is the month they were last written."""

    urls: tuple[str, ...]

    @property
    def url(self) -> str:
        return self.urls[0]

    def offers(self, probe: Probe, version: str) -> Sequence[Offer]:
        return [Offer(version, None, self.urls)]

    def newest(self, probe: Probe, since: str) -> Sequence[Offer]:
        times = []
        for url in self.urls:
            if not (found := probe(url)):
                raise MatchdbError(f"{url} is missing upstream. Try again later.")
            times.append(found.modified or datetime.now(UTC).isoformat())
        return self.offers(probe, max(times)[:7])
