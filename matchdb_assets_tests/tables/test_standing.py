"""What the IRS's files mean, taken together."""

from itertools import product

import duckdb
import pyarrow as pa
import pytest

from matchdb_assets import api
from matchdb_assets.list_matching.filling import IN_REASONS, _with_standing
from matchdb_assets.query.cards import ON_CARDS, cards
from matchdb_assets.query.lookup import in_words
from matchdb_assets.tables.profile import PROFILE
from matchdb_assets.tables.relations import GROUP_RELATION
from matchdb_assets.tables.standing import FINANCES, MISSING_FROM_BMF, STANDING
from matchdb_assets.tables.vocabulary import IN_FORCE
from matchdb_assets_tests.builders import build_tables, computed, pin_bmf
from matchdb_assets_tests.sources.files import parsed, pin_lines, postcard, values, write_table
from matchdb_assets_tests.tables.irs import (
    CHARITY,
    ein,
    pin_month,
    pin_pub78,
    release_of,
    revoked,
    sql,
)

MEMBER = {"GROUP": "0155", "AFFILIATION": "9", "SUBSECTION": "19", "FOUNDATION": "00"}
FIGURES = {"TAX_PERIOD": "202406", "ASSET_AMT": "900", "INCOME_AMT": "70", "REVENUE_AMT": "-50"}
ZEROS = dict.fromkeys(FIGURES, "0") | {"TAX_PERIOD": "202412", "FILING_REQ_CD": "02"}
LISTED = {
    1: {"GROUP": "0155", "AFFILIATION": "6", "NTEE_CD": "B42", **FIGURES},
    2: MEMBER | {"DEDUCTIBILITY": "2"},
    3: MEMBER | {"DEDUCTIBILITY": "0"},
    4: {"RULING": "201903", **ZEROS},
    5: {"FOUNDATION": "04", **FIGURES, "REVENUE_AMT": ""},
    6: {},
    7: {"DEDUCTIBILITY": "4", "FOUNDATION": "09"},
    8: {"DEDUCTIBILITY": "0"},
    9: {"DEDUCTIBILITY": "2"},
    10: {},
    11: {"SUBSECTION": "08", "FOUNDATION": "15"},
    12: {"SUBSECTION": "06", "FOUNDATION": "00"},
    13: {"SUBSECTION": "07", "FOUNDATION": "00", "DEDUCTIBILITY": "4"},
    14: {"SUBSECTION": "05", "FOUNDATION": "00"},
    15: {"FOUNDATION": "18"},
    16: {"SUBSECTION": "04", "FOUNDATION": "00"},
    17: {"GROUP": "0155", "AFFILIATION": "9", "FOUNDATION": "10", "DEDUCTIBILITY": "2"},
    18: {"GROUP": "0999", "AFFILIATION": "9", "DEDUCTIBILITY": "0"},
    19: {"DEDUCTIBILITY": "0"},
}
# exempt_status, status_source, status_date, is_deductible, deductible_source; and some words.
EXPECTED = {
    1: ("exempt", "bmf", "2026-04", True, "bmf", "revenue of -$50 and assets of $900"),
    2: ("exempt", "bmf", "2026-04", False, "bmf", "Not deductible, by the Business Master File"),
    3: ("exempt", "bmf", "2026-04", None, None, "parent, 10-0000001, whose ruling may cover it"),
    4: ("recognized again", "bmf", "2019-03", True, "bmf", "in 2019-03, by a new ruling"),
    5: ("recognized again", "revocations", "2015-05-15", True, "bmf", "gross receipts of $70"),
    6: ("revoked", "revocations", "2025-11-15", False, "revocations", "too early to show that"),
    7: ("exempt", "bmf", "2026-04", True, "bmf", "only as a tax treaty allows"),
    8: ("exempt", "bmf", "2026-04", True, "pub78", "Deductible, by Pub 78 of 2016-04"),
    9: ("exempt", "bmf", "2026-04", False, "bmf", "Not deductible"),
    10: ("recognized again", "bmf", "2026-04", True, "bmf", "had been revoked on 2012-05-15"),
    11: ("exempt", "bmf", "2026-04", True, "bmf", "only for gifts that go to charity"),
    12: ("exempt", "bmf", "2026-04", None, None, "170(c) does not cover its kind. Ask it for"),
    13: ("exempt", "bmf", "2026-04", None, None, "170(c) does not cover its kind"),
    14: ("exempt", "bmf", "2026-04", True, "pub78", "Deductible, by Pub 78"),
    15: ("exempt", "bmf", "2026-04", None, None, "170(c) does not cover its kind"),
    16: ("exempt", "bmf", "2026-04", True, "bmf", "only if it is a volunteer fire company"),
    17: ("exempt", "bmf", "2026-04", False, "bmf", "0155, held by CLUB 1 (10-0000001)"),
    18: ("exempt", "bmf", "2026-04", None, None, "exemption 0999. Ask the group's central"),
    19: ("exempt", "bmf", "2026-04", None, None, "generally deductible. Ask it for its"),
    20: ("no longer listed", "bmf", "2020-07", None, None, "When last listed, a public charity"),
    21: ("revoked", "revocations", "2021-05-15", False, "revocations", "Revoked on 2021-05-15"),
    22: ("no longer listed", "bmf", "2020-07", None, None, "had it until 2020-07"),
    30: ("revoked", "revocations", "2017-11-15", False, "revocations", "Not deductible, since"),
    31: ("revoked", "revocations", "2019-05-15", False, "revocations", "Revoked on 2019-05-15"),
    32: ("no longer listed", "bmf", None, None, None, "of 2026-04 does not have it"),
    33: (None, None, None, None, None, "Unknown"),
    40: (None, None, None, None, None, "closed by 2024-12-31"),
}


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    workspace = api.init(tmp_path_factory.mktemp("standing"))
    pin_month(
        workspace, "2020-07", {1: {"NAME": "OLD", "STREET": "9 OLD RD"}, 20: {}, 21: {}, 22: {}}
    )
    pin_month(workspace, "2026-04", LISTED)
    pin_pub78(workspace, "2016-04", {1: "PC,GROUP", 8: "PC", 9: "PC", 14: "EO", 20: "PC", 30: "PC"})
    lines = [
        revoked(4, "15-MAY-2015", "10-AUG-2015"),
        revoked(5, "15-MAY-2015", "10-AUG-2015", reinstated="15-MAY-2015"),
        revoked(6, "15-NOV-2025", "09-MAR-2026"),
        revoked(10, "15-MAY-2012", "11-FEB-2013"),
        revoked(21, "15-MAY-2021", "10-AUG-2021"),
        revoked(22, "15-MAY-2011", "10-AUG-2011", reinstated="15-MAY-2012"),
        revoked(30, "15-NOV-2017", "12-MAR-2018"),
        revoked(31, "15-MAY-2013", "10-AUG-2013", reinstated="15-MAY-2013"),
        revoked(31, "15-MAY-2019", "10-AUG-2019"),
        revoked(32, "15-MAY-2013", "10-AUG-2013", reinstated="15-MAY-2013"),
        # No BMF of Texas is on record, so none could list it.
        revoked(33, "15-MAY-2013", reinstated="15-MAY-2013").replace("|DE|", "|TX|"),
    ]
    pin_lines(workspace, "revocations", "2026-04", lines)
    filed = [postcard(ein=ein(40), terminated="T"), postcard(ein=ein(1))]
    pin_lines(workspace, "e_postcard", "2026-04", filed)
    release_of(workspace, MISSING_FROM_BMF, FINANCES, PROFILE, GROUP_RELATION)
    return workspace


