"""One return, and one zip, however they were written or damaged."""

import os
import random
import re
import tempfile
import zipfile
from collections import Counter
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.sources import source_named
from matchdb_assets.sources.xml import unpacking
from matchdb_assets.sources.xml.members import SkipError
from matchdb_assets.sources.xml.paths import plan
from matchdb_assets.sources.xml.returns import Reader
from matchdb_assets_tests.grants.returns import (
    grant,
    member_name,
    tax_return,
    write_deflate64,
    write_zip,
)

GRANTS = [grant("CAFÉ & CO", 7, ein="010000001"), grant("B", 8, person="ANN ROE", country="CA")]
GOOD = tax_return(grants=GRANTS)
IRS_XML = source_named("irs_xml")


def unpacked(path, n_cores=1):
    with tempfile.TemporaryDirectory(dir=path.parent if os.access(path, os.W_OK) else None) as at:
        files = unpacking.unpack(IRS_XML, "z", path, Path(at), n_cores).values()
        return {name: pq.read_table(file).to_pylist() for f in files for name, file in f.items()}


def faults(path):
    return [row["fault"] for row in unpacked(path)["z"]]


@pytest.mark.parametrize("form", ["990", "990EZ", "990PF"])
def test_every_era_and_a_later_schema_read_alike(form):
    grants = GRANTS * (form != "990EZ")
    today, *others = (
        Reader().read(tax_return(form=form, grants=grants, schema=schema, is_amended=True))
        for schema in (2021, 2013, 2010, 2031)
    )
    assert others == [today] * 3
    wanted = ("form", "name_1", "zip", "revenue", "expenses", "assets", "is_amended")
    assert [*map(today.columns.get, wanted)] == [
        form,
        "DOVER FUND",
        "19901",
        "500",
        "400",
        "300",
        "X",
    ]
    assert today.rows["OFFICERS"] == [["ANN LEE", None, "CHAIR", None]]
    for table in {"990": ["SCHEDULE-I"], "990PF": ["FOUNDATION-GRANTS"]}.get(form, []):
        rows = [dict(zip(plan().tables[table].columns, r, strict=True)) for r in today.rows[table]]
        found = [(row["name_1"], row["amount"], row["state"], row["country"]) for row in rows]
        assert found == [("CAFÉ & CO", "7", "DE", None), ("B", "8", None, "CA")]


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbf" + GOOD,
        re.sub(rb"<(/?)(?=\w)", rb"<\1irs:", GOOD).replace(b"xmlns=", b"xmlns:irs="),
        re.sub(rb"<Return [^>]*>", b"<Return>", GOOD),
        GOOD.replace(b"DOVER FUND", b"<![CDATA[DOVER]]><!-- <!DOCTYPE --> FUND"),
        GOOD.replace(b"><", b">\r\n  <"),
        GOOD.replace(
            b"<MissionDesc>", b"<NewIn2031><Amt>1</Amt></NewIn2031>" * 30 + b"<MissionDesc>"
        ),
        GOOD.decode().replace("utf-8", "utf-16").encode("utf-16"),
        GOOD.decode().replace("utf-8", "iso-8859-1").encode("latin-1"),
    ],
    ids=["bom", "prefix", "bare", "cdata", "indented", "new tags", "utf-16", "latin-1"],
)
def test_other_ways_to_write_a_return_read_alike(content):
    assert Reader().read(content) == Reader().read(GOOD)


def test_each_bad_member_is_skipped_by_name(tmp_path):
    bad = {
        "empty_member": b" \n",
        "cut_member": GOOD[:600],
        "ill_formed": GOOD.replace(b"&amp;", b"&"),
        "too_deep": b"<a>" * 100_000,
        "too_large": b"<a>" + b" " * 2**23 + b"</a>",
        "other_form": tax_return(form="990T"),
        "not_a_return": b"<html><body>Not found</body></html>",
        "no_filer": tax_return(ein="12345"),
        "no_year": re.sub(rb"<(TaxYr|TaxPeriodBeginDt)>.*?</\1>", b"", GOOD),
    }
    members = dict(enumerate([*bad.values(), GOOD]))
    members |= {f"again/{member_name(len(bad))}": GOOD[:600], "index.csv": b"EIN"}
    found = faults(write_zip(tmp_path / "z.zip", members))
    assert found == [*bad, None, "repeated_return", "not_xml"]
    assert set(filter(None, found)) <= IRS_XML.skips.keys()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_entities_and_dtds_are_neither_expanded_nor_opened(tmp_path, encoding):
    """Opening a pipe that nobody writes to would never return."""
    os.mkfifo(pipe := tmp_path / "pipe")
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    for declaration in [
        f'SYSTEM "{pipe.as_uri()}"',
        f'[<!ENTITY e12 SYSTEM "{pipe.as_uri()}">]',
        f'[<!ENTITY % p SYSTEM "{pipe.as_uri()}">%p;]',
        f'[<!ENTITY e0 "ha">{laughs}]',
    ]:
        text = GOOD.decode().replace("?>", f"?><!-- <a> --><!DOCTYPE Return {declaration}>")
        text = text.replace("DOVER FUND", "&e12;").replace("utf-8", encoding)
        with pytest.raises(SkipError, match="has_dtd"):
            Reader().read(text.encode(encoding))


