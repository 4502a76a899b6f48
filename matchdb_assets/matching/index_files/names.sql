-- One row per EIN and distinct list of words, under its best variant.
WITH cores AS (
    SELECT
        ein, name_core,
        min(struct_pack(
            variant_rank := list_position(['legal', 'dba', 'former', 'observed'], variant_class),
            is_second_line := role = 'dba',
            fewness := -coalesce(n_corroborators, 0),
            name_raw
        )) AS best
    FROM match_name
    WHERE name_core <> '' AND NOT name_placeholder
    GROUP BY ein, name_core
),

worded AS (
    SELECT ein, array_to_string(match_words(name_core), ' ') AS words, min(best) AS best
    FROM cores
    GROUP BY ALL
)

SELECT
    match_ein_number(ein) AS ein,
    best.variant_rank::TINYINT AS variant_rank,
    best.is_second_line,
    words,
    best.name_raw,
    -best.fewness::INTEGER AS n_corroborators,
    coalesce(active, false) AS is_active,
    coalesce(try_cast(affiliation_code AS INTEGER) = 9, false) AS is_subordinate,
    coalesce(try_cast(subsection AS INTEGER) = 3, true) AS is_charity,
    coalesce(regexp_matches(ntee_code::VARCHAR, '^B[245]'), false) AS is_school,
    match_tiers(best.variant_rank < 4, active) AS tiers
FROM worded
JOIN match_entity USING (ein)
