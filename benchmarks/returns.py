"""The reader of returns beside IRSx: `python -m benchmarks.returns PYTHON_WITH_IRSX ZIP...`."""

import json
import re
import subprocess
import sys
import tempfile
import time
import zipfile
from collections import Counter, defaultdict
from pathlib import Path

import pyarrow as pa

from matchdb_assets.sources import source_named
from matchdb_assets.sources.xml.members import SkipError
from matchdb_assets.sources.xml.paths import plan
from matchdb_assets.sources.xml.returns import Reader
from matchdb_assets.sources.xml.unpacking import unpack

ADDRESS = {
    "street": ".*Addrss_AddrssLn1(Txt)?",
    "unit": ".*Addrss_AddrssLn2(Txt)?",
    "city": ".*Addrss_Cty(Nm)?",
    "state": ".*Addrss_(SttAbbrvtnCd|PrvncOrSttNm)",
    "zip": ".*Addrss_(ZIPCd|FrgnPstlCd)",
    "country": ".*Addrss_CntryCd",
}
# Our columns, each with IRSx's names for it. Of a return's own, the first name with a value counts.
# The others are read and timed, but not compared.
ONCE = {
    "filer_ein": "returnheader990x_part_i.Flr_EIN",
    "form": ".*RtrnHdr_RtrnCd",
    "tax_year": ".*RtrnHdr_TxYr",
    "period_begin": ".*RtrnHdr_TxPrdBgnDt",
    "period_end": ".*RtrnHdr_TxPrdEndDt",
    "time_stamp": ".*RtrnHdr_RtrnTs",
    "name_1": "returnheader990x_part_i.BsnssNm_BsnssNmLn1Txt",
    "name_2": "returnheader990x_part_i.BsnssNm_BsnssNmLn2Txt",
    "in_care_of": ".*Flr_InCrOfNm",
    **{k: v.replace(".*", r"returnheader990x_part_i.(US|Frgn)") for k, v in ADDRESS.items()},
    "dba_1": "part_0.DngBsnssAsNm_BsnssNmLn1Txt",
    "dba_2": "part_0.DngBsnssAsNm_BsnssNmLn2Txt",
    "is_amended": ".*part_0.AmnddRtrnInd",
    "group_return": "part_0.GrpRtrnFrAffltsInd",
    "group_number": ".*part_0.GrpExmptnNm",
    "website": "(.*part_0.|pf_part_viia.SttmntsRgrdngActy_)WbstAddrssTxt",
    "revenue": "part_i.CYTtlRvnAmt|ez_part_i.TtlRvnAmt|pf_part_i.TtlRvAndExpnssAmt",
    "expenses": "part_i.CYTtlExpnssAmt|ez_part_i.TtlExpnssAmt|pf_part_i.TtlExpnssRvAndExpnssAmt",
    "assets": "(part_i|pf_part_ii).TtlAsstsEOYAmt|ez_part_ii.Frm990TtlAssts_EOYAmt",
    "mission": "part_iii.MssnDsc|part_i.ActvtyOrMssnDsc|ez_part_iii.PrmryExmptPrpsTxt",
    "program_1": "part_iii.Dsc",
    "program_2": ".*PrgSrvcAccmActy2_Dsc",
    "program_3": ".*PrgSrvcAccmActy3_Dsc",
}
IN_ROWS = {
    **ADDRESS,
    "ein": ".*EIN",
    "name_1": "(RcpntBsnss|DsrgrddEntty|RltdOrgnztn)Nm_BsnssNmLn1Txt",
    "name_2": "(RcpntBsnss|DsrgrddEntty|RltdOrgnztn)Nm_BsnssNmLn2Txt",
    "controller_1": "DrctCntrllngEnttyNm_BsnssNmLn1Txt",
    "controller_2": "DrctCntrllngEnttyNm_BsnssNmLn2Txt",
    "controlled": ".*CntrlldOrgnztnInd",
    **dict.fromkeys(["name", "employee_name", "person_name"], ".*PrsnNm"),
    "business_name": ".*BsnssNmLn1(Txt)?",
    "title": ".*TtlTxt",
    "pay": "RprtblCmpFrmOrgAmt|(.*_)?CmpnstnAmt",
    "program": "DscrptnPrgrmSrvcAccmTxt",
    "status": ".*(IRCSctnDsc|RcpntFndtnSttsTxt)",
    "amount": ".*(CshGrntAmt|PdDrYr_Amt)",
    "noncash_amount": ".*NnCshAssstncAmt",
    "purpose": ".*(PrpsOfGrntTxt|GrntOrCntrbtnPrpsTxt)",
}
# IRSx does not read a group's list of affiliates, or the one of Schedule C.
GROUPS = {
    "OFFICERS": ["Frm990PrtVIISctnA", "EZOffcrDrctrTrstEmpl", "PFOffcrDrTrstKyEmpl"],
    "HIGHEST-PAID": ["EZCmpnstnHghstPdEmpl", "PFCmpnstnHghstPdEmpl"],
    "PROGRAMS-EZ": ["EZPrgrmSrvcAccmplshmnt"],
    "SCHEDULE-I": ["SkdIRcpntTbl"],
    "FOUNDATION-GRANTS": ["PFGrntOrCntrbtnPdDrYr"],
    "SCHEDULE-R-I": ["SkdRIdDsrgrddEntts"],
    "SCHEDULE-R-II": ["SkdRIdRltdTxExmptOrg"],
    "SCHEDULE-R-III": ["SkdRIdRltdOrgTxblPrtnrshp"],
    "SCHEDULE-R-IV": ["SkdRIdRltdOrgTxblCrpTr"],
}


