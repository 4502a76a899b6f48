"""What a row's name says that it is, whatever is on record.

A charity is often named after a town, a school, a church or a person. So a name is one of those
only if nothing in it makes it another body's, as FRIENDS and FOUNDATION do.
"""

import re
from collections.abc import Callable
from enum import IntEnum
from functools import cache

from matchdb_assets.matching.places import town_of
from matchdb_assets.matching.words import STATE_CODES, STATE_NAMES
from matchdb_assets.persons import lexicon


class RowKind(IntEnum):
    NONE = 0
    # With its agencies, districts and schools; or a tribe.
    GOVERNMENT = 1
    CHURCH = 2
    BUSINESS = 3
    PERSON = 4


def _any(words: str) -> str:
    """A pattern for any of some words. An underscore is a space inside one."""
    return f"(?:{'|'.join(words.split())})".replace("_", r"\s")


def _words(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b{_any(words)}\b")


_STATE = _any(" ".join(spelling.replace(" ", "_") for spelling in STATE_CODES))
_STATE_NAME = _any(" ".join(name.replace(" ", "_") for name in STATE_NAMES.values()))
_CLOSING_STATE = re.compile(rf" (?<! OF )(?:STATE OF )?{_STATE}$")
_SEAT = _any("CITY TOWN VILLAGE TOWNSHIP BOROUGH COUNTY PARISH MUNICIPALITY STATE COMMONWEALTH")

# A body that serves another, or that its people have formed.
_SERVES = _words(r"""
    FOUNDATIONS? FRIENDS? BOOSTERS? PT[AOC] PTS[AO] PARENTS? ALUMN\w+ AUXILIARY ENDOWMENT FUNDS?
    SCHOLARSHIPS? CLUBS? SOCIETY LEAGUE GUILD COALITION ALLIANCE FEDERATION CONFERENCE CHARIT\w+
    ASSOCIATIONS?(?!_OF_\w*_?GOVERNMENTS) EMPLOYEES? TEACHERS? RETIRE\w+ VOLUNTEERS? SUPPORT\w*
    CHAPTER POST LODGE LOCAL_\d+ CREDIT_UNION CHAMBER COMMITTEE_(?:FOR|TO) CEMETERY(?!_DISTRICT)
    PROJECT PARTNERS\w* NETWORK FESTIVAL MUSEUM HISTORICAL ATHLETICS? BAND$ CITIZENS WARS VFW LEGION
    AMVETS AMERICAN_VETERANS ^SAVE UNITED_FOR BALLET CATHEDRAL_SQUARE
""")
_INCORPORATED = re.compile(r" (?:INC|INCORPORATED|CORP|CORPORATION)\b")
_RELIGIOUS = _words(r"""
    CHURCH(?:ES)? MINISTR\w+ CHRISTIAN CATHOLIC LUTHERAN BAPTIST EPISCOPAL METHODIST ADVENTIST
    JEWISH HEBREW YESHIVA ISLAM\w* BIBLE CHRIST JESUS GOD HOLY SACRED LADY BISHOP CARDINAL JESUIT
    DIOCES\w+ WORSHIP BROTHER
""")

_SERVICE = _any(r"""
    WATER SEWER SEWERAGE SANITARY SANITATION FIRE PROTECTION PARKS? RECREATION TRANSIT UTILITY
    UTILITIES IRRIGATION DRAINAGE LEVEE CONSERVATION CONSERVANCY HOSPITAL HEALTH HEALTHCARE LIBRARY
    COLLEGE SERVICES? SPECIAL POWER PORT AIRPORT WASTE RESOURCES? CONTROL CEMETERY
""")
_OFFICE = _words(rf"""
    SCHOOLS?_(?:\w+_)?(?:DISTRICT|DIST|UNIT|BOARD|DEPARTMENT) DISTRICT_(?:NO|NUMBER)_?\d+$
    (?:PUBLIC|MUNICIPAL|CONSOLIDATED|UNIFIED|CENTRAL|RURAL|UNION_FREE)_SCHOOLS?
    (?:COUNTY|CITY|PARISH|TOWNSHIP|AREA|COMMUNITY)_SCHOOLS$ SUPERVISORY_(?:UNION|DISTRICT)
    (?<=_)(?:ISD|CSD|UFSD|CUSD) (?:USD|ISD|RSU|M?SAD|SAU)_(?:NO_?)?\d+ BOCES
    BOARD_OF_(?:EDUCATION|COOPERATIVE|SUPERVISORS|(?:COUNTY_)?COMMISSIONERS|SELECTMEN)
    {_SERVICE}_DISTRICT (?<=_)(?<!THE_)AUTHORITY (?:COUNCIL|ASSOCIATION)_OF_(?:\w+_)?GOVERNMENTS
    JOINT_POWERS (?:{_SEAT}|UNIFIED|CONSOLIDATED|METRO|METROPOLITAN|TRIBAL)_GOVERNMENT FISCAL_COURT
    POLICE_JURY (?:COUNTY|CITY|PLANNING|HOUSING)_COMMISSION(?:ERS)?$ (?:CITY|TOWN|VILLAGE)_COUNCIL$
    REDEVELOPMENT_COMMISSION (?:STATE|COMMUNITY)_COLLEGE$
    (?:COUNTY|CITY|TOWN|STATE)_(?:TREASURER|CLERK|AUDITOR|COURT) SHERIFFS?_(?:OFFICE|DEPARTMENT)
    (?:POLICE|HEALTH|HIGHWAY|RECREATION|WATER)_DEPARTMENT (?:HOUSING|REDEVELOPMENT)_AGENCY$
    ^GOVERNMENT_OF (?:^|COUNTY_|CITY_|STATE_|US_|UNITED_STATES_|^{_STATE}_)(?:DEPARTMENT|AGENCY)_OF
    ^{_STATE_NAME}_(?:OFFICE|DIVISION|BUREAU)_OF
""")
_TRIBE = _words(r"""
    (?:INDIAN|SIOUX|APACHE|PAIUTE|SHOSHONE|CHIPPEWA|CONFEDERATED|AFFILIATED)_TRIBES?
    (?<=\w_)(?<!THE_)TRIBES?_OF
    (?:BAND|NATION|COMMUNITY)_OF_(?:\w+_){0,3}(?:INDIANS|CHIPPEWA|PAIUTES)
    INDIAN_(?:NATION|RESERVATION|COLONY|TOWNSHIP|COMMUNITY$) RANCHERIA$ ^PUEBLO_OF NATIVE_VILLAGE
    TRIBAL_(?:COUNCIL|TOWN) (?:IRA|TRADITIONAL)_COUNCIL TRIBALLY_DESIGNATED
""")
# A NATION or a TRIBE is as often a club, so it takes the name of a people.
_PEOPLE = _any(r"""
    APACHE ARAPAHO ASSINIBOINE BLACKFEET CADDO CATAWBA CAYUGA CHEROKEE CHEYENNE CHICKASAW CHOCTAW
    COMANCHE COUSHATTA CREEK? CROW DELAWARE HAVASUPAI HOPI HUALAPAI CHUNK KAW KICKAPOO KIOWA KLAMATH
    LUMMI MAKAH MICMAC MIKMAQ MOHAWK MOHEGAN MUSCOGEE NARRAGANSETT NAVAJO PERCE OODHAM OMAHA ONEIDA
    ONONDAGA OSAGE PASSAMAQUODDY PAWNEE PENOBSCOT PEQUOT PONCA POTAWATOMI QUAPAW FOX SEMINOLE SENECA
    SHAWNEE SHINNECOCK SPOKANE TULALIP UTE WAMPANOAG WYANDOTTE YAKAMA YAQUI YUROK ZUNI
""")
_NATION = re.compile(rf"\b{_PEOPLE} (?:NATION|TRIBES?)\b")
_SCHOOL = re.compile(r" (?:(?:HIGH|MIDDLE|ELEMENTARY|INTERMEDIATE) SCHOOL|ELEMENTARY)$")
_PRIVATE = _words("SAINTS? ACADEMY PREP PREPARATORY MONTESSORI WALDORF CHARTER COLLEGE NOTRE MERCY")
_SEAT_OF = re.compile(
    rf"(?:(?:INCORPORATED|CHARTER|CITY AND) )?(?!PARISH){_SEAT} OF ((?:\w+ ?){{1,4}})"
    rf"|((?:\w+ ){{1,4}}){_SEAT} OF|STATE OF {_STATE} .*"
)
# CITY OF HOPE and its like are charities and churches, unless the row is from such a town.
_FIGURATIVE = _words(r"""
    HOPE REFUGE FAITH PRAISE LIGHTS? LIFE LOVE GRACE JOY PEACE DREAMS? DAVID ZION ANGELS MIND
    PROMISE DESTINY MERCY TRUTH CHAMPIONS HEALING BLESSINGS? RESTORATION GLORY VICTORY CHANGE ARTS?
    THE ASYLUM
""")
_COUNTY = re.compile(r"(\w+(?: \w+)?) (?:COUNTY|TOWNSHIP|BOROUGH)")
# SAN JUAN COUNTY is a county, and LEADERSHIP JUAB COUNTY is not.
_GEOGRAPHIC = _words(r"""
    ^\w+$ SAINT SANTA SAN LOS LAS? LE EL DEL? DU VAN RIO NEW FORT PRINCE KING QUEEN BIG GRAND RED
    WHITE BLACK BLUE NORTH\w* SOUTH\w* EAST WEST UPPER LOWER LAKE RIVER CREEK ISLAND SPRINGS VALLEY
""")
_CITY = re.compile(r"(.+) (?:CITY|TOWN|PUEBLO)(?: CORPORATION)?")

_CHURCH = _words(r"""
    (?<!FALLS_)CHURCH(?!_(?:STREET|HILL|ROAD|AVENUE|WORLD)) IGLESIA EGLISE SYNAGOGUE MOSQUE MASJID
    TABERNACLE CATHEDRAL BASILICA ^CONGREGATION CONGREGATION$ (?:ARCH)?DIOCESE UMC GURDWARA
    ASSEMBLY_OF_GOD (?:WORSHIP|ISLAMIC)_CENTER CHRISTIAN_FELLOWSHIP$ CALVARY_CHAPEL MONTHLY_MEETING
    ^TEMPLE_(?:BETH|BNAI|EMANUE?L|ISRAEL|SINAI|SHALOM) (?:BUDDHIST|HINDU|BAPTIST)_TEMPLE
    (?:^SAINTS?|^OUR_LADY|^HOLY|^SACRED|CATHOLIC)_(?:\w+_)*PARISH$
""")
_CHURCH_RUNS = _words(r"""
    \w*SCHOOLS? ACADEMY COLLEGE HOMES? HOUSING APARTMENTS HOSPITAL HEALTH PANTRY CAMP DAY_?CARE
    DEVELOPMENT SERVICES? COUNCIL TRUST ARTS? CHOIR CHORAL SHELTER OUTREACH WOMEN
""")
_TRADE = _any(r"""
    LAW_(?:FIRM|OFFICES?) PLUMBING ROOFING PAVING LANDSCAPING EXCAVATING CATERING DELI PIZZ(?:ERI)?A
    AUTO_(?:REPAIR|PARTS|BODY) INSURANCE_AGENCY FUNERAL_HOME
""")
_BUSINESS = re.compile(
    rf" (?:P?LLC|L?L?LP|LIMITED (?:PARTNERSHIP|LIABILITY COMPANY)|{_TRADE}(?: INC)?)$"
)


def row_kind(name_full: str, town: str, is_place: Callable[[str], bool]) -> RowKind:
    """`name_full` is normalized, and `town` is the one that the row's address gives."""
    name = name_full.removeprefix("THE ").removesuffix(" THE")
    if _BUSINESS.search(name):
        return RowKind.BUSINESS
    if _SERVES.search(name):
        return RowKind.NONE
    if _CHURCH.search(name) and not _CHURCH_RUNS.search(name):
        return RowKind.CHURCH
    if _is_government(name, town, is_place):
        return RowKind.GOVERNMENT
    return RowKind.PERSON if _is_person(name_full) else RowKind.NONE


def _is_government(name: str, town: str, is_place: Callable[[str], bool]) -> bool:
    bare = _CLOSING_STATE.sub("", name)
    if town and town in (town_of(name), town_of(bare)):
        return True
    if _RELIGIOUS.search(name):
        return False
    if (city := _CITY.fullmatch(bare)) and (is_place(city[1]) or is_place(bare)):
        return True
    if _INCORPORATED.search(name):
        return False
    if seat := _SEAT_OF.fullmatch(bare):
        place = (seat[1] or seat[2] or "").strip()
        return not _FIGURATIVE.search(place) or bare != name or town_of(place) == town
    if _SCHOOL.search(bare):
        return not _PRIVATE.search(name)
    if county := _COUNTY.fullmatch(bare):
        return bool(_GEOGRAPHIC.search(county[1])) or is_place(county[1])
    return bool(_OFFICE.search(name) or _TRIBE.search(name) or _NATION.search(name))


def _is_person(name: str) -> bool:
    words = name.split()
    if not 1 < len(words) < 6 or _given_names().isdisjoint(words[:2]):
        return False
    # Its lists of names are slow to load, and few rows come this far.
    from matchdb_assets.persons.recipients import is_only_a_person

    return is_only_a_person(name)


@cache
def _given_names() -> frozenset[str]:
    names = lexicon.given_names()
    return frozenset(names["name"].filter(names["percent"].is_valid()).to_pylist())
