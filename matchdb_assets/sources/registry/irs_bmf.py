from matchdb_assets.sources.facts import BMF_FACTS
from matchdb_assets.sources.source import COVERAGE, SHARED, Dating, Layout, Source
from matchdb_assets.sources.tags import BMF
from matchdb_assets.sources.upstream import NCCS, Dated, Moving

# Each month's file has the rulings up to the end of the month before.
RULING_LAG = "INTERVAL 1 MONTH"

_TERMS_AND_FIGURES = {
    "deductibility": ("DEDUCTIBILITY",),
    "classification": ("CLASSIFICATION",),
    "filing_requirement": ("FILING_REQ_CD",),
    "pf_filing_requirement": ("PF_FILING_REQ_CD",),
    "tax_period": ("TAX_PERIOD",),
    "assets": ("ASSET_AMT",),
    "income": ("INCOME_AMT",),
    "revenue": ("REVENUE_AMT",),
}

_CODES = (
    *("group_number", "subsection", "affiliation", "foundation", "status", "deductibility"),
    *("classification", "filing_requirement", "pf_filing_requirement"),
)
BMF_READ_BY = {
    **dict.fromkeys(_CODES, "digits_of"),
    **dict.fromkeys(("ruling", "tax_period"), "in_month"),
    **dict.fromkeys(("assets", "income", "revenue"), "dollars_of"),
}

IRS_BMF = Source(
    name="irs_bmf",
    description="The Exempt Organizations Business Master File: who is exempt this month.",
    publisher="IRS",
    upstream=Moving(
        tuple(f"https://www.irs.gov/pub/irs-soi/eo{n}.csv" for n in range(1, 5)),
        # NCCS copies it on the first of each month, before the IRS has posted that month's.
        archive=Dated(f"{NCCS}/raw/bmf/%Y-%m-BMF.csv", is_named_late=True, cut_short=("2023-08",)),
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
            **_TERMS_AND_FIGURES,
        },
        optional=tuple(_TERMS_AND_FIGURES),
        read_by=BMF_READ_BY,
        never_blank=("legal",),
    ),
    skips={"no_ein": "ein IS NULL"},
    fill={"ein": 0.95, "legal": 0.95, "street": 0.8, "city": 0.8, "state": 0.8, "zip": 0.8},
    parser=(*COVERAGE, SHARED / "monthly_bmf.sql", SHARED / "bmf.sql"),
    facts=BMF_FACTS,
    is_local=True,
    address_class="mailing",
    state="upper(state)",
    dating=Dating("month_of(tax_period)", posted=f"in_month(ruling) + {RULING_LAG}"),
)
