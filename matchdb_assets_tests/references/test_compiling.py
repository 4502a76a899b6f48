"""The compile rules, on a few rows of the BMF and of Schedule I."""

import csv
import json
import math

import pyarrow.parquet as pq
import pytest

from matchdb_assets import api
from matchdb_assets.api import Spec
from matchdb_assets_tests.builders import pin_bmf, release_directly
from matchdb_assets_tests.compiled import compile_afresh

HOPE, GONE = "EIN-10-0000001", "EIN-10-0000002"
ALL_NAMES = ["legal", "dba", "former", "observed"]

# filer, return, time filed, the grantee's name and street
GRANTS = [
    (1, 1, "2023-01-01T10:00:00-05:00", "Hope Kitchen", "5 Elm Street"),
    (2, 2, "2023-01-01T10:00:00-05:00", "Hope Kitchen, Inc.", "5 Elm St"),
    (3, 3, "2023-01-01T10:00:00-05:00", "Old Hope House", "7 Oak St"),
    # Filer 4's later return, by the clock though not as text, corrects the name.
    (4, 5, "2023-01-01T10:00:00-05:00", "Old Hope House", "7 Oak St"),
    (4, 4, "2023-01-01T08:00:00-08:00", "Hope House", "1 Main St"),
]


def write_grants(path):
    grantee = ["EIN", "NAME_L1", "ADDR_L1", "ADDR_CITY", "ADDR_STATE", "ADDR_ZIP"]
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        keys = ["ORG_EIN", "OBJECTID", "TAX_YEAR", "RETURN_TIME_STAMP"]
        writer.writerow(keys + [f"SI_02_GRANT_US_ORG_{name}" for name in grantee])
        for filer, number, filed, name, street in GRANTS:
            keys = [f"20000000{filer}", f"OID-{number:018}", 2022, filed]
            writer.writerow([*keys, "100000001", name, street, "Dover", "DE", "19901"])
    return path


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    workspace = api.init(tmp_path_factory.mktemp("compile"))
    old = {"EIN": HOPE, "NAME": "OLD HOPE HOUSE", "STREET": "PO BOX 9"}
    gone = {"EIN": GONE, "NAME": "GONE CLUB", "STREET": "", "CITY": "", "STATE": "", "ZIP": ""}
    pin_bmf(workspace, "2020-01", [old, gone])
    pin_bmf(
        workspace, "2026-01", [{"EIN": HOPE, "NAME": "HOPE HOUSE INC", "SORT_NAME": "THE NEST"}]
    )
    grants = write_grants(workspace.scratch / "grants.csv")
    api.pin("schedi", "v3_1", [grants], part=2022, data=workspace.root)
    release_directly(workspace)
    return workspace


@pytest.fixture
def compiled(released, tmp_path):
    def compile_rows(spec, *columns):
        api.compile_reference(spec, tmp_path, data=released.root)
        rows = pq.read_table(tmp_path / "reference.parquet").to_pylist()
        assert [row[".id"] for row in rows] == list(range(1, len(rows) + 1))
        return [tuple(row[name] for name in columns or ("name", "street_key")) for row in rows]

    return compile_rows


def test_the_trade_name_rides_on_the_legal_row_or_gets_its_own(compiled):
    assert compiled(Spec(), "name", "dba", "dba_key") == [("HOPE HOUSE INC", "THE NEST", "NEST")]
    assert compiled(Spec(dba_as="row"), "name", "dba") == [("THE NEST", ""), ("HOPE HOUSE INC", "")]


def test_a_name_without_an_address_still_gets_a_row(compiled):
    columns = ("name", "street_key", "address_class", "is_po_box", "active")
    assert compiled(Spec(layers=["bmf_inactive"]), *columns) == [
        ("GONE CLUB", "", None, False, False)
    ]


