"""The decisions, on invented bodies and on real rows of every foundation code."""

from datetime import date
from typing import get_args, get_type_hints

import duckdb
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from matchdb_assets import api
from matchdb_assets.cli.check import check
from matchdb_assets.diligence.grantees import grantees
from matchdb_assets.diligence.rules import DECISIONS, GRANTORS, Rulings, all_rules
from matchdb_assets.serve.public import Decision
from matchdb_assets_tests.diligence import world
from matchdb_assets_tests.setting_up import irs, postings

PAY, CONFIRM, RESPONSIBILITY, VERIFY, STOP = DECISIONS
# The class, and the decisions of a foundation and of a fund.
BY_CODE = {
    **dict.fromkeys(("10", "11", "12", "13", "14", "15", "25"), ("509(a)(1)", PAY, PAY)),
    "16": ("509(a)(2)", PAY, PAY),
    "21": ("509(a)(3) Type I", CONFIRM, CONFIRM),
    "22": ("509(a)(3) Type II", CONFIRM, CONFIRM),
    "23": ("509(a)(3) Type III, functionally integrated", CONFIRM, CONFIRM),
    "24": ("509(a)(3) Type III, not functionally integrated", RESPONSIBILITY, RESPONSIBILITY),
    "17": ("509(a)(3), type not stated", VERIFY, VERIFY),
    "18": ("509(a)(4)", RESPONSIBILITY, RESPONSIBILITY),
    "02": ("exempt operating foundation", PAY, PAY),
    "03": ("operating foundation", RESPONSIBILITY, PAY),
    "04": ("non-operating foundation", RESPONSIBILITY, RESPONSIBILITY),
    "09": (None, VERIFY, VERIFY),
    "00": (None, RESPONSIBILITY, RESPONSIBILITY),
}


@pytest.fixture(scope="module")
def real(shared_data, tmp_path_factory):
    """Up to five real rows of each code, and five members of groups. 00 is no 501(c)(3)'s."""
    workspace = api.init(tmp_path_factory.mktemp("codes"))
    files = [*map(str, (shared_data / "bmf/2026-04").iterdir())]
    rows = duckdb.sql(
        """FROM read_csv(?, all_varchar = true)
        WHERE STATUS = '01' AND SUBSECTION = if(FOUNDATION = '00', '06', '03')
            AND (DEDUCTIBILITY = if(FOUNDATION = '00', '2', '1') OR FOUNDATION = '18')
            AND (AFFILIATION = '3' OR (AFFILIATION = '9' AND FOUNDATION = '15'))
        QUALIFY row_number() OVER (PARTITION BY FOUNDATION, AFFILIATION ORDER BY EIN) <= 5""",
        params=[files],
    )
    rows.write_csv(str(path := workspace.scratch / "eo1.csv"))
    api.pin("irs_bmf", "2026-04", [path], data=workspace.root, allow_shrink=True)
    world.release(workspace)
    return workspace.root, rows.select("EIN, FOUNDATION, AFFILIATION").fetchall()


@pytest.mark.parametrize("grantor", GRANTORS)
def test_every_foundation_code_on_real_eins(real, grantor):
    data, bodies = real
    assert {code for _, code, _ in bodies} >= BY_CODE.keys()
    bodies = [body for body in bodies if body[1] in BY_CODE]
    rows = api.check([ein for ein, _, _ in bodies], grantor=grantor, allow_old=True, data=data)
    for (ein, code, affiliation), row in zip(bodies, rows.to_pylist(), strict=True):
        charity_class, *decisions = BY_CODE[code]
        for_a_donor = {"00": {STOP}, "18": {VERIFY, STOP}}.get(code, {PAY})
        expected = dict(zip(GRANTORS, [*({each} for each in decisions), for_a_donor], strict=True))
        assert row["charity_class"] == charity_class, ein
        assert row["decision"] in ({CONFIRM} if affiliation == "9" else expected[grantor]), ein


