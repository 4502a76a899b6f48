"""The headers under which people put each field. Case, spaces and marks do not count."""

from itertools import product

_WHO = [
    *("organization", "organisation", "org", "nonprofit", "charity", "institution", "agency"),
    *("grantee", "recipient", "grant recipient", "recipient org", "payee", "applicant", "partner"),
    *("entity", "company", "business", "vendor", "employer", "account"),
]
_WHOSE = ["", *_WHO, "mailing", "mail", "physical", "billing", "primary", "address"]


def _headers(words: str, owners: list[str]) -> list[str]:
    return [f"{owner} {word}".strip() for owner, word in product(owners, words.split(","))]


SPELLINGS = {
    "name": [
        *_WHO,
        *_headers("name,names,legal name,name 1", ["", *_WHO]),
        *_headers(",".join(_WHO), ["name of", "name of the"]),
        *(f"{who}s" for who in _WHO),
        "legal business name",
        "instnm",
    ],
    "dba": _headers("dba,dba name,doing business as,trade name,aka,alias,sort name", ["", *_WHO]),
    "street": _headers(
        "street,street 1,street address,address,address 1,address line 1,addr,addr 1,full address",
        _WHOSE,
    ),
    "unit": _headers("unit,suite,street 2,address 2,address line 2,addr 2", _WHOSE),
    "city": _headers("city,town,city town,city state,city state zip,location", _WHOSE),
    "state": [*_headers("state,state code,state abbr,state province", _WHOSE), "st", "stabbr"],
    "zip": _headers("zip,zip code,zip 5,zip 9,postal code,postcode,zip postal code", _WHOSE),
    "ein": _headers(
        "ein,ein number,fein,tin,tax id,tax id number,federal tax id,"
        "employer identification number",
        ["", *_WHO],
    ),
}
