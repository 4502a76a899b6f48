"""The sample's zips, against what only its generator knows."""

import shutil

from matchdb_assets import api
from matchdb_assets.core.engine import read_parquet
from matchdb_assets.grants.tables import GRANT_PAID
from matchdb_assets.sample.returns import TRUE_GRANTS
from matchdb_assets_tests.builders import build_tables, computed, rows_of


def assert_true_recipients(workspace):
    truth = read_parquet([workspace.root / "upstream" / TRUE_GRANTS])
    query = f"""
        SELECT
            count_if(grant_paid.amount IS DISTINCT FROM truth.amount) AS wrong_amounts,
            count(*) AS lines,
            count_if(true_kind = 'person') AS persons,
            count_if(true_kind = 'person' AND recipient_kind <> 'person') AS persons_named,
            count_if(basis = 'matched') AS matched,
            count_if(basis = 'matched' AND recipient_ein = to_ein(true_ein)) AS right_,
            count_if(form = '990PF' AND true_kind = 'organization') AS organizations
        FROM grant_paid FULL JOIN {truth} AS truth USING (object_id, line)
    """
    [found] = rows_of(workspace, GRANT_PAID, query)
    assert (found["wrong_amounts"], found["persons_named"]) == (0, 0)
    assert found["persons"] > 50
    assert found["right_"] > 0.98 * found["matched"] > 0.5 * found["organizations"], found
    return found["lines"]


def test_grants_reach_their_recipients_and_a_new_zip_alone_is_parsed(tmp_path):
    workspace = api.init(tmp_path, sample=True, sources=["irs_bmf", "irs_xml"])
    n_lines = assert_true_recipients(workspace)
    first_returns = rows_of(workspace, GRANT_PAID, "SELECT DISTINCT object_id FROM grant_paid")

    assert api.move_sample("year", data=tmp_path) == {"irs_xml": "2026"}
    pinned = [each.part for each in api.update(data=tmp_path) if each.status == "pinned"]
    assert pinned == ["2026_TEOS_XML_02A"]
    updated = build_tables(workspace, GRANT_PAID)
    assert {key for table, key in computed(updated) if table == "irs_xml_ledger"} == {*pinned}
    assert assert_true_recipients(workspace) > 1.2 * n_lines
    returns = rows_of(workspace, GRANT_PAID, "SELECT DISTINCT object_id FROM grant_paid")
    assert any(each not in returns for each in first_returns), "no amendment replaced one"

    shutil.rmtree(workspace.records)
    assert {key: each.record.files for key, each in updated.items()} == {
        key: each.record.files for key, each in build_tables(workspace, GRANT_PAID).items()
    }
