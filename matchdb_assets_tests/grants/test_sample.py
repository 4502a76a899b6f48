"""The sample's zip, against what only its generator knows."""

from matchdb_assets import api
from matchdb_assets.core.engine import read_parquet
from matchdb_assets.grants.tables import GRANT_PAID
from matchdb_assets.sample.returns import TRUE_GRANTS
from matchdb_assets_tests.builders import rows_of


def test_generated_grants_reach_their_true_recipients(tmp_path):
    workspace = api.init(tmp_path, sample=True, sources=["irs_bmf", "irs_xml"])
    truth = read_parquet([workspace.root / "upstream" / TRUE_GRANTS])
    query = f"""
        SELECT
            count_if(grant_paid.amount IS DISTINCT FROM truth.amount) AS wrong_amounts,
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
