-- One row per street address of the reference, and one per unit of it. Counts are of rows.
WITH located AS MATERIALIZED (
    SELECT norm_address_key(street_key, zip5, is_po_box, is_mail_only) AS key, street_unit_id, name_key
    FROM reference
    WHERE key <> ''
),

unit AS MATERIALIZED (
    SELECT key, street_unit_id, count(*) AS n FROM located WHERE street_unit_id <> '' GROUP BY ALL
),

counted AS (
    SELECT
        key, n, n_names, round(n_top_name / n, 4) AS top_name_share,
        coalesce(units, 0) AS units, round(coalesce(n_with_unit, 0) / n, 4) AS unit_coverage
    FROM (
        SELECT key, sum(n) AS n, count(*) AS n_names, max(n) AS n_top_name
        FROM (SELECT key, name_key, count(*) AS n FROM located GROUP BY ALL)
        GROUP BY key
    )
    LEFT JOIN (SELECT key, count(*) AS units, sum(n) AS n_with_unit FROM unit GROUP BY key)
        USING (key)
)

SELECT
    'addr' AS kind,
    *,
    CASE
        WHEN n < 2 THEN 'single'
        WHEN n < 10 THEN 'cluster'
        WHEN top_name_share >= 0.5 THEN 'federated'
        WHEN units >= 2 AND unit_coverage >= 0.5 THEN 'building'
        ELSE 'shared'
    END AS class
FROM counted
UNION ALL BY NAME
SELECT 'addr_unit' AS kind, key || '|' || street_unit_id AS key, n FROM unit
