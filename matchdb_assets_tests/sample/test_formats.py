"""The files look like the real ones, dirt included."""

import csv
import gzip
import re
import shutil
import zipfile
from collections import Counter, defaultdict
from datetime import datetime

import pyarrow as pa
import pyarrow.parquet as pq
from python_calamine import CalamineWorkbook

from matchdb_assets import sample

EFILE = "nccs-efile.s3.us-east-1.amazonaws.com/public/efile_v3_1"
KEYS = (
    "EIN2,OBJECTID,ORG_EIN,ORG_NAME_L1,ORG_NAME_L2,RETURN_AMENDED_X,RETURN_GROUP_X,"
    "RETURN_PARTIAL_X,RETURN_TAXPER_DAYS,RETURN_TIME_STAMP,RETURN_TYPE,TAX_PERIOD_BEGIN_DATE,"
    "TAX_PERIOD_END_DATE,TAX_YEAR,URL,VERSION"
)


def pipe_rows(upstream, stem):
    with zipfile.ZipFile(upstream / f"apps.irs.gov/pub/epostcard/data-download-{stem}.zip") as zip:
        text = zip.read(f"data-download-{stem}.txt").decode()
    assert text.startswith("\r\n\r\n") and text.endswith("\r\n\r\n")
    return [line.split("|") for line in text.strip("\r\n").split("\r\n")]


def sheet(upstream, name):
    path = upstream / "www.irs.gov/pub/irs-tege" / name
    workbook = CalamineWorkbook.from_path(path)
    return workbook.get_sheet_by_index(0, load_merged_cells=False).to_python()


def test_bmf_has_the_real_header_and_line_ends(upstream, shared_data):
    with gzip.open(shared_data / "bmf/2026-04/eo_ri.csv.gz") as real:
        header = real.readline().rstrip()
    for path in upstream.glob("www.irs.gov/pub/irs-soi/*"):
        assert path.read_bytes().startswith(header + b"\r\n")


def test_bmf_fields_keep_the_real_limits(upstream):
    for region in range(1, 5):
        with (upstream / f"www.irs.gov/pub/irs-soi/eo{region}.csv").open(newline="") as file:
            rows = list(csv.DictReader(file))
        eins = [row["EIN"] for row in rows]
        assert eins and eins == sorted(set(eins))
        for row in rows:
            assert re.fullmatch(r"\d{9} \d{5}-\d{4}", f"{row['EIN']} {row['ZIP']}")
            assert 0 < len(row["NAME"]) <= 70
            assert max(len(row[column]) for column in ("STREET", "SORT_NAME", "ICO")) <= 35


def test_efile_tables_are_text_and_open_with_the_keys(upstream):
    rows = {}
    for path in (upstream / EFILE).iterdir():
        schema = pq.read_schema(path)
        assert ",".join(schema.names[:16]) == KEYS
        assert ("TABLE_ID" in schema.names[16:17]) == ("-T00-" not in path.name)
        assert set(schema.types) == {pa.string()}
        rows[path.stem] = pq.read_metadata(path).num_rows
    assert len(rows) == 15 * 17
    assert [name for name, n in rows.items() if not n] == ["SC-P02-T01-AFFILIATED-GROUP-2009"]


def test_a_column_without_values_is_left_out(upstream):
    def columns(year):
        return pq.read_schema(upstream / EFILE / f"F9-P00-T00-HEADER-{year}.parquet").names

    assert "F9_00_ORG_ADDR_CNTR" in set(columns(2023)) - set(columns(2009))


def test_csv_twin_holds_the_same_rows(upstream, tmp_path):
    parquet = tmp_path / "F9-P00-T00-HEADER-2019.parquet"
    shutil.copy(upstream / EFILE / parquet.name, parquet)
    with sample.write_csv(parquet).open(newline="") as file:
        assert file.name.endswith("-2019.CSV")
        assert list(csv.DictReader(file)) == [
            {name: value or "" for name, value in row.items()}
            for row in pq.read_table(parquet).to_pylist()
        ]


def test_headers_have_amendments_that_sort_wrongly_as_text_and_stray_years(upstream):
    stamps, strays = defaultdict(list), 0
    for path in (upstream / EFILE).glob("*HEADER*"):
        for row in pq.read_table(path).to_pylist():
            stamps[row["ORG_EIN"], path.stem].append(row["RETURN_TIME_STAMP"])
            strays += row["TAX_YEAR"] != path.stem[-4:]
    amended = [pair for pair in stamps.values() if len(pair) == 2]
    assert 0.01 < len(amended) / len(stamps) < 0.02
    assert any(max(pair) != max(pair, key=datetime.fromisoformat) for pair in amended)
    assert 0 < strays < 15


def test_pipe_files_have_their_widths_and_their_dirt(upstream):
    postcards = pipe_rows(upstream, "epostcard")
    assert Counter(map(len, postcards)) == {26: len(postcards) - 1, 27: 1}
    assert any(row[23].startswith('"') for row in postcards)
    assert {len(row) for row in pipe_rows(upstream, "revocation")} == {12}
    pub78 = pipe_rows(upstream, "pub78")
    assert {len(row) for row in pub78} == {6}
    assert any(int(row[0]) < 1_000_000 for row in pub78)


def test_revoked_reinstated_revoked_and_withdrawn(upstream):
    def day(text):
        return datetime.strptime(text, "%d-%b-%Y") if text else None

    history = defaultdict(list)
    for row in pipe_rows(upstream, "revocation"):
        history[row[0]].append((day(row[9]), day(row[11])))
    twice = [rows for rows in history.values() if len(rows) == 2]
    assert any(first[0] < first[1] < second[0] and not second[1] for first, second in twice)

    [copy] = upstream.glob("nccsdata*/raw/revocations/2026-07-REVOCATIONS-ORGS.csv")
    with copy.open(newline="") as file:
        assert {row["ein"] for row in csv.DictReader(file)} - history.keys()


def test_workbooks_change_layout_and_cut_names(upstream):
    header, *rows = sheet(upstream, "f1023ez_approvals_2016.xlsx")
    assert (len(header), header[0], header[57], header[68]) == (104, "EIN", "Orgurl", "Nteecode")
    assert all(isinstance(row[0], float) for row in rows)
    assert all(re.fullmatch(r"[A-Z]\d\d", row[68]) for row in rows)
    assert any(len(row[4]) == 35 and row[5] for row in rows)

    header, *_ = sheet(upstream, "f1023ez-approvals-2023.xlsx")
    assert (len(header), header[0], header.count("Gamingactyno")) == (110, "Ein", 2)
