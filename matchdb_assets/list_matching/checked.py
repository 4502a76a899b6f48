"""A checked list: a matched one, with whether each row may be paid."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from datetime import UTC, datetime
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from matchdb_assets.core.arrays import Flags
from matchdb_assets.diligence.basis import Basis, basis_of, require_current
from matchdb_assets.diligence.grantees import grantees, postcard_years
from matchdb_assets.diligence.rules import DECISIONS, PAY, STRICTEST, Rulings, require_grantor
from matchdb_assets.diligence.screening import Screened, sanctions_list, screened
from matchdb_assets.list_matching.listing import Listing
from matchdb_assets.list_matching.matched import MatchedList, counts_of, match_listing
from matchdb_assets.list_matching.payees import PayeeBook
from matchdb_assets.list_matching.verdicts import Verdict, VerdictsOnRows
from matchdb_assets.query.opened import OpenRelease
from matchdb_assets.references.spec import DEFAULT_EDITION

NOT_CHECKED = " Not checked: "


@dataclass(frozen=True)
class CheckSummary:
    grantor: str
    decisions: dict[str, int]
    # The rows that may be paid, and have a warning.
    warned: int
    # The date of the newest file of each list, and whether the master file is recent enough.
    files: dict[str, str]
    is_current: bool
    not_checked: list[str]
    # The rows whose decision is not the one that the list holds from an earlier check.
    changed_rows: list[int]


@dataclass(frozen=True, kw_only=True)
class CheckedList(MatchedList):
    grantor: str
    basis: Basis
    rulings: Rulings
    # For each row, the parties on the sanctions list that it is like.
    screened: Screened

    @cached_property
    def decided(self) -> CheckSummary:
        counts, rulings = counts_of(self.results["decision"]), self.rulings
        differs = pc.not_equal(
            recorded(self.listing, "decision", DECISIONS), self.results["decision"]
        )
        return CheckSummary(
            grantor=self.grantor,
            decisions={decision: counts.get(decision, 0) for decision in DECISIONS},
            warned=int((rulings.is_warned & (rulings.strictness == PAY)).sum()),
            files={name: file.date for name, file in self.basis.files.items()},
            is_current=self.basis.is_current,
            not_checked=[*dict.fromkeys([*self.not_checked, *self.basis.not_checked])],
            changed_rows=self.listing.row_numbers[np.asarray(differs.fill_null(False))].tolist(),
        )

    @property
    def needs_attention(self) -> pa.Array:
        return pa.array((self.rulings.strictness > PAY) | self.rulings.is_warned)


def check_listing(
    opened: OpenRelease,
    listing: Listing,
    *,
    grantor: str = STRICTEST,
    allow_old: bool = False,
    verdicts: Sequence[Verdict] = (),
    add: str | Sequence[str] = (),
    reference: str = DEFAULT_EDITION,
    now: datetime | None = None,
) -> CheckedList:
    require_grantor(grantor)
    sanctions, now = sanctions_list(opened), now or datetime.now(UTC)
    basis = basis_of(opened, now, has_sanctions=bool(sanctions))
    if not allow_old:
        require_current(opened.release, basis)
    matched = match_listing(opened, listing, verdicts=verdicts, add=add, reference=reference)
    results, index = matched.results, opened.matcher(reference).index
    standing = opened.facts.with_groups(matched.standing.append_column("ein", results["ein"]))
    standing = standing.append_column("postcard_year", postcard_years(opened, results["ein"]))
    hits = screened(sanctions, listing.queries, results["ein"], index, matched.verdicts.cleared())
    answers = replace(matched, standing=standing).answers | {"sanction": hits.in_words()}

    rulings = Rulings(facts := grantees(answers, index, now.date()), grantor)
    if (is_held := _held_back(matched, verdicts, grantor) & (rulings.strictness == PAY)).any():
        place = facts.column_names.index("was_held_back")
        rulings = Rulings(facts.set_column(place, "was_held_back", pa.array(is_held)), grantor)
    unnamed = (name for name in basis.not_checked if name not in matched.not_checked)
    further = pa.scalar(", ".join(unnamed) or None, pa.string())
    lacking = pc.coalesce(
        _joined(results["not_checked"], ", ", further), results["not_checked"], further
    )
    reasons = rulings.reasons()
    decided = {
        "decision": rulings.decisions,
        "charity_class": answers["charity_class"],
        "decision_reason": pc.coalesce(_joined(reasons, NOT_CHECKED, lacking, "."), reasons),
        "sanction": answers["sanction"],
        "grantor": pa.repeat(grantor, len(results)),
    }
    rest = {name: results[name] for name in results.column_names if name not in decided}
    return CheckedList(
        **{field.name: getattr(matched, field.name) for field in fields(matched)}
        | {"results": pa.table(decided | rest | {"not_checked": lacking}), "standing": standing},
        grantor=grantor,
        basis=basis,
        rulings=rulings,
        screened=hits,
    )


def recorded(listing: Listing, name: str, values: Sequence[str]) -> pa.ChunkedArray:
    """A column of the last check that the list holds. It may have a `decision` of its own, so
    only our words count, and only beside another column of ours."""
    cells = listing.earlier.latest(listing.rows, name)
    is_ours = pc.and_(pc.is_in(cells, pa.array(values)), bool(listing.earlier.headers))
    return pc.if_else(is_ours, cells, None)


def _held_back(matched: MatchedList, given: Sequence[Verdict], grantor: str) -> Flags:
    """The rows of an output that were no `pay`, where nothing new explains their being one.

    A verdict that was only offered, or a column that she has deleted, may have been why.
    """
    listing = matched.listing
    was = recorded(listing, "decision", DECISIONS[PAY + 1 :])
    if was.null_count == len(was):
        return np.zeros(len(was), bool)
    build, whose, why = (
        listing.earlier.latest(listing.rows, name)
        for name in ("build", "grantor", "decision_reason")
    )
    is_alike = pc.and_(
        pc.equal(build, matched.build).fill_null(True), pc.equal(whose, grantor).fill_null(True)
    )
    is_unsettled = pc.match_substring_regex(why, "reviewer|in doubt|earlier check").fill_null(True)
    book = PayeeBook(given, listing.queries, matched.matcher)
    is_new = VerdictsOnRows(book.verdicts, listing.queries).column().is_valid()
    is_new = pc.or_(is_new, listing.earlier.typed(listing.rows).is_valid())
    return np.asarray(pc.and_not(pc.and_(was.is_valid(), pc.or_(is_alike, is_unsettled)), is_new))


def _joined(*parts: object) -> pa.ChunkedArray:
    """Null where any part is."""
    return pc.binary_join_element_wise(*parts, "")
