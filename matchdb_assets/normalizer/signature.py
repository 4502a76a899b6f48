"""Signatures: whether two sets of keys came from the same rules.

Each hashes a declared version, its rule data, and what its SQL makes of fixed probes. The text of
the SQL is left out, so rewording it moves nothing, while an engine that behaves differently does.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import duckdb

from matchdb_assets.core.engine import Connection, literal
from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.core.fingerprint import fingerprint
from matchdb_assets.normalizer.queries import addresses_sql, install, names_sql
from matchdb_assets.normalizer.rulebook import read_rules, rules_folder

PROBES = Path(__file__).parent / "probes"


@dataclass(frozen=True)
class Signatures:
    """Corpus statistics count keys, so stored statistics depend on all three."""

    name: str
    address: str
    statistics: str

    def __str__(self) -> str:
        return f"{self.name} {self.address} {self.statistics}"


def signatures() -> Signatures:
    """The signatures of the rules in force, worked out once per process and rules folder."""
    return _signatures(rules_folder())


@cache
def _signatures(folder: Path) -> Signatures:
    def sign(version: str, part: str, *shared: str) -> str:
        rules = [read_rules(folder, name) for name in (part, *shared)]
        data = [(each.patterns, each.tables) for each in rules]
        return f"{version}-{fingerprint(version, data, probe(con, part))[:16]}"

    try:
        with duckdb.connect(config={"threads": 1}) as con:
            install(con)
            # The optimizer would take longer than the few rows that it could speed up.
            con.execute("PRAGMA disable_optimizer")
            return Signatures(
                name=sign("n1", "names", "text"),
                address=sign("a1", "addresses", "text"),
                statistics=sign("s1", "statistics"),
            )
    except duckdb.Error as error:
        cause = str(error).splitlines()[0][:200]
        raise MatchdbError(f"A rule in {folder} does not run ({cause}). Mend it.") from error


def probe(con: Connection, part: str) -> list[tuple[object, ...]]:
    """What one part of the normalizer makes of its probes, in a fixed order."""
    if part == "names":
        query = names_sql(_probes(part, "name_raw"))
    elif part == "addresses":
        query = addresses_sql(
            _probes(part, "street_raw", "unit_raw", "state_raw", "zip_raw", "zip_plus4_raw")
        )
    else:
        query = (
            "SELECT norm_tokens(key), norm_address_key(key, zip5, box::BOOLEAN, mail::BOOLEAN) "
            f"FROM {_probes(part, 'key', 'zip5', 'box', 'mail')}"
        )
    return sorted(con.execute(query).fetchall(), key=ascii)


def _probes(part: str, *columns: str) -> str:
    """A probe file as a query: a row per line, with bars between its fields."""
    text = (PROBES / f"{part}.txt").read_text(encoding="utf-8").removesuffix("\n")
    fields = ", ".join(f"split_part(line, '|', {i}) AS {name}" for i, name in enumerate(columns, 1))
    return f"(SELECT {fields} FROM unnest(string_split({literal(text)}, chr(10))) AS lines (line))"
