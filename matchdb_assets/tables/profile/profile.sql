-- One row per EIN. What others wrote about it is never used.
CREATE TEMP MACRO recency(source, is_open, last_vintage) AS struct_pack(
    is_listed := source = 'bmf' AND is_open,
    until := if(is_open, '9999-12', coalesce(last_vintage, '')),
    is_bmf := source = 'bmf',
    tag := source
);

WITH named AS (
    SELECT
        ein,
        max(recency(source, is_open, last_vintage)) FILTER (role = 'legal') AS recency,
        arg_max(name_raw, (coalesce(last_vintage, '9999'), name_raw)) FILTER (role = 'legal') AS name,
        arg_max(name_raw, (coalesce(last_vintage, '9999'), name_raw)) FILTER (role = 'dba')
            AS second_name
    FROM name
    WHERE variant_class IN ('legal', 'dba')
    GROUP BY ein, source
),

best_name AS (
    SELECT ein, unnest(arg_max(struct_pack(name, second_name), recency))
    FROM named
    WHERE name IS NOT NULL
    GROUP BY ein
),

best_address AS (
    SELECT ein, unnest(arg_max(
        struct_pack(
            street := nullif(trim(street_raw || ' ' || unit_raw), ''),
            city := nullif(city_raw, ''),
            state := nullif(state, ''),
            zip5 := nullif(zip5, '')
        ),
        (recency(source, is_open, last_vintage), address_id)
    ))
    FROM address
    WHERE is_current AND variant_class <> 'observed'
    GROUP BY ein
)

FROM best_name FULL JOIN best_address USING (ein)
