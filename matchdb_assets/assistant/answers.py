"""Results made short, in words that an assistant can repeat."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from matchdb_assets import api
from matchdb_assets.core.eins import PREFIX
from matchdb_assets.core.prose import span
from matchdb_assets.diligence.basis import basis_of
from matchdb_assets.list_matching.matched import MatchedList
from matchdb_assets.manifests.lacking import BMF, SANCTIONS
from matchdb_assets.query.funders import Funders
from matchdb_assets.query.gaps import OTHER_STATES, only_states
from matchdb_assets.query.lookup.wording import applying_in_words
from matchdb_assets.query.search.hits import Hit

Row = dict[str, Any]

N_CANDIDATES, N_LINES, MOST_CHARACTERS = 3, 5, 1000
UNKNOWN = "unknown: not in this release's IRS lists"
NOT_FOUND = "Not found here. That is not a finding on its standing."
_OF_ANY = "tier row_kind reason ein_check ein_owner decision decision_reason sanction"
_OF_YES = (
    "ein legal_name org_type charity_class is_deductible gift_note "
    "suggested_ein suggested_name suggestion_reason"
)
_SECTIONS = "names addresses events websites relations years funders grantees"
_OLDEST_FIRST = ("events", "years")


def stamped(opened: api.OpenRelease, answer: Row, unchecked: Sequence[str] = (SANCTIONS,)) -> Row:
    """An answer with its release, and with what neither that nor the tool has checked."""
    basis = basis_of(opened, datetime.now(UTC), has_sanctions=False)
    warning = None
    if basis.is_sample:
        warning = "This is a generated sample. None of its organizations is real."
    elif BMF in basis.files and not basis.is_current:
        warning = "The data is over two months old, and a standing may have changed since."
    with opened.session() as session:
        lacking = [*opened.release.not_checked, *[OTHER_STATES] * bool(only_states(session))]
    release = {
        "build": opened.build,
        "data_of": basis.files[BMF].date[:7] if BMF in basis.files else None,
        "covers": opened.once("coverage", opened.coverage),
        "warning": warning,
    }
    not_checked = [*dict.fromkeys([*lacking, *unchecked])]
    return dict(_tidy(answer | {"release": release, "not_checked": not_checked}))


def of_hits(hits: Sequence[Hit], limit: int) -> Row:
    rows = [
        {"ein": hit.ein, "name": hit.title, "place": hit.place, "weak": hit.is_weak or None}
        | {"exempt_status": hit.exempt_status or UNKNOWN}
        | _picked(vars(hit), "org_type revenue")
        for hit in hits
    ]
    if not hits:
        return {"note": f"{NOT_FOUND} Try fewer words."}
    if hits[0].is_weak:
        return {
            "note": "Even the best hit is weak. Do not take any for the one meant.",
            "hits": rows,
        }
    return {"hits": rows, "note": "More may fit." if len(hits) == limit else None}


def of_list(matched: MatchedList) -> Row:
    pairs = zip(matched.listing.rows.to_pylist(), matched.records, strict=True)
    return {"results": [{"asked": asked} | _of_match(result) for asked, result in pairs]}


def _of_match(result: Row) -> Row:
    """Only a YES has an EIN and a standing, so that no other can be repeated as the answer."""
    said = _picked(result, _OF_ANY)
    if result["tier"] == "YES":
        said |= _picked(result, _OF_YES)
        # A chapter's legal name is often its parent's.
        if result["matched_name"] != result["legal_name"]:
            said["matched_name"] = result["matched_name"]
        address = result["current_address"] or result["matched_address"]
        return said | {"address": address, "exempt_status": result["exempt_status"] or UNKNOWN}
    if result["tier"] == "NO":
        # A decision gives its own next step, which for a sanctioned name is to stop.
        return said if said["decision"] else said | {"note": f"{NOT_FOUND} Try search."}
    candidates = [_picked(c, "ein legal_name second_line address") for c in result["candidates"]]
    note = "Not an answer. Ask the user whether it is one of these."
    return said | {"note": note, "candidates": candidates[:N_CANDIDATES]}


def of_lookup(found: dict[str, list[Row]]) -> Row:
    title, opening, sections = api.described(found["entity"][0], found, None)
    ein, name = title.split("  ", 1)
    said: Row = {"ein": ein, "name": name, **opening}
    for section in _SECTIONS.split():
        rows = sections.get(section, [])[:: -1 if section in _OLDEST_FIRST else 1]
        said[section] = ["; ".join(map(str, filter(None, row))) for row in rows[:N_LINES]]
        # With no count, since the lookup itself has only the largest funders.
        said[section] += ["and more"] * (len(rows) > N_LINES)
    return said


def of_funders(found: Funders) -> Row:
    rows = [
        _picked(vars(each), "ein name city state n_grants n_grantees")
        | {"total_cash": each.total, "median_cash": each.median, "in_kind": each.in_kind or None}
        | {"tax_years": span(each.first_year, each.last_year)}
        | {"has_funded_it": each.has_funded or None}
        | {"example": _picked(vars(each.examples[0]), "name amount tax_year purpose")}
        | applying_in_words([vars(program) for program in each.how_to_apply])
        for each in found.funders
    ]
    note = (
        "Only the grants that fit are counted, in the returns that this release has. It knows a "
        "grantee's field only in the states that it covers. There may be many more funders."
    )
    return {"n_funders": found.total, "funders": rows, "note": note}


def _picked(row: Row, names: str) -> Row:
    return {name: row.get(name) for name in names.split()}


def _tidy(value: Any, name: str = "") -> Any:
    """Without blanks, and with EINs as people write them."""
    if isinstance(value, dict):
        return {key: _tidy(each, key) for key, each in value.items() if each not in (None, "", [])}
    if isinstance(value, list):
        return [*map(_tidy, value)]
    if isinstance(value, str) and len(value) > MOST_CHARACTERS and name != "decision_reason":
        return f"{value[:MOST_CHARACTERS]}..."
    return value.removeprefix(PREFIX) if name.endswith("ein") else value
