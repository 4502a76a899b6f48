"""One row for each query: the decision, its reason, and the candidates."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from matchdb_assets.core.arrays import Ints, run_starts
from matchdb_assets.matching import reasons
from matchdb_assets.matching.decision import MAYBE, NO, TIERS, YES, Decided
from matchdb_assets.matching.evidence import Evidence
from matchdb_assets.matching.families import Family
from matchdb_assets.matching.layout import Line, Variant
from matchdb_assets.matching.places import LAST_ZIP, STATES, ZIP_BITS
from matchdb_assets.matching.queries import Row

SHOWN = 5
VARIANTS = pa.array(["", "legal", "trade", "former", "observed"])
_NO_FAMILY = (None,) * len(Family._fields)


class Best(NamedTuple):
    """What the reason needs of a query's first candidate."""

    findings: str = ""
    objection: str = ""
    is_near_miss: bool = False
    is_common: bool = False
    is_given: bool = False
    is_confirmed: bool = False
    is_picked: bool = False


def results(seen: Evidence, decided: Decided, families: dict[int, Family]) -> pa.RecordBatch:
    of, queries = seen.of, seen.of.queries
    n_queries = len(queries.rows)
    is_worth_showing = (decided.rank < 2) | (of.likeness >= 0.4) | seen.is_street
    rows = np.flatnonzero((decided.rank < SHOWN) & is_worth_showing)
    rows = rows[np.lexsort((decided.rank[rows], of.query[rows]))]
    findings, objections = reasons.findings(seen, rows), reasons.objections(decided, rows)
    shown = _shown(seen, decided, rows, findings + objections)

    offsets = np.searchsorted(of.query[rows], np.arange(n_queries + 1))
    first = run_starts(of.query[rows])
    leaders, led = rows[first], of.query[rows[first]]
    tier, score = np.zeros(n_queries, np.int64), np.zeros(n_queries)
    tier[led], score[led] = decided.tier[leaders], decided.score[leaders]
    is_refused = np.array([row.verdict == "none" for row in queries.rows])
    tier[is_refused], score[is_refused] = NO, 0
    answer = shown.take(pa.array(offsets[:-1], mask=tier == NO))
    second = offsets[:-1] + (tier > NO)
    runner_up = shown.take(pa.array(second, mask=second >= offsets[1:]))

    n_fitting = np.bincount(of.query, ~of.asked.is_missing.any(axis=1) & ~seen.is_vetoed, n_queries)
    flags = (
        (of.likeness >= 0.5) | seen.has_all_words,
        (n_fitting[of.query] >= 3) & ~seen.is_vetoed,
        decided.is_given,
        decided.is_confirmed,
        decided.is_picked,
    )
    columns = findings[first], objections[first], *(each[leaders].tolist() for each in flags)
    best = dict(zip(led.tolist(), map(Best, *columns), strict=True))
    given = np.flatnonzero(decided.is_given)
    names = of.names["name_raw"].take(of.legal_row[given]).to_pylist()
    owners = dict(zip(of.query[given].tolist(), names, strict=True))
    has_name = np.bincount(queries.reading["query"], queries.reading["words"] != "") > 0
    words, checks = [], []
    for query, (row, where, its_tier, is_named, ein) in enumerate(
        zip(
            queries.rows,
            queries.wheres,
            tier.tolist(),
            has_name.tolist(),
            queries.given.tolist(),
            strict=True,
        )
    ):
        its_best, owner = best.get(query, Best()), owners.get(query)
        reason = _reason(row, its_tier, its_best, is_named)
        if ein and (its_tier == NO or not its_best.is_given):
            reason += (
                f" The EIN given is that of {owner}."
                if owner
                else " The EIN given is not in this reference."
            )
        if where.is_lacking and its_tier < YES and is_named:
            reason += (
                f" This release lacks the IRS's list for {STATES[where.state] or 'that place'}."
            )
        words.append(reason)
        checks.append(_ein_check(ein, is_named, owner, its_tier, its_best) if row.ein else None)

    family = [*zip(*(families.get(query, _NO_FAMILY) for query in range(n_queries)), strict=True)]
    return pa.record_batch(
        {
            "ein": answer.field("ein"),
            "tier": pa.array(TIERS).take(tier),
            "score": score,
            "matched_name": answer.field("name"),
            "reason": pa.array(words, pa.string()),
            "matched_variant": answer.field("variant"),
            "legal_name": answer.field("legal_name"),
            "matched_address": answer.field("address"),
            "is_active": answer.field("is_active"),
            "runner_up_ein": runner_up.field("ein"),
            "runner_up_name": runner_up.field("name"),
            "runner_up_score": runner_up.field("score"),
            "ein_check": pa.array(checks, pa.string()),
            "ein_owner": pa.array([*map(owners.get, range(n_queries))], pa.string()),
            "lacking_state": pa.array(
                [STATES[w.state] or "unknown" if w.is_lacking else None for w in queries.wheres],
                pa.string(),
            ),
            "family_id": pa.array(family[0], pa.string()),
            "family_type": pa.array(family[1], pa.string()),
            "family_size": pa.array(family[2], pa.int32()),
            "family_basis": pa.array(family[3], pa.string()),
            "candidates": pa.ListArray.from_arrays(offsets.astype(np.int32), shown),
        }
    )


