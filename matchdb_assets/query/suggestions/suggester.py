"""Choosing among the bodies that returns and addresses point to, and saying why."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz import fuzz

from matchdb_assets.core.arrays import Flags, Ints, rows_of
from matchdb_assets.core.eins import ein_numbers, ein_texts
from matchdb_assets.core.engine import script
from matchdb_assets.core.text import light_key
from matchdb_assets.matching.index.reading import MatchIndex
from matchdb_assets.query.facts import Facts
from matchdb_assets.query.suggestions import COLUMNS, FOR_SUGGESTIONS, GONE
from matchdb_assets.query.suggestions.neighbours import namesakes_at_address
from matchdb_assets.release.views import Views
from matchdb_assets.tables.vocabulary import IN_FORCE

HERE = Path(__file__).parent
# The facts by which a body is chosen.
WEIGHED = (*FOR_SUGGESTIONS, "name", "second_name", "subsection", "ruling_date")
# From which likeness, of 100, two names are alike.
ALIKE = 85
SCHEMA = pa.schema(dict.fromkeys(("ein", *COLUMNS), pa.string()))

Body = dict[str, Any]


class Successor(NamedTuple):
    """As the return has it. Its EIN is 0 if that was left out."""

    ein: int
    name: str
    year: int


@dataclass
class Leads:
    """The other EINs that may be suggested for one."""

    # With the likeness of their names, the best first.
    neighbours: dict[int, float] = field(default_factory=dict)
    # With the last tax year that names them.
    relatives: dict[int, int | None] = field(default_factory=dict)
    successor: Successor | None = None

    @property
    def eins(self) -> list[int]:
        return [*self.neighbours, *self.relatives, *(self.successor or ())[:1]]


class Suggestion(NamedTuple):
    ein: str | None
    name: str
    reason: str


class Suggester:
    """Any number of threads may share it. `index` gives None if the workspace has none."""

    def __init__(self, views: Views, facts: Facts, index: Callable[[], MatchIndex | None]) -> None:
        self._views, self._facts, self._index = views, facts, cache(index)

    def of(self, found: pa.Table) -> pa.Table:
        """The COLUMNS for each row of `found`, which has `ein` and FOR_SUGGESTIONS."""
        is_gone = pc.is_in(found["exempt_status"].cast(pa.string()), pa.array(GONE))
        is_deductible = found["is_deductible"].cast(pa.bool_()).fill_null(True)
        is_wanted = pc.or_(is_gone, pc.invert(is_deductible))
        rows = []
        if len(eins := pc.unique(found["ein"].filter(is_wanted))):
            are_gone = pc.is_in(eins, pc.unique(found["ein"].filter(is_gone)))
            rows = self._chosen(self._leads(ein_numbers(eins), np.asarray(are_gone)))
        made = pa.Table.from_pylist(rows, SCHEMA)
        return made.select(COLUMNS).take(pc.index_in(found["ein"], made["ein"]))

    def _leads(self, eins: Ints, are_gone: Flags) -> dict[int, Leads]:
        leads = defaultdict[int, Leads](Leads)
        if index := self._index():
            pairs = namesakes_at_address(index, eins, are_gone)
            for ein, other, likeness in zip(*(each.tolist() for each in pairs), strict=True):
                leads[ein].neighbours.setdefault(other, likeness)
        for ein, other, year in _ties_of(self._relatives, eins[~are_gone]):
            leads[ein].relatives[other] = year
        for ein, *filed in _ties_of(self._successors, eins[are_gone]):
            leads[ein].successor = Successor(*filed)
        return leads

    def _chosen(self, leads: dict[int, Leads]) -> list[dict[str, str | None]]:
        if not leads:
            return []
        eins = [*{*leads, *(other for each in leads.values() for other in each.eins)}]
        facts = self._facts.of(ein_texts(np.array(eins)), WEIGHED).to_pylist()
        bodies, rows = dict(zip(eins, facts, strict=True)), []
        for ein, each in leads.items():
            body = bodies[ein]
            choose = _heir if body["exempt_status"] in GONE else _charity
            if suggestion := choose(body, each, bodies):
                rows.append(dict(zip(SCHEMA.names, (body["ein"], *suggestion), strict=True)))
        return rows

    @cached_property
    def _successors(self) -> pa.Table | None:
        return self._ties("succession", "successors.sql")

    @cached_property
    def _relatives(self) -> pa.Table | None:
        return self._ties("filed_relation", "relatives.sql")

    def _ties(self, table: str, query: str) -> pa.Table | None:
        """They are few enough to hold. A release may lack them, or they were not fetched."""
        release = self._views.release
        if not release.has(table) or not any(entry.rows for entry in release.entries(table)):
            return None
        with self._views.session() as session:
            ties = session.con.sql(session.prepare(script(HERE / query))).to_arrow_table()
        return ties.combine_chunks()


def _ties_of(ties: pa.Table | None, eins: Ints) -> Iterable[Sequence[Any]]:
    if ties is None:
        return ()
    own = ties.take(rows_of(ties["ein"].to_numpy(), eins)[1])
    return zip(*(column.to_pylist() for column in own.columns), strict=True)


def _heir(gone: Body, leads: Leads, bodies: dict[int, Body]) -> Suggestion | None:
    """An EIN that its return gives comes first, and a bare name there comes last."""
    filed = leads.successor and _successor(leads.successor, bodies[leads.successor.ein])
    if filed and filed.ein:
        return filed
    for ein, likeness in leads.neighbours.items():
        other = bodies[ein]
        # One with another name is a relative, if it was there all along or does another job.
        is_newer = (other["ruling_date"] or date.min) > (gone["ruling_date"] or date.max)
        is_reborn = is_newer and other["subsection"] in (gone["subsection"], "03")
        if other["exempt_status"] in IN_FORCE and (likeness == 1 or is_reborn):
            newer = f", and a later ruling ({other['ruling_date']:%Y-%m})" if is_newer else ""
            reason = f"It may go on as this body, which has a like name at its address{newer}."
            return Suggestion(other["ein"], _title(other), reason)
    return filed


def _successor(filed: Successor, other: Body) -> Suggestion | None:
    if other["exempt_status"] in GONE:
        return None
    reason = f"It gave most of its assets to this body, by its Schedule N for {filed.year}."
    if not (name := _title(other)):
        lack = "This release lacks that EIN." if filed.ein else "The return gives no EIN."
        ein = ein_texts(np.array([filed.ein]))[0].as_py() if filed.ein else None
        return Suggestion(ein, filed.name, f"{reason} {lack}")
    # The filer may have mistyped the EIN.
    if _likeness(name, filed.name) < ALIKE:
        reason += f" The return calls it {filed.name.rstrip('.')}."
    return Suggestion(other["ein"], name, reason)


def _charity(body: Body, leads: Leads, bodies: dict[int, Body]) -> Suggestion | None:
    def charities(eins: Iterable[int]) -> list[int]:
        return [e for e in eins if bodies[e]["is_deductible"] and bodies[e]["subsection"] == "03"]

    def likeness(ein: int) -> float:
        return _likeness(_title(body), _title(bodies[ein]))

    neighbours, relatives = charities(leads.neighbours), charities(leads.relatives)
    # Of a system's many charities, only a namesake is its own.
    if len(relatives) > 1:
        relatives = sorted((e for e in relatives if likeness(e) >= ALIKE), key=likeness)[::-1]
    both = [ein for ein in neighbours if ein in leads.relatives]
    if not (ein := next(iter([*both, *neighbours, *relatives]), 0)):
        return None
    evidence = ["has a like name at its address"] * (ein in neighbours)
    if ein in leads.relatives:
        year = leads.relatives[ein]
        evidence.append(f"is its relative by a Form 990{f' for {year}' if year else ''}")
    reason = f"Gifts are deductible to this 501(c)(3), which {' and '.join(evidence)}."
    return Suggestion(bodies[ein]["ein"], _title(bodies[ein]), reason)


def _likeness(name: str, other: str) -> float:
    return fuzz.token_set_ratio(light_key(name), light_key(other))


def _title(body: Body) -> str:
    """A chapter has its group's name, and only its second line says which it is."""
    return " / ".join(filter(None, [body["name"], body["second_name"]]))
