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

SET VARIABLE held_keys = (SELECT if_few(key) FROM held);

WITH sharing AS (
    SELECT 'name' AS kind, name_key AS key, sum(n_eins)::INTEGER AS n_eins_sharing
    FROM stored.stat_name_cell
    WHERE may_be_among('held_keys', name_key) AND name_key IN (SELECT key FROM held)
    GROUP BY name_key
    UNION ALL
    FROM stored.shared_key WHERE may_be_among('held_keys', key)
)

SELECT ein, kind, key, coalesce(n_eins_sharing, 1) AS n_eins_sharing
FROM held
LEFT JOIN sharing USING (kind, key)
ORDER BY place_of(ein), kind, key
