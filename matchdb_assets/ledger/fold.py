"""The ledger's rules: what one pin changes, for each kind of source."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from matchdb_assets.core.engine import Connection, identifier, literal
from matchdb_assets.core.text import make_id
from matchdb_assets.ledger.log import log_columns, state
from matchdb_assets.sources.facts import Fact
from matchdb_assets.sources.source import Source
from matchdb_assets.store.partitioning import EIN_BUCKET
from matchdb_assets.store.table import Column


@dataclass(frozen=True)
class ChainedPin:
    """A pin in its chain: the pins of one source and part, in order."""

    source: Source
    version: str
    part: str | None
    seq: int
    # The source whose parser gave the rows, if the pin is an archive that carries it.
    carried: Source | None = None
    # Whether some of its files are of an earlier month, which their rows give as `stated_last`.
    has_older_files: bool = False

    @property
    def id(self) -> str:
        return make_id("release_id", self.source.name, self.version, self.part)

    @property
    def stating(self) -> Source:
        return self.carried or self.source

    @property
    def entry_id(self) -> str:
        """A row of the log is known by this and its place, so each file of a fact has its own."""
        return f"{self.id}.{self.carried.name}" if self.carried else self.id

    @property
    def vintage(self) -> str:
        return self.source.vintage(self.version)

    @property
    def row_vintage(self) -> str:
        """SQL for the vintage of one of its rows."""
        own = literal(self.vintage)
        return f"coalesce(stated_last, {own})" if self.has_older_files else own


def log_entry(
    con: Connection,
    fact: Fact,
    chained: ChainedPin,
    last: ChainedPin | None,
    log: Sequence[Path],
    only: str | None = None,
) -> str:
    """The sorted rows that `chained` adds to `log`, given the parser's view of `fact`.

    With `only`, the view has just the EINs of that table, and the others stay as they are.
    """
    is_snapshot = chained.source.kind == "snapshot"
    identity = _names(fact.value if is_snapshot else fact.value + fact.origin)
    incoming = _incoming(con, fact, identity, is_snapshot)
    has_ein = any(column.name == "ein" for column in fact.value)
    bucket = f"{EIN_BUCKET if has_ein else 0} AS ein_bucket"
    order = f"ORDER BY ein_bucket, {', '.join(identity)}, occurrence"
    # The columns that are the same in every row are added after the sort, which they would slow.
    rows = _opened(chained, f"SELECT *, {bucket} FROM ({incoming}) {order}")
    if last:
        # A snapshot's closed spell stays closed: if its value returns, that is a new spell.
        known = f"FROM ({state(log_columns(fact), log)})"
        known += " WHERE closed_in IS NULL" if is_snapshot else ""
        if only:
            con.execute(f"""
                CREATE OR REPLACE TEMP TABLE known AS
                FROM ({known}) WHERE (ein IN (FROM {only})) IS TRUE
            """)
            known = "FROM known"
        _compare(con, fact, [*identity, "occurrence"], incoming, known)
        new = f"SELECT *, {bucket} FROM (SELECT unnest(new) FROM differing WHERE log_row IS NULL)"
        rewritten = _rewritten(fact, chained, last)
        rows = f"FROM ({_opened(chained, new)} UNION ALL BY NAME {rewritten}) {order}"
    # The file is the same to its readers, and an ENUM is written six times as fast as a text.
    shared = {n: v for n, v in _constants(chained).items() if v and not (last and "first" in n)}
    types = {c.name: c.type for c in log_columns(fact)}
    types |= {name: f"ENUM({literal(value)})" for name, value in shared.items()}
    columns = ", ".join(f"{identifier(n)}::{type} AS {identifier(n)}" for n, type in types.items())
    return f"SELECT {columns} FROM ({rows})"


def _incoming(con: Connection, fact: Fact, identity: list[str], is_snapshot: bool) -> str:
    """The parser's rows in the fact's columns, each with its `occurrence`."""
    given = {identifier(name) for name in con.sql(f"FROM {fact.name}").columns}
    typed = []
    for column in fact.columns:
        name = identifier(column.name)
        value = f"{name if name in given else 'NULL'}::{column.type}"
        value = f"coalesce({value}, '')" if column.name in fact.blank else value
        typed.append(f"{value} AS {name}")
    stated = f"(FROM (SELECT {', '.join(typed)} FROM {fact.name}) WHERE {fact.is_stated})"
    rest = [name for name in _names(fact.columns) if name not in identity]
    if is_snapshot:
        # Equal rows count once. Only what the parser gives is worth aggregating.
        least = [f"{f'min({n})' if n in given else 'NULL'} AS {n}" for n in rest]
        return f"""SELECT {", ".join(identity + least)}, 1 AS occurrence
                   FROM {stated} GROUP BY {", ".join(identity)}"""
    order = f"ORDER BY {', '.join(rest)}" if rest else ""
    window = f"PARTITION BY {', '.join(identity)} {order}"
    hashed = f"hash({', '.join(identity)})"
    # Few rows repeat, and numbering only those that may is far cheaper than numbering all.
    return f"""
        WITH stated AS MATERIALIZED {stated},
        repeated AS MATERIALIZED (
            SELECT {hashed} AS suspect FROM stated GROUP BY suspect HAVING count(*) > 1
        )
        SELECT *, 1 AS occurrence FROM stated ANTI JOIN repeated ON {hashed} = suspect
        UNION ALL
        SELECT *, row_number() OVER ({window}) FROM stated SEMI JOIN repeated ON {hashed} = suspect
    """


def _compare(con: Connection, fact: Fact, key: list[str], incoming: str, known: str) -> None:
    """Create `differing`: the known rows that change, and beside them as `new`, incoming ones."""
    same = " AND ".join(f"new.{name} IS NOT DISTINCT FROM old.{name}" for name in key)
    moved = "".join(f" OR new.{n} IS DISTINCT FROM old.{n}" for n in _names(fact.bounds))
    packed = ", ".join(f"{name} := new.{name}" for name in [*_names(fact.columns), "occurrence"])
    con.execute(f"""
        CREATE OR REPLACE TEMP TABLE differing AS
        WITH paired AS MATERIALIZED (
            SELECT
                old.written_in, old.log_row,
                struct_pack({packed}) AS new, new.occurrence IS NULL AS is_absent
            FROM ({incoming}) AS new FULL JOIN ({known}) AS old ON {same}
            WHERE if(
                new.occurrence IS NULL,
                old.closed_in IS NULL,
                old.log_row IS NULL OR old.closed_in IS NOT NULL {moved}
            )
        )
        -- Few rows change, so reading those again costs less than holding all of every row.
        SELECT old.*, paired.new, is_absent
        FROM ({known}) AS old
        RIGHT JOIN paired ON old.written_in = paired.written_in AND old.log_row = paired.log_row
    """)


def _constants(chained: ChainedPin) -> dict[str, str | None]:
    """The values that all the rows which a pin opens have."""
    source = chained.stating
    return {
        "source": chained.source.name,
        "tag": source.tag.name,
        "kind": source.kind,
        "address_class": source.address_class,
        "layer": source.layer,
        "part": chained.part,
        "first_release": chained.id,
        "written_in": chained.entry_id,
    }


def _opened(chained: ChainedPin, rows: str) -> str:
    constants = _constants(chained)
    return f"""
        SELECT
            *,
            {", ".join(f"{literal(v) if v else 'NULL'} AS {n}" for n, v in constants.items())},
            {chained.seq} AS first_seq,
            {chained.row_vintage} AS first_vintage,
            NULL AS closed_in, NULL AS closed_vintage,
            NULL AS last_release, NULL AS last_seq, NULL AS last_vintage,
            NULL AS replaces_in, NULL AS replaces_row
        FROM ({rows})
    """


def _rewritten(fact: Fact, chained: ChainedPin, last: ChainedPin) -> str:
    """A row that is now absent is closed. One that is back, or has new bounds, is live."""
    bounds = "".join(f"if(is_absent, {n}, new.{n}) AS {n}, " for n in _names(fact.bounds))
    return f"""
        SELECT * EXCLUDE (new, is_absent, log_row) REPLACE (
            {bounds}
            if(is_absent, {literal(chained.id)}, NULL) AS closed_in,
            if(is_absent, {literal(chained.vintage)}, NULL) AS closed_vintage,
            if(is_absent, {literal(last.id)}, NULL) AS last_release,
            if(is_absent, {last.seq}, NULL) AS last_seq,
            if(is_absent, {last.row_vintage}, NULL) AS last_vintage,
            {literal(chained.entry_id)} AS written_in,
            written_in AS replaces_in,
            log_row AS replaces_row
        )
        FROM differing WHERE log_row IS NOT NULL
    """


def _names(columns: Sequence[Column]) -> list[str]:
    return [identifier(column.name) for column in columns]
