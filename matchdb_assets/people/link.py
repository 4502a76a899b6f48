"""Linking the prepared lines of whole organizations into people."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from matchdb_assets.core.arrays import Ints, spread
from matchdb_assets.core.engine import Connection, sql_beside
from matchdb_assets.people import compare
from matchdb_assets.people.closure import Closure, close
from matchdb_assets.people.compare import WEIGHTS, Coded
from matchdb_assets.people.ids import emp_ids
from matchdb_assets.people.judge import Relation
from matchdb_assets.people.pairs import score_pairs
from matchdb_assets.people.settings import Rules

CROWD = 24
# More than any score, so that a line keeps to its own spelling before it takes a similar one.
SAME_SPELLING = 100


class Linked(NamedTuple):
    lines: pa.Table
    links: int
    refused: int


def link(con: Connection, prepared: pa.Table, rules: Rules) -> Linked:
    """Add the `emp_` columns to `prepared`, which holds all years of each of its organizations."""
    is_current = pc.invert(prepared["is_superseded"])
    is_person = pc.equal(prepared["kind"], "person")
    # A superseded line gets no id, but it may anchor one: so an amendment changes nobody's id.
    positions = pc.indices_nonzero(pc.and_(is_person, is_current) if rules.plain else is_person)
    # Lines are numbered in order of their ids, which then breaks every tie.
    positions = positions.take(pc.sort_indices(prepared["person_year_id"].take(positions)))
    candidates = prepared.take(positions)
    # A year's current lines are one filing, even if upstream put a return in another year's file.
    replaced = pc.if_else(candidates["is_superseded"], candidates["object_id"], "current")
    year = candidates["tax_year"].cast(pa.string())
    filing = pc.binary_join_element_wise(candidates["ein"], year, replaced, "|")
    candidates = candidates.append_column("line", pa.array(np.arange(len(candidates))))
    candidates = candidates.append_column("filing", pa.array(Coded(filing).codes))

    closure, differences = _find_people(con, candidates, rules)
    linked = candidates.append_column("person", pa.array(closure.person))
    con.register("linked", linked.append_column("differences", pa.array(differences)))
    query = sql_beside(__file__, "sql/persons.sql")
    persons = con.sql(query, params={"plain": rules.plain}).to_arrow_table()

    person = np.full(len(prepared), -1)
    person[positions.to_numpy()] = closure.person
    person[~is_current.to_numpy()] = -1
    own = pc.index_in(pa.array(person), persons["person"])
    ids = emp_ids(persons["emp_anchor"].combine_chunks())
    other_ids = ids.take(pc.index_in(persons["other_anchor"], persons["emp_anchor"]))
    is_entity = pc.is_in(prepared["kind"], pa.array(["institution", "placeholder"]))
    fault = pc.if_else(
        is_entity, "entity_not_person", pc.if_else(is_person, None, prepared["kind"])
    )
    added = {
        "emp_id": ids.take(own),
        "emp_anchor": persons["emp_anchor"].take(own),
        "emp_n_years": persons["emp_n_years"].take(own),
        "emp_status": pc.if_else(is_current, prepared["kind"], "superseded"),
        "emp_flags": pc.coalesce(persons["emp_flags"].take(own), fault),
        "emp_maybe_same_as": other_ids.take(own),
    }
    for name, column in added.items():
        prepared = prepared.append_column(name, column)
    return Linked(prepared, closure.links, closure.refused)


def _find_people(con: Connection, candidates: pa.Table, rules: Rules) -> tuple[Closure, Ints]:
    """Each line's person, and the bits that say how the names linked to it differ from its own."""
    con.register("candidates", candidates)
    query = sql_beside(__file__, "sql/spellings.sql")
    spellings = con.sql(query, params={"crowd": CROWD}).to_arrow_table()
    lines = pc.list_flatten(spellings["lines"]).to_numpy()
    sizes = pc.list_value_length(spellings["lines"]).to_numpy().astype(np.int64)
    starts = np.cumsum(sizes) - sizes
    spelling = np.empty(len(lines), np.int64)
    spelling[lines] = np.repeat(np.arange(len(sizes)), sizes)
    filing = candidates["filing"].to_numpy()

    pairs = score_pairs(spellings, rules)
    open_pairs = pairs.relation >= Relation.POSSIBLE
    n_line_pairs = sizes[pairs.left] * sizes[pairs.right] * open_pairs
    pair, step = spread(np.zeros_like(n_line_pairs), n_line_pairs)
    left, right = pairs.left[pair], pairs.right[pair]
    nth_left, nth_right = np.divmod(step, sizes[right])
    a, b = lines[starts[left] + nth_left], lines[starts[right] + nth_right]
    distinct = (filing[a] != filing[b]) & ((left != right) | (a < b))
    a, b, pair = a[distinct], b[distinct], pair[distinct]

    titles = Coded(candidates["standard_title"]).compare(a, b, compare.jaro, rules.cache)
    score = np.round(pairs.score[pair] + compare.points(WEIGHTS["standard_title"], titles), 9)
    links = (score >= rules.threshold) | (pairs.relation[pair] == Relation.SAME)
    a, b, pair, score = a[links], b[links], pair[links], score[links]
    if not rules.plain:
        score += SAME_SPELLING * (spelling[a] == spelling[b])

    conflict = pairs.relation == Relation.CONFLICT
    closure = close(filing, spelling, (a, b, score), (pairs.left[conflict], pairs.right[conflict]))
    shown = (closure.person[a] == closure.person[b]) & (pairs.differences[pair] > 0)
    differences = np.zeros(len(lines), np.int64)
    np.bitwise_or.at(differences, a[shown], pairs.differences[pair[shown]])
    return closure, differences
