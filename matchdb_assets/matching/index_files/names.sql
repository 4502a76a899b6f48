-- One row per EIN and distinct list of words, under its best variant.
WITH worded AS (
    SELECT
        match_ein_number(ein) AS ein,
        array_to_string(match_words(name_core), ' ') AS words,
        list_position(['legal', 'dba', 'former', 'observed'], variant_class) AS variant_rank,
        coalesce(n_corroborators, 0)::INTEGER AS n_corroborators,
        role = 'dba' AS is_second_line,
        name_raw
    FROM match_name
    WHERE name_core <> '' AND NOT name_placeholder
),

distinct_names AS (
    SELECT * FROM worded
    QUALIFY row_number() OVER (
        PARTITION BY ein, words
        ORDER BY variant_rank, is_second_line, n_corroborators DESC, name_raw
    ) = 1
),

sharing AS (
    SELECT words, greatest(count_if(NOT is_second_line), 1)::INTEGER AS n_sharing
    FROM distinct_names
    GROUP BY words
),

entities AS (
    SELECT
        match_ein_number(ein) AS ein,
        coalesce(active, false) AS is_active,
        coalesce(try_cast(affiliation_code AS INTEGER) = 9, false) AS is_subordinate,
        coalesce(try_cast(subsection AS INTEGER) = 3, true) AS is_charity,
        coalesce(regexp_matches(ntee_code::VARCHAR, '^B[245]'), false) AS is_school
    FROM match_entity
)

SELECT
    ein,
    variant_rank::TINYINT AS variant_rank,
    is_second_line,
    words,
    name_raw,
    n_corroborators,
    n_sharing,
    is_active,
    is_subordinate,
    is_charity,
    is_school
FROM distinct_names
JOIN sharing USING (words)
JOIN entities USING (ein)
