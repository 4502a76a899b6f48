"""Scoring the names of some candidates for some terms."""

from collections.abc import Iterable, Sequence
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from matchdb_assets.core.arrays import Flags, Floats, Ints, best_in_run, run_starts
from matchdb_assets.core.eins import ein_texts
from matchdb_assets.core.engine import Connection
from matchdb_assets.matching.index.layout import Body, Line, Variant
from matchdb_assets.matching.index.reading import MatchIndex
from matchdb_assets.matching.index.terms import Mark
from matchdb_assets.matching.places import ZIP_BITS
from matchdb_assets.matching.words import KINDS, Kind, kind_of
from matchdb_assets.query.search.terms import SLIGHT_WORDS, Sense, Term, wordings

# The parts of the score. `benchmarks.search fit` gives the weights.
WEIGHTS = {
    "prior": 0.27,
    "missing": -0.65,
    "extra": -2.04,
    "opening": 1.08,
    "in_order": 2.36,
    "exact": 0.43,
    "second_name": -3.46,
    "other_name": -0.37,
    "companion": -1.2,
    "hosted": -6.0,
    "elsewhere": -2.5,
}
# The labelled names seldom show these, so they are set: a host's name on a second line loses more
# than being exact gains, and a place outweighs a likelier name.
UNFITTED = ("hosted", "elsewhere")
# A name is left out unless it accounts for this share of the terms' weight.
LEAST_SHARE = 0.45
# It is weak if it has nothing for this share.
WEAK_SHARE = 0.2
# The `class_rank` of a facility's address in the index.
FACILITY_ADDRESS = 4
_NOTHING = Sense("true", 0, 0)
_COMPANIONS = [word for word, kind in KINDS.items() if kind & Kind.COMPANION]
_SLIGHT = rf" (?:{'|'.join(SLIGHT_WORDS)})\b"


class Ranked(NamedTuple):
    ein: str
    # Its name that fits best.
    name_raw: str | None
    variant: int
    score: float
    is_weak: bool


class Fits(NamedTuple):
    """The names that fit well enough, in order of EIN."""

    names: pa.Table
    # A column for each of the `WEIGHTS`.
    parts: Floats
    is_weak: Flags


def ranked(con: Connection, index: MatchIndex, terms: Sequence[Term], eins: Ints) -> list[Ranked]:
    """Those of `eins` that fit well enough."""
    names, parts, is_weak = fits(con, index, terms, eins)
    ein, score = names["ein"].to_numpy(), (parts * [*WEIGHTS.values()]).sum(axis=1).round(2)
    best = best_in_run(ein, score)
    columns = ein_texts(ein[best]), *names.select(["name_raw", "variant"]).take(best).columns
    about = (column.to_pylist() for column in columns)
    return [*map(Ranked, *about, score[best].tolist(), is_weak[best].tolist())]


def fits(con: Connection, index: MatchIndex, terms: Sequence[Term], eins: Ints) -> Fits:
    names = _names(index, eins)
    names = _with_places(index, names) if any(term.places for term in terms) else names
    credit, used, is_initials = _found(con, names, terms)
    weight, is_where = np.array([t.weight for t in terms]), np.array([t.is_where for t in terms])
    # A closing OF or THE may be the start of a word, but no name need have it.
    needed = LEAST_SHARE * weight * [any(sense.posted for sense in term.senses) for term in terms]
    spare = credit * weight - needed
    # A place shuts out no name that would be found without it.
    is_kept = (spare.sum(axis=1) >= 0) | (spare[:, ~is_where].sum(axis=1) >= 0)
    names, credit, is_initials = names.filter(is_kept), credit[is_kept], is_initials[is_kept]

    words, line, lacks = names["words"], names["line"].to_numpy(), credit == 0
    whole, *others = (f"{each} |" for each in wordings(terms))
    # A name that has both words of a town is no likelier than one that is in that town.
    pairs = (product(a.spellings, b.spellings) for a, b in pairwise(terms) if not a.is_where)
    is_elsewhere = lacks[:, is_where].any(axis=1)
    lacks_companion = lacks[:, [term.word in _COMPANIONS for term in terms]].any(axis=1)
    parts = {
        "prior": names["prior"].to_numpy(),
        "missing": ((1 - credit) * weight).sum(axis=1),
        "extra": np.log1p(np.maximum(names["n_words"].to_numpy() - used[is_kept], 0)),
        "opening": _opens(words, terms[0].spellings) | is_initials,
        "in_order": sum((_has(words, map(" ".join, each)) for each in pairs), np.zeros(len(line))),
        "exact": _opens(words, [whole]) | (_opens(words, others) | is_initials) & ~is_elsewhere,
        "second_name": line == Line.SECOND,
        "other_name": (line != Line.SECOND) & (names["variant"].to_numpy() != Variant.LEGAL),
        "companion": lacks_companion | _adds_companion(names, terms),
        "hosted": _is_hosted(names, terms),
        "elsewhere": is_elsewhere,
    }
    lacking = (lacks * weight * [not term.is_noise for term in terms]).sum(axis=1)
    is_weak = (lacking >= WEAK_SHARE * weight.sum()) | parts["companion"] | parts["hosted"]
    return Fits(names, np.column_stack([parts[name] for name in WEIGHTS]), is_weak)


