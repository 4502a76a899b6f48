-- One row per EIN on an edge.
WITH degree AS MATERIALIZED (
    SELECT
        node AS ein, component,
        coalesce(n_members, 0) AS n_members, coalesce(n_parents, 0) AS n_parents
    FROM component
    LEFT JOIN (SELECT parent AS node, count(*) AS n_members FROM edge GROUP BY parent) USING (node)
    LEFT JOIN (SELECT member AS node, count(*) AS n_parents FROM edge GROUP BY member) USING (node)
),

whole AS (
    SELECT component, count(*) AS group_size, arg_min(ein, (-n_members, ein)) AS group_central_ein
    FROM degree
    GROUP BY component
)

SELECT
    *,
    replace(component, 'EIN-', 'GRP-') AS group_id,
    CASE WHEN n_members = 0 THEN 'member' WHEN n_parents = 0 THEN 'parent' ELSE 'both' END AS role
FROM degree
JOIN whole USING (component)
