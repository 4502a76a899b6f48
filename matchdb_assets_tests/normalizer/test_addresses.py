import pytest

from matchdb_assets.normalizer import RULES, normalize_addresses
from matchdb_assets.normalizer.rulebook import read_rules

# Line 1, line 2, then key, number, name, type and unit.
STREETS = """
|||||||
44 KESTER RD STE 9||44 KESTER RD|44|KESTER|RD|STE 9
7 PINE ST # 40||7 PINE ST|7|PINE|ST|# 40
7 PINE ST|Suite 3|7 PINE ST|7|PINE|ST|STE 3
7 PINE ST|4b|7 PINE ST|7|PINE|ST|# 4B
7 PINE ST RM12|Suite 3|7 PINE ST|7|PINE|ST|RM 12
7 PINE ST|SAN DIEGO|7 PINE ST|7|PINE|ST|
7 PINE ST|PO BOX 31|7 PINE ST|7|PINE|ST|
7 Pine St., Ste. #D-2||7 PINE ST|7|PINE|ST|STE D-2
7 PINE ST 3RD FLOOR||7 PINE ST|7|PINE|ST|FL 3
7 Pine St, Second Floor||7 PINE ST|7|PINE|ST|FL 2
7 PINE ST SUITE||7 PINE ST|7|PINE|ST|
60 MILL RD BUILDING 4||60 MILL RD|60|MILL|RD|BLDG 4
9 GRANGE BUILDING||9 GRANGE BLDG|9|GRANGE BLDG||
60 MILL RD BLDG 4 STE 210||60 MILL RD|60|MILL|RD|STE 210
5 BAY AVE STE 100 # 372||5 BAY AVE|5|BAY|AVE|# 372
5 BAY AVE STE 100 372||5 BAY AVE|5|BAY|AVE|# 372
5 BAY AVE PMB 8 STE 100||5 BAY AVE|5|BAY|AVE|PMB 8
5 NO 3 RD||5 NO 3 RD|5|NO 3|RD|
23RD ST||23RD ST||23RD|ST|
28W411 ELM RD||28W411 ELM RD|28W411|ELM|RD|
415HARBOR DR||415 HARBOR DR|415|HARBOR|DR|
41-25 KISSENA BLVD||4125 KISSENA BLVD|4125|KISSENA|BLVD|
88-B OAK ST||88B OAK ST|88B|OAK|ST|
300-W LAKE ST||300 W LAKE ST|300|W LAKE|ST|
17 BOX CANYON RD||17 BOX CANYON RD|17|BOX CANYON|RD|
BOX ELDER RD 5||BOX ELDER RD 5||BOX ELDER RD 5||
3 ELM ST BOX 52||3 ELM ST BOX 52|3|ELM ST BOX 52||
12 Oak St Northwest||12 OAK ST NW|12|OAK|ST|
12 Oak St NW||12 OAK ST NW|12|OAK|ST|
12 Oak Crossing N. W.||12 OAK XING NW|12|OAK|XING|
12 Fifth Avenue||12 5TH AVE|12|5TH|AVE|
One Elm Plaza||1 ELM PLZ|1|ELM|PLZ|
100 Avenue N||100 AVE N|100|AVE N||
c/o J Doe 12 Oak St||12 OAK ST|12|OAK|ST|
CO J DOE 12 OAK ST||12 OAK ST|12|OAK|ST|
12 Oak St c/o J Doe||12 OAK ST|12|OAK|ST|
Attn: J Doe|12 Oak St Ste 2|12 OAK ST|12|OAK|ST|STE 2
CO RD 12||COUNTY RD 12||COUNTY RD 12||
615 Co Rd 453||615 COUNTY RD 453|615|COUNTY RD 453||
615 CR 453||615 COUNTY RD 453|615|COUNTY RD 453||
615 C.R. #453, Suite 2||615 COUNTY RD 453|615|COUNTY RD 453||STE 2
615 County Road No. 453||615 COUNTY RD 453|615|COUNTY RD 453||
615 County Road #454||615 COUNTY RD 454|615|COUNTY RD 454||
615 W Cty Hwy 4||615 W COUNTY HWY 4|615|W COUNTY HWY 4||
615 SR-9||615 STATE RTE 9|615|STATE RTE 9||
615 St. Rt. 9||615 STATE RTE 9|615|STATE RTE 9||
615 Twp Rd 12||615 TOWNSHIP RD 12|615|TOWNSHIP RD 12||
615 Farm to Market Road 1960||615 FM 1960|615|FM 1960||
615 Oak Cr #4||615 OAK CR|615|OAK CR||# 4
615 Mill Road #4||615 MILL RD|615|MILL|RD|# 4
615 St Paul St||615 ST PAUL ST|615|ST PAUL|ST|
32-1/2 Alder St||32 1 2 ALDER ST|32|ALDER|ST|
32½ Alder St||32 1 2 ALDER ST|32|ALDER|ST|
W148 N9748 Elm Dr||W148N9748 ELM DR|W148N9748|ELM|DR|
W148N9748 Elm Dr||W148N9748 ELM DR|W148N9748|ELM|DR|
N1234 Elm Dr||N1234 ELM DR|N1234|ELM|DR|
7 Pine St Suite CA||7 PINE ST|7|PINE|ST|STE CA
7 Pine St, Suite One||7 PINE ST|7|PINE|ST|STE 1
7 Pine St Ste. III||7 PINE ST|7|PINE|ST|STE III
7 Pine St|Unit LL|7 PINE ST|7|PINE|ST|UNIT LL
7 Tack Room Rd||7 TACK ROOM RD|7|TACK ROOM|RD|
7 Ste Genevieve Ave||7 STE GENEVIEVE AVE|7|STE GENEVIEVE|AVE|
PO BOX K||PO BOX K|K|PO BOX||
PO BOX M||PO BOX M|M|PO BOX||
"""
CASES = [line.split("|")[:7] for line in STREETS.strip().splitlines()]
COLUMNS = ["street_key", "street_num", "street_name", "street_type", "street_unit"]


