"""An organization's standing in plain words. The `standing` view decides; this only says it."""

import tomllib
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Any, NotRequired, TypedDict

from matchdb_assets.core.eins import bare_ein
from matchdb_assets.core.prose import dollars
from matchdb_assets.manifests.lacking import BMF, PUB78, REVOCATIONS
from matchdb_assets.tables.vocabulary import IN_FORCE

# By kind (source, foundation, subsection, limit, pub78, event), the words for each code.
WORDS: dict[str, dict[str, str]] = tomllib.loads(
    Path(__file__).with_name("codes.toml").read_text(encoding="utf-8")
)
# What only each source could tell.
LEFT_OPEN = {
    BMF: "Whether the IRS lists it as exempt",
    REVOCATIONS: "Whether its exemption was revoked",
    PUB78: "Whether the IRS confirms that gifts are deductible",
    "returns": "Its returns, year by year",
    "grants": "Its funders and grantees",
}


class Standing(TypedDict):
    """The columns of `standing` that are put in words."""

    exempt_status: str | None
    status_source: str | None
    status_date: str | None
    as_of: str | None
    active: bool
    ruling_date: date | None
    revocation_date: date | None
    termination_date: date | None
    org_type: str | None
    subsection: str | None
    foundation_code: str | None
    is_deductible: bool | None
    deductible_source: str | None
    deductible_date: str | None
    deductibility_code: str | None
    deductibility_codes: str | None
    left_pub78_after: str | None
    ntee_code: str | None
    ntee_label: str | None
    tax_period: str | None
    revenue: int | None
    income: int | None
    assets: int | None
    filing_requirement_code: str | None
    # From a lookup: its group's parent, if Pub 78 lists that as the holder of a group ruling.
    listed_parent_ein: NotRequired[str | None]
    # And, for a member of a group exemption, the group.
    group_exemption_number: NotRequired[str | None]
    parent_ein: NotRequired[str | None]
    parent_name: NotRequired[str | None]
    not_checked: NotRequired[str | None]


def in_words(row: Standing) -> dict[str, str]:
    """Sentences under those of the headings that have any."""
    said = {
        "Status": _status(row),
        "Type": _type(row),
        "Gifts": _gifts(row),
        "Field": _field(row),
        "Size": _size(row),
        "Not checked": left_open(row.get("not_checked")),
    }
    return {heading: text for heading, each in said.items() if (text := " ".join(each))}


def left_open(not_checked: str | None) -> Iterator[str]:
    for lacking in (not_checked or "").split(", "):
        for source, question in LEFT_OPEN.items():
            if lacking.startswith(source):
                yield f"{question} (no {lacking} here)."


def _status(row: Standing) -> Iterator[str]:
    source, when = WORDS["source"].get(row["status_source"] or ""), row["status_date"]
    match row["exempt_status"]:
        case "exempt":
            verdict = "Listed" if "trust" in (row["org_type"] or "") else "Exempt"
            yield f"{verdict}, by {source} of {row['as_of']}."
            if row["ruling_date"]:
                yield f"Its ruling dates from {row['ruling_date']:%Y-%m}."
        case "revoked":
            yield f"Revoked on {when}, for filing no return in three years."
            if row["active"]:
                yield "The Business Master File that lists it is too early to show that."
        case "recognized again":
            if row["status_source"] == "revocations":
                yield f"Recognized again: reinstated as from {when}."
            elif row["ruling_date"] and f"{row['ruling_date']:%Y-%m}" == when:
                yield f"Recognized again in {when}, by a new ruling."
            else:
                yield f"Recognized again: {source} of {when} lists it."
            yield f"It had been revoked on {row['revocation_date']}."
            if not row["active"]:
                yield "This release's newest Business Master File does not list it."
        case "no longer listed":
            had = f"had it until {when}" if when else f"of {row['as_of']} does not have it"
            yield f"No longer listed: the Business Master File {had}."
            if row["revocation_date"]:
                yield f"It was revoked on {row['revocation_date']}, and later recognized again."
            yield "It may have closed, merged, lost its exemption or moved to another state."
        case _:
            yield "Unknown: none of the IRS's lists of exempt organizations in this release has it."
    if row["termination_date"]:
        yield f"It told the IRS that it had closed by {row['termination_date']}."


def _type(row: Standing) -> Iterator[str]:
    if not (org_type := row["org_type"]):
        return
    detail = WORDS["subsection"].get(row["subsection"] or "")
    if row["subsection"] == "03" and org_type != "501(c)(3)":
        org_type += " under 501(c)(3)"
        detail = WORDS["foundation"].get(row["foundation_code"] or "")
    opening = "A" if row["active"] or row["status_source"] == "pub78" else "When last listed, a"
    yield f"{opening} {org_type}: {detail}." if detail else f"{opening} {org_type}."


