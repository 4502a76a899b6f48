-- One row per EIN, street key and ZIP; for an observed address, also per name written with it.
CREATE TEMP TABLE chosen_address AS
WITH spelling AS (
    SELECT
        address.ein, street_key, zip_raw, link.name_key AS link_key,
        address.variant_class = 'observed' AS is_observed,
        street_raw, unit_raw, city_raw, state, zip_plus4,
        min(address_id) AS address_id,
        min(list_position(getvariable('address_ranks'), address.variant_class)) AS rank,
        count(*) AS n_rows,
        sum(coalesce(n_obs, 1)) AS n_obs,
        flatten(list(filer_eins) FILTER (filer_eins IS NOT NULL)) AS filers,
        max(seen_until) AS seen_until
    FROM (
        SELECT *, if(is_open, 9999, try_cast(left(last_vintage, 4) AS INTEGER)) AS seen_until
        FROM usable_address
    ) AS address
    SEMI JOIN chosen_entity USING (ein)
    LEFT JOIN (SELECT name_id, name_key FROM name_derived WHERE variant_class = 'observed') AS link
        USING (name_id)
    WHERE is_chosen('addresses', address.variant_class) AND is_recent(seen_until)
        AND (street_key <> '' OR zip_raw <> '' OR state <> '')
    GROUP BY ALL
),

merged AS (
    SELECT
        ein, street_key, zip_raw, link_key, is_observed,
        arg_min(address_id, (
            seen_until IS DISTINCT FROM 9999, -n_rows,
            street_raw, unit_raw, city_raw, state, zip_plus4
        )) AS address_id,
        min(rank) AS rank,
        sum(n_obs) AS n_obs,
        list_unique(flatten(list(filers) FILTER (filers IS NOT NULL))) AS n_corroborators,
        max(seen_until) AS seen_until
    FROM spelling
    GROUP BY ALL
)

SELECT *, getvariable('address_ranks')[rank] AS address_class
FROM (
    FROM merged WHERE is_observed OR getvariable('max_addresses') IS NULL
    UNION ALL
    FROM merged WHERE NOT is_observed AND getvariable('max_addresses') IS NOT NULL
    QUALIFY row_number() OVER (
        PARTITION BY ein ORDER BY rank, seen_until DESC, n_obs DESC, street_key, zip_raw
    ) <= getvariable('max_addresses')::BIGINT
);
