-- One row per name, place and site, with the EINs that have had it, whatever `as_of`.
-- These are rows of ein_key, which would add up every name's count before finding them.
CREATE TEMP TABLE held AS
SELECT ein, 'name' AS kind, name_key AS key FROM stored.name_compact WHERE is_wanted(ein)
UNION
SELECT ein, 'place', street_key || '|' || zip5
FROM stored.address_compact
WHERE is_wanted(ein) AND street_key <> '' AND zip5 <> ''
UNION
SELECT ein, kind, site_key FROM stored.website WHERE is_wanted(ein);

-- As a constant, the list lets the scans skip all but a few row groups.
SET VARIABLE held_keys = (SELECT list(DISTINCT key) FROM held);

WITH sharing AS (
    SELECT 'name' AS kind, name_key AS key, sum(n_eins)::INTEGER AS n_eins_sharing
    FROM stored.stat_name_cell
    WHERE list_contains(getvariable('held_keys')::VARCHAR[], name_key)
    GROUP BY name_key
    UNION ALL
    FROM stored.shared_key WHERE list_contains(getvariable('held_keys')::VARCHAR[], key)
)

SELECT ein, kind, key, coalesce(n_eins_sharing, 1) AS n_eins_sharing
FROM held
LEFT JOIN sharing USING (kind, key)
ORDER BY list_position(getvariable('eins'), ein), kind, key
