"""Signatures: whether two sets of keys came from the same rules."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from matchdb_assets.core.fingerprint import fingerprint
from matchdb_assets.normalizer.rulebook import read_rules, rules_folder


@dataclass(frozen=True)
class Signatures:
    name: str
    address: str
    statistics: str

    def __str__(self) -> str:
        return f"{self.name} {self.address} {self.statistics}"


def signatures() -> Signatures:
    return _signatures(rules_folder())


@cache
def _signatures(folder: Path) -> Signatures:
    def sign(prefix: str, *parts: str) -> str:
        return f"{prefix}-{fingerprint([vars(read_rules(folder, part)) for part in parts])[:16]}"

    return Signatures(
        sign("n1", "text", "names"), sign("a1", "text", "addresses"), sign("s1", "statistics")
    )
