-- One row per EIN and distinct street and place, under its best class.
WITH spelling AS (
    SELECT
        ein, layer, street_raw, unit_raw, city_raw, state_raw, zip_raw,
        NULL AS zip_plus4_raw,
        min(
            CASE address_class WHEN 'mailing' THEN 1 WHEN 'historical' THEN 2 WHEN 'facility' THEN 4
            ELSE 3 END
        ) AS rank,
        bool_or(address_class = 'mailing' AND source = 'bmf' AND layer = 'bmf_active') AS is_listed
    FROM match_address
    GROUP BY ALL
)

SELECT
    ein_number(ein) AS ein,
    match_place(state_abb, zip5) AS place,
    coalesce(town, '') AS town,
    coalesce(street_key, '') AS street_key,
    min(rank)::TINYINT AS class_rank,
    bool_or(is_listed) AS is_listed,
    match_editions(class_rank <> 3, any_value(layer)) AS editions
FROM ($keyed_spelling)
LEFT JOIN match_town USING (city_raw)
GROUP BY 1, 2, 3, 4