def _shown(seen: Evidence, decided: Decided, rows: Ints, reason: reasons.Texts) -> pa.StructArray:
    of, address = seen.of, seen.of.address
    names, named = of.names["name_raw"], of.names["ein"].to_numpy()
    lines = np.flatnonzero(
        (of.names["line"].to_numpy() == Line.SECOND)
        & (of.names["variant"].to_numpy() == Variant.TRADE)
    )
    line = np.append(lines, 0)[np.searchsorted(named[lines], of.ein[rows])]
    has_line = (named[line] == of.ein[rows]) & np.isin(line, lines)
    columns = {
        "ein": pa.array([*map(_ein_text, of.ein[rows].tolist())], pa.string()),
        "score": pa.array(decided.score[rows]),
        "name": names.take(of.name_row[rows]),
        "variant": VARIANTS.take(of.variant[rows]),
        "legal_name": names.take(of.legal_row[rows]),
        "second_line": names.take(pa.array(line, mask=~has_line)),
        "address": pa.array(
            [
                *map(
                    _address, address.street[rows], address.town[rows], address.place[rows].tolist()
                )
            ],
            pa.string(),
        ),
        "is_active": pa.array(seen.is_active[rows]),
        "reason": pa.array(reason, pa.string()),
    }
    return pa.StructArray.from_arrays(columns.values(), columns.keys())


def _ein_text(ein: int) -> str:
    return f"EIN-{ein // 10**7:02}-{ein % 10**7:07}"


def _address(street: str, town: str, place: int) -> str | None:
    zip_code = f" {place & LAST_ZIP:05}" if place & LAST_ZIP else ""
    return (
        ", ".join(filter(None, (street, town, f"{STATES[place >> ZIP_BITS]}{zip_code}".strip())))
        or None
    )


def _reason(row: Row, tier: int, best: Best, has_name: bool) -> str:
    if row.verdict == "none":
        return "A reviewer found no candidate right."
    if best.is_picked:
        return "Chosen by a reviewer."
    if not has_name:
        return (
            "The name is a placeholder, or has no words to match."
            if row.name
            else "The name is blank."
        )
    if tier == YES:
        return best.findings + " The EIN given agrees." * best.is_confirmed
    if tier == MAYBE:
        return best.findings + (
            best.objection or " That is too little to be sure." * (not row.ein or best.is_given)
        )
    if best.is_common:
        return "The name is too common to tell: several names on record have all its words."
    if best.is_near_miss:
        findings = best.findings[0].lower() + best.findings[1:]
        return (
            f"No candidate fits well enough. The runner-up is nearest: {findings}{best.objection}"
        )
    return "No name like it was found."


def _ein_check(ein: int, has_name: bool, owner: str | None, tier: int, best: Best) -> str:
    if not ein:
        return "not an EIN"
    if not has_name:
        return "no name to check"
    if not owner:
        return "not in the reference"
    if best.is_confirmed:
        return "agrees"
    return "unsure" if best.is_given and tier > NO else "name differs"
