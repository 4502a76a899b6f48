"""Grouped operations on numpy arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]


def is_among(values: Ints, ascending: Ints) -> Flags:
    """Whether each value is in a sorted array that is not empty."""
    found: Flags = ascending.take(np.searchsorted(ascending, values), mode="clip") == values
    return found


def spread(starts: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """Write out ranges: for each position in each range, the range's number and the position."""
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) + (starts - (np.cumsum(counts) - counts))[owner]


def rows_of(ascending: Ints, keys: Ints) -> tuple[Ints, Ints]:
    """Join keys to a sorted column: the key's number and the row, for each row of each key."""
    starts = np.searchsorted(ascending, keys, "left")
    return spread(starts, np.searchsorted(ascending, keys, "right") - starts)


def run_starts(groups: Ints) -> Ints:
    """Where each run of equal values starts."""
    is_start = np.ones(len(groups), bool)
    np.not_equal(groups[1:], groups[:-1], out=is_start[1:])
    return is_start.nonzero()[0]


def _run_lengths(starts: Ints, total: int) -> Ints:
    """np.diff would do, at ten times the cost for the few rows of a single query."""
    return np.asarray(np.concatenate([starts[1:], [total]])[: len(starts)] - starts)


def rank_in_run(groups: Ints) -> Ints:
    """Each element's position in its run of equal values."""
    starts = run_starts(groups)
    return np.arange(len(groups)) - starts.repeat(_run_lengths(starts, len(groups)))


def best_in_run(groups: Ints, values: NDArray[Any]) -> Ints:
    """The position of the first greatest value in each run of equal `groups`."""
    winners = np.flatnonzero(values == over_run(np.maximum, groups, values))
    return winners[run_starts(groups[winners])]


def over_run(operation: np.ufunc, groups: Ints, values: NDArray[Any]) -> NDArray[Any]:
    """Reduce each run of equal `groups`, and give every element its run's result."""
    starts = run_starts(groups)
    return operation.reduceat(values, starts).repeat(_run_lengths(starts, len(groups)))


def distinct(values: Ints) -> Ints:
    """The values once each, ascending. np.unique hashes them first, which is ten times slower."""
    ascending = np.sort(values)
    return ascending[run_starts(ascending)]
