-- One row per EIN and distinct street and place, under its best class.
WITH spelling AS MATERIALIZED (
    SELECT
        ein, active, state_abb, zip5, city_raw, street_key,
        min(CASE address_class WHEN 'mailing' THEN 1 WHEN 'historical' THEN 2 ELSE 3 END) AS rank
    FROM match_address
    GROUP BY ALL
),

towns AS (
    SELECT city_raw, match_town(norm_clean(city)) AS town
    FROM (SELECT city_raw, norm_upper(city_raw) AS city FROM (SELECT DISTINCT city_raw FROM spelling))
)

SELECT
    match_ein_number(ein) AS ein,
    match_place(state_abb, zip5)::INTEGER AS place,
    coalesce(town, '') AS town,
    coalesce(street_key, '') AS street_key,
    min(rank)::TINYINT AS class_rank,
    match_tiers(class_rank < 3, bool_or(active)) AS tiers
FROM spelling
LEFT JOIN towns USING (city_raw)
GROUP BY 1, 2, 3, 4