def test_the_latest_statement_decides(released):
    rows = api.lookup(*map(ein, EXPECTED), data=released.root)["standing"].to_pylist()
    decided = [
        "exempt_status",
        "status_source",
        "status_date",
        "is_deductible",
        "deductible_source",
    ]
    for row, (n, (*expected, words)) in zip(rows, EXPECTED.items(), strict=True):
        assert [row[column] for column in decided] == expected, n
        assert words in " ".join(in_words(row).values()), n


def test_a_card_says_why_an_answer_on_gifts_is_odd_and_what_to_ask_for(released):
    with api.open_release(released.root) as opened:
        found = cards(opened, [ein(n) for n in EXPECTED])
        opened.facts.load(ON_CARDS)
        assert cards(opened, list(found)) == found
    notes = {n: note for n in EXPECTED if (note := found[ein(n)].gift_note)}
    assert list(notes) == [3, 9, 12, 13, 15, 17, 18, 19]
    assert all("Ask " in note for note in notes.values())
    assert "unusual for a 501(c)(3)" in notes[17]


def test_a_rows_reason_has_the_same_words(released):
    eins = pa.array([ein(17), ein(32), ein(12), None, ein(1)])
    with api.open_release(released.root) as opened:
        facts = opened.facts
        found = facts.of(eins, IN_REASONS)
        reasons = _with_standing(pa.array(["Fits."] * 5), found, facts.gift_notes(found))
        note = cards(opened, [ein(17)])[ein(17)].gift_note
    church, lapsed, league, *plain = reasons.to_pylist()
    assert church == f"Fits. Gifts to it are not deductible. {note}"
    assert lapsed == "Fits. It is no longer listed by the IRS."
    assert "170(c)" in league
    assert plain == ["Fits."] * 2


