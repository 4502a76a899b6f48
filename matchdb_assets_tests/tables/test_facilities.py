"""Hospitals, clinics and disregarded entities."""

import csv
import gzip

import pytest

from matchdb_assets import api
from matchdb_assets.tables.facilities import FACILITY
from matchdb_assets_tests.builders import build_tables, pin_bmf, rows_of
from matchdb_assets_tests.grants.returns import address, named, pin_zip, tag, tax_return
from matchdb_assets_tests.sources.files import FILER, filed, pin_rows, values
from matchdb_assets_tests.tables.test_checks_fail import broken


def clinic(name, prefix="SH_05_NON_HOSPITAL_", city="SMYRNA", zip="19977", state="DE", **more):
    place = {"ADDR_L1": "5 OAK AVE", "ADDR_CITY": city, "ADDR_STATE": state, "ADDR_ZIP": zip}
    return filed(prefix, NAME_L1=name, **place, **more)


def facilities(workspace, columns):
    return values(rows_of(workspace, FACILITY, f"SELECT {columns} FROM facility ORDER BY ALL"))


def test_persons_and_placeholders_are_left_out_and_generic_names_flagged(workspace):
    names = [
        *("12 - Riverbend Sleep Center", "Physical Therapy", "3 - Outpatient Clinics", "Smyrna"),
        *("SEE PART VI", "Martha M Boone", "ITRI EREN MD", "OFFICE OF DR ZHAO"),
        "ARDEN COURTS OF TOWSON MD LLC",
    ]
    pin_rows(workspace, "efile_clinics", list(map(clinic, names)))
    assert facilities(workspace, "name_raw, guard") == [
        ("ARDEN COURTS OF TOWSON MD LLC", None),
        ("Outpatient Clinics", "generic"),
        ("Physical Therapy", "generic"),
        ("Riverbend Sleep Center", None),
        ("Smyrna", "generic"),
    ]


@pytest.mark.parametrize(
    ("source", "prefix"),
    [
        ("efile_clinics", "SH_05_NON_HOSPITAL_"),
        ("efile_hospitals", "SH_05_HOSPITAL_"),
        ("efile_disregarded", "SR_01_DISREG_ENTITY_"),
    ],
)
def test_only_what_shows_itself_an_organization_is_listed(workspace, source, prefix):
    persons = [
        *("Smith, John", "Doctor Patel", "Office of Jane Smith", "Priya Raghunathan"),
        *("Xiaoming Zhao", "Oluwaseun Adeyemi FNP", "Jane Smith Family Practice"),
        *("Priya Raghunathan Trust", "Priya Raghunathan Cardiology", "Xiaoming Temple"),
    ]
    kept = ["Casper Pulmonary", "MaineHealth Saco"]
    namesakes = ["Mary Jones LLC", "UT MD Anderson Cancer Center"]
    lines = [clinic(name, prefix, EIN="123121234") for name in persons + kept + namesakes]
    pin_rows(workspace, source, lines)
    expected = sorted(kept + namesakes) if source == "efile_hospitals" else kept
    assert [name for (name,) in facilities(workspace, "name_raw")] == expected


def test_a_group_returns_hospital_is_its_members(workspace):
    line = clinic("COMMUNITY HOSPITAL", "SH_05_HOSPITAL_", SUBORD_EIN="300000047")
    pin_rows(workspace, "efile_hospitals", [line])
    assert facilities(workspace, "ein, guard") == [("EIN-30-0000047", None)]


def test_years_merge_and_a_replaced_return_gives_nothing(workspace):
    later = clinic("Elm Clinic", number=2, at="2022-09-01T10:00:00-05:00")
    pin_rows(workspace, "efile_clinics", [clinic("ASH CLINIC"), later])
    pin_rows(workspace, "efile_clinics", [clinic("ELM CLINIC", year=2019)])
    assert facilities(workspace, "name_raw, first_year, last_year") == [("Elm Clinic", 2019, 2021)]


def test_a_disregarded_entity_that_the_bmf_lists_keeps_its_name_to_itself(workspace):
    pin_bmf(workspace, "2026-01", [{"EIN": "300000047", "NAME": "ELM HOMES LLC"}])
    eins = {"ELM HOMES LLC": "300000047", "ASH HOMES LLC": "300000058", "OAK HOMES LLC": FILER}
    lines = [clinic(name, "SR_01_DISREG_ENTITY_", EIN=ein) for name, ein in eins.items()]
    pin_rows(workspace, "efile_disregarded", lines)
    assert facilities(workspace, "ein, name_raw, own_ein, guard") == [
        (FILER, "ASH HOMES LLC", "EIN-30-0000058", None),
        (FILER, "ELM HOMES LLC", "EIN-30-0000047", "listed"),
        (FILER, "OAK HOMES LLC", None, None),
    ]


@pytest.mark.parametrize(
    "tags",
    [
        "HospitalFacilitiesGrp OthHlthCareFcltsNotHospitalGrp OthHlthCareFcltsGrp "
        "BusinessName USAddress",
        "Form990ScheduleHPartVSectionA Form990ScheduleHPartVSectionC OtherFacilities Name Address",
    ],
)
def test_schedule_h_is_read_in_each_era(workspace, tags):
    hospital, others, other, name, place = tags.split()
    at = address().replace("USAddress", place)
    schedule = tag(
        "IRS990ScheduleH",
        tag(hospital, named(name, "ELM HOSPITAL"), at),
        tag(others, tag(other, named(name, "ELM CLINIC"), at)),
    )
    pin_zip(workspace, [tax_return().decode().replace("</IRS990>", f"</IRS990>{schedule}")])
    assert facilities(workspace, "evidence, name_raw, zip5, source") == [
        ("schedule_h_hospital", "ELM HOSPITAL", "19901", "irs_xml"),
        ("schedule_h_other", "ELM CLINIC", "19901", "irs_xml"),
    ]


def test_other_evidence_fails_its_check(workspace):
    pin_rows(workspace, "efile_clinics", [clinic("ELM CLINIC")])
    table = broken(FACILITY, "SELECT * REPLACE ('hearsay' AS evidence) FROM {}")
    [blocker] = build_tables(workspace, table)["facility", "all"].blockers
    assert blocker.name == "evidence_known"


def test_the_real_sample_has_most_hosts_and_zips_of_the_file(workspace, shared_data):
    [path] = (shared_data / "efile-more").glob("SH-P05-T01-*")
    api.pin("efile_hospitals", "v1", [path], data=workspace.root)
    with gzip.open(path, "rt") as file:
        written = {
            (
                row["SH_05_HOSPITAL_SUBORD_EIN"].replace("NA", row["EIN"]),
                row["SH_05_HOSPITAL_ADDR_ZIP"].replace("NA", "")[:5],
            )
            for row in csv.DictReader(file)
        }
    found = set(facilities(workspace, "replace(ein[5:], '-', ''), zip5"))
    assert found <= written and len(found) > 0.96 * len(written)
