"""Who funds such grantees: those of a place and a field, those like one, or for a purpose."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np
import pyarrow as pa

from matchdb_assets.core.arrays import Flags, Floats, Ints
from matchdb_assets.core.eins import bare_ein, ein_number, ein_texts
from matchdb_assets.core.engine import literal, records
from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.core.text import canon, light_key
from matchdb_assets.matching.places import town_of
from matchdb_assets.query.funders.given import ALL, Given, Holder, Rows
from matchdb_assets.query.grants import require_grants
from matchdb_assets.query.lookup import parse_eins
from matchdb_assets.query.opened import OpenRelease
from matchdb_assets.query.search.filters import Filters, Narrowing

MOST_WORDS = 8
N_EXAMPLES = 3
# What a funder's grantee adds to its score for being like the given body in each way.
LIKENESS = {"state": 1, "town": 4, "field": 4, "code": 4, "code elsewhere": 0.25}
_OF_FUNDERS = ("name", "city", "state", "exempt_status", "org_type", "assets")


@dataclass(frozen=True)
class Example:
    ein: str | None
    name: str | None
    amount: int | None
    tax_year: int
    purpose: str | None


@dataclass(frozen=True)
class HowToApply:
    """To one of a foundation's programs, as its latest Form 990-PF says."""

    tax_year: int
    is_preselected: bool
    apply_to: str | None
    apply_at: str | None
    phone: str | None
    email: str | None
    what_to_send: str | None
    deadlines: str | None
    restrictions: str | None


@dataclass(frozen=True)
class Funder:
    """Its figures are of the grants that fit the question."""

    ein: str
    name: str | None
    city: str | None
    state: str | None
    exempt_status: str | None
    org_type: str | None
    assets: int | None
    n_grants: int
    n_grantees: int
    total: int | None
    median: int | None
    # The worth of what it gave other than cash, which is in neither of those.
    in_kind: int
    first_year: int
    last_year: int
    # Its grantees that fit, each weighed by how like the given body it is.
    score: float
    # Whether it has given to that body itself. Those grants are in no figure.
    has_funded: bool
    examples: list[Example]
    how_to_apply: list[HowToApply]


@dataclass(frozen=True)
class Funders:
    total: int
    funders: list[Funder]


@dataclass(frozen=True)
class _Body:
    """The one whose like is sought. What is not known of it is a dash, which nothing is."""

    number: int
    state: str
    town: str
    code: str


@dataclass(frozen=True)
class _Fitting:
    """One funder's grants that fit."""

    rows: Ints
    weights: Floats
    n_grantees: int
    score: float


def funders(
    opened: OpenRelease,
    filters: Filters,
    like: str | None = None,
    purpose: str | None = None,
    limit: int = 20,
    offset: int = 0,
) -> Funders:
    """`filters` are of the grantees' state, town and field. `like` is an EIN.

    Each word of `purpose` must start a word of the grant's: art finds arts, and not heart.
    """
    require_grants(opened.release)
    narrowing, words = opened.searcher().narrowing(filters), _words(purpose)
    if others := sorted({*narrowing.facts} - {"state", "city", "ntee_code"}):
        raise MatchdbError(
            f"Funders are found by their grantees' state, town and field, not by {others[0]}."
        )
    if not (narrowing.tests or like or words):
        raise MatchdbError(
            "Say whose funders: give a state, a field, a purpose, or a body to be like."
        )
    if min(limit, offset) < 0:
        raise MatchdbError("The limit and the offset must be 0 or more.")
    body = _body(opened, like) if like else None
    given = opened.once("given", Holder).given(opened, _enough(narrowing, words, body))
    rows = _rows_that_fit(given, narrowing, words, body)
    weights = _likeness(given, rows, body) if body else np.ones(len(rows))
    total, page = _ranked(given, rows, weights, offset, offset + limit)
    its_own = {*given.funder[given.grantee == body.number].tolist()} if body else set()
    return Funders(total, _described(opened, given, page, its_own))


