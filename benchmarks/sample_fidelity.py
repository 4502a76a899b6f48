"""How like the real nation is the generated one?

    python -m benchmarks.sample_fidelity [--scale X | --upstream FOLDER] [--real-bmf FOLDER]

Everything is counted in the generated files, not in the generator's own tables.
"""

import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import click
import pyarrow as pa
from python_calamine import CalamineWorkbook

from benchmarks.release import BULKY, USUAL_SOURCES
from matchdb_assets import sample
from matchdb_assets.core.engine import Connection, connect, literal, scalar, sql_beside
from matchdb_assets.core.text import macros
from matchdb_assets.sample import efile, nccs
from matchdb_assets.sample.state import UpstreamState, state_path

CSV = "all_varchar = true, header = true, delim = ',', quote = '\"', escape = '\"'"
BMF = "www.irs.gov/pub/irs-soi"

NATIONAL_ROWS = {
    "irs_bmf": 1_964_958,
    "bmf_active": 1_924_822,
    "bmf_unified": 3_698_197,
    "address_crosswalk": 11_299_800,
    "efile_header": 6_307_836,
    "schedi": 9_427_776,
    "efile_related": 6_619_016,
    "efile_affiliate_listing": 30_143,
    "efile_related_ptr": 2_883_506,
    "efile_related_corp": 3_804_554,
    "efile_sched_c_affil": 21_091,
    "efile_officers": 61_449_564,
    "efile_orgtext": 15_824_934,
    "f1023ez": 512_470,
    "e_postcard": 1_534_620,
    "revocations": 1_248_282,
    "pub78": 1_437_288,
    "address_geocoded": 3_436_986,
    "ntee_crosswalk": 3_613_958,
    "meta_group_number": 835_340,
    "irs527_related": 62_153,
}
# Tax years 2009 to 2025, in thousands.
NATIONAL_YEARS = {
    "efile_header": "48.8 186.4 241.6 273.4 303.2 335.0 358.4 374.4 400.8 420.8 436.3 490.2 539.2 "
    "555.8 568.2 568.7 206.6",
    "schedi": "83.4 229.0 273.3 306.7 344.7 412.3 450.3 514.9 559.1 615.3 699.4 909.2 899.7 929.8 "
    "979.8 1087.5 133.6",
    "efile_related": "92.0 231.0 272.4 305.5 329.1 359.0 386.8 409.2 436.3 531.3 533.1 544.4 537.3 "
    "547.9 539.8 536.6 27.3",
}
LAYERS = {
    "bmf_active": 1_974_830,
    "bmf_inactive": 1_723_367,
    "filer_only": 318_389,
    "revoked_only": 133_572,
    "postcard_only": 73_503,
    "approved_only": 12_581,
}
# What is counted, its national figure, and the query.
COUNTS = [
    ("EINs", 4_236_242, "SELECT count(*) FROM layer"),
    *(
        (f"layer {name}", n, f"SELECT count(*) FROM layer WHERE layer = '{name}'")
        for name, n in LAYERS.items()
    ),
    ("observations", 48_310_562, "SELECT n FROM observations"),
    ("name strings", 7_784_942, "SELECT count(DISTINCT name) FROM name_text"),
    ("address strings", 12_987_311, "SELECT count(DISTINCT address) FROM address_text"),
    ("990 filers", 805_588, "SELECT count(DISTINCT ORG_EIN) FROM efile_header"),
    (
        "990 legal and former names",
        1_014_851,
        "SELECT count(DISTINCT (ein, light_key(name))) FROM filing",
    ),
    ("Schedule I filers", 93_953, "SELECT count(DISTINCT filer) FROM grantee"),
    ("Schedule I EINs", 823_481, "SELECT count(DISTINCT ein) FROM grantee"),
    ("Schedule I names", 1_767_331, "SELECT count(DISTINCT (ein, light_key(name))) FROM grantee"),
    ("Schedule R II filers", 94_071, "SELECT count(DISTINCT filer) FROM relative"),
    ("Schedule R II EINs", 121_853, "SELECT count(DISTINCT ein) FROM relative"),
    ("Schedule R II names", 187_999, "SELECT count(DISTINCT (ein, light_key(name))) FROM relative"),
    ("affiliate listing EINs", 7_845, "SELECT count(DISTINCT ein) FROM affiliate"),
    (
        "crosswalk rows with no street",
        4_384_322,
        "SELECT count(*) - count(street) FROM address_crosswalk",
    ),
    ("unified BMF trade names", 924_549, "SELECT count(dba_name_raw) FROM bmf_unified"),
    ("unified BMF care-of names", 1_442_297, "SELECT count(in_care_of_name_raw) FROM bmf_unified"),
    (
        "revocations of 2010",
        377_000,
        "SELECT count(*) FROM revocations WHERE column09 LIKE '%2010'",
    ),
    ("EINs revoked again", 19_085, "SELECT count(*) - count(DISTINCT column00) FROM revocations"),
    ("groups", 3_700, "SELECT count(*) FROM group_size"),
    ("EINs in groups", 450_964, "SELECT sum(n) FROM group_size"),
    ("largest group", 17_902, "SELECT max(n) FROM group_size"),
    ("largest brand", 25_276, "SELECT max(n) FROM brand_size"),
]
# Of the 319,094 EINs that 24 states and DC listed in 2026-03, a month later.
MONTHLY = {
    "appear": (3_102, 'before."EIN" IS NULL'),
    "leave": (893, 'after."EIN" IS NULL'),
    "change name": (236, 'before."NAME" <> after."NAME"'),
    "change street": (6_417, 'before."STREET" <> after."STREET"'),
}


