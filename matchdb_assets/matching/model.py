"""The fitted model: boosted trees that give each candidate points, and what it knows of words.

`python -m benchmarks.matching_fit` writes its file.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from matchdb_assets.core.arrays import Floats, Ints, over_run
from matchdb_assets.matching.usage import Usage

MODEL_FILE = Path(__file__).with_name("model.json")
LEAVES = 8
# A point is a thousandth of the log odds. Whole points add up alike on every machine.
POINTS = 1000
ROWS_AT_ONCE = 256


@dataclass(frozen=True)
class Model:
    # The SHA-256 of each file that it was fitted on.
    fitted_on: dict[str, str]
    yes_from: float
    maybe_from: float
    usage: Usage
    # Each asks whether a feature is above a value.
    tests: list[tuple[str, float]]
    # For each tree: the test at each fork; a bit for each leaf that passing that test rules out;
    # and each leaf's points. The first leaf that is not ruled out counts.
    trees: list[tuple[list[int], list[int], list[int]]]

    @staticmethod
    @cache
    def shipped() -> "Model":
        fields = json.loads(MODEL_FILE.read_text(encoding="utf-8"))
        return Model(**fields | {"usage": Usage(**fields["usage"])})

    def points(self, features: Mapping[str, np.ndarray]) -> Ints:
        """The log odds of each candidate against "none of them"."""
        names, feature, value = self._tests
        forks, ruled_out, points, first = self._trees
        grid = np.array([features[name] for name in names], np.float32)
        total = np.zeros(grid.shape[1], np.int64)
        for start in range(0, len(total), ROWS_AT_ONCE):
            rows = slice(start, start + ROWS_AT_ONCE)
            is_passed = (grid[feature, rows] > value).view(np.uint8)
            bits = np.bitwise_or.reduce(is_passed[forks] * ruled_out, axis=0)
            total[rows] = points.take(bits + first).sum(axis=0, dtype=np.int32)
        return total

    @cached_property
    def _tests(self) -> tuple[list[str], Ints, Floats]:
        names, feature = np.unique([name for name, _ in self.tests], return_inverse=True)
        return names.tolist(), feature, np.array([[value] for _, value in self.tests], np.float32)

    @cached_property
    def _trees(self) -> tuple[Ints, np.ndarray, Ints, Ints]:
        """With each tree's points for every set of leaves that may be ruled out."""
        forks, ruled_out, points = map(np.array, zip(*self.trees, strict=True))
        sets = np.arange(2**LEAVES)
        by_set = points.take(np.bitwise_count(sets ^ sets + 1) - 1, axis=1, mode="clip")
        first = np.arange(len(points))[:, None] << LEAVES
        return forks.T, ruled_out.T[..., None].astype(np.uint8), by_set.astype(np.int16), first


def chances(query: Ints, log_odds: Floats) -> Floats:
    """Each candidate's share of its query, beside the others and "none of them"."""
    odds = np.exp(log_odds)
    shares: Floats = odds / (1 + over_run(np.add, query, odds))
    return shares