def test_filers_are_counted_across_spellings_and_only_by_their_latest_return(compiled):
    assert compiled("active-observed") == [
        ("HOPE HOUSE INC", "1 MAIN ST"),
        ("Hope Kitchen", "5 ELM ST"),
    ]


def test_a_former_name_stays_one_when_too_few_filers_write_it(compiled):
    spec = Spec(names=ALL_NAMES, min_corroborators=5)
    assert compiled(spec, "variant_class", "name_key") == [
        ("former", "OLD HOPE HOUSE"),
        ("legal", "HOPE HOUSE"),
    ]


def test_caps_years_and_sources(compiled):
    past = {
        "names": ["legal", "former"],
        "addresses": ["mailing", "historical"],
        "sources": ["bmf"],
    }
    assert len(compiled(Spec(**past))) == 4
    assert {street for _, street in compiled(Spec(**past, max_addresses=1))} == {"1 MAIN ST"}
    assert compiled(Spec(**past, drop_before_year=2030)) == [("HOPE HOUSE INC", "1 MAIN ST")]
    capped = Spec(names=["observed"], max_names={"observed": 1})
    assert compiled(capped) == [("Hope Kitchen", "1 MAIN ST")]


def test_too_many_rows_are_refused_by_class(released, tmp_path):
    with pytest.raises(api.MatchdbError, match=r"2 rows \(legal 1, observed 1\)"):
        api.compile_reference("active-observed", tmp_path, max_rows=1, data=released.root)


def test_a_compiled_tier_is_its_bundle_with_statistics_that_the_cells_give_too(released, tmp_path):
    report = compile_afresh("unified-observed", tmp_path, data=released.root)
    api.bundle("unified-observed", tmp_path / "bundle", data=released.root)
    for name in ("reference", "name_freq", "token_idf", "addr_freq"):
        bundled = tmp_path / "bundle" / f"{name}.parquet"
        assert (tmp_path / f"{name}.parquet").read_bytes() == bundled.read_bytes()
    assert (report["rows"], report["eins_emitted"], report["eins_without_address"]) == (3, 2, 1)
    assert json.loads((tmp_path / "stamp.json").read_text())["spec_hash"] == "3de00d653e8cb205"
    idf = dict(
        zip(*pq.read_table(tmp_path / "token_idf.parquet").to_pydict().values(), strict=True)
    )
    assert idf["HOPE"] == pytest.approx(math.log(3 / 2))
    from_cells = api.sql(
        """SELECT token, sum(n_rows)::BIGINT AS n_rows FROM stat_token_cell
           WHERE layer LIKE 'bmf%' AND variant_class <> 'former' AND band <> '1'
           GROUP BY 1 ORDER BY 1""",
        data=released.root,
    )
    assert pq.read_table(tmp_path / "token_df.parquet").to_pylist() == from_cells.to_pylist()


def test_a_huge_cap_is_no_cap(released, tmp_path):
    huge = Spec(max_names={"legal": 10**11}, max_addresses=10**11)
    rows = [api.compile_reference(s, tmp_path, data=released.root)["rows"] for s in (huge, Spec())]
    assert rows == [1, 1]


def test_a_name_that_only_filers_placed_has_no_address_in_a_legal_tier(workspace, tmp_path):
    nowhere = {"STREET": "", "CITY": "", "STATE": "", "ZIP": ""}
    pin_bmf(workspace, "2026-01", [{"EIN": HOPE, "NAME": "HOPE KITCHEN", **nowhere}])
    api.pin("schedi", "v3_1", [write_grants(tmp_path / "i.csv")], part=2022, data=workspace.root)
    release_directly(workspace)
    for label, street in {"active-legal": "", "active-observed": "5 ELM ST"}.items():
        api.bundle(label, tmp_path / label, data=workspace.root)
        rows = pq.read_table(tmp_path / label / "reference.parquet").to_pylist()
        assert [(row[".id"], row["name"], row["street_key"]) for row in rows] == [
            (1, "HOPE KITCHEN", street)
        ]
