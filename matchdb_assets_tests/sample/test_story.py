"""What the data must make happen, even at the default scale."""

import csv

import pytest

from matchdb_assets import sample


@pytest.fixture
def ask(upstream, con):
    [efile] = upstream.glob("nccs-efile*/public/efile_v3_1")
    [unified] = upstream.glob("nccsdata*/geocoding/unified-bmf/latest/*")
    con.execute(f"""
        CREATE VIEW bmf AS FROM '{unified}';
        CREATE VIEW org AS FROM '{upstream}/_truth/organizations.parquet';
        CREATE VIEW header AS FROM read_parquet('{efile}/*HEADER*', union_by_name = true);
        CREATE VIEW grants AS
        SELECT ORG_EIN AS filer, SI_02_GRANT_US_ORG_EIN AS ein, SI_02_GRANT_US_ORG_NAME_L1 AS name,
            true_ein, true_error
        FROM read_parquet('{efile}/SI-*', union_by_name = true)
        FULL JOIN '{upstream}/_truth/efile/SI-*.parquet' USING (OBJECTID, TABLE_ID)
    """)
    return lambda query: con.sql(query).fetchall()[0][0]


def test_the_truth_covers_every_grant_and_explains_every_wrong_ein(ask):
    assert ask("SELECT count(*) FROM grants WHERE filer IS NULL OR true_ein IS NULL") == 0
    assert ask("SELECT count(*) FROM grants ANTI JOIN org ON org.ein = true_ein") == 0
    assert ask("SELECT bool_and(ein = true_ein) FROM grants WHERE true_error IS NULL")
    assert ask("SELECT count(*) = count(DISTINCT ein) FROM org")


@pytest.mark.parametrize(
    "query",
    [
        pytest.param(
            "FROM grants WHERE ein IN ('999999999', '123456789', '111111111')", id="placeholder EIN"
        ),
        pytest.param(
            "FROM grants WHERE name SIMILAR TO 'SEE .*|SAME AS .*|VARIOUS|NONE|N/A'",
            id="placeholder name",
        ),
        pytest.param("FROM grants WHERE ein = filer AND ein <> true_ein", id="own EIN"),
        pytest.param(
            """FROM grants JOIN bmf ON ein_raw = grants.ein
            WHERE affiliation_code IN ('6', '8') AND grants.ein <> true_ein""",
            id="group parent's EIN",
        ),
        pytest.param(
            """SELECT ein FROM grants WHERE true_error = 'sponsor_ein' GROUP BY ein
            HAVING count(DISTINCT true_ein) >= 5 AND count(DISTINCT filer) >= 2""",
            id="sponsor's EIN",
        ),
        pytest.param(
            """SELECT 1 FROM grants JOIN bmf ON ein_raw = grants.ein
            WHERE upper(name) <> org_name_raw
            GROUP BY grants.ein, upper(name) HAVING count(DISTINCT filer) >= 5""",
            id="corroborated alias",
        ),
        pytest.param(
            """SELECT 1 FROM header JOIN bmf ON ein_raw = ORG_EIN
            WHERE jaro_similarity(upper(ORG_NAME_L1), org_name_raw) < 0.5
            AND affiliation_code = '3'""",
            id="former name",
        ),
        pytest.param(
            """FROM bmf AS a JOIN bmf AS b ON a.in_care_of_name_raw = '% ' || b.org_name_raw
            AND a.ein <> b.ein AND a.org_addr_state = b.org_addr_state""",
            id="in care of another",
        ),
        pytest.param(
            """SELECT 1 FROM header WHERE F9_00_ORG_WEBSITE LIKE '%.org'
            GROUP BY F9_00_ORG_WEBSITE HAVING count(DISTINCT ORG_EIN) > 1""",
            id="shared website",
        ),
        pytest.param("SELECT 1 FROM bmf GROUP BY org_name_raw HAVING count(*) >= 10", id="brand"),
        pytest.param(
            """SELECT 1 FROM bmf WHERE org_addr_street_raw NOT LIKE 'PO BOX%'
            GROUP BY org_addr_full HAVING count(*) = 2""",
            id="co-tenants",
        ),
    ],
)
def test_the_nation_holds(ask, query):
    assert ask(f"SELECT count(*) FROM ({query})") > 0


def test_the_demo_list_has_hard_rows_and_true_answers(upstream, ask):
    with (upstream / sample.DEMO_LIST).open() as a, (upstream / sample.DEMO_ANSWERS).open() as b:
        queries, answers = list(csv.DictReader(a)), list(csv.DictReader(b))
    assert 20 <= len(queries) <= 30
    assert [row["Organization"] for row in queries] == [row["Organization"] for row in answers]
    assert {"former name", "typo", "not a nonprofit"} <= {row["trouble"] for row in answers}
    known = set(ask("SELECT list(ein_raw) FROM bmf"))
    for row in answers:
        assert (row["true_ein"] in known) == (row["trouble"] != "not a nonprofit")
