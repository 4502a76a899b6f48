-- One row per cluster type: how the spec's layers cut through families.
WITH member AS MATERIALIZED (
    SELECT
        cluster_type, cluster_id, ein,
        ein IN (SELECT ein FROM entity WHERE list_contains($layers, layer)) AS is_selected
    FROM family
),

split AS (
    SELECT cluster_id FROM member GROUP BY cluster_id HAVING min(is_selected) < max(is_selected)
)

SELECT
    cluster_type,
    count(DISTINCT ein) FILTER (is_selected) AS selected_eins_with_outside_family,
    count(DISTINCT ein) FILTER (NOT is_selected) AS outside_family_eins,
    count(DISTINCT cluster_id) AS clusters_split
FROM member
SEMI JOIN split USING (cluster_id)
GROUP BY cluster_type
ORDER BY cluster_type