def test_whether_it_is_exempt_does_not_depend_on_the_age_of_the_workspace(tmp_path):
    revocations = [None, ("",), ("15-MAY-2015",), ("15-MAY-2017",)]
    worlds = dict(enumerate(product(revocations, *[(False, True)] * 3), 1))
    found = []
    for is_old in (True, False):
        workspace = api.init(tmp_path / str(is_old))
        if is_old:
            pin_month(workspace, "2020-07", {n: {} for n, each in worlds.items() if each[1]})
        pin_month(workspace, "2026-04", {n: {} for n, each in worlds.items() if each[2]})
        pin_pub78(workspace, "2026-03", {n: "PC" for n, each in worlds.items() if each[3]})
        lines = [revoked(n, "15-MAY-2015", "", *each[0]) for n, each in worlds.items() if each[0]]
        pin_lines(workspace, "revocations", "2026-04", lines)
        pin_lines(workspace, "e_postcard", "2026-04", [postcard(ein=ein(n)) for n in worlds])
        release_of(workspace, MISSING_FROM_BMF, FINANCES)
        found.append(
            sql(workspace, "SELECT exempt_status, is_deductible FROM standing ORDER BY ein")
        )
    for (revocation, _, is_listed, _), old, new in zip(worlds.values(), *found, strict=True):
        assert (old[0] in IN_FORCE, bool(old[1])) == (is_listed, is_listed)
        assert (new[0] in IN_FORCE, bool(new[1])) == (is_listed, is_listed)
        if is_listed or any(revocation or ()):
            assert old == new


def test_a_parent_in_pub78_does_not_overrule_a_members_own_row(released):
    found = api.lookup(ein(2), ein(3), data=released.root)["standing"]
    assert found["listed_parent_ein"].to_pylist() == [ein(1), ein(1)]
    assert found["is_deductible"].to_pylist() == [False, None]


def test_types_fields_and_figures(released):
    columns = "org_type, ntee_label, tax_period, revenue, assets, as_of"
    found = sql(released, f"SELECT {columns} FROM standing WHERE ein <= '{ein(7)}' ORDER BY ein")
    assert [found[n - 1] for n in (1, 2, 4, 5, 7)] == [
        ("public charity", "Education", "2024-06", -50, 900, "2026-04"),
        ("501(c)(19)", None, None, None, None, "2026-04"),
        ("public charity", None, "2024-12", None, None, "2026-04"),
        ("private foundation", None, "2024-06", None, 900, "2026-04"),
        ("501(c)(3)", None, None, None, None, "2026-04"),
    ]


def test_pub78_gives_the_type_of_one_that_no_bmf_lists(released):
    query = f"SELECT org_type FROM standing WHERE ein IN {ein(30), ein(31), ein(40)} ORDER BY ein"
    assert sql(released, query) == [("public charity",), (None,), (None,)]


def test_a_profile_is_the_bmfs_newest_word_else_its_own(released):
    query = f"SELECT name, street FROM profile WHERE ein IN {ein(1), ein(40)} ORDER BY ein"
    assert sql(released, query) == [("CLUB 1", "1 MAIN ST"), ("DOVER CHESS CLUB", "1 Main St")]


