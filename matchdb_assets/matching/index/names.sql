-- One row per EIN and distinct list of words, under its best variant, the legal name first.
WITH written AS (
    SELECT
        ein, layer, source, variant_class, name_raw, text, place, n_corroborators,
        (role = 'dba')::INTEGER AS line,
        false AS is_side
    FROM match_written
    UNION ALL BY NAME
    SELECT *, true AS is_side FROM match_side
),

worded AS MATERIALIZED (
    SELECT
        ein,
        layer,
        words,
        bool_or(variant_class = 'dba' AND NOT is_side) AS is_second_line,
        unnest(min(struct_pack(
            variant := list_position(
                ['legal', 'dba', 'former', 'observed', 'facility', 'website'], variant_class
            ),
            line,
            is_side,
            is_unlisted := source <> 'bmf',
            fewness := -coalesce(n_corroborators, 0),
            name_raw
        )))
    FROM written
    JOIN match_words USING (text)
    GROUP BY ein, layer, words
),

legal AS (
    SELECT ein, unnest(min(struct_pack(is_unlisted, words, name_raw)))
    FROM worded
    WHERE variant = 1 AND NOT is_side
    GROUP BY ein
),

located AS (
    SELECT ein, words, list_sort(list(DISTINCT place)) AS places
    FROM (FROM written WHERE place IS NOT NULL)
    JOIN match_words USING (text)
    GROUP BY ein, words
),

-- A name in two lines gets a further row that joins them: PTA UTAH CONGRESS, HILLCREST HIGH PTSA.
with_both_lines AS (
    FROM worded
    -- A domain that spells out one of the EIN's names adds nothing.
    ANTI JOIN (SELECT ein, glued(words) AS letters FROM worded WHERE variant < 4) AS own
        ON worded.ein = own.ein AND if(variant = 6, glued(words), NULL) = letters
    UNION ALL BY NAME
    SELECT second.* REPLACE (
        2 AS line,
        legal.words || ' ' || second.words AS words,
        legal.name_raw || ' ' || second.name_raw AS name_raw
    )
    FROM worded AS second
    JOIN legal USING (ein)
    WHERE variant = 2 AND is_second_line AND NOT contains(legal.words, second.words)
)

SELECT
    ein_number(ein) AS ein,
    row_number() OVER (
        PARTITION BY ein ORDER BY variant, line, is_side, is_unlisted, words, name_raw
    )::INTEGER AS position,
    variant::TINYINT AS variant,
    line::TINYINT AS line,
    words,
    name_raw,
    match_editions(variant <> 4, layer) AS editions,
    places
FROM with_both_lines
LEFT JOIN located USING (ein, words)
