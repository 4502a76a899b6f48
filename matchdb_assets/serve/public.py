"""The JSON API. Its docstrings are the text of the OpenAPI document."""

from dataclasses import asdict
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Depends, HTTPException, Query, Response
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, ConfigDict, Discriminator, Field, Tag
from pydantic_core import to_json

from matchdb_assets.core.eins import bare_ein
from matchdb_assets.list_matching.evidence import evidence_page
from matchdb_assets.query import lookup, suggestions
from matchdb_assets.query.cards import Card, cards
from matchdb_assets.query.lookup.wording import applying_in_words
from matchdb_assets.query.search.filters import Filters
from matchdb_assets.query.search.hits import Hit
from matchdb_assets.serve import limits
from matchdb_assets.serve.parameters import Ein, Limit, Offset, filters, text
from matchdb_assets.serve.releases import Current, ServedRelease

router = APIRouter()

Text = Annotated[str | None, Field(max_length=limits.FIELD_CHARACTERS)]
SECTIONS = (
    "card",
    *lookup.SECTIONS,
    *lookup.FAMILY_SECTIONS,
    *lookup.IF_HERE,
    "people",
    "suggestions",
)
EXAMPLE = {"name": "Vermont Foodbank", "city": "Barre", "state": "VT"}


class AskedRow(BaseModel):
    """What you know of an organization. A name or an EIN is enough."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    id: int | Text = Field(None, description="Your own label, which the result repeats.")
    name: Text = None
    dba: Text = Field(None, description="A trade name.")
    street: Text = Field(None, description="The street, or the whole address.")
    unit: Text = None
    city: Text = None
    state: Text = None
    zip: Text = None
    ein: Text = Field(None, description="An EIN to check against the name.")


class ShownCandidate(BaseModel, extra="allow"):
    ein: str
    score: float
    name: str = Field(description="The name on record that fits best.")
    legal_name: str | None
    address: str | None
    is_active: bool
    reason: str


class Result(BaseModel, extra="allow"):
    """Every column that `matchdb match` adds to a row, of which these are the chief."""

    ein: str | None = Field(description="As EIN-12-3456789. On a MAYBE, the best candidate.")
    tier: Literal["YES", "MAYBE", "NO"]
    score: float
    matched_name: str | None
    reason: str
    row_kind: Literal["government", "church", "business", "person"] | None = Field(
        description="What the name says that the row is, whatever is on record."
    )
    suggested_ein: str | None = Field(
        description="Where to look next, if the answer is gone or not deductible. It is no answer."
    )
    suggested_name: str | None
    suggestion_reason: str | None = Field(description="The evidence for the suggestion.")
    candidates: list[ShownCandidate] = Field(description="Up to five, the best first.")
    build: str = Field(description="The release that gave the result.")


class Decision(Result):
    """Every column that `matchdb check` adds to a row."""

    decision: Literal["pay", "confirm", "expenditure responsibility", "verify", "stop"]
    charity_class: str | None = Field(description="Such as 509(a)(1), or 509(a)(3) Type II.")
    decision_reason: str = Field(description="The rule, the next step, and what was not checked.")
    sanction: str | None = Field(description="What is like a party on the sanctions list.")


class Organization(BaseModel, extra="allow"):
    """These, and a list of rows for each section of `matchdb lookup --json --people`."""

    build: str
    card: Card | None = Field(
        description="Its name, address, standing and size today, and any suggestion."
    )
    in_words: dict[str, str] = Field(description="Its standing in sentences, by heading.")


class Health(BaseModel):
    status: Literal["ok"]
    build: str


Asked = Annotated[
    Annotated[AskedRow, Tag("record")]
    | Annotated[list[AskedRow], Field(max_length=limits.BATCH), Tag("batch")],
    Discriminator(lambda body: "batch" if isinstance(body, list) else "record"),
]


def answer(value: object, served: ServedRelease) -> Response:
    """Rows of a release need no second check, which would cost more than finding them."""
    headers = {"Matchdb-Build": served.build}
    return Response(to_json(value), media_type="application/json", headers=headers)


@router.post("/api/match", response_model=Result | list[Result])
async def match(asked: Annotated[Asked, Body(examples=[EXAMPLE])], served: Current) -> Response:
    """Find the EIN of one record, or of each in a list of up to 1,000. A list gives a list."""
    return _labelled(asked, await served.match(_records(asked)), served)


Grantor = Annotated[
    Literal["foundation", "fund", "donor"],
    Query(alias="as", description="Who pays: foundation (the default), fund or donor."),
]
AllowOld = Annotated[bool, Query(description="Go on with a release over two months old.")]


@router.post("/api/check", response_model=Decision | list[Decision])
def check(
    asked: Annotated[Asked, Body(examples=[EXAMPLE])],
    served: Current,
    grantor: Grantor = "foundation",
    allow_old: AllowOld = False,
) -> Response:
    """Decide whether one grantee, or each in a list of up to 1,000, may be paid."""
    records = _records(asked)
    return _labelled(asked, records and served.check(records, grantor, allow_old).records, served)


@router.post("/api/evidence", response_class=HTMLResponse)
def evidence(
    asked: Annotated[Asked, Body(examples=[EXAMPLE])],
    served: Current,
    grantor: Grantor = "foundation",
    allow_old: AllowOld = False,
) -> Response:
    """The same check as a document for an auditor, with a page for each grantee."""
    if not (records := _records(asked)):
        raise HTTPException(400, "The list is empty. Send at least one record.")
    page = evidence_page(served.opened, served.check(records, grantor, allow_old), "a list")
    return HTMLResponse(page, headers={"Matchdb-Build": served.build})


def _records(asked: AskedRow | list[AskedRow]) -> list[dict[str, Any]]:
    return [vars(record) for record in (asked if isinstance(asked, list) else [asked])]


def _labelled(
    asked: AskedRow | list[AskedRow], results: list[dict[str, Any]], served: ServedRelease
) -> Response:
    labelled = [
        result if record["id"] is None else {"id": record["id"], **result}
        for record, result in zip(_records(asked), results, strict=True)
    ]
    return answer(labelled if isinstance(asked, list) else labelled[0], served)


@router.get("/api/search", response_model=list[Hit])
def search(
    q: Annotated[str, Query(description="A name, its start, or an EIN.", examples=["food bank"])],
    served: Current,
    chosen: Annotated[Filters, Depends(filters)],
    limit: Limit = 10,
    offset: Offset = 0,
) -> Response:
    """Find organizations by any name that they have had, the likeliest first."""
    hits = served.opened.searcher().search(q, chosen, limit, offset)
    return answer(list(map(asdict, hits)), served)


@router.get("/api/organizations/{ein}", response_model=Organization)
def organization(
    ein: Ein,
    served: Current,
    sections: Annotated[str, text("Only these, such as `standing,names`. It is faster.")] = "",
) -> Response:
    """All that is on record for one EIN: standing, names, addresses, relatives and officers."""
    opened, [wanted] = served.opened, lookup.parse_eins([ein])
    chosen = {*sections.replace(",", " ").split()}
    if unknown := chosen - {*SECTIONS}:
        raise HTTPException(400, f"{min(unknown)!r} is none of: {', '.join(SECTIONS)}.")
    card = cards(opened, [wanted]).get(wanted)
    found: dict[str, Any] = {"build": served.build, "card": card}
    if chosen != {"card"}:
        found |= served.lookups.of(wanted, chosen)
    if "suggestions" in chosen or not chosen:
        cells = {name: getattr(card, name, None) for name in ("ein", *suggestions.COLUMNS)}
        found["suggestions"] = [cells] if cells["suggested_name"] else []
    if not found["card"] and not found.get("entity"):
        bare = bare_ein(wanted)
        raise HTTPException(404, f"This release has nothing on {bare}.{opened.gaps()}")
    if "standing" in found:
        found["in_words"] = lookup.in_words(found["standing"][0]) if found["standing"] else {}
    if programs := found.get("how_to_apply"):
        found["applying"] = applying_in_words(programs)
    return answer(found, served)


@router.get("/healthz", summary="Health")
async def health(served: Current) -> Health:
    """Answers once the server is ready, with the release that it serves. It needs no token."""
    return Health(status="ok", build=served.build)
