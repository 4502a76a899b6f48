-- One row per EIN. What others wrote about it is never used.
CREATE TEMP MACRO recency(source, is_open, last_vintage) AS struct_pack(
    is_listed := source = 'bmf' AND is_open,
    until := if(is_open, '9999-12', coalesce(last_vintage, '')),
    is_bmf := source = 'bmf',
    tag := source
);

-- The text comes last in each struct, so that one comparison both ranks and carries it.
WITH best_name AS (
    SELECT ein, unnest(max(struct_pack(
        recency := recency(source, is_open, last_vintage), source, name := name_raw
    )))
    FROM name
    WHERE variant_class = 'legal'
    GROUP BY ein
),

second_line AS (
    SELECT ein, source, max((coalesce(last_vintage, '9999'), name_raw))[2] AS second_name
    FROM name
    WHERE variant_class = 'dba'
    GROUP BY ein, source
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

FROM best_name LEFT JOIN second_line USING (ein, source) FULL JOIN best_address USING (ein)
