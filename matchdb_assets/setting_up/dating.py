"""The month of a posting. Its rows say which it is, and its date counts only where they cannot."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime

from matchdb_assets.core.engine import Connection
from matchdb_assets.core.transfer import Validators
from matchdb_assets.pins.index import read_index
from matchdb_assets.pins.last_month import last_months
from matchdb_assets.pins.screening import scanned
from matchdb_assets.setting_up.planning import BMF, PUB78
from matchdb_assets.sources import source_named
from matchdb_assets.sources.source import Source
from matchdb_assets.sources.upstream import day_written
from matchdb_assets.workspace import Workspace


def columns_read(source: Source) -> list[str]:
    return re.findall(r"\w+", source.dating.posted)


def months_shown(workspace: Workspace, con: Connection, source: Source) -> dict[str, str]:
    """The month of each scanned file whose rows show one, and under "" that of them all."""
    if source.name == PUB78:
        return _shown_by_rulings(workspace, con)
    return _last_months(con, source, "raw")


def _shown_by_rulings(workspace: Workspace, con: Connection) -> dict[str, str]:
    """Pub 78 has no dates, but an old one lacks those whom the BMF shows to be newly recognized."""
    bmf, last = source_named(BMF), read_index(workspace, BMF).pins[-1]
    with scanned(workspace, last, ["ein", *columns_read(bmf)]) as other:
        con.register("ruled", other.sql("SELECT * EXCLUDE (file) FROM raw").to_arrow_table())
    shown = _last_months(con, bmf, "raw JOIN ruled USING (ein)")
    # The two are not made on the same day, so one month's difference shows nothing.
    return {file: month for file, month in shown.items() if after(month, 1) < last.version[:7]}


def _last_months(con: Connection, source: Source, rows: str) -> dict[str, str]:
    read = [name for name in columns_read(source) if name in source.layout.columns]
    posted = f"""
        SELECT file, n_rows, ({source.dating.posted})::DATE AS day
        FROM (SELECT {", ".join(["file", *read])}, count(*) AS n_rows FROM {rows} GROUP BY ALL)
    """
    return {file: min(month, _this_month()) for file, month in last_months(con, posted).items()}


def month_dated(workspace: Workspace, source: str, files: Mapping[str, Validators]) -> str:
    """The month of the files' date. A list that was copied with the BMF is as old as the BMF."""
    month = _written(files)
    if source == BMF:
        return month
    bmf = read_index(workspace, BMF)
    lead = max(_number(month) - _number(_written(bmf.seen)), 0)
    return min(month, after(source_named(BMF).vintage(bmf.pins[-1].version), lead))


def after(month: str, n_months: int) -> str:
    year, index = divmod(_number(month) + n_months, 12)
    return f"{year}-{index + 1:02}"


def _number(month: str) -> int:
    return int(month[:4]) * 12 + int(month[5:7]) - 1


def _written(files: Mapping[str, Validators]) -> str:
    return day_written(files.values())[:7]


def _this_month() -> str:
    return f"{datetime.now(UTC):%Y-%m}"
