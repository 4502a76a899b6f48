"""The endpoints for exploring. Their docstrings are the text of the OpenAPI document."""

import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Literal

import pyarrow as pa
import pyarrow.compute as pc
from fastapi import APIRouter, Depends, HTTPException, Query, Response

from matchdb_assets.core.eins import bare_ein
from matchdb_assets.core.engine import records
from matchdb_assets.lists import write_list
from matchdb_assets.query import funders as funding
from matchdb_assets.query import people as boards
from matchdb_assets.query.browse import browse as browsed
from matchdb_assets.query.grants import Direction, grants_of
from matchdb_assets.query.lookup import parse_eins
from matchdb_assets.query.lookup.wording import applying_in_words
from matchdb_assets.query.naming import eins_meant
from matchdb_assets.query.search.filters import Filters
from matchdb_assets.query.years import DOLLAR_FORMATS, years_of
from matchdb_assets.serve import limits
from matchdb_assets.serve.parameters import Ein, Limit, Offset, State, Town, filters, text
from matchdb_assets.serve.public import answer
from matchdb_assets.serve.releases import Current

router = APIRouter()

Format = Annotated[
    Literal["json", "csv", "xlsx"], Query(description="csv or xlsx downloads every row.")
]


def _download(rows: pa.Table, name: str, ending: str) -> Response:
    if len(rows) > limits.DOWNLOAD_ROWS:
        raise HTTPException(
            413,
            f"A download has at most {limits.DOWNLOAD_ROWS:,} rows. Add a filter, or use the "
            "matchdb command with -o.",
        )
    with tempfile.TemporaryDirectory() as folder:
        write_list(rows, path := Path(folder) / f"{name}.{ending}", number_formats=DOLLAR_FORMATS)
        headers = {"Content-Disposition": f'attachment; filename="{path.name}"'}
        return Response(path.read_bytes(), media_type="application/octet-stream", headers=headers)


@router.get("/api/browse")
def browse(
    served: Current,
    chosen: Annotated[Filters, Depends(filters)],
    q: Annotated[str, text("A name, if any.")] = "",
    sort: Annotated[str | None, text("revenue, assets or name; with a name, also fit.")] = None,
    limit: Limit = 20,
    offset: Offset = 0,
    format: Format = "json",
) -> Response:
    """The `total` that pass some filters, a page of their `rows`, and `counts` for each filter."""
    if format != "json":
        found = browsed(served.opened, q, chosen, sort, limits.DOWNLOAD_ROWS + 1)
        return _download(found.rows, "organizations", format)
    found = browsed(served.opened, q, chosen, sort, limit, offset)
    return answer(vars(found) | {"rows": found.rows.to_pylist()}, served)


@router.get("/api/funders", response_model=funding.Funders)
def funders(
    served: Current,
    state: State = None,
    town: Town = None,
    ntee: Annotated[str | None, text("The start of an NTEE code, such as K.")] = None,
    like: Annotated[str | None, text("An EIN or a name.")] = None,
    purpose: Annotated[str | None, text("Words that a grant's purpose must have.")] = None,
    limit: Limit = 20,
    offset: Offset = 0,
) -> Response:
    """The funders of grantees in a place and a field, like a given body, or for a purpose."""
    opened, chosen = served.opened, Filters(state, town, ntee=ntee)
    ein = parse_eins(eins_meant(opened, [like]))[0] if like else None
    found = asdict(funding.funders(opened, chosen, ein, purpose, limit, offset))
    for each in found["funders"]:
        each["applying"] = applying_in_words(each["how_to_apply"])
    return answer(found, served)


@router.get("/api/people", response_model=boards.Seats)
def people(
    q: Annotated[str, text("A surname, alone or after a first name.")],
    served: Current,
    state: State = None,
    limit: Limit = 20,
    offset: Offset = 0,
) -> Response:
    """Each organization whose returns list a name, with the title, the years and the pay."""
    return answer(asdict(boards.seats_named(served.opened, q, state, limit, offset)), served)


@router.get("/api/organizations/{ein}/overlaps", response_model=list[boards.Overlap])
def overlaps(ein: Ein, served: Current) -> Response:
    """The organizations that share names of officers or directors with this one."""
    return answer([*map(asdict, boards.overlaps(served.opened, parse_eins([ein])[0]))], served)


@router.get("/api/organizations/{ein}/grants")
def grants(
    ein: Ein,
    served: Current,
    direction: Annotated[Direction, Query(description="made, received or unsure.")] = "made",
    q: Annotated[str, text("Words of the purpose, or of the other party's name or town.")] = "",
    year: Annotated[int | None, Query(description="Only this tax year.", ge=0, le=9999)] = None,
    limit: Limit = 20,
    offset: Offset = 0,
    format: Format = "json",
) -> Response:
    """Its grants: their `total` number, their `amount` in all, and a page of their `rows`."""
    [wanted] = parse_eins([ein])
    found = grants_of(served.opened, [wanted], direction, [year] if year else (), q)
    if format != "json":
        return _download(found, f"grants-{direction}-{bare_ein(wanted)}", format)
    page: dict[str, Any] = {"total": len(found)}
    page |= {name: pc.sum(found[name]).as_py() or 0 for name in ("amount", "noncash_amount")}
    return answer(page | {"rows": found.slice(offset, limit).to_pylist()}, served)


@router.get("/api/organizations/{ein}/years")
def years(ein: Ein, served: Current, format: Format = "json") -> Response:
    """Its figures, with a row for each tax period."""
    found = years_of(served.opened, [wanted := parse_eins([ein])[0]])
    if format != "json":
        return _download(found, f"years-{bare_ein(wanted)}", format)
    return answer(found.to_pylist(), served)


@router.get("/api/families")
def family(
    id: Annotated[str, text("A `cluster_id` of an organization's `clusters`.")],
    served: Current,
    limit: Annotated[int, Query(ge=1, le=limits.DOWNLOAD_ROWS)] = 100,
) -> Response:
    """A family, as `clusters`, and its first `members`."""
    return answer(served.opened.cluster([id], max_members=limit, fetch=records), served)
