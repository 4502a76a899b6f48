-- The type, if it has no cluster although the enabled sources give plenty from which to find one.
WITH material AS (
    SELECT
        getvariable('partition') AS cluster_type,
        CASE cluster_type
            WHEN 'group_exemption'
                THEN (SELECT count(*) FROM ein_relation WHERE relation = 'group_member')
            WHEN 'related_system'
                THEN (SELECT count(ein_b) FROM ein_relation WHERE relation = 'related_entity')
            WHEN 'shared_website' THEN (SELECT count(*) FROM website)
            ELSE (SELECT count(*) FROM entity WHERE active)
        END AS n_rows_read
)

FROM material WHERE n_rows_read >= getvariable('plenty') AND NOT EXISTS (FROM family)
