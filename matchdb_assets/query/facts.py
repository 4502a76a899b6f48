"""Today's facts of some EINs: the columns of `standing` and `profile`, and those of facts.sql."""

import threading
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from string import Template

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from matchdb_assets.core.arrays import Ints
from matchdb_assets.core.eins import ein_numbers, read_ein_sql
from matchdb_assets.core.engine import identifier, script
from matchdb_assets.query.gaps import not_checked_sql
from matchdb_assets.query.lookup import gift_doubts
from matchdb_assets.query.wanted import BY_FIRST_DIGIT, GROUPS, Wanted
from matchdb_assets.release.reading import NotHereError
from matchdb_assets.release.views import Views
from matchdb_assets.tables.vocabulary import IN_FORCE

QUERY = Template(script(Path(__file__).with_suffix(".sql")))
# So many queries for the same facts cost about as much as holding them for every EIN.
QUERIES_BEFORE_LOADING = 30
# The columns of groups.sql, which are held with any other facts.
OF_GROUP = ("listed_parent_ein", "group_exemption_number", "parent_ein", "parent_name")
# The facts that `gift_notes` is given.
FOR_NOTES = (
    *("exempt_status", "is_deductible", "subsection", "foundation_code", "left_pub78_after"),
    *("deductibility_code", "deductibility_codes"),
)


@dataclass(frozen=True)
class _Held:
    """Some EINs' rows in memory, in order. A text that many rows share is held once."""

    numbers: Ints
    rows: pa.RecordBatch
    schema: pa.Schema

    @classmethod
    def of(cls, table: pa.Table) -> "_Held":
        facts = table.drop_columns("ein")
        columns = [_packed(column.combine_chunks()) for column in facts.columns]
        rows = pa.record_batch(columns, names=facts.column_names)
        return cls(ein_numbers(table["ein"]), rows, facts.schema)

    def find(self, eins: pa.Array, numbers: Ints, names: list[str]) -> pa.RecordBatch:
        places = np.searchsorted(self.numbers, numbers).clip(max=len(self.numbers) - 1)
        is_here = self.numbers[places] == numbers
        rows = self.rows.select(names).take(places[is_here])
        rows = rows.cast(pa.schema(map(self.schema.field, names)))
        return rows.append_column("ein", eins.filter(is_here))


class Facts:
    """Any number of threads may share it."""

    def __init__(self, views: Views) -> None:
        self._views, self._loading = views, threading.Lock()
        self._n_asked = Counter[frozenset[str]]()
        # By the EIN's first digit.
        self._held: dict[int, _Held] = {}

    def load(self, names: Collection[str]) -> None:
        """Hold these facts of every EIN in memory too. A query takes longer than a match."""
        with self._loading:
            names, held = sorted({*names, *self._held_names()} - {*OF_GROUP}), {}
            groups = self._groups(Wanted("true"))
            for digit, wanted in enumerate(BY_FIRST_DIGIT):
                if len(rows := self._queried(wanted, names).sort_by("ein")):
                    held[digit] = _Held.of(_beside(rows, groups))
            pa.default_memory_pool().release_unused()
            self._held = held

    def of(self, eins: pa.Array | pa.ChunkedArray, names: Sequence[str]) -> pa.Table:
        """A row for each of `eins`, in order. Its `ein` is null if the release lacks it."""
        names = [name for name in dict.fromkeys(names) if name != "ein"]
        wanted = pc.unique(eins).drop_null()
        self._n_asked[frozenset(names)] += 1
        is_worth_loading = self._n_asked[frozenset(names)] == QUERIES_BEFORE_LOADING
        if is_worth_loading and not {*names} <= self._held_names():
            self.load(names)
        if self._held and {*names} <= self._held_names():
            found = self._from_memory(wanted, names)
        else:
            found = self._queried(Wanted.listed(wanted), names)
        return found.select(["ein", *names]).take(pc.index_in(eins, found["ein"]))

    def gift_notes(self, found: pa.Table) -> pa.ChunkedArray:
        """For each row that has FOR_NOTES, why its `is_deductible` is in doubt, and what to ask."""
        is_deductible = pc.field("is_deductible")
        is_odd = is_deductible.is_null() | (~is_deductible & (pc.field("subsection") == "03"))
        is_odd &= pc.field("exempt_status").isin(IN_FORCE)
        if len(odd := found.select(["ein", *FOR_NOTES]).filter(is_odd)):
            odd = self.with_groups(odd)
        notes = pa.array((" ".join(gift_doubts(r)) or None for r in odd.to_pylist()), pa.string())
        return notes.take(pc.index_in(found["ein"], odd["ein"]))

    def with_groups(self, rows: pa.Table) -> pa.Table:
        """Rows that have an `ein`, with OF_GROUP."""
        eins = pc.unique(rows["ein"]).drop_null()
        groups = self.of(eins, OF_GROUP) if self._held else self._groups(Wanted.listed(eins))
        return _beside(rows, groups)

    def as_eins(self, texts: pa.ChunkedArray) -> pa.Table:
        """Each `ein` in the release's spelling, and whether it `looks_made_up`."""
        with self._views.session() as session:
            given = session.con.from_arrow(pa.table({"text": texts}))
            read = given.select(f"{read_ein_sql('text')} AS ein")
            return read.select(
                "ein, looks_like_placeholder_ein(ein) AS looks_made_up"
            ).to_arrow_table()

    def _held_names(self) -> set[str]:
        return {name for part in [*self._held.values()][:1] for name in part.schema.names}

    def _from_memory(self, eins: pa.Array, names: list[str]) -> pa.Table:
        held, numbers = self._held, ein_numbers(eins)
        digits = held.keys() & (numbers // 10**8).tolist() or [min(held)]
        return pa.Table.from_batches([held[digit].find(eins, numbers, names) for digit in digits])

    def _queried(self, wanted: Wanted, names: Sequence[str]) -> pa.Table:
        columns = ", ".join(map(identifier, dict.fromkeys(["ein", *names])))
        with self._views.session(wanted.eins) as session:
            wanted.define(session)
            query = session.prepare(QUERY.substitute(not_checked=not_checked_sql(session)))
            return session.con.sql(f"SELECT {columns} FROM ({query})").to_arrow_table()

    def _groups(self, wanted: Wanted) -> pa.Table:
        try:
            with self._views.session(wanted.eins) as session:
                wanted.define(session)
                return session.con.sql(session.prepare(f"{GROUPS} FROM grouped")).to_arrow_table()
        except NotHereError:
            # Only a reference was fetched, which has no groups.
            return pa.schema(dict.fromkeys(["ein", *OF_GROUP], pa.string())).empty_table()


def _beside(rows: pa.Table, groups: pa.Table) -> pa.Table:
    own = groups.take(pc.index_in(rows["ein"], groups["ein"]))
    for name in OF_GROUP:
        rows = rows.append_column(name, own[name])
    return rows


def _packed(column: pa.Array) -> pa.Array:
    if column.type != pa.string():
        return column
    encoded = column.dictionary_encode()
    is_repetitive = len(encoded.dictionary) < 2**15
    return encoded.cast(pa.dictionary(pa.int16(), pa.string())) if is_repetitive else column
