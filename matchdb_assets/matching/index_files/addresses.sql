-- One row per EIN and distinct street and place, under its best class.
WITH towns AS (
    SELECT city_raw, match_town(norm_clean(city)) AS town
    FROM (SELECT city_raw, norm_upper(city_raw) AS city FROM (SELECT DISTINCT city_raw FROM match_address))
)

SELECT
    match_ein_number(ein) AS ein,
    match_place(state_abb, zip5)::INTEGER AS place,
    coalesce(town, '') AS town,
    coalesce(street_key, '') AS street_key,
    min(
        coalesce(list_position(['mailing', 'historical'], address_class), 3)
    )::TINYINT AS class_rank
FROM match_address
LEFT JOIN towns USING (city_raw)
GROUP BY ALL