def test_a_later_pub78_overrules_the_bmf_and_an_old_file_leaves_it_unknown(workspace):
    pin_month(workspace, "2026-01", {1: {"DEDUCTIBILITY": "2"}, 2: {}, 3: {}})
    pin_pub78(workspace, "2026-01", {2: "PC"})
    pin_pub78(workspace, "2026-03", {1: "PC"})
    release_of(workspace, STANDING, FINANCES)
    query = "SELECT is_deductible, deductible_date FROM standing ORDER BY ein"
    assert sql(workspace, query) == [(True, "2026-03"), (None, None), (True, "2026-01")]
    pin_bmf(workspace, "2026-04", [{"EIN": ein(n), "NAME": "A"} for n in (1, 2, 3)])
    release_of(workspace, STANDING, FINANCES)
    assert sql(workspace, query) == [(True, "2026-03"), (None, None), (None, None)]


def test_new_figures_leave_every_other_file_alone(workspace):
    pin_month(workspace, "2026-01", {1: FIGURES})
    before = build_tables(workspace, STANDING, FINANCES)
    pin_month(workspace, "2026-02", {1: FIGURES | {"ASSET_AMT": "901"}})
    after = build_tables(workspace, STANDING, FINANCES)
    rewritten = {
        key
        for key in computed(after) & before.keys()
        if after[key].record.files != before[key].record.files
    }
    assert rewritten == {("finances", "1"), ("source_vintage", "all")}


def test_amounts_are_read_as_spreadsheets_write_them(workspace, tmp_path):
    written = ["1234567", "1,234,567", "$1,234,567.00", "1.234.567", "1234567.0", "1.234567e+06"]
    rows = [{"EIN": ein(1), "NAME": "A", **CHARITY, "ASSET_AMT": text} for text in written]
    path = write_table(tmp_path / "eo.csv", rows)
    assert values(parsed(workspace, "irs_bmf", path, "SELECT assets FROM latest_return")) == [
        (1234567,)
    ] * len(written)


RAW_STANDING = """
    SELECT
        'EIN-' || EIN[1:2] || '-' || EIN[3:], 'exempt', '2026-04',
        CASE
            WHEN SUBSECTION::INT = 3 AND FOUNDATION::INT IN (2, 3, 4) THEN 'private foundation'
            WHEN SUBSECTION::INT = 3 AND FOUNDATION::INT >= 10 THEN 'public charity'
            WHEN SUBSECTION::INT = 40 THEN '501(d)'
            WHEN SUBSECTION::INT > 90 THEN '4947(a)(1) trust'
            WHEN SUBSECTION::INT > 0 THEN format('501(c)({})', SUBSECTION::INT)
        END,
        CASE
            WHEN DEDUCTIBILITY = '2' THEN false
            WHEN SUBSECTION::INT IN (2, 5, 6, 7, 9, 12, 14, 15) OR FOUNDATION = '18' THEN NULL
            WHEN DEDUCTIBILITY IN ('1', '4') THEN true
        END,
        TAX_PERIOD[1:4] || '-' || TAX_PERIOD[5:],
        if(is_blank, NULL, ASSET_AMT::BIGINT),
        if(is_blank, NULL, INCOME_AMT::BIGINT),
        if(is_blank, NULL, REVENUE_AMT::BIGINT),
        nullif(CLASSIFICATION, '0000'), FILING_REQ_CD
    FROM (
        SELECT *, trim(concat(ASSET_AMT, INCOME_AMT, REVENUE_AMT), '0') = '' AS is_blank
        FROM read_csv(?, all_varchar = true, quote = '"')
    )
"""


@pytest.mark.parametrize("states", ["vt", pytest.param("*", marks=pytest.mark.slow)])
def test_standing_agrees_with_the_real_files(workspace, shared_data, states):
    for month in ("2020-07", "2023-06", "2026-03", "2026-04"):
        files = sorted((shared_data / "bmf" / month).glob(f"eo_{states}.csv.gz"))
        api.pin("irs_bmf", month, files, data=workspace.root)
    release_of(workspace, STANDING, FINANCES)
    raw = duckdb.connect().execute(RAW_STANDING, [list(map(str, files))]).fetchall()
    ours = sql(
        workspace,
        """SELECT ein, exempt_status, as_of, org_type, is_deductible, tax_period, assets, income,
               revenue, classification_code, filing_requirement_code
           FROM standing WHERE exempt_status IS DISTINCT FROM 'no longer listed'""",
    )
    assert len(ours) == len(raw) > 6000
    assert not set(ours) ^ set(raw)
