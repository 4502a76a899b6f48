"""From links between lines to people, none of whom has two lines on one return."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from matchdb_assets.core.arrays import Floats, Ints
from matchdb_assets.core.components import component_labels


class Closure(NamedTuple):
    person: Ints  # For each line, one of its person's lines.
    links: int
    refused: int


def close(
    filing: Ints,
    spelling: Ints,
    edges: tuple[Ints, Ints, Floats],
    conflicts: tuple[Ints, Ints],
) -> Closure:
    """Group lines along `edges` (line, line, strength), never across conflicting spellings.

    Between equal edges, the lower line numbers win. Most connected groups hold no return twice and
    no conflict, so that every edge would be taken: only the others are decided edge by edge.
    """
    a, b, strength = edges
    person = component_labels(len(filing), a, b).astype(np.int64)
    is_contested = np.zeros(len(filing), bool)
    seats = np.sort(person << 32 | filing)
    is_contested[seats[1:][seats[1:] == seats[:-1]] >> 32] = True

    rivals = defaultdict(set)
    for x, y in zip(*(side.tolist() for side in conflicts), strict=True):
        rivals[x].add(y)
        rivals[y].add(x)
    has_rival = np.isin(spelling, list(rivals))
    held = set(zip(person[has_rival].tolist(), spelling[has_rival].tolist(), strict=True))
    is_contested[[group for group, x in held if any((group, y) in held for y in rivals[x])]] = True

    lines = np.flatnonzero(is_contested[person])
    contested = np.flatnonzero(is_contested[person[a]])
    low, high = np.minimum(a, b)[contested], np.maximum(a, b)[contested]
    best_first = np.lexsort((high, low, -strength[contested]))
    taken = _take_in_order(
        filing[lines].tolist(),
        spelling[lines].tolist(),
        np.searchsorted(lines, low[best_first]).tolist(),
        np.searchsorted(lines, high[best_first]).tolist(),
        rivals,
    )
    person[lines] = lines[taken.person]
    return Closure(person, len(a) - len(contested) + taken.links, taken.refused)


def _take_in_order(
    filing: list[int],
    spelling: list[int],
    left: list[int],
    right: list[int],
    rivals: dict[int, set[int]],
) -> Closure:
    """Take edges in order: one-to-one between two returns, then unless they merge two people."""
    person = list(range(len(filing)))
    members = [{filing[line]: line} for line in person]
    partnered: list[set[int]] = [set() for _ in person]
    links = refused = 0
    for a, b in zip(left, right, strict=True):
        if filing[b] in partnered[a] or filing[a] in partnered[b]:
            continue
        partnered[a].add(filing[b])
        partnered[b].add(filing[a])
        links += 1
        if person[a] == person[b]:
            continue
        ours, theirs = members[person[a]], members[person[b]]
        barred = {rival for line in ours.values() for rival in rivals.get(spelling[line], ())}
        if ours.keys() & theirs.keys() or any(spelling[x] in barred for x in theirs.values()):
            refused += 1
            continue
        ours.update(theirs)
        for line in theirs.values():
            person[line] = person[a]
    return Closure(np.array(person, np.int64), links, refused)
