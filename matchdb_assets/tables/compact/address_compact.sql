-- One row per EIN, street key, city, state and ZIP.
WITH merged AS MATERIALIZED (
    SELECT
        ein,
        street_key,
        light_key(city_raw) AS city_key,
        upper(state) AS state,
        coalesce(zip5, '') AS zip5,
        min(try_cast(left(first_vintage, 4) AS INTEGER)) AS first_vintage_year,
        max(try_cast(left(last_vintage, 4) AS INTEGER)) AS last_vintage_year,
        sum(n_obs) AS n_obs,
        list_unique(flatten(list(filer_eins) FILTER (filer_eins IS NOT NULL))) AS n_corroborators,
        count(*) AS n_contributing_rows,
        bit_or(bit) AS source_mask,
        bit_or(if(is_open, bit, 0)) AS open_mask
    FROM (
        SELECT *, getvariable('address_bits')[list_position(getvariable('tags'), source)] AS bit
        FROM usable_address
    )
    GROUP BY ALL
)

FROM merged WHERE street_key <> ''
UNION ALL
-- A row without a street stays only if it says something that no fuller row does.
FROM (FROM merged WHERE street_key = '' AND city_key || state || zip5 <> '') AS partial
ANTI JOIN (FROM merged WHERE street_key <> '') AS whole
    ON partial.ein = whole.ein
    AND partial.city_key IN ('', whole.city_key)
    AND partial.state IN ('', whole.state)
    AND partial.zip5 IN ('', whole.zip5)