def test_deflate64_and_stored_members_are_read(tmp_path):
    wanted = unpacked(write_zip(tmp_path / "plain.zip", [GOOD]))
    assert wanted["z/SCHEDULE-I"][0]["SI_02_GRANT_US_ORG_AMT_CASH"] == "7"
    assert unpacked(write_deflate64(tmp_path / "64.zip", GOOD)) == wanted
    assert unpacked(write_zip(tmp_path / "0.zip", [GOOD], zipfile.ZIP_STORED)) == wanted


def test_a_member_that_is_not_as_listed_is_damaged(tmp_path):
    path = write_zip(tmp_path / "z.zip", [GOOD, GOOD], zipfile.ZIP_STORED)
    path.write_bytes(path.read_bytes().replace(b">500<", b">900<", 1))
    assert faults(path) == ["damaged_member", None]


def test_several_processes_give_what_one_does(tmp_path, monkeypatch):
    path = write_zip(
        tmp_path / "z.zip", [b"", *(tax_return(f"90000000{n}") for n in range(5)), GOOD]
    )
    alone = unpacked(path)
    monkeypatch.setattr(unpacking, "LEAST_SHARE_BYTES", 1)
    monkeypatch.setattr(unpacking.shares, "read_share", None)
    assert unpacked(path, n_cores=2) == alone


def mutated(content, chance):
    start = chance.randrange(len(content))
    stop = start + chance.choice([0, 1, 1, 5, 50, 10**6])
    tags = [found.span() for found in re.finditer(rb"<(\w+)>.*?</\1>|<(\w+)>[^<]*</\2>", content)]
    leaves = [found.span() for found in re.finditer(rb"(?<=>)[^<]+(?=</)", content)]
    if (spans := chance.choice([[], tags, leaves])) and content[:2] != b"PK":
        start, stop = chance.choice(spans)
    odd = [b"", b"<", b"&", b"\0", b"\xff", b"-1", b"9" * 40, b"<a/>", b"&#1;", "٢٠٢١".encode()]
    new = chance.choice([*odd, content[start:stop] * 2, chance.randbytes(3)])
    return content[:start] + new + content[stop:]


def test_a_mutated_return_is_read_or_skipped_and_spoils_no_other(tmp_path):
    chance, members = random.Random(20), []
    seeds = [
        tax_return(form=form, grants=GRANTS, schema=schema)
        for form in ("990", "990PF")
        for schema in (2010, 2013, 2021)
    ]
    for _ in range(1500):
        members += [mutated(mutated(chance.choice(seeds), chance) or b"x", chance), GOOD]
    rows = unpacked(write_zip(tmp_path / "z.zip", members))["z"]
    found = Counter(row["fault"] for row in rows[::2])
    assert found.keys() - {None} <= IRS_XML.skips.keys()
    assert min(found[fault] for fault in (None, "cut_member", "ill_formed")) > 50
    assert [(row["fault"], row["revenue"]) for row in rows[1::2]] == [(None, "500")] * 1500


def test_a_mutated_zip_is_refused_or_gives_only_whole_returns(tmp_path):
    chance, outcomes = random.Random(20), Counter()
    seeds = [write_zip(tmp_path / "a", [GOOD, GOOD]), write_deflate64(tmp_path / "b", GOOD)]
    for _ in range(300):
        content = bytearray(chance.choice(seeds).read_bytes())
        content[chance.randrange(len(content))] = chance.randrange(256)
        (path := tmp_path / "z.zip").write_bytes(chance.choice([content, mutated(content, chance)]))
        try:
            rows = unpacked(path)["z"]
        except MatchdbError:
            outcomes["refused"] += 1
        else:
            outcomes.update(row["fault"] or row["revenue"] for row in rows)
    assert {"refused", "damaged_member", "500"} <= outcomes.keys()
    assert outcomes.keys() <= {"refused", "500", *IRS_XML.skips}


@pytest.mark.parametrize(
    ("name", "forms", "foundations", "schedule_i"),
    [
        ("download990xml_2019_1", (2806, 1408, 513), (5397, 144_411_752), (6985, 743_786_827)),
        ("many-schemas", (20, 1, 21), (267, 668_781_960), (111, 112_965_236)),
    ],
)
def test_real_zips_give_their_known_totals(shared_data, name, forms, foundations, schedule_i):
    tables = unpacked(shared_data / "xml" / f"{name}.zip")
    found = Counter(row["form"] for row in tables["z"])
    assert (found["990"], found["990EZ"], found["990PF"]) == forms
    for table, prefix, wanted in [
        ("FOUNDATION-GRANTS", "PF_GRANT", foundations),
        ("SCHEDULE-I", "SI_02_GRANT_US_ORG", schedule_i),
    ]:
        amounts = [int(row[f"{prefix}_AMT_CASH"] or 0) for row in tables[f"z/{table}"]]
        assert (len(amounts), sum(amounts)) == wanted
