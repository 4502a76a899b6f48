"""One row for each query: the decision, its reason, and the candidates."""

import numpy as np
import pyarrow as pa

from matchdb_assets.core.arrays import Ints, run_starts
from matchdb_assets.core.eins import ein_texts
from matchdb_assets.matching import answers, reasons
from matchdb_assets.matching.decision import NO, Decided
from matchdb_assets.matching.evidence import Evidence
from matchdb_assets.matching.families import Family
from matchdb_assets.matching.index.layout import Line, Variant
from matchdb_assets.matching.places import STATES
from matchdb_assets.matching.reasons import UNKNOWN, Texts
from matchdb_assets.matching.row_kinds import RowKind

SHOWN = 5
VARIANTS = ["", *(variant.name.lower() for variant in Variant)]
ROW_KINDS = [kind.name.lower() if kind else None for kind in RowKind]
_STATES = np.array([UNKNOWN, *STATES[1:]], object)
_NO_FAMILY = (None,) * len(Family._fields)


def results(seen: Evidence, decided: Decided, families: dict[int, Family]) -> pa.RecordBatch:
    of, queries = seen.of, seen.of.queries
    n_queries = len(queries.rows)
    is_worth_showing = (decided.rank < 2) | (of.likeness >= 0.4) | seen.is_street
    rows = np.flatnonzero((decided.rank < SHOWN) & is_worth_showing)
    rows = rows[np.lexsort((decided.rank[rows], of.query[rows]))]
    said = reasons.findings(seen, decided, rows)
    shown = _shown(seen, decided, rows, said)

    offsets = np.searchsorted(of.query[rows], np.arange(n_queries + 1))
    first = run_starts(of.query[rows])
    plain, tier = answers.answers(seen, decided), answers.tiers(of, decided)
    answer = shown.take(pa.array(offsets[:-1], mask=tier == NO))
    second = offsets[:-1] + (tier > NO)
    runner_up = shown.take(pa.array(second, mask=second >= offsets[1:]))

    owners, given = np.full(n_queries, None), np.flatnonzero(decided.is_given)
    owners[of.query[given]] = of.names["name_raw"].take(of.legal_row[given]).to_pylist()
    lacking = _STATES[queries.where["state"]]
    lacking[~queries.where["is_lacking"]] = None
    reason = reasons.reasons(seen, decided, rows[first], said[first], owners, lacking)
    family = [*zip(*(families.get(query, _NO_FAMILY) for query in range(n_queries)), strict=True)]
    return pa.record_batch(
        {
            **{name: plain[name] for name in ("ein", "tier", "score", "matched_name")},
            "reason": pa.array(reason, pa.string()),
            "row_kind": pa.array(ROW_KINDS, pa.string()).take(queries.kind),
            "matched_variant": answer.field("variant"),
            "legal_name": answer.field("legal_name"),
            "matched_address": plain["matched_address"],
            "is_active": answer.field("is_active"),
            "runner_up_ein": runner_up.field("ein"),
            "runner_up_name": runner_up.field("name"),
            "runner_up_score": runner_up.field("score"),
            "ein_check": plain["ein_check"],
            "ein_owner": pa.array(owners, pa.string()),
            "lacking_state": pa.array(lacking, pa.string()),
            "family_id": pa.array(family[0], pa.string()),
            "family_type": pa.array(family[1], pa.string()),
            "family_size": pa.array(family[2], pa.int32()),
            "family_basis": pa.array(family[3], pa.string()),
            "candidates": pa.ListArray.from_arrays(offsets.astype(np.int32), shown),
        }
    )


def _shown(seen: Evidence, decided: Decided, rows: Ints, reason: Texts) -> pa.StructArray:
    of = seen.of
    names, named = of.names["name_raw"], of.names["ein"].to_numpy()
    lines = np.flatnonzero(
        (of.names["line"].to_numpy() == Line.SECOND)
        & (of.names["variant"].to_numpy() == Variant.TRADE)
    )
    line = np.append(lines, 0)[np.searchsorted(named[lines], of.ein[rows])]
    has_line = (named[line] == of.ein[rows]) & np.isin(line, lines)
    columns = {
        "ein": ein_texts(of.ein[rows]),
        "score": pa.array(decided.score[rows]),
        "name": names.take(of.name_row[rows]),
        "variant": pa.array(VARIANTS).take(of.variant[rows]),
        "legal_name": names.take(of.legal_row[rows]),
        "second_line": names.take(pa.array(line, mask=~has_line)),
        "address": answers.addresses(of, rows),
        "is_active": pa.array(seen.is_active[rows]),
        "reason": pa.array(reason, pa.string()),
    }
    return pa.StructArray.from_arrays(columns.values(), columns.keys())