def with_version(content: bytes) -> bytes:
    """IRSx refuses a return whose root has lost its version."""
    if b"returnVersion" in content[:1000]:
        return content
    return content.replace(b"<Return", b'<Return returnVersion="2017v2.3"', 1)


def value(fields: dict, pattern: str) -> str:
    found = [name for name in sorted(fields, reverse=True) if re.fullmatch(pattern, name)]
    return next((fields[name] for name in found if fields[name]), "")


def pairs_of(content: bytes, result: list[dict]):
    """Each field's name, with our value and IRSx's."""
    ours, once, groups = Reader().read(content), {}, defaultdict(list)
    for schedule in result:
        for part, fields in schedule["schedule_parts"].items():
            once |= {f"{part}.{name}": each for name, each in fields.items()}
        for group, rows in schedule["groups"].items():
            groups[group] += rows
            once |= {f"{group}.{name}": each for row in rows for name, each in row.items()}
    for column, pattern in ONCE.items():
        yield column, ours.columns[column], value(once, pattern)
    for table, names in GROUPS.items():
        theirs, rows = [row for name in names for row in groups[name]], ours.rows[table]
        yield f"{table} rows", str(len(rows)), str(len(theirs))
        for row, other in zip(rows, theirs, strict=False):
            other = {name: each for name, each in other.items() if name != "ein"}
            for column, cell in zip(plan().tables[table].columns, row, strict=True):
                if column in IN_ROWS:
                    yield f"{table}.{column}", cell, value(other, IN_ROWS[column])


def main(python: str, zips: list[str], folder: Path) -> None:
    (files := folder / "returns").mkdir()
    for path in zips:
        with zipfile.ZipFile(path) as archive:
            for name in archive.namelist():
                (files / Path(name).name).write_bytes(with_version(archive.read(name)))
    with tempfile.TemporaryFile() as printed:
        script = Path(__file__).with_name("returns_irsx.py")
        subprocess.run([python, script, files], stdout=printed, check=True)
        printed.seek(0)
        read, their_seconds, n_values, differing = [], 0.0, 0, Counter()
        for answer in (each for each in map(json.loads, printed) if each["result"]):
            try:
                pairs = list(pairs_of((files / answer["member"]).read_bytes(), answer["result"]))
            except SkipError:
                continue
            read.append(answer["member"])
            their_seconds += answer["cpu_seconds"]
            for field, ours, theirs in pairs:
                n_values += bool(ours or theirs)
                if (ours or "").strip() != theirs:
                    differing[field, "only ours" if not theirs else "other value"] += 1
    print(f"{len(read):,} returns that both read, {n_values:,} values. Differing: {differing}")

    with zipfile.ZipFile(same := folder / "same.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name in read:
            archive.write(files / name, name)
    pa.array(["Arrow imports pandas on first use, which is no part of reading."])
    start = time.process_time()
    unpack(source_named("irs_xml"), same.name, same, folder, n_cores=1)
    seconds = time.process_time() - start
    for name, spent in {
        "IRSx, from plain files": their_seconds,
        "ours, from a zip": seconds,
    }.items():
        print(f"{name}: {spent:.2f} CPU s, {len(read) / spent:,.0f} returns per CPU second")
    print(f"{their_seconds / seconds:.1f} times as fast")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], sys.argv[2:], Path(scratch))