@pytest.fixture(scope="module")
def rows():
    return normalize_addresses([case[0] for case in CASES], [case[1] for case in CASES]).to_pylist()


@pytest.mark.parametrize("place", range(len(CASES)), ids=[case[0] for case in CASES])
def test_street(rows, place):
    key, *parts = CASES[place][2:]
    assert [rows[place][column] for column in COLUMNS] == [key, *(part or None for part in parts)]


def test_unit_ids():
    table = normalize_addresses(["7 A ST STE D-2", "SAN DIEGO", "PO BOX 31", None])
    assert table["street_unit_id"].to_pylist() == ["D2", None, None, None]
    assert table["street_key"][3].as_py() == ""


def test_every_spelling_of_a_box_gives_one_key():
    heads = ["PO BOX", "P.O. Box", "P O BOX", "POBOX", "PO BX", "POB", "PO", "BOX", "PB", "PB BOX"]
    heads += ["P BOX", "P B0X", "POSTAL OFC BOX", "Post Office Box", "APDO", "DRAWER", "PO DRAWER"]
    heads += ["POSTAL DRAWER", "PO Box #", "PO Box No.", "c/o J Doe,\nPO Box"]
    lines = [f"{head} 55" for head in heads] + ["PO BOX55", "PO BOX 55-12", "PO BOX 55 9 ELM ST"]
    for row in normalize_addresses(lines, zips=["2139"] * len(lines)).to_pylist():
        found = row["mail_key"], row["street_num"], row["street_unit"], row["is_po_box"]
        assert found == ("PO BOX 55 02139", "55", None, True), row["street_raw"]


def test_box_and_mail_flags():
    expected = {
        "POB 77": (True, True, False),
        "PO BOX": (False, True, False),
        "3 ELM ST BOX 52": (False, True, False),
        "17 BOX CANYON RD": (False, False, False),
        "GENERAL DELIVERY": (False, False, True),
        "DRAWER AB": (False, False, True),
        "PSC 4 BOX 12": (False, True, True),
        "APOLLO DR": (False, False, False),
    }
    assert expected == {
        row["street_raw"]: (row["is_po_box"], row["street_has_box"], row["is_mail_only"])
        for row in normalize_addresses(list(expected)).to_pylist()
    }


def test_zips():
    expected = {
        ("2139", None): ("02139", None),
        ("21391234", "9"): ("02139", "02139-1234"),
        ("6011234", None): ("00601", "00601-1234"),
        (" 02139 1234", ""): ("02139", "02139-1234"),
        ("02139-0000", ""): ("02139", None),
        ("02139", "12"): ("02139", "02139-0012"),
        ("2139.0", None): ("02139", None),
        ("02139-12", None): ("02139", None),
        **{(bad, "1234"): (None, None) for bad in ["K1A 0B1", "123456", "00000", "", None]},
    }
    zips, plus4s = zip(*expected, strict=True)
    rows = normalize_addresses([None] * len(zips), zips=zips, zip_plus4s=plus4s).to_pylist()
    assert [(row["zip5"], row["zip9"]) for row in rows] == list(expected.values())
    assert rows[0]["zip3"] == "021"


def test_states():
    expected = {"ny": "NY", " New York ": "NY", "D.C.": "DC", "AE": "AE", "Ontario": None, "": None}
    table = normalize_addresses([None] * len(expected), states=list(expected))
    assert table["state_abb"].to_pylist() == list(expected.values())


def test_every_designator_is_read_and_ranked():
    tables = read_rules(RULES, "addresses").tables
    designators = tables["designators"]
    assert set(designators.values()) == set(tables["ranks"])
    units = normalize_addresses([f"1 ELM ST {word} 4" for word in designators])["street_unit"]
    assert units.to_pylist() == [f"{short} 4" for short in designators.values()]