@dataclass(frozen=True)
class Figure:
    measure: str
    generated: float
    real: float


def row_counts(con: Connection, state: UpstreamState) -> Iterator[Figure]:
    for source, national in NATIONAL_ROWS.items():
        if source in state.sources:
            yield Figure(
                source, scalar(con, f"SELECT count(*) FROM {source}"), national * state.scale
            )


def yearly_counts(con: Connection, state: UpstreamState) -> Iterator[Figure]:
    for source, thousands in NATIONAL_YEARS.items():
        rows = dict(con.sql(f"SELECT TAX_YEAR::INT, count(*) FROM {source} GROUP BY 1").fetchall())
        for year, national in zip(efile.YEARS, thousands.split(), strict=True):
            yield Figure(f"{source} {year}", rows[year], float(national) * 1000 * state.scale)


def distinct_counts(con: Connection, state: UpstreamState) -> Iterator[Figure]:
    con.execute(macros())
    con.execute(sql_beside(__file__, "sample_fidelity.sql"))
    for measure, national, query in COUNTS:
        yield Figure(measure, scalar(con, query), national * state.scale)


def monthly_rates(con: Connection, folder: Path, scratch: Path) -> Iterator[Figure]:
    """Moves a copy of the state on, so that `folder` stays as it is."""
    later = scratch / "later"
    state_path(later).parent.mkdir(parents=True)
    shutil.copy(state_path(folder), state_path(later))
    sample.next_month(later)
    for change, (real, condition) in MONTHLY.items():
        query = f"""
            SELECT 100 * count(*) FILTER ({condition}) / count(before."EIN")
            FROM irs_bmf AS before
            FULL JOIN read_csv({literal(later / BMF / "eo?.csv")}, {CSV}) AS after USING ("EIN")
        """
        yield Figure(f"% that {change}", scalar(con, query), 100 * real / 319_094)


def skew(con: Connection, real_bmf: Path) -> Iterator[Figure]:
    """Variety grows with size, so this compares the same states; at scale 1 they are as large."""
    con.execute(f"""
        CREATE TABLE real_bmf AS FROM read_csv({literal(real_bmf / "eo*")}, {CSV});
        CREATE TABLE same_states AS FROM irs_bmf WHERE "STATE" IN (SELECT "STATE" FROM real_bmf);
    """)

    def both(measure: str, query: str) -> Figure:
        return Figure(
            measure, *(scalar(con, query.format(bmf)) for bmf in ("same_states", "real_bmf"))
        )

    yield both("rows", "SELECT count(*) FROM {}")
    values = {
        "names": '"NAME"',
        "name words": """unnest(string_split("NAME", ' '))""",
        "trade names": '"SORT_NAME"',
        "care-of names": '"ICO"',
        "streets": '"STREET"',
        "addresses": '"STREET" || "CITY" || "STATE"',
        "cities": '"CITY"',
    }
    for what, value in values.items():
        counted = f"""
            WITH counted AS (
                SELECT value, count(*) AS n FROM (SELECT {value} AS value FROM {{}})
                WHERE value IS NOT NULL GROUP BY value
            )
        """
        yield both(f"{what}: distinct", f"{counted} SELECT count(*) FROM counted")
        yield both(
            f"{what}: mean length", f"{counted} SELECT sum(n * length(value)) / sum(n) FROM counted"
        )
        yield both(
            f"{what}: % in the commonest 100",
            f"{counted} SELECT 100 * list_sum(max(n, 100)) / sum(n) FROM counted",
        )