def _gifts(row: Standing) -> Iterator[str]:
    edition = f"{WORDS['source'].get(row['deductible_source'] or '')} of {row['deductible_date']}"
    if row["deductible_source"] == "revocations":
        yield "Not deductible, since its exemption was revoked."
    elif row["is_deductible"] is False:
        yield f"Not deductible, by {edition}."
    elif row["deductible_source"] == "bmf" and row["deductibility_code"] == "4":
        yield f"Deductible only as a tax treaty allows, by {edition}."
    elif row["is_deductible"]:
        codes = [code for code in (row["deductibility_codes"] or "").split(",") if code]
        yield f"Deductible, by {edition}."
        if row["deductible_source"] == "pub78":
            kinds = (f"{WORDS['pub78'].get(code, 'eligible')} ({code})" for code in codes)
            yield f"It is listed there as {' and '.join(kinds)}."
        if limit := WORDS["limit"].get("08" if "LODGE" in codes else row["subsection"] or ""):
            yield f"That holds only {limit}."
    else:
        yield "Whether they are deductible is unknown."
    yield from gift_doubts(row)


def gift_doubts(row: Standing) -> Iterator[str]:
    """Why an exempt organization's answer on gifts is open or odd, and what would settle it."""
    code, group = row["deductibility_code"], row.get("group_exemption_number")
    is_charity = row["subsection"] == "03" and row["foundation_code"] != "18"
    if row["is_deductible"] or row["exempt_status"] not in IN_FORCE:
        return
    if row["is_deductible"] is False:
        if not is_charity:
            return
        yield "That is its code in the IRS's file, and is unusual for a 501(c)(3) in the US."
    elif row["left_pub78_after"]:
        yield f"Pub 78 dropped it after {row['left_pub78_after']}."
    elif code in ("1", "4") and not row["deductibility_codes"]:
        yield "The IRS's file has gifts as deductible, but section 170(c) does not cover its kind."
    elif not code and (is_charity or group):
        usual = ", though those to a 501(c)(3) are generally deductible" * is_charity
        yield f"The IRS's file has no code for gifts to it{usual}."
    else:
        return
    if not group:
        yield "Ask it for its determination letter from the IRS."
        return
    parent = bare_ein(row.get("parent_ein"))
    holder = " ".join(filter(None, [row.get("parent_name"), parent and f"({parent})"]))
    yield f"It is a member of group exemption {group}{holder and f', held by {holder}'}."
    if listed := row.get("listed_parent_ein"):
        listed = bare_ein(listed)
        yield f"Pub 78 lists its group's parent, {listed}, whose ruling may cover it."
    yield (
        "Ask the group's central organization for a letter saying that its ruling covers this "
        "member, and that gifts are deductible."
    )


def _field(row: Standing) -> Iterator[str]:
    if row["ntee_label"]:
        yield f"{row['ntee_label']} (NTEE {row['ntee_code']})."


def _size(row: Standing) -> Iterator[str]:
    amounts = {
        "revenue": row["revenue"],
        "gross receipts": row["income"] if row["revenue"] is None else None,
        "assets": row["assets"],
    }
    known = [f"{name} of {dollars(n)}" for name, n in amounts.items() if n is not None]
    period = f"the year to {row['tax_period']}" if row["tax_period"] else "its latest return"
    if known:
        yield f"For {period}, {' and '.join(known)}."
    elif row["filing_requirement_code"] == "02":
        yield "It may file Form 990-N, which is for receipts of up to $50,000 a year."


def applying_in_words(programs: Sequence[Mapping[str, Any]]) -> dict[str, str]:
    """What a foundation's Form 990-PF says of applying, under those headings that have any."""
    said = {}
    if any(program["is_preselected"] for program in programs):
        said["Applications"] = (
            "It gives only to preselected bodies, and takes no unsolicited requests."
        )
    for number, program in enumerate(programs, 1):
        which = f" (program {number})" if len(programs) > 1 else ""
        contact = (program[name] for name in ("apply_to", "apply_at", "phone", "email"))
        said |= {
            f"Apply to{which}": ", ".join(filter(None, contact)),
            f"What to send{which}": program["what_to_send"],
            f"Deadlines{which}": program["deadlines"],
            f"Restrictions{which}": program["restrictions"],
        }
    return {heading: text for heading, text in said.items() if text}
