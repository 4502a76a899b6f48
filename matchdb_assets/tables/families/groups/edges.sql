-- One row per member and parent that its best evidence gives it.
CREATE TEMP TABLE edge AS
WITH stated AS (
    SELECT
        ein_a AS parent, ein_b AS member,
        coalesce(list_position([
            'bmf_group_exemption', 'efile_affiliate_listing',
            'nccs_group_metadata_historical', 'efile_group_exemption_number'
        ], evidence), 5) AS rank,
        coalesce(sum(n_obs), 0) AS n_obs,
        coalesce(max(last_year), 0) AS last_year
    FROM ein_relation
    WHERE relation = 'group_member' AND ein_a <> ein_b
        AND NOT is_placeholder(ein_a) AND NOT is_placeholder(ein_b)
    GROUP BY ALL
)

SELECT parent, member
FROM stated
WINDOW by_member AS (PARTITION BY member ORDER BY rank, n_obs DESC, last_year DESC, parent)
-- A mistyped group number would join two whole groups, so weak evidence gives one parent only.
QUALIFY row_number() OVER by_member = 1 OR (rank <= 2 AND rank = first(rank) OVER by_member);
