-- One row per EIN, tag, class and light keys. Filers spell a grantee's street in many ways, so an
-- observed address is told apart by the name written with it, not by its street.
WITH addressed AS (
    SELECT
        *,
        address_class AS cls,
        if(address_class = 'observed', light_key(name_raw), '') AS link_lk
    FROM statement
    WHERE concat(street_raw, unit_raw, city_raw, state_raw, zip_raw, zip_plus4_raw) <> ''
),

spelling AS MATERIALIZED (
    SELECT
        *,
        struct_pack(
            street_raw, unit_raw, city_raw, state := state_raw, zip_plus4 := zip_plus4_raw
        ) AS text,
        if(cls = 'observed', '', light_key(street_raw)) AS street_lk,
        light_key(city_raw) AS city_lk,
        upper(state_raw) AS state_k
    FROM spellings_of('addressed', [
        'cls', 'link_lk', 'street_raw', 'unit_raw', 'city_raw', 'state_raw', 'zip_raw', 'zip_plus4_raw'
    ])
),

rolled AS MATERIALIZED (
    FROM rolled_up('spelling', ['cls', 'link_lk', 'street_lk', 'city_lk', 'state_k', 'zip_raw'])
),

ranked AS (
    SELECT *, coalesce(stated_rank, 0) AS spell_rank FROM rolled WHERE cls <> 'recency'
    UNION ALL
    SELECT
        *,
        row_number() OVER (
            PARTITION BY ein, tag
            ORDER BY last_period DESC, n_periods DESC, street_lk, zip_raw, city_lk, state_k
        ) - 1
    FROM rolled
    WHERE cls = 'recency'
)

SELECT
    *,
    short_id(make_address_uid(ein, tag, cls, link_lk, street_lk, city_lk, state_k, zip_raw))
        AS address_id,
    is_last_word AND spell_rank = 0 AS is_current,
    CASE
        WHEN cls NOT IN ('mailing', 'recency') THEN cls
        WHEN is_current THEN 'mailing'
        ELSE 'historical'
    END AS variant_class,
    unnest(text),
    zip_raw AS zip5,
    if(link_lk = '', NULL, short_id(make_name_uid(ein, tag, 'observed', link_lk))) AS name_id
FROM ranked
