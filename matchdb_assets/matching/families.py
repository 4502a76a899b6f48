"""The family of EINs that an undecided query belongs to, though to no one member for sure."""

from typing import NamedTuple

import numpy as np

from matchdb_assets.core.arrays import rows_of
from matchdb_assets.matching.decision import YES, Decided
from matchdb_assets.matching.evidence import Evidence
from matchdb_assets.matching.index.reading import MatchIndex
from matchdb_assets.matching.nearness import Nearness
from matchdb_assets.matching.words import singular

NAME_FROM, SMALL = 0.9, 25


class Family(NamedTuple):
    id: str
    type: str
    size: int
    basis: str


def families_of(index: MatchIndex, seen: Evidence, decided: Decided) -> dict[int, Family]:
    """By query. One member must have the name, and one must be at the street or in the ZIP code."""
    of = seen.of
    is_open = (decided.tier < YES) & ~seen.is_vetoed & ~seen.is_hosted
    is_named, is_there = (
        is_open & (of.likeness >= NAME_FROM),
        is_open & (seen.nearness >= Nearness.ZIP),
    )
    rows = np.flatnonzero((is_named | is_there) & seen.of_any(is_named) & seen.of_any(is_there))
    if not len(rows):
        return {}
    members = index.of_eins("families", of.ein[rows])
    candidate, member = rows_of(members["ein"].to_numpy(), of.ein[rows])
    rows = rows[candidate]
    merits: dict[tuple[int, str, str, int, str], list[tuple[float, float]]] = {}
    for *key, name, address in zip(
        of.query[rows].tolist(),
        *(column.to_pylist() for column in members.take(member).columns[1:]),
        of.likeness[rows].tolist(),
        np.where(seen.is_street, 1, 0.8 * is_there)[rows].tolist(),
        strict=True,
    ):
        merits.setdefault(tuple(key), []).append((name, address))

    ranked = []
    for (query, cluster, kind, size, brand), each in merits.items():
        name, address = map(max, zip(*each, strict=True))
        words = of.queries.readings[np.searchsorted(of.queries.reading["query"], query)].words
        bases = {
            "same_member": (name, address) in each,
            "small_cluster": size <= SMALL,
            "brand": singular(brand or "") in words.split(),
        }
        if name >= NAME_FROM and address and any(bases.values()):
            family = Family(cluster, kind, size, max(bases, key=bases.__getitem__))
            ranked.append((-name - address, size, family, query))
    return {query: family for _, _, family, query in sorted(ranked, reverse=True)}
