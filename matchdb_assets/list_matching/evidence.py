"""The evidence for a checked list: what an auditor needs, with a page for each grantee."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Any

import pyarrow as pa

from matchdb_assets import web
from matchdb_assets.core.eins import bare_ein
from matchdb_assets.core.prose import counted
from matchdb_assets.diligence.rules import DECISIONS, GRANTORS
from matchdb_assets.list_matching.checked import CheckedList
from matchdb_assets.manifests.lacking import BMF, POSTCARDS, PUB78, REVOCATIONS, SANCTIONS
from matchdb_assets.query.lookup import WORDS
from matchdb_assets.query.opened import OpenRelease

Row = Mapping[str, Any]

_FACTS = (
    "name",
    "second_name",
    "current_address",
    "left_bmf_after",
    "revocation_date",
    "revocation_posted_date",
)
# Rows that agree in these are one grantee. Without a sure EIN, they must also say the same.
_SAME = ("decision_reason", "tier", "ein", "reviewed_by", "reviewed_at", "review_note")
_CLAUSES = {"10": "i", "11": "ii", "12": "iii", "13": "iv", "14": "v", "15": "vi", "25": "ix"}
_GIFTS = {
    "limited": "Only {limit}",
    "abroad": "Only if it was formed in the United States, or as a tax treaty allows",
    "by treaty": "Only as a tax treaty allows",
    "not deductible": "No",
    "unknown": "Unknown",
}
LISTS = (BMF, PUB78, REVOCATIONS, POSTCARDS, SANCTIONS)


@dataclass(frozen=True)
class Grantee:
    """Its first row's results and facts, and all the rows that name it."""

    row: Row
    place: int
    numbers: list[int] = field(default_factory=list)
    # What they say, each with the matcher's reason.
    spellings: dict[str, str] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return str(self.row["typed"] or self.row["legal_name"] or self.row["said"] or "(blank)")

    @property
    def is_blank(self) -> bool:
        return not (self.row["said"].strip(", ") or self.row["ein"])


def grantees_of(opened: OpenRelease, checked: CheckedList) -> list[Grantee]:
    """Those that need most attention first, and then as the list has them."""
    answers, queries = checked.answers, checked.listing.queries
    facts = opened.facts.of(answers["ein"], _FACTS).drop_columns("ein")
    table = pa.table(answers | dict(zip(_FACTS, facts.columns, strict=True)))
    rows = table.drop_columns("candidates").to_pylist()
    numbers = checked.listing.row_numbers.tolist()
    found: dict[tuple[object, ...], Grantee] = {}
    for place, (row, query) in enumerate(zip(rows, queries.to_pylist(), strict=True)):
        said = ", ".join(filter(None, query.values()))
        key = (*map(row.get, _SAME), row["tier"] == "YES" or said.lower())
        each = found.setdefault(key, Grantee(row | {"said": said, "typed": query["name"]}, place))
        each.numbers.append(numbers[place])
        each.spellings.setdefault(said, row["reason"])
    return sorted(found.values(), key=lambda each: -DECISIONS.index(each.row["decision"]))


def evidence_page(opened: OpenRelease, checked: CheckedList, title: str) -> str:
    sources = checked.rulings.sources()
    gifts, limits = checked.rulings.grantees.select(["gifts", "limit"]).to_pydict().values()
    grantees = grantees_of(opened, checked)
    pages = [
        {
            **each.row,
            "title": each.name,
            "numbers": each.numbers,
            "spellings": each.spellings,
            "ein": bare_ein(each.row["ein"]),
            "class": _class(each.row),
            "gifts": _GIFTS.get(gifts[each.place], "Yes").format(limit=limits[each.place]),
            "sources": list(dict.fromkeys(sources[each.place])),
            "files": _files(checked, each),
        }
        for each in grantees
        if not each.is_blank
    ]
    return web.evidence_page(
        title=title,
        pages=pages,
        counted=counted,
        n_blank=sum(len(each.numbers) for each in grantees if each.is_blank),
        grantor=GRANTORS[checked.grantor],
        summary=checked.decided,
        basis=checked.basis,
        bmf=checked.basis.files.get(BMF),
        lists={name: checked.basis.files.get(name) for name in LISTS},
        version=version("matchdb-assets"),
    )


def _class(row: Row) -> str | None:
    clause = _CLAUSES.get(row["foundation_code"])
    if row["charity_class"] and clause:
        what = WORDS["foundation"].get(row["foundation_code"], "for agricultural research")
        return f"{row['charity_class']} and 170(b)(1)(A)({clause}): {what}"
    return row["charity_class"] or (row["org_type"] and f"None under 509(a): {row['org_type']}")


def _files(checked: CheckedList, grantee: Grantee) -> dict[str, str]:
    """What each list that the release has says of the grantee."""
    row, screened = grantee.row, checked.screened
    alarms = [
        *(f"Possible match: {hit}." for hit in screened.hits.get(grantee.place, ())),
        *(
            f"A reviewer found it to be another body, although {hit}."
            for hit in screened.cleared.get(grantee.place, ())
        ),
    ]
    what = "name on your list, the organization's names and its EIN" if row["ein"] else "row"
    said = {SANCTIONS: " ".join(alarms) or f"No match for the {what}."}
    if row["tier"] != "YES":
        return dict.fromkeys(LISTS, "Not looked up, since no EIN is settled.") | said
    return said | {
        BMF: _in_master_file(row),
        PUB78: _in_pub78(row),
        REVOCATIONS: _in_revocations(row),
        POSTCARDS: f"Latest for {row['postcard_year']}." if row["postcard_year"] else "None.",
    }


def _in_master_file(row: Row) -> str:
    if not row["active"]:
        return (
            f"Not listed. It was until {row['left_bmf_after']}."
            if row["left_bmf_after"]
            else "Not listed."
        )
    parts = {
        "subsection": row["subsection"],
        "foundation code": row["foundation_code"],
        "deductibility code": row["deductibility_code"],
        "ruling": row["ruling_date"] and f"{row['ruling_date']:%Y-%m}",
        "latest return for the year to": row["tax_period"],
        "member of group exemption": row["group_exemption_number"],
    }
    return f"Listed: {', '.join(f'{name} {value}' for name, value in parts.items() if value)}."


def _in_pub78(row: Row) -> str:
    if codes := row["deductibility_codes"]:
        kinds = (f"{WORDS['pub78'].get(code, 'eligible')} ({code})" for code in codes.split(","))
        return f"Listed as {' and '.join(kinds)}."
    if row["left_pub78_after"]:
        return f"Not listed. It was until {row['left_pub78_after']}."
    return "Not listed. It leaves out many churches, governments and members of groups."


def _in_revocations(row: Row) -> str:
    if not row["revocation_date"]:
        return "Not on it."
    parts = {
        "Revoked on": row["revocation_date"],
        "posted on": row["revocation_posted_date"],
        "reinstated as from": row["reinstatement_date"],
    }
    return f"{', '.join(f'{name} {value}' for name, value in parts.items() if value)}."
