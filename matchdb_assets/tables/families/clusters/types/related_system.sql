-- A filer, and the organizations that its Schedule R names. Two filers' systems are never merged:
-- joint ventures would chain most of the nation's hospitals into one.
CREATE TEMP VIEW claim AS
WITH edge AS MATERIALIZED (
    SELECT replace(ein_a, 'EIN-', 'SYS-') AS cluster_id, ein_a, ein_b, evidence
    FROM ein_relation
    WHERE relation IN ('related_entity', 'disregarded_entity') AND ein_a <> ein_b
        AND NOT is_placeholder(ein_a)
)

SELECT cluster_id, ein_a AS key, ein_b AS ein, 'member' AS role, evidence FROM edge
UNION ALL
SELECT DISTINCT cluster_id, ein_a, ein_a, 'central', 'schedule_r_discloser' FROM edge;