def open_sources(con: Connection, folder: Path, state: UpstreamState, scratch: Path) -> None:
    """Make each source a view of its name."""
    readers = {"irs_bmf": f"read_csv({literal(folder / BMF / 'eo?.csv')}, {CSV})"}
    for source, file in nccs.FILES.items():
        path = literal(folder / nccs.HOST / file.path)
        readers[source] = f"read_csv({path}, {CSV})" if file.path.endswith(".csv") else path
    for source, tables in efile.TABLES.items():
        pattern = folder / efile.FOLDER / "efile_v3_1"
        globs = ", ".join(literal(pattern / f"{table.name}-20??.parquet") for table in tables)
        readers[source] = f"read_parquet([{globs}], union_by_name = true)"
    readers["efile_orgtext"] += " WHERE coalesce(F9_03_PROG_DESC, F9_03_ORG_MISSION_PURPOSE) <> ''"
    pipe_files = {
        "pub78": ("pub78", 6),
        "revocations": ("revocation", 12),
        "e_postcard": ("epostcard", 26),
    }
    for source, (stem, width) in pipe_files.items():
        with zipfile.ZipFile(
            folder / f"apps.irs.gov/pub/epostcard/data-download-{stem}.zip"
        ) as archive:
            text = archive.extract(f"data-download-{stem}.txt", scratch)
        columns = {f"column{number:02d}": "VARCHAR" for number in range(width)}
        readers[
            source
        ] = f"""read_csv({literal(text)}, columns = {columns}, delim = '|', quote = '',
            skip = 2, header = false, auto_detect = false, ignore_errors = true)"""
    con.register("approvals", _approvals(folder))
    readers["f1023ez"] = "approvals"
    for source in readers.keys() & state.sources:
        con.execute(f"CREATE VIEW {source} AS FROM {readers[source]}")


def _approvals(folder: Path) -> pa.Table:
    rows = []
    for path in (folder / "www.irs.gov/pub/irs-tege").glob("*.xlsx"):
        sheet = CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False)
        rows += [
            [str(cell).removesuffix(".0") for cell in row[:11]] for row in sheet.to_python()[1:]
        ]
    return pa.table({"cells": rows})


def show(title: str, figures: Iterator[Figure]) -> None:
    print(f"\n| {title} | generated | real | ratio |\n|---|--:|--:|--:|")
    for figure in figures:
        digits = 2 if figure.real < 100 else 0
        ratio = figure.generated / figure.real
        mark = "" if 0.9 <= ratio <= 1.1 else " *"
        print(
            f"| {figure.measure} | {figure.generated:,.{digits}f} | {figure.real:,.{digits}f} "
            f"| {ratio:.2f}{mark} |",
            flush=True,
        )


FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command(help=__doc__)
@click.option("--scale", default=0.01, show_default=True, help="Generate a nation of this size.")
@click.option("--upstream", type=FOLDER, help="Measure this generated upstream instead.")
@click.option("--real-bmf", type=FOLDER, help="A month of the IRS's state files, to compare skew.")
def main(scale: float, upstream: Path | None, real_bmf: Path | None) -> None:
    with tempfile.TemporaryDirectory() as temporary, connect(memory_limit="4GB") as con:
        scratch = Path(temporary)
        if upstream is None:
            upstream = scratch / "upstream"
            sample.generate(upstream, scale, sources=[*USUAL_SOURCES, *BULKY])
        state = UpstreamState.load(upstream)
        if missing := set(USUAL_SOURCES).difference(state.sources):
            raise click.UsageError(f"{upstream} lacks {', '.join(sorted(missing))}.")
        open_sources(con, upstream, state, scratch)
        print(f"Generated data at scale {state.scale:g}, seed {state.seed}.")
        print("National counts are multiplied by the scale; * marks a gap of over 10%.")
        show("rows", row_counts(con, state))
        show("rows by tax year", yearly_counts(con, state))
        show("strings and families", distinct_counts(con, state))
        show("a month of the BMF", monthly_rates(con, upstream, scratch))
        if real_bmf:
            show("the same states' BMF", skew(con, real_bmf))


if __name__ == "__main__":
    main()
