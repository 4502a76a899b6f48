"""A made-up town of bodies that are gone or not deductible, and of their neighbours."""

from matchdb_assets import api
from matchdb_assets_tests.serve.world import CHARITY, MARKUP, pin_bmf, release
from matchdb_assets_tests.sources.files import filed, pin_rows

LOBBY = {"SUBSECTION": "04", "DEDUCTIBILITY": "2"}
MEMBER = CHARITY | {"AFFILIATION": "9", "GROUP": "0123"}
NEW = CHARITY | {"RULING": "202601"}
# By the last two digits of the EIN.
GONE = {
    10: ("OTTER CREEK QUILTERS GUILD", "10 ELM ST", CHARITY),
    20: ("ABNER PIKE TRUST", "20 BANK ST", CHARITY),
    30: ("MODERN WOODSMEN", "30 OAK ST", MEMBER | {"SORT_NAME": "288"}),
    40: ("MARLBOROUGH ACADEMY", "40 HILL RD", CHARITY),
    50: ("QUINEBAUG ROWERS", "50 DOCK ST", CHARITY),
    55: ("TAMARACK SENIOR CENTER HOUSING", "55 ASH ST", CHARITY),
    57: ("WAMPUS PLAYERS", "57 FIR ST", CHARITY),
}
LIVE = {
    11: ("OTTER CREEK QUILTERS GUILD INC", "10 ELM STREET STE 2", NEW),
    12: ("OTTER CREEK QUILTERS GUILD", "10 PINE ST", NEW),
    21: ("ZELDA MOSS TRUST", "20 BANK ST", NEW),
    31: ("MODERN WOODSMEN", "30 OAK ST", MEMBER | {"SORT_NAME": "1219"}),
    41: ("EMERSON INSTITUTE", "41 BAY RD", CHARITY),
    56: ("TAMARACK SENIOR CENTER", "55 ASH ST", CHARITY),
    60: ("SIERRA CLUB", "60 PEAK ST STE 1300", LOBBY),
    61: ("SIERRA CLUB FOUNDATION", "60 PEAK ST STE 1250", CHARITY),
    62: ("DOVER GROCERS ASSOCIATION", "60 PEAK ST", LOBBY),
    63: ("DOVER FOUNDATION", "60 PEAK ST", CHARITY),
    70: ("KESTREL VOTERS", "70 MILL ST", LOBBY),
    71: (f"RAPTOR {MARKUP} FUND", "71 LAKE ST", CHARITY),
}


def ein(number):
    return f"EIN-01-00001{number}"


def _rows(bodies):
    return [
        {"EIN": f"0100001{n}", "NAME": name, "STREET": street, "RULING": "199001"} | codes
        for n, (name, street, codes) in bodies.items()
    ]


def _gave(giver, name, amount, recipient=""):
    cells = {"RECIP_EIN": recipient, "RECIP_NAME_ORG_L1": name, "ASSET_DIST_FMV": str(amount)}
    return filed("SN_01_LTD_", filer=ein(giver), **cells)


def build(folder):
    workspace = api.init(folder)
    pin_bmf(workspace, "2026-01", _rows(GONE | LIVE))
    pin_bmf(workspace, "2026-02", _rows(LIVE))
    gifts = [
        _gave(40, "EMERSON INSTITUTE", 900, "010000141"),
        _gave(40, "DOVER FOUNDATION", 100, "010000163"),
        _gave(50, "THAMES ROWING CLUB", 5),
        *(_gave(57, f"THEATER FUND {n}", 5, f"0100001{n}") for n in (41, 61, 63)),
    ]
    pin_rows(workspace, "efile_liquidations", gifts)
    related = filed("SR_02_RLTD_ORG_", filer=ein(71), EIN="010000170", NAME_L1="KESTREL VOTERS")
    pin_rows(workspace, "efile_related", [related])
    release(workspace)
    return workspace.root