@pytest.mark.parametrize(
    ("name", "decisions", "words"),
    [
        ("Granite City Pantry", (PAY, PAY), "Pay it"),
        ("Winooski Rowing Club", (RESPONSIBILITY, STOP), ""),
        ("Loyal Otters Lodge", (RESPONSIBILITY, CONFIRM), "charit"),
        ("Birchwood Hospital Endowment", (RESPONSIBILITY, PAY), ""),
        ("Friends of Distant Orchards", (PAY, CONFIRM), ""),
        ("Mossy Remainder Trust", (VERIFY, VERIFY), "split-interest"),
        ("Regional Council of Boosters", (CONFIRM, CONFIRM), "group exemption 1319"),
        ("Larkspur School Boosters", (CONFIRM, CONFIRM), "1319, held by STATE CONGRESS"),
        ("Sugar Maple Fiddlers", (STOP, STOP), "revoked on 2019-05-15"),
        ("Twin Oaks Choral Society", (VERIFY, VERIFY), "in doubt"),
        ("Town of Barre", (VERIFY, VERIFY), "governmental information letter"),
        ("Christ the King Church", (VERIFY, VERIFY), "need not apply"),
        ("Acme Plumbing LLC", (VERIFY, VERIFY), "business"),
        ("William J. Brennan", (VERIFY, VERIFY), "person"),
        ("Nobody Knows Us", (VERIFY, VERIFY), "fiscal sponsor"),
        ("Food for Kids, a project of Granite City Pantry", (PAY, PAY), "out to that body"),
        (None, (VERIFY, VERIFY), ""),
    ],
)
def test_a_foundations_and_a_donors_decision(payable, name, decisions, words):
    for grantor, decision in zip(("foundation", "donor"), decisions, strict=True):
        [row] = api.check(world.payees(name), grantor=grantor, data=payable.data).to_pylist()
        reason = row["decision_reason"]
        assert (row["decision"], words in reason) == (decision, True), reason
        assert ("Pay it" in reason) == (decision == PAY) and "sanctions" not in reason


def test_an_ein_of_another_name_is_said_to_be_so(payable):
    asked = {"name": "Strolling Heifers", "ein": "03-0100100"}
    [row] = api.check(asked, data=payable.data).to_pylist()
    assert row["decision"] == VERIFY
    assert "The EIN given is that of GRANITE CITY PANTRY." in row["decision_reason"]


def test_a_copy_is_as_old_as_its_rulings_whatever_its_version(workspace):
    path = irs.write_bmf(workspace.scratch / "eo1.csv", postings.rows_of("2025-03", "NH", "VT"))
    api.pin("irs_bmf", world.NOW, [path], data=workspace.root, allow_shrink=True)
    world.release(workspace)
    with pytest.raises(api.MatchdbError, match="Business Master File of 2025-03"):
        api.check("Any Club", data=workspace.root)


def test_a_body_near_its_revocation_is_warned_of_unless_a_postcard_is_newer(payable):
    names = world.payees("Forgetful Fiddlers Guild", "Punctual Pipers Guild")
    checked = api.check_list(names, data=payable.data)
    late, punctual = checked.table["decision_reason"].to_pylist()
    assert f"would be by {world.NOW[:4]}-05-15" in late and "Three years" not in punctual
    assert (checked.decided.decisions["pay"], checked.decided.warned) == (2, 1)


FACTS = {
    "tier": ("YES", "MAYBE", "NO"),
    "row_kind": (None, "government", "church", "business", "person"),
    "reviewed_as": (None, "government", "church", "sponsor"),
    "exempt_status": (None, "exempt", "recognized again", "revoked", "no longer listed"),
    "active": (None, True, False),
    "is_deductible": (None, True, False),
    "deductibility_code": (None, "1", "2", "4"),
    "subsection": (None, "00", "01", "03", "04", "08", "50", "91", "92"),
    "foundation_code": (None, "07", *BY_CODE),
    "sanction": (None, None, "a hit"),
}


@given(
    st.lists(st.fixed_dictionaries({k: st.sampled_from(v) for k, v in FACTS.items()}), min_size=20)
)
def test_every_grantee_gets_a_decision_and_only_a_sure_listed_one_is_paid(payable, rows):
    for row in rows:
        is_charity = row["subsection"] == "03" and row["foundation_code"] in BY_CODE
        row["charity_class"] = BY_CODE[row["foundation_code"]][0] if is_charity else None
        if row["tier"] == "NO":
            row |= {"exempt_status": None, "active": None}
            row["reviewed_as"] = None if row["reviewed_as"] == "sponsor" else row["reviewed_as"]
    table = pa.Table.from_pylist([row | {"ein": None, "reason": ""} for row in rows])
    answers = dict(zip(table.column_names, table.columns, strict=True))
    found = grantees(answers, payable.index, date.today())
    for grantor in GRANTORS:
        decisions = Rulings(found, grantor).decisions.to_pylist()
        for row, decision in zip(rows, decisions, strict=True):
            assert decision == STOP or not row["sanction"]
            assert decision != PAY or (row["tier"], row["active"]) == ("YES", True)
            assert decision != PAY or row["exempt_status"] in ("exempt", "recognized again")


def test_each_rule_is_whole_and_every_interface_has_its_words():
    for rule in all_rules():
        assert rule.says.endswith(".") and rule.next.endswith(".") and rule.source
        assert {*rule.grantors} <= {*GRANTORS}
    assert get_args(get_type_hints(Decision)["decision"]) == DECISIONS
    assert list(check.params[0].type.choices) == [*GRANTORS]
