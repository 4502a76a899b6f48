"""Files as they really come: every row is loaded right, or counted, or the file is refused."""

import csv
import io
import struct
import zipfile
import zlib

import pytest
import xlsxwriter

from matchdb_assets import api
from matchdb_assets.api import MatchdbError
from matchdb_assets_tests.builders import write_bmf
from matchdb_assets_tests.sources.files import (
    GRANTEE,
    filed,
    irs_zip,
    parsed,
    pin_rows,
    postcard,
    revocation,
    values,
    write_table,
    write_zip,
)

MONTH = [
    {"EIN": "010000001", "NAME": "CAFÉ “SOCIETY”, INC", "ZIP": "02138-0012", "GROUP": "0155"},
    {"EIN": "010000002", "NAME": "SECOND; CLUB", "SORT_NAME": "TWO", "RULING": "202007"},
]
SKIPPED = "SELECT rule, line FROM skipped ORDER BY ALL"
NAMES = "SELECT role, name_raw FROM obs WHERE name_raw <> '' ORDER BY ALL"


def redelimited(text, delimiter):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerows(csv.reader(io.StringIO(text)))
    return out.getvalue()


def zipped(text):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr("eo1.csv", text)
    return out.getvalue()


def workbook(text):
    """As Excel saves it: numbers lose their zeros, and a sheet of notes comes first."""
    out = io.BytesIO()
    with xlsxwriter.Workbook(out, {"strings_to_numbers": True}) as book:
        book.add_worksheet().write(0, 0, "Notes")
        sheet = book.add_worksheet()
        sheet.write(1, 1, "Exempt organizations")
        for n, row in enumerate(csv.reader(io.StringIO(text)), 3):
            sheet.write_row(n, 1, row)
    return out.getvalue()


RESAVED = {
    "semicolons": lambda text: redelimited(text, ";").encode(),
    "sep line": lambda text: ("sep=;\r\n" + redelimited(text, ";")).encode("utf-8-sig"),
    "bom": lambda text: text.encode("utf-8-sig"),
    "cp1252": lambda text: text.encode("cp1252"),
    "unicode text": lambda text: redelimited(text, "\t").encode("utf-16"),
    "title": lambda text: ('"Exempt organizations, April"\r\n\r\n' + text).encode(),
    "header case": lambda text: text.replace("EIN,NAME", " Ein ,name").encode(),
    "mixed line ends": lambda text: text.replace("\r\n", "\n", 2).encode(),
    "numbers": lambda text: text.replace("010000001", "10000001.0").replace("0155", "155.0")
    .replace("02138-0012", "21380012").replace("202007", '"202,007"').encode(),
    "line of spaces": lambda text: text.replace("\r\n", "\r\n  \r\n", 2).encode(),
    "zipped": zipped,
    "workbook": workbook,
}  # fmt: skip


@pytest.mark.parametrize("form", RESAVED)
def test_a_resaved_file_reads_as_the_clean_one(workspace, tmp_path, form):
    clean = write_bmf(tmp_path / "eo1.csv", MONTH)
    (other := tmp_path / "other").write_bytes(RESAVED[form](clean.read_bytes().decode()))
    query = "FROM obs JOIN registration USING (ein) ORDER BY ALL"
    rows = parsed(workspace, "irs_bmf", other, query)
    assert rows == parsed(workspace, "irs_bmf", clean, query)
    assert form != "line of spaces" or not parsed(workspace, "irs_bmf", other, SKIPPED)
    assert {"CAFÉ “SOCIETY”, INC", "02138", "0012", "0155"} < {*values(rows)[0], *values(rows)[1]}


def test_a_field_too_many_is_counted_even_when_the_last_is_empty(workspace, tmp_path):
    path = write_bmf(tmp_path / "eo1.csv", MONTH)
    path.write_text("Title\n\n" + path.read_text().replace('"', ""))
    assert values(parsed(workspace, "irs_bmf", path, SKIPPED)) == [("malformed", 4)]
    assert values(parsed(workspace, "irs_bmf", path, "SELECT ein FROM kept")) == [
        ("EIN-01-0000002",)
    ]


