"""Refusing files that must not enter the ledger."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING

from matchdb_assets.core.eins import bare_ein
from matchdb_assets.core.engine import Connection, records, scalar, sql_beside
from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.pins.index import Pin
from matchdb_assets.pins.refusals import DoubtfulFileError, OlderFileError
from matchdb_assets.pins.stored_files import opened
from matchdb_assets.pins.values import require_readable
from matchdb_assets.sources import reading, source_named
from matchdb_assets.sources.source import Source
from matchdb_assets.workspace import Workspace

if TYPE_CHECKING:
    from matchdb_assets.sources.reading.intake import Intake


OVERRIDE = "If the change is real, pin it with --allow-shrink."
# A list that only grows may lose a few rows, which the publisher put there by mistake.
WITHDRAWN_SHARE, WITHDRAWN_ANYWAY = 0.02, 3


def screen(
    workspace: Workspace,
    source: Source,
    files: Mapping[str, Path],
    part: str | None,
    last: Pin | None,
    **leave: bool,
) -> bool:
    """Read `files` as a build would, and hold them against `last`, the pin before them.

    Of a posting, also say whether its rows show it to be later than `last`.
    """
    if source.archive:
        for name, path in files.items():
            source.archive.screen(name, path)
        return False
    with workspace.connect() as con:
        intake = scan_screened(workspace, con, source, files, source.layout.read_by)
        return screen_scanned(workspace, intake, part, last, **leave)


def screen_scanned(
    workspace: Workspace,
    intake: "Intake",
    part: str | None,
    last: Pin | None,
    *,
    is_posting: bool = False,
    allow_shrink: bool = False,
    allow_unreadable: bool = False,
) -> bool:
    con, source = intake.con, intake.source
    for name in intake.headers:
        _require_rows(con, source, name)
    require_readable(intake, allow_unreadable, is_posting)
    if part:
        _require_year(con, source, part)
    if allow_shrink or not (is_posting or source.kind == "snapshot"):
        return False
    list_rosters(workspace, con, source, last, is_posting)
    is_later = last is not None and is_posting and _is_later(con, source, last)
    if last:
        _compare(con, source, last)
    require_late_end(con, source)
    return is_later


def scan_screened(
    workspace: Workspace,
    con: Connection,
    source: Source,
    files: Mapping[str, Path],
    checked: Collection[str] = (),
    further: Collection[str] = (),
) -> "Intake":
    """Load just the columns that are screened, and any `further` ones."""
    columns = [*_screened(source), *further]
    return reading.scan(con, source, files, workspace.scratch, columns, checked)


def _screened(source: Source) -> list[str]:
    named = re.findall(r"\w+", f"ein {source.state} {source.year} {source.dating.progress}")
    return [next(iter(source.layout.columns)), *named]


@contextmanager
def scanned(workspace: Workspace, pin: Pin, columns: Collection[str]) -> Iterator[Connection]:
    """A database in which `raw` holds these columns of an earlier pin."""
    with workspace.connect() as con, opened(workspace, pin) as paths:
        reading.scan(con, source_named(pin.source), paths, workspace.scratch, columns)
        yield con


def _require_rows(con: Connection, source: Source, name: str) -> None:
    usable = "ein IS NOT NULL" if "ein" in source.layout.columns else "true"
    [(n_rows, n_usable, n_malformed, fault)] = con.execute(
        f"""FROM (SELECT count(*), count(*) FILTER ({usable}) FROM raw WHERE file = $name), (
            SELECT count(*), arg_min(format('line {{}}: {{}}', line, detail), line)
            FROM malformed WHERE file = $name
        )""",
        {"name": name},
    ).fetchall()
    if n_malformed > n_rows:
        raise MatchdbError(
            f"{name}: most of its lines are not rows of {source.name} ({fault}). "
            "Check that it is a file of this source."
        )
    # A year may well be empty. Any other file would end all that its source has said.
    if not n_usable and not source.is_by_year:
        raise MatchdbError(f"{name} has no usable rows. Download it again.")


def _require_year(con: Connection, source: Source, part: str) -> None:
    """A few rows of a neighbouring year are ordinary."""
    faults = con.execute(f"""
        SELECT file, min(year) FILTER (n = most), sum(n) FILTER (year <> {int(part)}), sum(n)
        FROM (
            SELECT
                file, {source.year} AS year, count(*) AS n, max(n) OVER (PARTITION BY file) AS most
            FROM raw WHERE year IS NOT NULL GROUP BY file, year
        )
        GROUP BY file
        HAVING sum(n) FILTER (year <> {int(part)}) > sum(n) / 2
        ORDER BY file
    """).fetchall()
    for name, year, n_other, n_rows in faults:
        cure = "Give one year's file." if year == int(part) else f"Pin it with --part {year}."
        raise MatchdbError(
            f"{name} is not mostly of {part}: {n_other:,} of its {n_rows:,} rows are of other "
            f"years, and the commonest year is {year}. {cure}"
        )


def list_rosters(
    workspace: Workspace, con: Connection, source: Source, last: Pin | None, is_dated: bool = False
) -> None:
    """Create `roster`, the EINs that were scanned, and `last_roster`, those of `last`."""
    progress = source.dating.progress if is_dated else "NULL"
    roster = f"""SELECT file, ein, {source.state} AS state, ({progress})::VARCHAR AS progress
                 FROM raw WHERE ein IS NOT NULL"""
    con.execute(f"CREATE TEMP VIEW roster AS {roster}")
    if not last:
        con.execute("CREATE TEMP VIEW last_roster AS FROM roster LIMIT 0")
        return
    with scanned(workspace, last, _screened(source)) as earlier:
        con.register("last_roster", earlier.sql(roster).to_arrow_table())


def require_late_end(con: Connection, source: Source) -> None:
    """Refuse a `roster` whose EINs stop early in a state that `last_roster` cannot vouch for."""
    for file, state, n_rows, last_ein in con.execute(
        sql_beside(__file__, "early_end.sql")
    ).fetchall():
        # The lists that have no states are national, so a small one is an extract made on purpose.
        if source.state != "''" or n_rows >= 5000:
            raise DoubtfulFileError(
                f"{file} looks cut off: its {n_rows:,} EINs{f' in {state}' if state else ''} stop "
                f"at {bare_ein(last_ein)}, where a whole file runs on past 95-0000000",
                "Download it again. If only these rows are wanted, pin it with --allow-shrink.",
            )


def _is_later(con: Connection, source: Source, last: Pin) -> bool:
    """Refuse an earlier posting. False if the rows cannot tell."""
    if source.dating.progress == "NULL":
        return False
    if source.dating.only_grows:
        latest = "SELECT max(left(progress, 10)) FROM"
        now, before = (scalar(con, f"{latest} {rows}") or "" for rows in ("roster", "last_roster"))
        if now < before:
            name = scalar(con, "SELECT min(file) FROM roster")
            raise _older(name, last, f"its postings end on {now}, and those went on to {before}")
        if now > before:
            return True
    whole, *files = records(con, sql_beside(__file__, "progress.sql"))
    # The publisher puts a row back now and then, which in a small file may be all that moves.
    older = [each for each in files if each["n_back"] > max(each["n_on"], WITHDRAWN_ANYWAY)]
    if older or whole["n_back"] > whole["n_on"]:
        worst = max(older or files, key=itemgetter("n_back"))
        raise _older(worst["file"], last, f"{worst['n_back']:,} of its rows have an earlier date")
    return bool(whole["n_on"] > whole["n_back"])


def _older(file: str, last: Pin, sign: str) -> OlderFileError:
    advice = "To take it all the same, give it to `matchdb pin`."
    return OlderFileError(f"{file} is older than {last.label}: {sign}", advice)


def _compare(con: Connection, source: Source, last: Pin) -> None:
    """A short file would end the spells of some that never left, or undo their revocations."""
    limits = {"grows": source.dating.only_grows, "share": WITHDRAWN_SHARE, "few": WITHDRAWN_ANYWAY}
    faults = con.execute(sql_beside(__file__, "short_snapshot.sql"), limits).fetchall()
    if not faults:
        return
    fault, state, file, n_before, n_now, n_lost, n_lost_at_end = faults[0]
    place = f" in {state}" if state else ""
    if fault == "missing":
        states = ", ".join(row[1] or "(no state)" for row in faults if row[0] == fault)
        cause = f"These files have no rows for {states}, which {last.label} had (in {file})"
    elif fault == "cut":
        cause = (
            f"{file} looks cut off: the last {n_lost_at_end:,} EINs{place} of {last.label} are gone"
        )
    elif fault == "shrunk":
        cause = f"{file} looks short or old: it lacks {n_lost:,} of the EINs of {last.label}"
    else:
        cause = (
            f"{file} looks short: it has {n_now:,} EINs{place}, and {last.label} had {n_before:,}"
        )
    raise DoubtfulFileError(cause, f"Give every file of the month, each one whole. {OVERRIDE}")
