"""The scripts' types against the classes that Python sends."""

import re
from typing import get_type_hints

import pytest

from matchdb_assets import web
from matchdb_assets.list_matching.checked import CheckSummary
from matchdb_assets.list_matching.matched import Candidate
from matchdb_assets.list_matching.review import Case, Review
from matchdb_assets.list_matching.saved.deciding import DecidedGrantee, Decisions
from matchdb_assets.list_matching.saved.shelf import ListState, ReadOptions
from matchdb_assets.list_matching.saved.steps import WrittenOutput
from matchdb_assets.list_matching.verdicts import Verdict
from matchdb_assets.query.cards import Card
from matchdb_assets.query.search.hits import Hit
from matchdb_assets.serve.freshness import Freshness
from matchdb_assets.serve.setting_up import SetupState
from matchdb_assets.serve.setup_process import Run

SHAPES = web.STATIC.with_name("shapes.d.ts").read_text("utf-8")


@pytest.mark.parametrize(
    "sent",
    [
        Card,
        Hit,
        Candidate,
        Case,
        Review,
        Verdict,
        ReadOptions,
        ListState,
        WrittenOutput,
        DecidedGrantee,
        CheckSummary,
        Decisions,
        Freshness,
        Run,
        SetupState,
    ],
)
def test_a_script_expects_only_fields_that_are_sent_and_knows_which_may_be_null(sent):
    body = re.search(rf"(?ms)^interface {sent.__name__} .*?^}}", SHAPES)[0]
    expected, fields = dict(re.findall(r"(?m)^  (\w+)\??: (.*);", body)), get_type_hints(sent)
    assert expected and expected.keys() <= fields.keys()
    nullable = [name for name in expected if str(fields[name]).endswith("| None")]
    assert [name for name in nullable if not expected[name].endswith("| null")] == []