def test_each_line_that_an_open_quote_swallows_is_counted(workspace, tmp_path):
    rows = [{"EIN": f"10000000{n}", "NAME": "A, B" if n == 3 else f"CLUB{n}"} for n in range(6)]
    path = write_bmf(tmp_path / "eo1.csv", rows)
    path.write_text(path.read_text().replace("CLUB1", '"CLUB1'))
    assert [row["line"] for row in parsed(workspace, "irs_bmf", path, SKIPPED)] == [3, 4, 5]


def test_a_quote_that_swallows_too_much_to_count_is_refused(workspace, tmp_path):
    path = write_bmf(tmp_path / "eo1.csv", [{"EIN": 10**8 + n, "NAME": "A"} for n in range(999)])
    path.write_text(path.read_text().replace(",A,", ',"A,', 1))
    with pytest.raises(MatchdbError, match=r"eo1\.csv: line 2 has a stray double quote"):
        parsed(workspace, "irs_bmf", path)


def test_a_footer_or_a_repeated_header_is_no_ein(workspace, tmp_path):
    path = write_bmf(tmp_path / "eo1.csv", [*MONTH, {"EIN": "EIN2"}, {"EIN": "Total: 2 rows"}])
    assert values(parsed(workspace, "irs_bmf", path, SKIPPED)) == [("no_ein", None)] * 2


@pytest.mark.parametrize(
    ("cells", "names", "website"),
    [
        ({"legal_name": '"BIG" CLUB 5"'}, ['"BIG" CLUB 5"'], ""),
        ({"legal_name": "ART | SOUL"}, ["ART | SOUL"], ""),
        ({"legal_name": "A|B|C"}, ["A|B|C"], ""),
        ({"website": "a.org|b.org"}, ["DOVER CHESS CLUB"], "a.org"),
        ({"website": "a.org", "officer_name": "Pat|Sam"}, ["DOVER CHESS CLUB"], "a.org"),
        ({"dba_name_1": "X|Y"}, ["X|Y", "DOVER CHESS CLUB"], ""),
    ],
)
def test_a_quote_or_a_pipe_in_a_postcard_shifts_nothing(workspace, tmp_path, cells, names, website):
    path = irs_zip(tmp_path, "e_postcard", [postcard(**cells)])
    rows = parsed(workspace, "e_postcard", path, "FROM obs, web_address ORDER BY role")
    assert [row["name_raw"] for row in rows if row["name_raw"]] == names
    address = [rows[-1][f"{part}_raw"] for part in ("street", "city", "state", "zip", "url")]
    assert address == ["1 Main St", "Dover", "DE", "19901", website]


def test_a_pipe_that_could_be_in_two_fields_is_counted_not_guessed(workspace, tmp_path):
    lines = [
        revocation("100000001", "15-MAY-2013", name="A|B"),
        revocation("100000002", "15-MAY-2013", name="C|D", dba="E"),
        "100000003|SHORT",
    ]
    path = irs_zip(tmp_path, "revocations", lines)
    assert values(parsed(workspace, "revocations", path, NAMES)) == [("legal", "A|B")]
    assert values(parsed(workspace, "revocations", path, SKIPPED)) == [
        ("malformed", 4),
        ("malformed", 5),
    ]


def test_a_pipe_file_need_not_be_utf8_or_zipped(workspace, tmp_path):
    line = postcard(legal_name="PEÑA CLUB")
    (text := tmp_path / "postcards.txt").write_text(line + "\n", encoding="utf-8")
    for path in (irs_zip(tmp_path, "e_postcard", [line], encoding="cp1252"), text):
        assert values(parsed(workspace, "e_postcard", path, NAMES)) == [("legal", "PEÑA CLUB")]


