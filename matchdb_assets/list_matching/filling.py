"""The facts of each row's EIN, from the `standing` and `profile` views."""

import logging
from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.list_matching.listing import Listing
from matchdb_assets.list_matching.verdicts import VerdictsOnRows
from matchdb_assets.manifests.lacking import IRS_LISTS, not_checked
from matchdb_assets.query import suggestions
from matchdb_assets.query.facts import FOR_NOTES
from matchdb_assets.query.opened import OpenRelease
from matchdb_assets.release.reading import NotHereError
from matchdb_assets.tables.profile import PROFILE
from matchdb_assets.tables.standing import STANDING

logger = logging.getLogger(__name__)

USUAL = (
    "exempt_status",
    "org_type",
    "charity_class",
    "is_deductible",
    "as_of",
    "ntee_label",
    "revenue",
    "assets",
    "tax_period",
    "current_address",
)
# The results have these already, as ein, legal_name and is_active.
_HAD = ("ein", "name", "active")
FURTHER = tuple(
    column.name
    for table in (STANDING, PROFILE)
    for column in table.columns
    if column.name not in (*USUAL, *_HAD)
)
# The results that the facts may change.
RUNNER_UP = ("runner_up_ein", "runner_up_name", "runner_up_score")
DECISION = (
    *("ein", "tier", "score", "reason", "legal_name", "is_active", "ein_check", "ein_owner"),
    *RUNNER_UP,
)
IN_REASONS = (*FOR_NOTES, "status_date", "not_checked")
# What is said of each status, and what leads up to its date if it has one.
LAPSES = {
    "revoked": (" Its exemption was revoked", " on "),
    "no longer listed": (" It is no longer listed by the IRS", ", which last had it in "),
}


def chosen_columns(add: str | Sequence[str]) -> list[str]:
    """The usual facts and those named. `none` leaves the usual ones out, and `all` names all."""
    typed = ",".join([add] if isinstance(add, str) else add).lower().replace(",", " ").split()
    if unknown := [name for name in typed if name not in ("none", "all", *USUAL, *FURTHER)]:
        raise MatchdbError(
            f"There is no column {unknown[0]!r} to add. "
            f"Choose from: none, all, {', '.join((*USUAL, *FURTHER))}."
        )
    names = [*USUAL * ("none" not in typed), *typed, *FURTHER * ("all" in typed)]
    return [name for name in dict.fromkeys(names) if name not in ("none", "all")]


def facts_of(
    opened: OpenRelease,
    listing: Listing,
    results: pa.Table,
    verdicts: VerdictsOnRows,
    names: Sequence[str],
) -> tuple[pa.Table, list[str]]:
    """For each row, the DECISION in the light of the facts, the facts `names`, `not_checked` and
    the suggestion.

    With them, what was checked for no row: what the release lacks, or all without the facts.
    """
    columns = {name: results[name] for name in DECISION}
    facts, lacking = opened.facts, not_checked(opened.release.manifest)
    try:
        columns |= _without_names(opened, listing, results, verdicts)
        found = facts.of(columns["ein"], [*names, *IN_REASONS])
    except NotHereError as error:
        logger.warning(f"The status and the other facts are left blank: {error}")
        blank = pa.nulls(len(results), pa.string())
        found, lacking = pa.table(dict.fromkeys([*names, "not_checked"], blank)), [*IRS_LISTS]
        columns |= dict.fromkeys(suggestions.COLUMNS, blank)
    else:
        columns["reason"] = _with_standing(columns["reason"], found, facts.gift_notes(found))
        columns |= zip(suggestions.COLUMNS, opened.suggester.of(found).columns, strict=True)
    # A row with no answer may be of a body that only a missing list has.
    columns["not_checked"] = found["not_checked"].fill_null(", ".join(lacking) or None)
    return pa.table({name: found[name] for name in names} | columns), lacking


def _without_names(
    opened: OpenRelease, listing: Listing, results: pa.Table, verdicts: VerdictsOnRows
) -> dict[str, pa.ChunkedArray]:
    """An EIN that came with no name is the answer as it stands, if the release has it."""
    check = results["ein_check"]
    is_open = pc.and_(pc.equal(results["tier"], "NO"), pc.is_null(verdicts.column()))

    def has_check(words: str) -> pa.ChunkedArray:
        return pc.and_(is_open, pc.equal(check, words).fill_null(False))

    reason, is_bare = results["reason"], has_check("no name to check")
    if "name" not in listing.columns:
        unread = "It is not an EIN, which has nine digits."
        reason = pc.if_else(has_check("not an EIN"), unread, reason)
        reason = pc.if_else(pc.and_(is_open, pc.is_null(check)), "The EIN is blank.", reason)
    if not pc.any(is_bare).as_py():
        return {"reason": reason}

    given = opened.facts.as_eins(pc.if_else(is_bare, listing.queries["ein"], None))
    found = opened.facts.of(given["ein"], ["name", "active"])
    # Filers write 99-9999999 for an EIN that they do not know. The IRS names a few such.
    is_made_up = pc.and_(given["looks_made_up"].fill_null(False), pc.is_null(found["name"]))
    is_taken = pc.and_not(pc.is_valid(found["ein"]), is_made_up)
    otherwise = {name: results[name] for name in DECISION} | {
        "ein_check": pc.if_else(pc.xor(is_bare, is_taken), "not in the reference", check),
        "reason": pc.if_else(
            is_bare, f"The EIN given is not in this release.{opened.gaps()}", reason
        ),
    }
    taken = {"ein": found["ein"], "tier": "YES", "score": 1.0, "is_active": found["active"]}
    taken |= dict.fromkeys(("legal_name", "ein_owner"), found["name"]) | dict.fromkeys(RUNNER_UP)
    taken["reason"] = "The EIN given is on record."
    return otherwise | {k: pc.if_else(is_taken, value, otherwise[k]) for k, value in taken.items()}


def _with_standing(
    reason: pa.ChunkedArray, found: pa.Table, notes: pa.ChunkedArray
) -> pa.ChunkedArray:
    added = pc.if_else(found["is_deductible"], None, " Gifts to it are not deductible.")
    for status, (words, lead) in LAPSES.items():
        when = pc.binary_join_element_wise(lead, found["status_date"], "").fill_null("")
        sentence = pc.binary_join_element_wise(words, when, ".", "")
        added = pc.if_else(
            pc.equal(found["exempt_status"], status).fill_null(False), sentence, added
        )
    note = pc.binary_join_element_wise(" ", notes, "")
    return pc.binary_join_element_wise(reason, added.fill_null(""), note.fill_null(""), "")