def _words(purpose: str | None) -> list[str]:
    words = [*dict.fromkeys(light_key(purpose).split())]
    if canon(purpose) and not 0 < len(words) <= MOST_WORDS:
        raise MatchdbError(f"Give 1 to {MOST_WORDS} words of a purpose, in Latin letters.")
    # So that SCHOLARSHIPS finds SCHOLARSHIP. Without its S, AIDS or NEWS is another word.
    return [word.removesuffix("S") if len(word) > 4 else word for word in words]


def _body(opened: OpenRelease, like: str) -> _Body:
    [ein] = parse_eins([like])
    [facts] = opened.facts.of(pa.array([ein]), ["state", "city", "ntee_code"]).to_pylist()
    if not (facts["state"] or facts["ntee_code"]):
        raise MatchdbError(
            f"{opened.build} has neither a state nor a field for {bare_ein(ein)}. "
            f"Give those instead.{opened.gaps()}"
        )
    town, code = town_of(facts["city"] or ""), (facts["ntee_code"] or "")[:3]
    return _Body(ein_number(ein), facts["state"] or "-", town or "-", code or "-")


def _enough(narrowing: Narrowing, words: list[str], body: _Body | None) -> str:
    """SQL on given.sql that keeps at least the rows that the question needs."""
    tests = []
    if has_words := " AND ".join(f"contains(light_key(purpose), {literal(w)})" for w in words):
        each_once = "WITH purposes AS MATERIALIZED (SELECT DISTINCT purpose FROM main.grant_paid)"
        tests.append(f"purpose IN ({each_once} FROM purposes WHERE {has_words})")
    if narrowing.states:
        tests.append(f"state IN ({', '.join(map(literal, sorted(narrowing.states)))})")
    if narrowing.ntee:
        tests.append(f"starts_with(ntee_code, {literal(narrowing.ntee)})")
    if not body:
        return " AND ".join(tests)
    tests.append(f"(state = {literal(body.state)} OR starts_with(ntee_code, {literal(body.code)}))")
    return f"{' AND '.join(tests)} OR grantee = {body.number}"


def _rows_that_fit(
    given: Given, narrowing: Narrowing, words: list[str], body: _Body | None
) -> Ints:
    """Each test is put only to the rows that passed those before it."""
    rows: Rows = ALL

    def kept(is_kept: Flags) -> Ints:
        return np.flatnonzero(is_kept) if isinstance(rows, slice) else rows[is_kept]

    if narrowing.states:
        rows = kept(given.state.are(narrowing.states, rows))
    if narrowing.towns:
        rows = kept(given.in_towns(narrowing.towns, rows))
    if narrowing.ntee:
        rows = kept(given.ntee_code.start_with(narrowing.ntee, rows))
    if body:
        in_state = given.state.are({body.state}, rows)
        rows = kept(in_state | given.ntee_code.start_with(body.code, rows))
        rows = kept((given.grantee[rows] != body.number) & (given.funder[rows] != body.number))
    if words:
        rows = kept(given.are_for(words, rows))
    return np.asarray(rows)


def _likeness(given: Given, rows: Ints, body: _Body) -> Floats:
    """How like the body each grant's recipient is."""
    in_state = given.state.are({body.state}, rows)
    has_code = given.ntee_code.start_with(body.code, rows)
    ways = {
        "state": in_state,
        "town": in_state & given.in_towns({body.town}, rows),
        "field": in_state & given.ntee_code.start_with(body.code[0], rows),
        "code": in_state & has_code,
        "code elsewhere": has_code,
    }
    return sum((LIKENESS[way] * is_so for way, is_so in ways.items()), np.zeros(len(rows)))


def _ranked(
    given: Given, rows: Ints, weights: Floats, start: int, stop: int
) -> tuple[int, list[_Fitting]]:
    """The number of funders, and some of them: by score, then by dollars, then by EIN."""
    if not len(rows):
        return 0, []
    is_new_funder = _is_new(given.funder[rows])
    firsts = np.flatnonzero(is_new_funder)
    is_new_grantee = is_new_funder | _is_new(given.grantee[rows])
    # A grantee counts once, however often it was paid. Its lines may give different towns.
    grantees = np.flatnonzero(is_new_grantee)
    best = (
        weights[grantees]
        if weights.min() == weights.max()
        else np.maximum.reduceat(weights, grantees)
    )
    scores = np.add.reduceat(best, np.flatnonzero(is_new_funder[grantees]))
    dollars = np.add.reduceat(np.fmax(given.amount[rows], 0), firsts)
    contenders = np.flatnonzero(scores >= np.sort(scores)[-min(stop, len(scores))])
    order = contenders[np.lexsort((-dollars[contenders], -scores[contenders]))]
    edges = np.append(firsts, len(rows))
    spans = [(slice(edges[n], edges[n + 1]), float(scores[n])) for n in order[start:stop]]
    return len(firsts), [
        _Fitting(rows[span], weights[span], int(is_new_grantee[span].sum()), round(score, 2))
        for span, score in spans
    ]


