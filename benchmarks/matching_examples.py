"""What the matcher's model learns from: labelled queries, and queries that we make."""

import random
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from benchmarks import matching_respell
from benchmarks.matching_changes import FORM, MEANING, Change
from benchmarks.matching_labels import FOLDS, folds_of
from matchdb_assets.core.arrays import Ints
from matchdb_assets.matching.index.reading import MatchIndex
from matchdb_assets.matching.index.terms import LARGE

ADDRESS = ("street", "zip", "city", "state")
# Another seed than the benchmarks and the tests draw with.
SEED = 7
N_CHANGED = 300


@dataclass(frozen=True)
class Lesson:
    """Queries with `true_ein` and `fold`, and the index to match them against."""

    queries: pa.Table
    index: MatchIndex
    weight: float
    # No EIN is right, unless one has the very name. Such a query teaches nothing.
    is_unanswered: bool = False

    @property
    def eins(self) -> Ints:
        digits = pc.replace_substring_regex(self.queries["true_ein"], r"\D", "")
        return digits.cast(pa.int64()).fill_null(0).to_numpy()


class Without(MatchIndex):
    """An index that has lost some EINs, whose relatives remain."""

    def __init__(self, files: Mapping[str, Path], eins: Ints) -> None:
        super().__init__(files)
        self._lost = eins

    def of_eins(self, name: str, eins: Ints) -> pa.RecordBatch:
        return super().of_eins(name, eins[~np.isin(eins, self._lost)])


class Sizeless(MatchIndex):
    """The index of a release that has no revenue figures."""

    def __init__(self, files: Mapping[str, Path]) -> None:
        super().__init__(files)
        self.has_sizes = False

    def of_eins(self, name: str, eins: Ints) -> pa.RecordBatch:
        rows = super().of_eins(name, eins)
        if name != "entities":
            return rows
        of = rows.to_pandas()
        is_public = (of.body.isin([1, 2]) | of.is_central) & ~of.is_subordinate & (of.layer == 1)
        return pa.RecordBatch.from_pandas(of.assign(size=np.nan, prominence=LARGE * is_public))


def from_labels(files: Mapping[str, Path], labelled: pa.Table) -> Iterator[Lesson]:
    """The queries themselves; then with less of an address, with no sizes, and with no answer."""
    index, third = MatchIndex(files), np.arange(len(labelled)) % 3
    yield (whole := Lesson(labelled, index, 1))
    for n_fields in (2, 3, 4):
        has_more = labelled[ADDRESS[n_fields - 1 if n_fields > 2 else 0]].is_valid()
        copies = labelled.filter(pc.and_(has_more, pa.array(third == n_fields - 2)))
        yield Lesson(copies.drop_columns(ADDRESS[:n_fields]), index, 0.3)
    yield Lesson(labelled.filter(third == 0), Sizeless(files), 0.2)
    is_lost = whole.eins % 2 == 1
    yield Lesson(labelled.filter(is_lost), Without(files, whole.eins[is_lost]), 0.1, True)


def from_release(files: Mapping[str, Path]) -> Iterator[Lesson]:
    """Synthetic queries: the release's names respelled, and changed in form and in meaning."""
    index, drawn = MatchIndex(files), matching_respell.draw(files, 60_000, SEED)
    for queries, weight, is_unanswered in (
        (matching_respell.for_fitting(files, SEED), 0.15, False),
        (_changed(drawn, FORM), 0.1, False),
        (_changed(drawn, MEANING), 0.3, True),
    ):
        folds = folds_of(queries).to_numpy()
        queries = queries.append_column("fold", pa.array(folds)).filter(folds < FOLDS)
        yield Lesson(queries, index, weight, is_unanswered)


def _changed(drawn: list[dict[str, str]], changes: Mapping[str, Change]) -> pa.Table:
    dice, rows = random.Random(SEED), []
    for name, change in changes.items():
        most = len(rows) + N_CHANGED * (4 if name in ("a tail added", "another common word") else 1)
        for row in dice.sample(drawn, len(drawn)):
            if len(rows) < most and not row["unit_line"] and (new := change(row, dice)):
                rows.append(row | new | ({"street": None, "zip": None} if len(rows) % 2 else {}))
    return pa.Table.from_pylist(rows)
