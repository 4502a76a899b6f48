"""The facts that returns state about money: their totals, and the grants that they list."""

from matchdb_assets.sources.facts import EIN, OBS, Fact
from matchdb_assets.store.table import Column

_RETURN = (
    Column("record_key", "VARCHAR", "The return."),
    Column("period", "INTEGER", "The tax year."),
)
TAX_PERIOD = (
    Column("period_begin", "DATE", "The first day that the return covers."),
    Column("period_end", "DATE", "The last day that it covers."),
)
TOTALS = (
    Column("revenue", "BIGINT", "Total revenue, in dollars."),
    Column("expenses", "BIGINT", "Total expenses, in dollars."),
    Column("assets", "BIGINT", "Total assets at the period's end, at book value, in dollars."),
)

# That a return was filed. Only the zips give its form and totals.
FILED_RETURN = Fact(
    "filed_return",
    value=(
        EIN,
        Column("form", "VARCHAR", "990, 990EZ or 990PF."),
        *TAX_PERIOD,
        Column("is_amended", "BOOLEAN", "Whether the return is marked as amended."),
        Column("is_group_return", "BOOLEAN", "Whether it was filed for a group's subordinates."),
        *TOTALS,
    ),
    origin=_RETURN,
    notes=OBS.notes[-1:],
)

LINES = tuple(
    Column(name, "BIGINT", meaning)
    for name, meaning in {
        "contributions": "Gifts and grants received, in dollars.",
        "program_revenue": "Revenue from its programs, in dollars. Not on a 990-PF.",
        "program_expenses": "Expenses of its programs, in dollars. Not on a 990-PF.",
        "management_expenses": "Expenses of management, in dollars. Only on a 990.",
        "fundraising_expenses": "Expenses of fundraising, in dollars. Only on a 990.",
        "salaries": "Salaries and benefits, in dollars. Not on a 990-PF.",
        "grants_paid": "Grants that it paid, in dollars.",
        "liabilities": "Total liabilities at the period's end, in dollars.",
        "net_assets": "Net assets at the period's end, in dollars.",
        "employees": "People employed in the calendar year. Only on a 990.",
    }.items()
)
# The main lines of a return.
RETURN_LINES = Fact("return_lines", value=(EIN, *LINES), origin=_RETURN)

IS_PRESELECTED = Column(
    "is_preselected", "BOOLEAN", "Whether it gives only to bodies that it has chosen."
)
# Whether a Form 990-PF turns applicants away.
TERMS_OF_GRANTS = Fact("terms_of_grants", value=(EIN, IS_PRESELECTED), origin=_RETURN)

APPLYING = (
    Column("apply_to", "VARCHAR", "To whom to apply."),
    Column("apply_at", "VARCHAR", "Their address."),
    Column("phone", "VARCHAR", "Their telephone."),
    Column("email", "VARCHAR", "Their email address."),
    Column("what_to_send", "VARCHAR", "The form of an application."),
    Column("deadlines", "VARCHAR", "Its deadlines."),
    Column("restrictions", "VARCHAR", "Any limits on its grants, as by place or field."),
)
# What a Form 990-PF tells those who would apply to one of its programs.
GRANT_PROGRAM = Fact("grant_program", value=(EIN, *APPLYING), origin=_RETURN, notes=OBS.notes[:1])

# That the filer `ein` paid a grant. It holds persons' names, so no view may show it.
GRANT = Fact(
    "grant_filed",
    value=(
        EIN,
        Column("form", "VARCHAR", "990 for Schedule I, or 990PF."),
        Column("stated_ein", "VARCHAR", "The recipient's EIN, if the filer gave one."),
        Column("name_1", "VARCHAR", "The first line of the recipient's name."),
        Column("name_2", "VARCHAR", "The second line."),
        Column("is_in_person_field", "BOOLEAN", "Whether the name stood where a person's should."),
        Column("street", "VARCHAR", "Both address lines."),
        Column("city", "VARCHAR", "The city."),
        Column("state", "VARCHAR", "The state or province."),
        Column("zip", "VARCHAR", "The five-digit ZIP, or a foreign postcode."),
        Column("country", "VARCHAR", "The IRS's code for a foreign country, else blank."),
        Column("status", "VARCHAR", "The recipient's tax status, in the filer's words."),
        Column("amount", "BIGINT", "The cash paid, in dollars."),
        Column("noncash_amount", "BIGINT", "The value of goods given, in dollars."),
        Column("purpose", "VARCHAR", "The purpose, in the filer's words."),
    ),
    origin=_RETURN,
    notes=OBS.notes,
)
