from matchdb_assets.sources.facts import OBS, REGISTRATION
from matchdb_assets.sources.source import SHARED, Layout, Source
from matchdb_assets.sources.tags import BMF
from matchdb_assets.sources.upstream import NCCS, Dated, Moving

IRS_BMF = Source(
    name="irs_bmf",
    description="The Exempt Organizations Business Master File: who is exempt this month.",
    publisher="IRS",
    upstream=Moving(
        tuple(f"https://www.irs.gov/pub/irs-soi/eo{n}.csv" for n in range(1, 5)),
        archive=Dated(f"{NCCS}/raw/bmf/%Y-%m-BMF.csv"),
    ),
    kind="snapshot",
    tag=BMF,
    layout=Layout(
        {
            "ein": ("EIN",),
            "legal": ("NAME",),
            "dba": ("SORT_NAME",),
            "in_care_of": ("ICO",),
            "street": ("STREET",),
            "city": ("CITY",),
            "state": ("STATE",),
            "zip": ("ZIP",),
            "group_number": ("GROUP",),
            "subsection": ("SUBSECTION",),
            "affiliation": ("AFFILIATION",),
            "ruling": ("RULING",),
            "foundation": ("FOUNDATION",),
            "status": ("STATUS",),
            "ntee": ("NTEE_CD",),
        }
    ),
    skips={"no_ein": "ein IS NULL"},
    fill={"ein": 0.95, "legal": 0.95, "street": 0.8, "city": 0.8, "state": 0.8, "zip": 0.8},
    parser=(SHARED / "monthly_bmf.sql", SHARED / "bmf.sql"),
    facts=(OBS, REGISTRATION),
    address_class="mailing",
    state="upper(state)",
)
