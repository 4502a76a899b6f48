"""The words in which `lookup` gives an organization's events, ties and deductibility."""

from collections.abc import Sequence
from typing import Any

Row = dict[str, Any]

DEDUCTIBILITY_CODES = {
    "PC": "a public charity",
    "PF": "a private foundation",
    "POF": "a private operating foundation",
    "SO": "a supporting organization",
    "SONFI": "a supporting organization that is not functionally integrated",
    "SOUNK": "a supporting organization",
    "EO": "another kind of eligible organization",
    "LODGE": "a fraternal society, for gifts that go to charity",
    "GROUP": "the holder of a group ruling",
    "FORGN": "an organization with a foreign address",
    "FED": "a governmental unit",
    "UNKWN": "a charity of undetermined kind",
}
EVENTS = {
    "revoked": "revoked for not filing",
    "revocation_posted": "revocation posted",
    "reinstated": "reinstated",
    "terminated_990n": "terminated, by its own Form 990-N",
}


def _bare(ein: str | None) -> str:
    return (ein or "").removeprefix("EIN-")


def _years(row: Row) -> str:
    return " to ".join(map(str, dict.fromkeys(filter(None, [row["first_year"], row["last_year"]]))))


def event_cells(row: Row) -> Sequence[object]:
    if row["event"] == "revocation_withdrawn":
        return row["event_date"], f"revocation withdrawn: gone from {row['retracted_in_version']}"
    return row["event_date"], EVENTS[row["event"]]


def relation_cells(row: Row) -> Sequence[object]:
    role = row["role"].replace("_", " ")
    return role, _bare(row["related_ein"]), row["name"], _years(row), row["evidence"]


def website_cells(row: Row) -> Sequence[object]:
    return "@" * (row["kind"] == "email_domain") + row["site_key"], _years(row), row["source"]


def deductibility_cells(row: Row) -> Sequence[object]:
    edition = f"Pub 78 of {row['pub78_month']}"
    if row["status"] == "listed":
        codes = row["deductibility_codes"].split(",")
        kinds = " and ".join(f"{DEDUCTIBILITY_CODES.get(c, 'eligible')} ({c})" for c in codes)
        return [f"A donor may deduct a gift: {edition} lists it as {kinds}."]
    if row["status"] == "parent_listed":
        parent = _bare(row["parent_ein"])
        return [f"A gift is likely deductible: {edition} lists its group's parent, {parent}."]
    return [f"{edition} does not list it. Churches and governments qualify without a listing."]


def revoked(events: Sequence[Row]) -> str | None:
    """Its latest revocation, unless it was reinstated. Some reinstatements are dated earlier."""
    dates = {
        event: {row["revocation_date"] for row in events if row["event"] == event}
        for event in ("revoked", "reinstated")
    }
    latest = max(dates["revoked"], default=None)
    return f"revoked {latest}" if latest and latest not in dates["reinstated"] else None
