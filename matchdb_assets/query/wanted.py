"""The EINs that a query is about. Its SQL tests them with `is_wanted`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from string import digits
from typing import TYPE_CHECKING

from matchdb_assets.core.engine import literal, script
from matchdb_assets.release.views import FEW, LISTED, Session

if TYPE_CHECKING:
    import pyarrow as pa

# Defines `grouped`.
GROUPS = script(Path(__file__).with_name("groups.sql"))
# As a constant, a short list lets a scan skip all but a few row groups. A join would not.
_NARROWING = """
    CREATE TEMP MACRO if_few(value) AS
        if(count(*) <= 1000, coalesce(list(DISTINCT value), []), NULL);
    CREATE TEMP MACRO may_be_among(variable, value) AS
        getvariable(variable) IS NULL OR list_contains(getvariable(variable)::VARCHAR[], value)
"""


@dataclass(frozen=True)
class Wanted:
    # SQL on `ein`.
    condition: str
    # All of them, if they are listed.
    eins: Sequence[str] = ()

    @classmethod
    def listed(cls, eins: "Sequence[str] | pa.Array") -> "Wanted":
        if len(eins) > FEW:
            return cls(f"ein IN (FROM {LISTED})", eins)
        eins = [*map(str, eins)]
        each = f"[{', '.join(map(literal, eins))}]::VARCHAR[]"
        # The range is implied, but unlike the list it reaches the far side of a view's outer joins.
        between = _between(min(eins, default=""), max(eins, default=""))
        return cls(f"{between} AND list_contains({each}, ein)", eins)

    def define(self, session: Session) -> None:
        session.con.execute(f"""
            CREATE TEMP MACRO is_wanted(ein) AS {self.condition};
            {_NARROWING}
        """)


def _between(first: str, last: str) -> str:
    return f"ein >= {literal(first)} AND ein <= {literal(last)}"


# Every EIN, in parts that are small enough to work on in memory.
BY_FIRST_DIGIT = [Wanted(_between(f"EIN-{n}0-0000000", f"EIN-{n}9-9999999")) for n in digits]
