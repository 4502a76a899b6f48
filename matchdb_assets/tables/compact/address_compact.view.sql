WITH snapshots AS (
    SELECT list({
        'bit': getvariable('address_bits')[list_position(getvariable('tags'), source)],
        'year': newest_year
    }) AS tags
    FROM main.tag_vintage
)

SELECT
    address_compact.* REPLACE (
        nullif(street_key, '') AS street_key,
        nullif(city_key, '') AS city_key,
        nullif(state, '') AS state,
        nullif(zip5, '') AS zip5,
        greatest(last_vintage_year, list_max([tag.year FOR tag IN tags IF open_mask & tag.bit > 0]))
            AS last_vintage_year
    ),
    false AS guard_any
FROM stored.address_compact
CROSS JOIN snapshots
