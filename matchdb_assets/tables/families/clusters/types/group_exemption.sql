-- The groups.
CREATE TEMP VIEW claim AS
SELECT
    group_id AS cluster_id,
    group_id AS key,
    ein,
    if(ein = group_central_ein, 'central', replace(role, 'both', 'intermediate')) AS role,
    'group_member' AS evidence
FROM entity_group;
