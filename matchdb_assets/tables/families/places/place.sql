-- One row per street address that two or more EINs have now.
CREATE TEMP MACRO share(part, whole) AS round(coalesce(part, 0) / greatest(whole, 1), 4);

WITH occupants AS (
    SELECT
        place_key,
        count(*) AS n_eins,
        list_sort(list(ein)) AS eins,
        count_if(has_unit) AS n_eins_with_unit,
        count(*) FILTER (is_pmb) AS n_with_pmb,
        count_if(has_agent) AS n_with_agent,
        count(*) FILTER (is_bank) AS n_with_bank,
        bool_or(is_central) AS has_group_central
    FROM occupant
    GROUP BY place_key
),

names AS (
    SELECT place_key, count(*) AS n_name_keys, max(n) AS n_top_name
    FROM (SELECT place_key, name_key, count(*) AS n FROM occupant WHERE name_key <> '' GROUP BY ALL)
    GROUP BY place_key
),

exemptions AS (
    SELECT place_key, count(*) AS n_group_exemptions, max(n) AS n_top_group
    FROM (
        SELECT place_key, group_exemption_number, count(*) AS n
        FROM occupant
        WHERE group_exemption_number IS NOT NULL
        GROUP BY ALL
    )
    GROUP BY place_key
),

by_layer AS (
    SELECT place_key, list_sort(list(struct_pack(layer, n_eins))) AS layers
    FROM (SELECT place_key, layer, count(*) AS n_eins FROM occupant GROUP BY ALL)
    GROUP BY place_key
),

unit AS (
    SELECT
        place_key, street_unit_id AS unit_id, count(DISTINCT ein) AS n_eins,
        count(DISTINCT name_key) AS n_name_keys, bool_or(history.is_pmb) IS TRUE AS is_pmb
    FROM history
    JOIN occupant USING (place_key, ein)
    WHERE is_occupied AND street_unit_id IS NOT NULL
    GROUP BY ALL
),

by_unit AS (
    SELECT
        place_key, count(*) AS n_units, max(n_eins) AS max_eins_per_unit,
        count_if(is_pmb) AS n_pmb_units,
        list_sort(list(struct_pack(unit_id, n_eins, n_name_keys, is_pmb)) FILTER (n_eins > 1))
            AS units
    FROM unit
    GROUP BY place_key
),

agents AS (
    SELECT place_key, count(DISTINCT name_key) AS n_care_of_agents
    FROM tenancy
    JOIN agent USING (ein)
    GROUP BY place_key
),

ever AS (
    SELECT
        place_key, count(DISTINCT ein) AS n_eins_ever, min(first_year) AS first_year,
        max(last_year) AS last_year, bool_or(is_military) AS flag_military_or_gd
    FROM history
    GROUP BY place_key
),

-- A rooftop geocode, to four decimals, is a cell of about 11 metres.
cell AS (
    SELECT place_key, round(lat, 4) AS north, round(lon, 4) AS east, count(*) AS n
    FROM geocode
    JOIN history USING (address_id)
    WHERE geo_addr_type = 'PointAddress' AND lat + lon IS NOT NULL
    GROUP BY ALL
),

building AS (
    SELECT
        place_key, make_building_id(cell) AS building_id,
        count(*) OVER (PARTITION BY cell) AS n_place_keys_in_building
    FROM (
        SELECT place_key, min((-n, north || ',' || east))[2] AS cell FROM cell GROUP BY place_key
    )
),

measured AS (
    SELECT
        * REPLACE (
            coalesce(n_name_keys, 0) AS n_name_keys,
            coalesce(n_group_exemptions, 0) AS n_group_exemptions,
            coalesce(n_units, 0) AS n_units,
            coalesce(max_eins_per_unit, 0) AS max_eins_per_unit,
            coalesce(n_pmb_units, 0) AS n_pmb_units,
            coalesce(n_care_of_agents, 0) AS n_care_of_agents
        ),
        left(place_key, -6) AS street_key,
        right(place_key, 5) AS zip5,
        share(n_top_name, n_eins) AS top_name_share,
        share(n_eins_with_unit, n_eins) AS unit_coverage,
        share(n_with_pmb, n_eins_with_unit) AS pmb_share,
        share(n_top_group, n_eins) AS share_in_largest_group,
        share(n_with_agent, n_eins) AS care_of_agent_share,
        share(n_with_bank, n_eins) AS bank_trust_share,
        share(n_eins_ever - n_eins, n_eins_ever) AS churn
    FROM occupants
    JOIN ever USING (place_key)
    JOIN by_layer USING (place_key)
    LEFT JOIN names USING (place_key)
    LEFT JOIN exemptions USING (place_key)
    LEFT JOIN by_unit USING (place_key)
    LEFT JOIN agents USING (place_key)
    LEFT JOIN building USING (place_key)
)

SELECT
    *,
    CASE
        WHEN n_eins < 10 THEN 'cluster'
        WHEN top_name_share >= 0.5 THEN 'federated'
        WHEN n_units >= 2 AND unit_coverage >= 0.5 THEN 'building'
        ELSE 'shared'
    END AS place_class,
    'cluster: n_eins < 10; federated: top_name_share >= 0.5; '
        || 'building: n_units >= 2 and unit_coverage >= 0.5' AS class_rule,
    pmb_share >= 0.5 AND n_eins_with_unit >= 2 AS flag_cmra,
    regexp_matches(street_key, '^C ?O ') OR care_of_agent_share >= 0.5 AS flag_care_of,
    -- Banks address their trust departments by mail code, such as NC1 001.
    regexp_matches(street_key, '\b[A-Z]{2}[0-9]{1,2} [0-9]{3,5}$') OR bank_trust_share >= 0.5
        AS flag_bank_trust,
    share_in_largest_group >= 0.5 AS flag_group_confirmed,
    n_eins_ever >= 10 AND churn >= 0.5 AS flag_agent_churn,
    concat_ws(
        ',',
        if(flag_cmra, 'cmra', NULL),
        if(flag_care_of, 'care_of', NULL),
        if(flag_bank_trust, 'bank_trust', NULL),
        if(flag_group_confirmed, 'group_confirmed', NULL),
        if(flag_agent_churn, 'agent_churn', NULL),
        if(flag_military_or_gd, 'military_or_gd', NULL)
    ) AS place_flags,
    getvariable('address_signature') AS normalize_signature
FROM measured
