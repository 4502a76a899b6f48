-- One row per EIN, kind and key.
WITH counted_elsewhere AS (
    SELECT
        ein, 'place' AS kind, street_key || '|' || zip5 AS key,
        max(bit_count(source_mask)) AS n_sources,
        min(first_vintage_year) AS first_year, max(last_vintage_year) AS last_year
    FROM main.address_compact
    WHERE street_key IS NOT NULL AND zip5 IS NOT NULL
    GROUP BY ein, key
    UNION ALL
    SELECT ein, kind, site_key, count(DISTINCT source), min(first_year), max(last_year)
    FROM main.website
    SEMI JOIN stored.entity USING (ein)
    GROUP BY ein, kind, site_key
),

-- The guards leave a made-up EIN no name, so one that has a name is real, however it looks.
placeholder AS (
    SELECT ein FROM stored.entity WHERE looks_like_placeholder_ein(ein)
    EXCEPT
    SELECT ein FROM stored.name_compact WHERE looks_like_placeholder_ein(ein)
)

SELECT
    ein, 'name' AS kind, name_key AS key, bit_count(source_mask)::INTEGER AS n_sources,
    first_year, last_year, n_eins_sharing
FROM main.name_compact
UNION ALL
SELECT ein, kind, key, n_sources::INTEGER, first_year, last_year, coalesce(n_eins_sharing, 1)
FROM counted_elsewhere
LEFT JOIN stored.shared_key USING (kind, key)
ANTI JOIN placeholder USING (ein)
UNION ALL
SELECT
    ein, 'person', person_key, 1, first_year, last_year,
    (count(*) OVER (PARTITION BY person_key))::INTEGER
FROM stored.person_key
SEMI JOIN stored.entity USING (ein)
ANTI JOIN placeholder USING (ein)
