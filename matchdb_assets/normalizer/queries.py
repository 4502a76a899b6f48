"""The normalizer's SQL, for any DuckDB connection."""

import re

from matchdb_assets.core.engine import Connection, identifier, sql_beside
from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.normalizer.rulebook import RULES, read_rules, rules_folder

NAME_COLUMNS = {
    "name_full": ("VARCHAR", "The name in plain capitals, with abbreviations spelled out."),
    "name_key": ("VARCHAR", "name_full without trailing legal words or a leading THE."),
    "name_core": ("VARCHAR", "name_full without connectors or corporate forms; may be empty."),
    "name_form": ("VARCHAR", "The last legal or organizational word, such as INC or ASSN."),
    "name_nums": ("VARCHAR", "The numbers in the name, without leading zeros, sorted as text."),
    "name_ord": ("VARCHAR", "The ranks of the ordinals FIRST to TENTH in the name, sorted."),
    "name_dir": ("VARCHAR", "The codes of the compass words in the name, sorted."),
    "name_placeholder": ("BOOLEAN", "The text names nobody, like SEE ATTACHED or N/A."),
}

ADDRESS_COLUMNS = {
    "street_key": ("VARCHAR", "The standard street line without units, or PO BOX and its id."),
    "street_num": ("VARCHAR", "The house number, or the box id."),
    "street_name": ("VARCHAR", "What lies between number and type; PO BOX for a box."),
    "street_type": ("VARCHAR", "The USPS street suffix, such as ST or AVE."),
    "street_unit": ("VARCHAR", "The most specific unit, as designator and id: STE D-2."),
    "street_unit_id": ("VARCHAR", "The unit's id without separators: D2."),
    "is_po_box": ("BOOLEAN", "The line is a post office box."),
    "street_has_box": ("BOOLEAN", "The line is a post office box, or ends in a box."),
    "is_mail_only": ("BOOLEAN", "General delivery, military mail or a drawer with no id."),
    "mail_key": ("VARCHAR", "PO BOX, its id and the ZIP code for a box; otherwise empty."),
    "zip5": ("VARCHAR", "The five-digit ZIP code."),
    "zip3": ("VARCHAR", "The first three digits of the ZIP code."),
    "zip9": ("VARCHAR", "The ZIP+4 code, as NNNNN-NNNN."),
    "state_abb": ("VARCHAR", "The two-letter USPS code of the state or territory."),
}


def install(con: Connection) -> None:
    """Create the temporary `norm_` macros that the queries use. Safe to repeat."""
    con.execute(_render("macros.sql", ["text", "statistics"]))


def names_sql(source: str, column: str = "name_raw") -> str:
    """A SELECT of every column of `source`, then NAME_COLUMNS worked out from `column`.

    `source` is a table, a view or a query in parentheses. Row order is not promised.
    """
    return _render("names.sql", ["names"], source=source, column=identifier(column))


def addresses_sql(source: str) -> str:
    """A SELECT of every column of `source`, then ADDRESS_COLUMNS.

    `source` has street_raw, unit_raw, state_raw, zip_raw and zip_plus4_raw; any may be NULL.
    """
    return _render("addresses.sql", ["addresses"], source=source)


def _render(file: str, parts: list[str], **values: str) -> str:
    """A SQL file, with each `$name` replaced by a given value or by the rule of that name."""
    folder = rules_folder()
    for part in parts:
        values |= read_rules(folder, part).sql
    try:
        return re.sub(r"\$(\w+)", lambda name: values[name[1]], sql_beside(__file__, file))
    except KeyError as error:
        raise MatchdbError(
            f"The rules in {folder} lack {error}. Copy it from the packaged rules in {RULES}."
        ) from error
