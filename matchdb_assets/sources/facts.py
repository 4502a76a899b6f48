"""The kinds of row that parsers yield. A table reads a fact, whichever sources state it."""

from dataclasses import dataclass

from matchdb_assets.store.table import Column


@dataclass(frozen=True, eq=False)
class Fact:
    """A parser may leave a column out: it is then NULL, or blank if listed in `blank`."""

    name: str
    # What is stated. A row with another value is another row.
    value: tuple[Column, ...]
    # Where it is stated. This tells rows apart too, except in a snapshot.
    origin: tuple[Column, ...] = ()
    # Kept as first seen.
    notes: tuple[Column, ...] = ()
    # Dates that the file itself gives a row; a new version refreshes them.
    bounds: tuple[Column, ...] = ()
    blank: tuple[str, ...] = ()
    # SQL that is true of a row that states something.
    is_stated: str = "true"

    @property
    def columns(self) -> tuple[Column, ...]:
        return (*self.value, *self.origin, *self.notes, *self.bounds)


EIN = Column("ein", "VARCHAR", "The organization, as EIN-12-3456789.")
NAME_TEXT = (Column("name_raw", "VARCHAR", "The name as written."),)
ADDRESS_TEXT = (
    Column("street_raw", "VARCHAR", "The first address line, as written."),
    Column("unit_raw", "VARCHAR", "The second address line, as written."),
    Column("city_raw", "VARCHAR", "The city as written."),
    Column("state_raw", "VARCHAR", "The state as written."),
    Column("zip_raw", "VARCHAR", "The five-digit ZIP, or a foreign postcode."),
    Column("zip_plus4_raw", "VARCHAR", "The ZIP's last four digits."),
)
HAS_ADDRESS = "(" + " OR ".join(f"{column.name} <> ''" for column in ADDRESS_TEXT) + ")"
STATED_BOUNDS = (
    Column("stated_first", "VARCHAR", "The first month that the file gives, as YYYY-MM."),
    Column("stated_last", "VARCHAR", "The last month that the file gives, as YYYY-MM."),
)

OBS = Fact(
    "obs",
    value=(
        EIN,
        Column("role", "VARCHAR", "legal, dba, in_care_of, observed, mailing or historical."),
        *NAME_TEXT,
        *ADDRESS_TEXT,
    ),
    origin=(
        Column("record_key", "VARCHAR", "The return or row that holds it."),
        Column("asserted_by", "VARCHAR", "The filer who wrote it about another organization."),
        Column("period", "INTEGER", "The tax year."),
    ),
    notes=(
        Column("trace_key", "VARCHAR", "The line within the record."),
        Column("filed_at", "TIMESTAMP", "When the return was filed, in UTC."),
    ),
    bounds=STATED_BOUNDS,
    blank=tuple(column.name for column in (*NAME_TEXT, *ADDRESS_TEXT)),
    is_stated=f"ein IS NOT NULL AND (name_raw <> '' OR {HAS_ADDRESS})",
)

BMF_ATTRIBUTES = (
    Column("ruling_date", "DATE", "The month of the ruling that recognized its exemption."),
    Column("bmf_source", "VARCHAR", "`current`, or `legacy` if known only from the old files."),
    Column("status_code", "VARCHAR", "The exemption's status; 01 is unconditional."),
    Column("subsection", "VARCHAR", "The paragraph of section 501(c), as two digits."),
    Column("foundation_code", "VARCHAR", "The kind of charity or foundation, as two digits."),
    Column("affiliation_code", "VARCHAR", "3 independent; 6 and 8 group parents; 7 and 9 members."),
    Column("group_exemption_number", "VARCHAR", "Its group ruling's four digits, if it has one."),
    Column("ntee_code_raw", "VARCHAR", "The NTEE code as the BMF has it."),
)

# That the Business Master File lists an organization, and how.
REGISTRATION = Fact(
    "registration",
    value=(EIN, *BMF_ATTRIBUTES),
    bounds=(*STATED_BOUNDS, Column("stated_vintages", "INTEGER", "Months listed, by the file.")),
)