def deflate64_zip(path, member, line, n_copies):
    """One match, longer than Deflate's longest, repeats the line."""

    def code(value, width):
        return f"{value:0{width}b}"

    def extra(value, width):
        return code(value, width)[::-1]

    line = line.ljust(63).encode() + b"\n"
    bits = "110" + "".join(code(0x30 + byte, 8) for byte in line)
    bits += code(0xC5, 8) + extra(64 * (n_copies - 1) - 3, 16) + code(11, 5) + extra(15, 4)
    bits += code(0, 7)
    packed = int(bits[::-1], 2).to_bytes((len(bits) + 7) // 8, "little")
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(member, packed)
    content = bytearray(path.read_bytes())
    for method_at in (8, content.rindex(b"PK\x01\x02") + 10):
        struct.pack_into("<H", content, method_at, 9)
        sizes = zlib.crc32(line * n_copies), len(packed), 64 * n_copies
        struct.pack_into("<III", content, method_at + 6, *sizes)
    path.write_bytes(content)
    return path


def test_a_zip_in_deflate64_is_read_and_its_damage_noticed(workspace, tmp_path):
    line = "100000001|Club|Dover|DE|United States|PC"
    path = deflate64_zip(tmp_path / "pub78.zip", "data-download-pub78.txt", line, 100)
    rows = parsed(workspace, "pub78", path, "FROM deductibility")
    assert values(rows) == [("EIN-10-0000001", "PC")] * 100
    content = bytearray(path.read_bytes())
    content[70] ^= 4
    path.write_bytes(content)
    with pytest.raises(MatchdbError, match=r"pub78\.zip cannot be unzipped"):
        parsed(workspace, "pub78", path)


def halved(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    return path


def written(path, content):
    path.write_bytes(content)
    return path


def sheet_cut_short(path):
    with zipfile.ZipFile(io.BytesIO(workbook("EIN,Orgname1\n1,A\n" * 9))) as whole:
        parts = {name: whole.read(name) for name in whole.namelist()}
    parts["xl/worksheets/sheet2.xml"] = parts["xl/worksheets/sheet2.xml"][:-400]
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return path


GRANT = filed(GRANTEE, EIN="100000001", NAME_L1="CLUB")
PUB78 = ["100000001|Club|Dover|DE|United States|PC"]
REFUSED = {
    "another table": ("efile_related", lambda path: write_table(path, [GRANT]), "another table"),
    "no header table": ("efile_header", lambda path: write_table(path, [GRANT]), "another table"),
    "another source": ("schedi", lambda path: write_bmf(path, MONTH), "no column OBJECTID"),
    "another year": (
        "schedi",
        lambda path: write_table(path, [GRANT, *[GRANT | {"TAX_YEAR": "2019"}] * 2]),
        "2 of its 3 rows are of other years.*--part 2019",
    ),
    "another member": (
        "revocations",
        lambda path: write_zip(path, "data-download-pub78.txt", PUB78),
        "data-download-revocation.txt.*holds: data-download-pub78.txt",
    ),
    "other fields": (
        "revocations",
        lambda path: written(path, f"{PUB78[0]}\n".encode()),
        "not rows of revocations",
    ),
    "half a zip": (
        "pub78",
        lambda path: halved(write_zip(path, "data-download-pub78.txt", PUB78)),
        "cut off",
    ),
    "half a workbook": ("f1023ez", lambda path: halved(written(path, workbook("EIN"))), "cut off"),
    "half a sheet": ("f1023ez", sheet_cut_short, "cannot be read as a workbook"),
    "another workbook": ("f1023ez", lambda path: written(path, workbook("A,B\n1,2")), "no sheet"),
    "half a parquet file": ("schedi", lambda path: written(path, b"PAR1" + bytes(99)), "Parquet"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_wrong_file_is_refused_by_name(workspace, tmp_path, case):
    source, write, cause = REFUSED[case]
    part = None if source in ("pub78", "revocations") else 2021
    with pytest.raises(MatchdbError, match=f"^given-file.*{cause}"):
        api.pin(source, "2026-01", [write(tmp_path / "given-file")], part=part, data=workspace.root)
    assert workspace.config.sources == {}


@pytest.mark.parametrize("name", ["keys.csv", "keys.parquet"])
def test_a_year_without_form_columns_is_taken(workspace, name):
    [pinned] = pin_rows(workspace, "schedi", [filed()], part=2021, name=name)
    assert pinned.status == "pinned"


def test_an_empty_year_is_taken(workspace, tmp_path):
    path = written(tmp_path / "empty.CSV", ",".join(filed()).encode())
    api.pin("schedi", "v3_1", [path], part=2009, data=workspace.root)
    assert parsed(workspace, "schedi", path, part="2009") == []
