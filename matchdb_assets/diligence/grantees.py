"""What the rules ask about each row of a matched list. grantees.sql says how each is worked out.

A row's `status` is one of: listed (in force, by the newest Business Master File), revoked,
no longer listed, not in the master file, on no list, recorded (as a government or a church),
match in doubt and no match.
"""

from contextlib import suppress
from datetime import date
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from matchdb_assets.core.eins import ein_numbers
from matchdb_assets.core.engine import connect, script
from matchdb_assets.matching.index.reading import MatchIndex
from matchdb_assets.matching.reasons import HOST
from matchdb_assets.query.lookup import WORDS
from matchdb_assets.query.opened import OpenRelease
from matchdb_assets.query.wanted import Wanted
from matchdb_assets.release.reading import NotHereError
from matchdb_assets.tables.vocabulary import IN_FORCE

QUERY = script(Path(__file__).with_suffix(".sql"))
# The facts of an EIN that are read, each with its type.
FOR_RULES = {
    **dict.fromkeys(("active", "is_deductible"), pa.bool_()),
    **dict.fromkeys(("ruling_date", "reinstatement_date", "termination_date"), pa.date32()),
    **dict.fromkeys(
        (
            *("exempt_status", "status_date", "status_code", "as_of", "subsection", "org_type"),
            *("foundation_code", "charity_class", "deductibility_code", "deductibility_codes"),
            *("left_pub78_after", "tax_period", "filing_requirement_code"),
            *("pf_filing_requirement_code", "state"),
        ),
        pa.string(),
    ),
}
# The texts of an answer that are read. One that it lacks is blank.
_TEXTS = (
    *("ein", "tier", "reason", "row_kind", "legal_name", "lacking_state", "reviewed_as"),
    *("ein_check", "ein_owner", "look_again", "sanction", "group_exemption_number", "parent_name"),
)
_POSTCARDS = """
    SELECT ein, max(last_year) AS postcard_year FROM stored.name
    WHERE source = 'e_postcard' AND is_wanted(ein) GROUP BY ein
"""


def grantees(answers: dict[str, pa.ChunkedArray], index: MatchIndex, today: date) -> pa.Table:
    """`answers` has a matcher's results, the facts FOR_RULES, and perhaps `postcard_year`."""
    n_rows = len(answers["ein"])
    types = dict.fromkeys(_TEXTS, pa.string()) | FOR_RULES | {"postcard_year": pa.int32()}
    columns = {name: answers.get(name, pa.nulls(n_rows)).cast(of) for name, of in types.items()}
    # A lodge's limit holds for whatever Pub 78 calls one.
    is_lodge = pc.match_substring(columns["deductibility_codes"], "LODGE").fill_null(False)
    limited = pc.index_in(
        pc.if_else(is_lodge, "08", columns["subsection"]), pa.array([*WORDS["limit"]])
    )
    columns["limit"] = pa.array([*WORDS["limit"].values()]).take(limited)
    columns["is_subordinate"] = _are_members(index, columns["ein"])
    with connect() as con:
        con.register("answer", pa.table(columns | {"position": np.arange(n_rows)}))
        given = {"in_force": list(IN_FORCE), "host": HOST, "today": today.isoformat()}
        return con.sql(QUERY, params=given).to_arrow_table()


def _are_members(index: MatchIndex, eins: pa.ChunkedArray) -> pa.Array:
    """The index says so, and is here even where only a reference was fetched."""
    numbers = ein_numbers(eins.fill_null("EIN-00-0000000"))
    entities = index.of_eins("entities", numbers)
    return pa.array(np.isin(numbers, entities["ein"].filter(entities["is_subordinate"])))


def postcard_years(opened: OpenRelease, eins: pa.ChunkedArray) -> pa.ChunkedArray:
    """The tax year of each one's latest e-Postcard, which the master file may not show yet."""
    wanted = Wanted.listed(eins.drop_null().unique())
    with suppress(NotHereError), opened.session(wanted.eins) as session:
        wanted.define(session)
        found = session.con.sql(session.prepare(_POSTCARDS)).to_arrow_table()
        return found["postcard_year"].take(pc.index_in(eins, found["ein"]))
    return pa.chunked_array([pa.nulls(len(eins), pa.int32())])
