"""A small invented reference, with the relatives that make matching hard."""

import pyarrow as pa
import pyarrow.parquet as pq

from matchdb_assets import normalizer
from matchdb_assets.core import text
from matchdb_assets.core.engine import connect
from matchdb_assets.matching.index.building import write_own, write_shared
from matchdb_assets.matching.index.reading import MatchIndex
from matchdb_assets.matching.matcher import Matcher

FIELDS = ("street", "city", "state", "zip")
CLINIC = "40 HARBOR RD|BATH|ME|04530"
CAMPUS = "1 COLLEGE HILL|ORONO|ME|04473"
HALL = "9 ARMORY ST|DOVER|DE|19901"
HOMES = "200 PINE AVE|OMAHA|NE|68137"


def org(name, address, **more):
    return {"name": name, "address": address, **more}


ORGANIZATIONS = {
    "clinic": org("KENNEBEC FREE CLINIC INC", CLINIC, former="BATH DISPENSARY ASSOCIATION"),
    "clinic foundation": org("KENNEBEC FREE CLINIC FOUNDATION", CLINIC),
    "clinic auxiliary": org("KENNEBEC FREE CLINIC AUXILIARY", CLINIC),
    "college foundation": org("STILLWATER STATE COLLEGE FOUNDATION INC", CAMPUS),
    "college alumni": org("STILLWATER STATE COLLEGE ALUMNI ASSOCIATION", CAMPUS),
    "college club": org("PSI CHI", CAMPUS, line="STILLWATER STATE COLLEGE", chapter=True),
    "university": org(
        "TRUSTEES OF MARLOW UNIVERSITY", "5 QUAD LN|KEENE|NH|03431", ntee="B43", dollars=9 * 10**8
    ),
    "university club": org(
        "MORTAR BOARD INC", "5 QUAD LN|KEENE|NH|03431", line="MARLOW UNIVERSITY", chapter=True
    ),
    "post 12": org("AMERICAN LEGION", HALL, line="12 WALTER FOX POST", chapter=True),
    "post 34": org("AMERICAN LEGION", HALL, line="34 KENT COUNTY POST", chapter=True),
    "lions east": org("LIONS CLUBS INTERNATIONAL", HALL, line="LEIPSIC LIONS CLUB", chapter=True),
    "lions west": org("LIONS CLUBS INTERNATIONAL", HALL, line="HARTLY LIONS CLUB", chapter=True),
    "phase 2": org("PRAIRIE VIEW SENIOR HOUSING PHASE II INC", HOMES),
    "phase 3": org("PRAIRIE VIEW SENIOR HOUSING PHASE III INC", HOMES),
    "baptist tulsa": org("FIRST BAPTIST CHURCH", "403 S CINCINNATI AVE|TULSA|OK|74103"),
    "baptist enid": org("FIRST BAPTIST CHURCH", "401 W MAINE AVE|ENID|OK|73701"),
    "north": org("NORTH TULSA HERITAGE LEAGUE", "7 ELM CT|TULSA|OK|74106"),
    "long": org(
        "WABANAKI COALITION AGAINST DOMESTIC VIOLENCE AND ABUSE", "PO BOX 77|CALAIS|ME|04619"
    ),
    "long foundation": org(
        "HAROLD AND WINIFRED PEMBERTON CHARITABLE FOUNDATION", "3 BANK SQ|SALEM|NH|03079"
    ),
    "step": org("STEP FORWARD MENTORING", "18 MILL ST|RENO|NV|89501", past="PO BOX 5|ELY|NV|89301"),
    "zephyr": org("ZEPHYRINE FOUNDATION", "2 OAK ST NW|WASHINGTON|DC|20001"),
    "nurses": org("VISITING NURSE ASSOCIATION OF LACONIA", "6 UNION AVE|LACONIA|NH|03246"),
    "trade": org(
        "SACRED HEART HEALTH SERVICES", "501 SUMMIT ST|YANKTON|SD|57078", line="RIVERBEND HOSPICE"
    ),
    "observed": org("QUILLFEATHER TRUST", "8 INK RD|BOISE|ID|83702", observed="BOISE BOOK BUS"),
    "lapsed": org("OTTER CREEK QUILTERS GUILD", "4 DAM RD|RUTLAND|VT|05701", layer="bmf_inactive"),
    "llc": org("BRIGHTWATER RESPITE LLC", "11 BAY ST|HILO|HI|96720"),
    "town friends": org("FRIENDS OF GRANVILLE LIBRARY", "103 3RD ST|GRANVILLE|ND|58741"),
}
EINS = {key: f"EIN-01-{1234500 + number}" for number, key in enumerate(ORGANIZATIONS)}
FAMILIES = {"GRP-LEGION": ["post 12", "post 34"]}


def at(address):
    return dict(zip(FIELDS, address.split("|"), strict=True))


def write_index(
    folder, threads=None, organizations=ORGANIZATIONS, edition="unified-observed", eins=EINS
):
    entities, names, addresses = [], [], []
    for key, about in organizations.items():
        ein = eins[key]
        layer = about.get("layer", "bmf_active")
        entities.append(
            {
                "ein": ein,
                "layer": layer,
                "affiliation_code": "9" if about.get("chapter") else about.get("affiliation", "3"),
                "subsection": "03",
                "foundation_code": about.get("foundation", "15"),
                "ntee_code": about.get("ntee", ""),
                "dollars": about.get("dollars", None if about.get("chapter") else 150_000),
                "n_filers": about.get("n_filers", 0),
            }
        )
        own = {"ein": ein, "layer": layer, "source": "bmf"}
        for field, variant_class, role in [
            ("name", "legal", "legal"),
            ("line", "dba", "dba"),
            ("former", "former", "legal"),
            ("observed", "observed", "observed"),
        ]:
            if field in about:
                name = {"name_raw": about[field], "variant_class": variant_class, "role": role}
                names.append({**own, "n_corroborators": 2, **name})
        for field, address_class in [("address", "mailing"), ("past", "historical")]:
            if field in about:
                raw = {f"{part}_raw": text for part, text in at(about[field]).items()}
                blank = {"unit_raw": ""}
                addresses.append({**own, "address_class": address_class, **raw, **blank})
    clusters = [
        {"cluster_id": name, "cluster_type": "group_exemption", "ein": EINS[key]}
        | {"size": len(keys), "brand_tokens": "LEGION"}
        for name, keys in FAMILIES.items()
        for key in keys
    ]
    with connect(threads) as con:
        con.execute(text.macros())
        tables = {"match_entity": entities, "match_name": names, "match_address": addresses}
        for name, rows in (tables | {"match_cluster": clusters}).items():
            con.register(name, pa.Table.from_pylist(rows))
        return write_shared(con, folder) | write_own(con, folder, edition)


def with_uses(files, uses):
    """Among few names every word is rare. This says how many of 100,000 have some words."""
    uses = dict(zip(*pq.read_table(files["words"]).to_pydict().values(), strict=True)) | uses
    words = sorted(uses)
    pq.write_table(pa.table({"word": words, "n_eins": [uses[w] for w in words]}), files["words"])
    return files


def open_index(files, **options):
    return Matcher(MatchIndex(files), "test-build", str(normalizer.signatures()), **options)


def as_table(queries):
    fields = dict.fromkeys(field for query in queries for field in query)
    return pa.table({f: pa.array([q.get(f) for q in queries], pa.string()) for f in fields})
