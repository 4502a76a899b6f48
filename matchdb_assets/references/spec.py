"""What goes into a reference, and the four that are published."""

import hashlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.sources import all_sources
from matchdb_assets.store.partitioning import Partitioning
from matchdb_assets.tables.vocabulary import ADDRESS_CLASSES, LAYERS, NAME_CLASSES


@dataclass(frozen=True)
class Spec:
    layers: Sequence[str] = ("bmf_active",)
    names: Sequence[str] = ("legal", "dba")
    addresses: Sequence[str] = ("mailing",)
    # Tags of sources; none means all.
    sources: Sequence[str] = ()
    # The filers who must have written an observed name.
    min_corroborators: int = 1
    # Per EIN: the most names of a class, and the most addresses of its own.
    max_names: Mapping[str, int] = field(default_factory=dict)
    max_addresses: int | None = None
    drop_before_year: int | None = None
    # Whether the best trade name is a `column` of the legal name's rows, or a `row` of its own.
    dba_as: str = "column"
    label: str | None = None

    def __post_init__(self) -> None:
        choices = {
            "layers": LAYERS,
            "names": [name for name in NAME_CLASSES if name != "in_care_of"],
            "addresses": ADDRESS_CLASSES,
            "sources": sorted({source.tag.name for source in all_sources().values()}),
        }
        for name, known in choices.items():
            given = getattr(self, name)
            values = tuple(sorted({given} if isinstance(given, str) else set(given)))
            _require(name, values, known)
            object.__setattr__(self, name, values)
        _require("min_corroborators", [self.min_corroborators], (1, 2, 5, 20))
        _require("max_names", self.max_names, self.names)
        _require("dba_as", [self.dba_as], ("column", "row"))
        if not (self.layers and self.names):
            raise MatchdbError("A spec needs at least one layer and one class of names.")
        if any(
            cap is not None and cap < 1 for cap in [*self.max_names.values(), self.max_addresses]
        ):
            raise MatchdbError("max_names and max_addresses must be 1 or more.")

    @property
    def hash(self) -> str:
        """Equal to the R matchdb's, whose published hashes are of text that ends in CR LF."""
        fields = asdict(self) | {
            "max_names": [f"{c}={n}" for c, n in sorted(self.max_names.items())]
        }
        del fields["label"]
        parts = [
            f"{name}:{','.join(value) if isinstance(value, list | tuple) else value or ''}"
            for name, value in fields.items()
        ]
        text = ";".join(["md_spec/1", *parts]) + "\r\n"
        return hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()[:16]


def _require(name: str, values: Collection[object], known: Collection[object]) -> None:
    if unknown := [value for value in values if value not in known]:
        raise MatchdbError(
            f"{unknown[0]!r} is not a choice for {name}. Choose from: {', '.join(map(str, known))}."
        )


_OBSERVED = Spec(
    names=("legal", "dba", "observed"), addresses=("mailing", "observed"), min_corroborators=2
)
_UNIFIED = ("bmf_active", "bmf_inactive")
EDITIONS = {
    label: replace(spec, label=label)
    for label, spec in {
        "active-legal": Spec(),
        "active-observed": _OBSERVED,
        "unified-legal": Spec(layers=_UNIFIED),
        "unified-observed": replace(_OBSERVED, layers=_UNIFIED),
    }.items()
}
DEFAULT_EDITION = WIDEST_EDITION = "unified-observed"
EDITION_BITS = {label: 1 << n for n, label in enumerate(EDITIONS)}
BY_EDITION = Partitioning("edition", tuple(EDITIONS))


def edition(label: str, **changes: Any) -> Spec:
    """A published spec. With `changes` to its fields it is one's own, and has no label."""
    _require("the reference", [label], EDITIONS)
    return replace(EDITIONS[label], **changes, label=None if changes else label)