def _is_new(values: Ints) -> Flags:
    return np.append(True, values[1:] != values[:-1])


def _described(
    opened: OpenRelease, given: Given, page: list[_Fitting], its_own: set[int]
) -> list[Funder]:
    if not page:
        return []
    examples = [_examples(given, fitting) for fitting in page]
    numbers = [int(given.funder[fitting.rows[0]]) for fitting in page]
    grantees = {int(given.grantee[row]) for rows in examples for row in rows}
    wanted = [*numbers, *(number for number in grantees if number > 0)]
    eins = ein_texts(np.array(wanted))
    facts = dict(zip(wanted, opened.facts.of(eins, _OF_FUNDERS).to_pylist(), strict=True))
    own_eins = eins[: len(page)].to_pylist()
    terms = _how_to_apply(opened, own_eins)

    def example(row: int) -> Example:
        """It has an EIN only if the release has something on that EIN."""
        about = facts.get(int(given.grantee[row]), {})
        name, amount = about.get("name") or given.name[row], given.amount[row]
        dollars = None if np.isnan(amount) else int(amount)
        return Example(
            about.get("ein"), name, dollars, int(given.tax_year[row]), given.purpose[row]
        )

    return [
        Funder(
            **facts[number] | {"ein": ein} | _figures(given, fitting),
            has_funded=number in its_own,
            examples=[*map(example, rows)],
            how_to_apply=terms.get(ein, []),
        )
        for fitting, number, ein, rows in zip(page, numbers, own_eins, examples, strict=True)
    ]


def _figures(given: Given, fitting: _Fitting) -> dict[str, Any]:
    amounts, years = given.amount[fitting.rows], given.tax_year[fitting.rows]
    amounts = amounts[~np.isnan(amounts)]
    return {
        "n_grants": len(fitting.rows),
        "n_grantees": fitting.n_grantees,
        "total": int(amounts.sum()) if len(amounts) else None,
        "median": round(np.median(amounts)) if len(amounts) else None,
        "in_kind": int(given.in_kind[fitting.rows].sum()),
        "first_year": int(years.min()),
        "last_year": int(years.max()),
        "score": fitting.score,
    }


def _examples(given: Given, fitting: _Fitting) -> list[int]:
    """The grants that fit best, and of those the largest. No two are to one grantee."""
    rows, weights, found = fitting.rows, fitting.weights, list[int]()
    while len(rows) and len(found) < N_EXAMPLES:
        best = rows[weights == weights.max()]
        for column in (given.amount, given.tax_year):
            values = np.fmax(column[best], 0)
            best = best[values == values.max()]
        best = best[given.grantee[best] == given.grantee[best[0]]]
        found.append(min(best.tolist(), key=lambda row: given.purpose[row] or ""))
        is_other = given.grantee[rows] != given.grantee[best[0]]
        rows, weights = rows[is_other], weights[is_other]
    return found


def _how_to_apply(opened: OpenRelease, eins: Sequence[str]) -> dict[str, list[HowToApply]]:
    if not (eins and opened.release.has("how_to_apply")):
        return {}
    with opened.session() as session:
        query = "SELECT * EXCLUDE (object_id) FROM main.how_to_apply"
        terms = opened.held.relation(session, "how_to_apply", query, asks_before=1)
        wanted = f"FROM {terms} WHERE ein IN ({', '.join(map(literal, eins))})"
        rows = records(session.con, f"SELECT * EXCLUDE (program) {wanted} ORDER BY ein, program")
    by_ein = groupby(rows, lambda row: row.pop("ein"))
    return {ein: [HowToApply(**row) for row in own] for ein, own in by_ein}
