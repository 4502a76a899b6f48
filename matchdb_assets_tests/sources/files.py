"""Upstream files of a few rows, and what a source makes of them."""

import csv
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq

from matchdb_assets import api
from matchdb_assets.core.engine import records
from matchdb_assets.sources import reading, source_named

FILER = "EIN-20-0000001"
GRANTEE = "SI_02_GRANT_US_ORG_"


def write_table(path, rows):
    """Dicts by header, as Parquet or else as CSV."""
    path.parent.mkdir(parents=True, exist_ok=True)
    headers = list(dict.fromkeys(header for row in rows for header in row))
    if path.suffix == ".parquet":
        pq.write_table(
            pa.Table.from_pylist(rows, pa.schema(dict.fromkeys(headers, "string"))), path
        )
        return path
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, headers)
        writer.writeheader()
        writer.writerows(rows)
    return path


def filed(prefix="", *, year=2021, filer=FILER, number=1, at="2022-05-01T10:00:00-05:00", **cells):
    """A row of an e-file table, with `prefix` before each of `cells`."""
    keys = {
        "EIN2": filer,
        "OBJECTID": f"OID-{year + 1}{filer[-3:]}{number:011}",
        "RETURN_TIME_STAMP": at,
        "TAX_YEAR": str(year),
    }
    return keys | {prefix + suffix: value for suffix, value in cells.items()}


def write_zip(path, member, lines, encoding="utf-8"):
    content = "\r\n".join(["", "", *lines, "", ""]).encode(encoding)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(zipfile.ZipInfo(member), content, zipfile.ZIP_DEFLATED)
    return path


def irs_zip(folder, source, lines, **options):
    member = source_named(source).layout.pipe_file.member
    return write_zip(folder / member.replace(".txt", ".zip"), member, lines, **options)


def postcard(**cells):
    usual = {
        "ein": "100000001",
        "tax_year": "2024",
        "legal_name": "DOVER CHESS CLUB",
        "gross_receipts_under_25000": "T",
        "terminated": "F",
        "tax_period_begin_date": "01-01-2024",
        "tax_period_end_date": "12-31-2024",
        "officer_name": "Pat Private",
        "officer_address_line_1": "9 Home Rd",
        "officer_city": "Smyrna",
        "officer_state": "DE",
        "officer_zip": "19977",
        "officer_country": "US",
        "organization_address_line_1": "1 Main St",
        "organization_city": "Dover",
        "organization_state": "DE",
        "organization_zip": "19901",
        "organization_country": "US",
    }
    fields = source_named("e_postcard").layout.pipe_file.fields
    return "|".join((usual | cells).get(field, "") for field in fields)


def revocation(ein, revoked, reinstated="", name="LAPSED CLUB", dba=""):
    return f"{ein}|{name}|{dba}|1 MAIN ST|DOVER|DE|19901|US|03|{revoked}||{reinstated}"


def parsed(workspace, source, path, query="FROM obs ORDER BY ALL", part=None):
    """The rows of a query over the views that a source makes of one file."""
    with workspace.connect() as con:
        reading.parse(con, source_named(source), {path.name: path}, workspace.scratch, part)
        return records(con, query)


def values(rows):
    return [tuple(row.values()) for row in rows]


def pin_rows(workspace, source, rows, version="v1", part=None, name="given.csv"):
    path = write_table(workspace.scratch / "given" / name, rows)
    return api.pin(source, version, [path], part=part, data=workspace.root)


def pin_lines(workspace, source, version, lines):
    path = irs_zip(workspace.scratch, source, lines)
    return api.pin(source, version, [path], allow_shrink=True, data=workspace.root)


def use_mirror(workspace, mirror):
    workspace.config_path.write_text(f"mirror = '{mirror}'\n{workspace.config_path.read_text()}")