def _found(con: Connection, names: pa.Table, terms: Sequence[Term]) -> tuple[Floats, Floats, Flags]:
    """For each name, by the best sense that it has of each term: the terms' credits, how many of
    its words they account for, and whether one is its initials."""
    senses = [[*sorted(term.senses, key=lambda sense: -sense.credit), _NOTHING] for term in terms]
    cases = (
        f"CASE {' '.join(f'WHEN {one.test} THEN {i}' for i, one in enumerate(each))} END AS n{n}"
        for n, each in enumerate(senses)
    )
    con.register("searched", names)
    # Planning a query costs more than running it, so the arithmetic is left to NumPy.
    chosen = con.sql(f"SELECT slot, {', '.join(cases)} FROM searched").to_arrow_table()
    _, *columns = chosen.sort_by("slot").columns
    credit, used, is_initials = np.transpose(
        [
            np.array([(s.credit, s.n_words, s.mark == Mark.INITIALS) for s in each])[n.to_numpy()]
            for each, n in zip(senses, columns, strict=True)
        ]
    )
    return credit, used.sum(axis=1), is_initials.any(axis=1)


def _adds_companion(names: pa.Table, terms: Sequence[Term]) -> Flags:
    """FRIENDS OF X is not X. But the FORD FOUNDATION, a private one, serves no other body."""
    typed = tuple(word for term in terms for each in term.spellings for word in each.split())
    unasked = "|".join(word for word in _COMPANIONS if not word.startswith(typed))
    has_one = pc.match_substring_regex(names["words"], f"^[^|]* (?:{unasked}) ")
    return np.asarray(pc.and_not(has_one, names["is_private"]))


def _is_hosted(names: pa.Table, terms: Sequence[Term]) -> Flags:
    """The text is a chapter's or a trust's second line, and says nothing of a chapter. As the
    matcher knows, such a line often names the place where it meets, or the body that it pays."""
    if any(kind_of(term.word) & (Kind.UNIT | Kind.COMPANION) for term in terms):
        return np.zeros(len(names), bool)
    in_legal, in_either = (
        sum(_has(names[column], term.spellings) for term in terms if not term.is_where)
        for column in ("legal", "words")
    )
    is_only_there = (in_either > in_legal) & (2 * in_legal < names["n_legal"].to_numpy())
    return np.asarray(names["may_serve"].to_numpy() & is_only_there)


def _has(names: pa.Array, texts: Iterable[str]) -> Flags:
    return np.asarray(np.any([pc.match_substring(names, f" {text}") for text in texts], axis=0))


def _opens(names: pa.Array, texts: Iterable[str]) -> Flags:
    return np.asarray(np.any([pc.starts_with(names, f" {text}") for text in texts], axis=0))


def _names(index: MatchIndex, eins: Ints) -> pa.Table:
    """A name's words stand between spaces, so that each can be found whole. A chapter is known by
    its parent's name and its own second line, so each also has the other's words, after a bar."""
    names, bodies = (index.of_eins(name, eins) for name in ("names", "entities"))
    # Two lines that are joined add nothing. A DBA that runs over both is a name.
    ein, both = names["ein"].to_numpy(), np.flatnonzero(names["line"].to_numpy() == Line.BOTH)
    joined, legal = (
        names["words"].take(n).to_pylist() for n in (both, np.searchsorted(ein, ein[both]))
    )
    names = names.take(np.delete(np.arange(len(ein)), both[[*map(str.startswith, joined, legal)]]))
    ein, own = names["ein"].to_numpy(), names["words"]
    first = np.searchsorted(ein, ein)
    is_second = (names["variant"].to_numpy() == Variant.TRADE) & (first < np.arange(len(ein)))
    is_second &= names["line"].to_numpy() == Line.SECOND
    other, seconds = np.where(is_second, first, -1), np.flatnonzero(is_second)
    seconds = seconds[run_starts(ein[seconds])]
    other[first[seconds]] = seconds
    other_words = own.take(pa.array(other, mask=other < 0)).fill_null("")

    body = bodies.take(np.searchsorted(bodies["ein"].to_numpy(), ein))
    kind, is_subordinate = body["body"].to_numpy(), np.asarray(body["is_subordinate"])
    # A host's size says nothing of how well one of its clinics is known.
    prior = 2 * body["prominence"].to_numpy() * (names["variant"].to_numpy() < Variant.FACILITY)
    prior += 5 * (body["layer"].to_numpy() == 1) + 2 * (kind != Body.NO_CHARITY) - is_subordinate
    may_serve = is_subordinate | np.isin(kind, [Body.PRIVATE_FOUNDATION, Body.NO_CHARITY])
    spaced = pc.binary_join_element_wise("", own, " ")
    n_words = pc.count_substring(pc.replace_substring_regex(spaced, _SLIGHT, ""), " ")
    return pa.table(
        {
            **{name: names[name] for name in ("ein", "name_raw", "variant", "line")},
            "slot": np.arange(len(ein)),
            "words": pc.binary_join_element_wise(spaced, "|", other_words, "", " "),
            "n_words": n_words,
            "legal": spaced.take(first),
            "n_legal": n_words.take(first),
            "is_private": kind == Body.PRIVATE_FOUNDATION,
            "may_serve": may_serve & (other >= 0),
            "prior": prior,
            "files": pc.or_(body["size"].is_valid(), pc.greater(body["prominence"], 0)),
        }
    )


def _with_places(index: MatchIndex, names: pa.Table) -> pa.Table:
    """The towns and states of each EIN's mailing address and of its facilities."""
    addresses = index.of_eins("addresses", names["ein"].to_numpy())
    ein, rank = addresses["ein"].to_numpy(), addresses["class_rank"].to_numpy()
    kept = np.union1d(best_in_run(ein, -rank), np.flatnonzero(rank == FACILITY_ADDRESS))
    addresses, starts = addresses.take(kept), run_starts(ein[kept])
    rows = pc.index_in(names["ein"], addresses["ein"].take(starts))
    states = pc.shift_right(addresses["place"], ZIP_BITS)
    for name, values in (("towns", addresses["town"]), ("states", states)):
        lists = pa.ListArray.from_arrays(np.append(starts, len(kept)), values)
        names = names.append_column(name, lists.take(rows))
    return names
